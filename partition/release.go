package partition

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/message"
)

// syncsAtOnce bounds the partitions that [Host.Release] reads at a time, which leaves room for commands.
const syncsAtOnce = 16

// Release returns once all that the host had decided has its outcome, and it holds no aggregate as that was before an
// erasure which the logs had at the call. NewMarks says that a field may have been marked since the last call.
// Kind is any aggregate of the service.
func (h *Host) Release(ctx context.Context, kind domain.Kind, newMarks bool) error {
	read, refusal := h.config.Catalog.Handler(kind, "")
	if refusal != nil {
		return refusal
	}
	if err := h.importer.release(ctx); err != nil {
		return err
	}
	all, ctx := errgroup.WithContext(ctx)
	all.SetLimit(syncsAtOnce)
	for _, in := range h.inboxes {
		if newMarks {
			in.put(owner.NewMarks{})
		}
		all.Go(func() error { return in.sync(ctx, kind, read) })
	}
	return all.Wait()
}

// sync reads an aggregate that cannot exist, twice. The first read is confirmed after all earlier decisions. If that shows
// the owner to be behind the log, it catches up before it decides the second, and drops what other nodes have touched.
func (in *inbox) sync(ctx context.Context, kind domain.Kind, read *aggregate.Handler) error {
	for range 2 {
		cmd, now := &message.Command{Ref: kind.Ref("wow/sync")}, time.Now()
		cmd.Complete(now, &in.host.ids)
		var outcome message.Outcome
		if in.decide(ctx, now, read.Stored(cmd), read, &outcome); outcome.Err != nil && !outcome.Err.Is(domain.ErrNotFound) {
			return outcome.Err
		}
	}
	return nil
}
