package send

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"github.com/troupe/troupe/internal/message"
)

// batch derives request ids for the lines that have none.
//
// An id is derived from the batch's name, the line's content, and the number of identical lines before it. The line
// number is not used, because then removing one bad line would give all later lines new ids, and they would be
// decided again. The counts grow with the input, so they are kept in a temporary directory.
type batch struct {
	name string

	mu     sync.Mutex // a reader that was stuck on its input may outlive close
	dir    string
	counts *pebble.DB // nil once closed
}

func openBatch(name string) (*batch, error) {
	dir, err := os.MkdirTemp("", "troupe-batch-")
	if err != nil {
		return nil, fmt.Errorf("a batch needs a temporary directory: %w", err)
	}
	options := &pebble.Options{DisableWAL: true, Logger: quietLogger{pebble.DefaultLogger}}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	counts, err := pebble.Open(dir, options)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &batch{name: name, dir: dir, counts: counts}, nil
}

// requestID derives a line's request id. The derivation must never change, or files that were already sent would be
// decided again.
func (b *batch) requestID(c *command) (string, error) {
	said := message.DeriveID(b.name, c.Aggregate, c.ID, c.Name, strconv.FormatUint(c.digest, 16))
	count, err := b.count([]byte(said))
	return fmt.Sprintf("batch-%s-%d", said, count), err
}

// count returns how often it has been given the key, this time included.
func (b *batch) count(key []byte) (uint64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.counts == nil {
		return 0, os.ErrClosed
	}
	count := uint64(1)
	value, release, err := b.counts.Get(key)
	if err == nil {
		count += binary.BigEndian.Uint64(value)
		err = release.Close()
	}
	if err != nil && !errors.Is(err, pebble.ErrNotFound) {
		return 0, err
	}
	return count, b.counts.Set(key, binary.BigEndian.AppendUint64(nil, count), pebble.NoSync)
}

func (b *batch) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, _ = b.counts.Close(), os.RemoveAll(b.dir) // nothing in it is of use any more
	b.counts = nil
}

type quietLogger struct{ pebble.Logger }

func (quietLogger) Infof(string, ...any) {}
