package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

// watchConnectTimeout is how long a watch tries to connect before it yields the error.
const watchConnectTimeout = 5 * time.Second

// WatchState yields what [State] returns now, and again whenever that has changed. It yields nil while there is no such aggregate.
//
// Like all watches, it never goes back to an earlier value and always gets to the latest, but may leave out those between.
// It reconnects, to any node, until the loop ends or it has yielded the error of ctx or one that is not [domain.Error.Retryable].
// Any other error says that the value cannot be had for now: if the loop goes on, it gets the value once that is over.
func WatchState[S any](ctx context.Context, c *Client, ref domain.Ref) iter.Seq2[*domain.State[S], error] {
	target := "/" + ref.Kind.Context + "/" + ref.Kind.Name + "/" + url.PathEscape(ref.ID) + "/state"
	return wire.States[S](c.watch(ctx, ref.Tenant, target, message.CheckAggregateID(ref.ID)))
}

// watch watches the read with the given path and query, unless it is invalid.
func (c *Client) watch(ctx context.Context, tenant, target string, invalid *domain.Error) wire.Watch {
	return func(yield func([]byte, error) bool) {
		r := &attempt.Request{Method: http.MethodGet, Target: target, Header: http.Header{"Accept": {wire.TypeEventStream}}}
		refusal := invalid
		if refusal == nil {
			refusal = c.addHeaders(r, tenant)
		}
		if refusal != nil {
			yield(nil, refusal)
			return
		}
		w := &watcher{yield: yield, pauses: backoff.ExponentialBackOff{
			InitialInterval: 50 * time.Millisecond, MaxInterval: 2 * time.Second, Multiplier: 2, RandomizationFactor: 0.5,
		}}
		for url := c.pool.Next(c.urls, ""); w.follow(ctx, c.sender.Events(ctx, url, r)); url = c.pool.Next(c.urls, url) {
			if !async.Sleep(ctx, w.pauses.NextBackOff()) {
				yield(nil, ctx.Err())
				return
			}
		}
	}
}

// watcher carries a watch from one stream to the next.
type watcher struct {
	yield  func([]byte, error) bool
	pauses backoff.ExponentialBackOff
	// last is the id of the last value that was yielded, or the code of the last error. Each
	// stream begins with the current value, which shows that it works and is often no news.
	last         string
	failingSince time.Time
}

// follow yields what one stream brings, and reports whether the watch goes on.
func (w *watcher) follow(ctx context.Context, events iter.Seq2[wire.Event, *domain.Error]) bool {
	for event, err := range events {
		more := true
		switch {
		case ctx.Err() != nil:
			return true
		case err != nil:
			more = w.failed(err)
		case event.Name == wire.EventProblem:
			if err := wire.DecodeProblem(event.Data); !err.Is(domain.ErrClosing) {
				more = w.tell(err) // the node has been patient already
			}
		case event.Name == wire.EventValue:
			more = w.value(event.ID, event.Data)
		case event.Name == wire.EventAbsent:
			more = w.value(event.ID, nil)
		}
		if !more {
			return false
		}
	}
	return true
}

func (w *watcher) value(id string, data []byte) bool {
	w.failingSince = time.Time{}
	w.pauses.Reset()
	isNews := id != w.last
	w.last = id
	return !isNews || w.yield(data, nil)
}

func (w *watcher) failed(err *domain.Error) bool {
	if !err.Retryable() && mayHaveCommitted(err) { // a proxy's answer, while it has no node
		err = domain.ErrPeerUnavailable.Withf("%s", err.Message).WithCause(err)
	}
	if w.failingSince.IsZero() {
		w.failingSince = time.Now()
	}
	return err.Retryable() && time.Since(w.failingSince) < watchConnectTimeout || w.tell(err)
}

func (w *watcher) tell(err *domain.Error) bool {
	isNews := err.Code != w.last
	w.last = err.Code
	return !isNews || w.yield(nil, err) && err.Retryable()
}
