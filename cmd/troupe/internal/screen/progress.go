package screen

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// IsTerminal reports whether a stream goes to a terminal.
func IsTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Progress shows a progress bar for a step, if notes go to a terminal. A total of -1 means unknown. The bar stays
// until another step starts or [Screen.EndProgress] is called.
func (s *Screen) Progress(step string, done, total int64) {
	if total == 0 || !s.watched {
		return
	}
	if s.bar == nil || s.step != step {
		s.EndProgress()
		s.startBar(step, total)
	}
	_ = s.bar.Set64(done) // it fails only for a file that has grown past its total
}

func (s *Screen) startBar(step string, total int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step, s.bar = step, progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(s.notes), progressbar.OptionSetDescription(step), progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetSpinnerChangeInterval(0))
}

// EndProgress takes the bar away.
func (s *Screen) EndProgress() {
	s.clearBar()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bar = nil
}

// clearBar erases the bar so that a line can be printed. The next call to Progress redraws it below that line.
func (s *Screen) clearBar() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bar != nil {
		_ = s.bar.Clear() // the bar is only cosmetic
	}
}
