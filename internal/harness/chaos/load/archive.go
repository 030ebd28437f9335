package load

import (
	"cmp"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"os"
	"sync"

	"github.com/troupe/troupe/internal/harness/chaos/check"
)

// Archive keeps finished histories in a file, so that a run's memory does not grow with them.
type Archive struct {
	file *os.File

	mu      sync.Mutex
	encoder *gob.Encoder
	err     error
}

// NewArchive returns an archive in an empty file.
func NewArchive(file *os.File) *Archive { return &Archive{file: file, encoder: gob.NewEncoder(file)} }

func (a *Archive) add(history check.History) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.err = cmp.Or(a.err, a.encoder.Encode(history))
}

// All yields the histories, once no more are added. An error is the last thing that it yields.
func (a *Archive) All(yield func(check.History, error) bool) {
	decoder := gob.NewDecoder(io.NewSectionReader(a.file, 0, math.MaxInt64))
	for {
		var history check.History
		err := cmp.Or(a.err, decoder.Decode(&history))
		if errors.Is(err, io.EOF) || !yield(history, err) || err != nil {
			return
		}
	}
}
