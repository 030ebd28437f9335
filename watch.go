package troupe

import (
	"context"
	"iter"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/live"
	"github.com/troupe/troupe/internal/live/reads"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/signal"
	"github.com/troupe/troupe/remote/wire"
)

// WatchState yields what [State] returns now, and again whenever that has changed, on whichever
// node. It yields nil while there is no such aggregate.
//
// Like all watches, it never goes back to an earlier value and always gets to the latest, but may leave out
// those between. It lasts until the loop ends, or until it has yielded the error of ctx, [domain.ErrClosing],
// [domain.ErrQueryBusy] for want of room, or an error that is not [domain.Error.Retryable]. Any other
// error says that the read is failing: if the loop goes on, it gets the value once that can be read again.
func WatchState[S any](ctx context.Context, n AnyNode, aggregate *domain.Aggregate[S], id string) iter.Seq2[*domain.State[S], error] {
	return WatchTenantState(ctx, n, aggregate, "", id)
}

// WatchTenantState is [WatchState] for an aggregate of the given tenant.
func WatchTenantState[S any](ctx context.Context, node AnyNode, aggregate *domain.Aggregate[S], tenant, id string) iter.Seq2[*domain.State[S], error] {
	return wire.States[S](watch(ctx, func() (*live.Watcher, *domain.Error) {
		reader := &message.Command{Ref: domain.Ref{Kind: aggregate.Kind(), Tenant: tenant, ID: id}}
		if refusal := identify(ctx, reader); refusal != nil {
			return nil, refusal
		}
		return node.node().watches.State(reader)
	}))
}

// Watch yields the row under a key, or nil while there is none, in the way of [WatchState].
func (r RowReader[R]) Watch(ctx context.Context, key string) iter.Seq2[*R, error] {
	return wire.Rows[R](r.watch(ctx, query.Read{Keys: []string{key}}, true))
}

// WatchList yields the page that [RowReader.List] returns, in the way of [WatchState].
func (r RowReader[R]) WatchList(ctx context.Context, keys domain.Range) iter.Seq2[domain.Page[R], error] {
	return wire.Pages[R](r.watch(ctx, keys.Spec(), false))
}

// WatchQuery yields the page that [RowReader.Find] returns, in the way of [WatchState].
func (r RowReader[R]) WatchQuery(ctx context.Context, q domain.Query[R]) iter.Seq2[domain.Page[R], error] {
	return wire.Pages[R](r.watch(ctx, q.Spec(), false))
}

func (r RowReader[R]) watch(ctx context.Context, read query.Read, single bool) wire.Watch {
	return watch(ctx, func() (*live.Watcher, *domain.Error) {
		reader, refusal := r.read(ctx)
		if refusal != nil {
			return nil, refusal
		}
		return r.node.watches.Rows(&reader, reads.Rows{Context: r.projection.Context, Name: r.projection.Name, Read: read, Single: single})
	})
}

// watch begins a watch for each loop over it.
func watch(ctx context.Context, begin func() (*live.Watcher, *domain.Error)) wire.Watch {
	return func(yield func([]byte, error) bool) {
		w, refusal := begin()
		if refusal != nil {
			yield(nil, refusal)
			return
		}
		defer w.Close()
		for more := true; more; {
			switch value, err := w.Next(ctx); {
			case ctx.Err() != nil:
				yield(nil, ctx.Err())
				return
			case err != nil:
				more = yield(nil, err) && !w.Ended(err)
			default:
				more = yield(value.Data, nil)
			}
		}
	}
}

// defaultWatchers leaves the public port room for commands, even if each watcher has a connection of its own.
func (s *settings) defaultWatchers() int {
	const most = 12288
	if s.Public == "" {
		return most
	}
	return min(most, max(gateway.ConnectionLimit()*3/4, 1))
}

// prepareWatches makes the hub. The parts that write to the store need it, and it reads through them: see [Node.startActors].
func (n *Node) prepareWatches() {
	s := n.settings
	n.fetcher = signal.NewFetcher(s.Service, s.InternalTLS)
	n.watches = &reads.Watches{Catalog: s.catalog, Route: n.route, Hub: live.New(live.Config{
		Store: n.store, Fence: progress.FenceOf, Declarations: func() any { return s.catalog.Binding() },
		Peers: func() []string { return n.members().Peers() }, Fetch: n.fetcher.Fetch,
		Watchers: s.Limits.Watchers, Poll: s.Timeouts.Poll,
	})}
}

// observers tells both the subscriptions and the watches what the node has appended.
type observers struct {
	partition.Observer
	hub *live.Hub
}

func (o observers) Appended(runs []owner.Run) {
	o.Observer.Appended(runs)
	o.hub.Appended(runs)
}

// stopWatches waits for reads under way only until ctx ends.
func (n *Node) stopWatches(ctx context.Context) {
	if n.watches != nil {
		select {
		case <-n.watches.Hub.Stop():
		case <-ctx.Done():
		}
		n.fetcher.Close()
	}
}
