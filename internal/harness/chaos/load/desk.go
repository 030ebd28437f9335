package load

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/check"
)

// desk hands its clients one account after another.
type desk struct {
	number int
	config *Config

	mu     sync.Mutex
	book   *book // nil before the first
	served int
}

// take returns the book of the current account, which the caller must release.
func (d *desk) take() *book {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.served%d.config.RequestsPerAccount == 0 {
		d.retire()
		d.book = &book{account: fmt.Sprintf("%d-%d", d.number, d.served/d.config.RequestsPerAccount), archive: d.config.Archive}
		d.book.hold()
	}
	d.served++
	d.book.hold()
	return d.book
}

// retire lets go of the current book. It needs d.mu while clients run.
func (d *desk) retire() {
	if d.book != nil {
		d.book.release()
		d.book = nil
	}
}

// book is the history of one account while it is written. It goes to the
// archive when its desk, its last client and its last attempt have let go.
type book struct {
	account string
	archive *Archive
	holds   atomic.Int32
	// version is the one in the latest settled answer.
	version atomic.Int64

	mu       sync.Mutex
	attempts []check.Attempt
}

func (b *book) hold() { b.holds.Add(1) }

func (b *book) release() {
	if b.holds.Add(-1) == 0 {
		b.archive.add(check.History{Account: b.account, Attempts: b.attempts})
	}
}

func (b *book) write(attempt check.Attempt) {
	if attempt.Answer.Class() == bank.Settled {
		b.version.Store(attempt.Answer.Version)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.attempts = append(b.attempts, attempt)
}

// recall picks an earlier request, whatever became of it, and reports whether it has a request id.
func (b *book) recall(random *rand.Rand) (bank.Request, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.attempts) == 0 {
		return bank.Request{}, false
	}
	request := b.attempts[random.IntN(len(b.attempts))].Request
	return request, repeatable(request)
}

func repeatable(r bank.Request) bool { return !r.Read && !r.Anonymous }
