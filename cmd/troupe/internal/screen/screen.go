// Package screen writes the command line's output. It escapes everything, so that no id or message can send a
// control sequence to the terminal.
package screen

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/schollz/progressbar/v3"
)

// Screen writes results to one stream, and notes and progress to another. Any goroutine may write notes, but all
// other calls must come from a single goroutine.
type Screen struct {
	out, notes io.Writer
	watched    bool // notes go to a terminal
	err        error

	mu   sync.Mutex               // orders notes and changes to bar
	bar  *progressbar.ProgressBar // nil unless one is shown
	step string
}

// New returns a screen on a process's standard output and error.
func New(out, notes io.Writer) *Screen {
	return &Screen{out: out, notes: notes, watched: IsTerminal(notes)}
}

// Err returns the first error in writing a result.
func (s *Screen) Err() error { return s.err }

// Linef writes one line of a result.
func (s *Screen) Linef(format string, args ...any) {
	s.write(escape(fmt.Sprintf(format, args...)) + "\n")
}

// Notef writes one line that is not part of the result.
func (s *Screen) Notef(format string, args ...any) {
	s.clearBar()
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = io.WriteString(s.notes, escape(fmt.Sprintf(format, args...))+"\n") // there is nowhere to report a failure
}

// JSON writes a value on one line.
func (s *Screen) JSON(value any) {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsonv1.FormatDurationAsNano(true))
	if s.err = cmp.Or(s.err, err); err == nil {
		s.Linef("%s", data)
	}
}

// Table writes rows in aligned columns. An empty cell shows as a dash.
func (s *Screen) Table(rows [][]any) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(escape(fmt.Sprint(cell)), "-")
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // a builder does not fail
	s.write(text.String())
}

func (s *Screen) write(text string) {
	s.clearBar()
	_, err := io.WriteString(s.out, text)
	s.err = cmp.Or(s.err, err)
}

// escape replaces the characters that a terminal would interpret or hide. It uses JSON's escapes, so that a line of
// JSON keeps its value.
func escape(text string) string {
	var safe strings.Builder
	for _, r := range text { // a byte that is not UTF-8 comes as U+FFFD
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.String()
}
