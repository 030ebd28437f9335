package troupe

import (
	"context"
	"fmt"
	"iter"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/erasure"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/admin"
)

// Erase forgets or deletes an aggregate, or deletes a tenant, and cannot be undone. It returns once that is stored. The
// service then removes the values in the background, whatever crashes: see [Node.AwaitErasure]. For
// an aggregate it does what sending [domain.Forget] or [domain.Delete] does.
//
// It and the other methods for erasures act for the service itself, and refuse a ctx from [As].
func (n *Node) Erase(ctx context.Context, request domain.ErasureRequest) (domain.ErasureStatus, error) {
	if err := n.admitOperator(ctx); err != nil {
		return domain.ErasureStatus{}, err
	}
	return n.scrubber.Erase(ctx, request, nil)
}

// Erasure describes the latest erasure of an aggregate, however that was sent, or of
// a tenant if the ref has nothing else. The error is [domain.ErrNotFound] if there is none.
func (n *Node) Erasure(ctx context.Context, ref domain.Ref) (domain.ErasureStatus, error) {
	if err := n.admitOperator(ctx); err != nil {
		return domain.ErasureStatus{}, err
	}
	return n.scrubber.Status(ctx, ref)
}

// AwaitErasure returns once [Node.Erasure] says that it is complete. If ctx ends first, the status says what it waits for.
func (n *Node) AwaitErasure(ctx context.Context, ref domain.Ref) (last domain.ErasureStatus, _ error) {
	for {
		status, err := n.Erasure(ctx, ref)
		if err == nil {
			last = status
		}
		if err != nil && ctx.Err() == nil || last.Stage == domain.StageComplete {
			return last, err
		}
		if !async.Sleep(ctx, n.settings.Timeouts.Poll) {
			return last, fmt.Errorf("troupe: the erasure is not complete: %w", ctx.Err())
		}
	}
}

// Erasures yields the latest erasure of each aggregate and tenant, complete or not. Keep their requests outside the
// store, and give them to [Node.Erase] after a restore. An error is the last thing that it yields.
func (n *Node) Erasures(ctx context.Context) iter.Seq2[domain.ErasureStatus, error] {
	return func(yield func(domain.ErasureStatus, error) bool) {
		err := n.admitOperator(ctx)
		for after, more := "", true; more && err == nil; more = after != "" {
			var page []domain.ErasureStatus
			page, after, err = n.scrubber.List(ctx, after, admin.MaxPage)
			for _, status := range page {
				if !yield(status, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(domain.ErasureStatus{}, err)
		}
	}
}

// admitOperator refuses an end user, since erasures are of all tenants and pass no access rule.
func (n *Node) admitOperator(ctx context.Context) error {
	var cmd message.Command
	if refusal := n.admit(ctx, &cmd); refusal != nil {
		return refusal
	}
	if cmd.EndUser {
		return domain.ErrForbidden.Withf("only the service itself manages erasures; for a principal, send domain.Forget or domain.Delete")
	}
	return nil
}

func (n *Node) startScrubber(context.Context) error {
	s := n.settings
	marks := s.catalog.Binding().Ledger.AllMarks()
	n.scrubber = erasure.Start(erasure.Config{
		Store: n.store, Catalog: s.catalog, Logger: s.Logger, Route: n.route, View: n.members, Interval: s.Timeouts.Poll,
		Release: func(ctx context.Context) error {
			if latest := s.catalog.Binding().Ledger.AllMarks(); len(s.Aggregates) > 0 {
				if err := n.host.Release(ctx, s.Aggregates[0].Kind(), latest != marks); err != nil {
					return err
				}
				marks = latest
			}
			n.subscriptions.Release()
			n.watches.Hub.Refresh()
			return nil
		},
	})
	return nil
}

// stopScrubber does not wait long for a store that is stuck, since the next node repeats the step.
func (n *Node) stopScrubber(ctx context.Context) {
	if n.scrubber != nil {
		ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
		defer cancel()
		_ = async.Await(ctx, n.scrubber.Stop())
	}
}
