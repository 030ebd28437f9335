package ours

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/saga"
)

var (
	watchedBalance = domain.NewField("balance", func(a Account) int64 { return a.Balance })
	watchedIndex   = domain.NewIndex("by-balance", watchedBalance)
	watchedRows    = Balances.WithIndexes(watchedIndex).Published()
)

// Watched is a bank with a projection and an index, and with idle accounts for watchers.
// Their keys lie among those of the accounts that a load goes to, and their balances above.
type Watched struct{ *Bank }

func idleKey(i int) string    { return load.Key(i) + "-idle" }
func idleBalance(i int) int64 { return 1<<40 + int64(i) }

// StartWatched starts a node with a public port, and an idle account for each watcher.
func StartWatched(ctx context.Context, site load.Site, watchers int) (Watched, error) {
	b, err := Start(ctx, site, troupe.Config{
		Projections: []saga.AnyProjection{watchedRows}, Public: "127.0.0.1:0", Limits: troupe.Limits{Watchers: watchers},
	})
	if err != nil {
		return Watched{}, err
	}
	var opening errgroup.Group
	opening.SetLimit(load.UsualCallers)
	for i := range watchers {
		opening.Go(func() error { return b.send(ctx, pay.To(idleKey(i), load.Payment{Amount: idleBalance(i)})) })
	}
	w := Watched{b}
	return w, errors.Join(opening.Wait(), w.CatchUp(ctx))
}

// CatchUp returns once the projection has handled all commands so far.
func (w Watched) CatchUp(ctx context.Context) error {
	for {
		err := w.send(ctx, pay.To("latest", load.Payment{}).WaitFor(domain.Handled("bank", "balances")))
		if !errors.Is(err, domain.ErrWaitTimeout) || ctx.Err() != nil {
			return err
		}
	}
}

// Watch is the i-th idle watcher: in turn of a state, a row and a query. It calls
// began when it has its first value, and fails if it gets a second.
type Watch func(ctx context.Context, i int, began func()) error

// InGo watches on the node itself.
func (w Watched) InGo(ctx context.Context, i int, began func()) error {
	switch rows := troupe.View(w.Node, watchedRows); i % 3 {
	case 0:
		return stayIdle(troupe.WatchState(ctx, w.Node, accounts, idleKey(i)), began)
	case 1:
		return stayIdle(rows.Watch(ctx, idleKey(i)), began)
	default:
		return stayIdle(rows.WatchQuery(ctx, watchedIndex.Where(watchedBalance.AtLeast(idleBalance(i))).Limit(20)), began)
	}
}

// OverHTTP returns the same watchers for the public port at an address.
func OverHTTP(address string, http2 bool) Watch {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(http2)
	transport.Protocols.SetHTTP1(!http2)
	return func(ctx context.Context, i int, began func()) error {
		path := [...]string{
			"account/" + idleKey(i) + "/state", "views/balances/" + idleKey(i),
			fmt.Sprint("views/balances?index=by-balance&limit=20&balance.gte=", idleBalance(i)),
		}[i%3]
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/bank/"+path, nil)
		if err != nil {
			return err
		}
		request.Header.Set("Accept", wire.TypeEventStream)
		response, err := transport.RoundTrip(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			problem, _ := io.ReadAll(response.Body)
			return fmt.Errorf("a watch was refused: %s", problem)
		}
		return stayIdle(wire.ReadEvents(response.Body), began)
	}
}

func stayIdle[T any](watch iter.Seq2[T, error], began func()) error {
	for _, err := range watch {
		if err != nil {
			return err
		}
		if began == nil {
			return errors.New("an idle watcher got a second value")
		}
		began()
		began = nil
	}
	return errors.New("a watch has ended")
}

// While runs a function once a number of watchers have begun, and then ends them. It fails if one has ended before.
func (watch Watch) While(ctx context.Context, watchers int, run func() error) error {
	ctx, end := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer end(nil)
	for i := range watchers { // one at a time, as browsers would come
		began := make(chan struct{})
		watching.Go(func() { end(watch(ctx, i, func() { close(began) })) })
		select {
		case <-began:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	err := run()
	return errors.Join(err, context.Cause(ctx))
}
