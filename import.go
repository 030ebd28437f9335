package troupe

import (
	"context"
	"iter"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/importer"
	"github.com/troupe/troupe/internal/message"
)

// importLogInterval is how often a long import logs how far it is.
const importLogInterval = 10 * time.Second

// Import stores the history of another system, with its original times and in the order given.
// No decide function runs. Projections see the events, and sagas do not.
//
// Each event is decoded and applied before it is stored. Import stops at the first entry that is bad, with
// a [*domain.EntryError], or at the first error that entries yields. All before that is stored. After any
// error or a crash, import the whole input again: what is stored already is counted as a duplicate.
func (n *Node) Import(ctx context.Context, entries iter.Seq2[domain.Entry, error]) (domain.Imported, error) {
	logged, finished := time.Now(), int64(0)
	return importer.Run(ctx, entries, func(ctx context.Context, batch []domain.Entry) (domain.Imported, error) {
		if !n.ready.Load() {
			return domain.Imported{}, message.Stopping()
		}
		counts, err := n.host.Import(ctx, batch)
		if finished += counts.Stored + counts.Duplicates; time.Since(logged) >= importLogInterval {
			logged = time.Now()
			n.settings.Logger.Info("an import is under way", "finished", finished)
		}
		return counts, err
	})
}
