package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// The rows in this file have no peer. They measure what a long history costs.

var balances = saga.NewProjection("bank", "balances", saga.Project(paid, func(rows *saga.Rows[account], e payment) error {
	rows.Update(rows.Source.ID, func(a *account) { a.Balance += e.Amount })
	return nil
}))

// inStore runs a function with a directory for a store.
func inStore(use func(dir string) error) error {
	dir, err := os.MkdirTemp("", "troupe-bench-")
	if err != nil {
		return err
	}
	return errors.Join(use(dir), os.RemoveAll(dir))
}

// onNode runs a function with a node that is started for it.
func onNode(ctx context.Context, dir string, projections []saga.AnyProjection, use func(*troupe.Node) error) error {
	node, err := troupe.Start(ctx, troupe.Config{Aggregates: []domain.Definition{accounts}, Projections: projections, Dir: dir, Logger: quiet})
	if err != nil {
		return err
	}
	return errors.Join(use(node), node.Stop(ctx))
}

// fill stores a number of payments, to the accounts that key names.
func fill(ctx context.Context, dir string, payments int, key func(i int) string) error {
	const callers = 256
	return onNode(ctx, dir, nil, func(node *troupe.Node) error {
		var sending errgroup.Group
		for caller := range callers {
			sending.Go(func() (err error) {
				for i := caller; i < payments && err == nil; i += callers {
					_, err = node.Send(ctx, pay.To(key(i), onePenny))
				}
				return err
			})
		}
		return sending.Wait()
	})
}

// rebuild builds a projection over a million events of 10,000 aggregates, and
// over a quarter of that to compare the memory. Each round builds a new revision.
func (o *options) rebuild(ctx context.Context) error {
	fmt.Printf("\n%-22s %10s %10s\n", "rebuild", "events/s", "live heap")
	var rate, heap [2]float64
	for i, events := range []int{250_000, 1_000_000} {
		rates, heaps := make([]float64, o.Rounds), make([]float64, o.Rounds)
		err := inStore(func(dir string) error {
			err := fill(ctx, dir, events, func(i int) string { return "account-" + strconv.Itoa(i%10_000) })
			for round := 0; round < o.Rounds && err == nil; round++ {
				err = o.profiled("rebuild", func() (err error) {
					rates[round], heaps[round], err = build(ctx, dir, balances.WithRevision(round+1), events)
					return err
				})
				fmt.Printf("  %-20s %10.0f %6.0f MiB\n", fmt.Sprint(events, " events"), rates[round], heaps[round]/(1<<20))
			}
			return err
		})
		if err != nil {
			return err
		}
		rate[i], heap[i] = median(rates), median(heaps)
	}
	fmt.Printf("rate rebuild %.0f\nratio rebuild-memory %.2f\n", rate[1], heap[1]/heap[0])
	return nil
}

// build times a projection from the node's start until it is served, and checks its rows.
func build(ctx context.Context, dir string, projection *saga.Projection[account], events int) (rate, peakHeap float64, err error) {
	runtime.GC()
	began, live := time.Now(), []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	err = onNode(ctx, dir, []saga.AnyProjection{projection}, func(node *troupe.Node) error {
		for caughtUp := false; !caughtUp; time.Sleep(10 * time.Millisecond) {
			status, err := node.Projections(ctx)
			if err != nil {
				return err
			}
			metrics.Read(live)
			peakHeap = max(peakHeap, float64(live[0].Value.Uint64()))
			caughtUp = status[0].Done == status[0].Total && status[0].Served == status[0].Latest
		}
		rate = float64(events) / time.Since(began).Seconds()

		var sum int64
		for r, more := (domain.Range{Limit: 1000}), true; more; more = r.After != "" {
			page, err := troupe.View(node, projection).List(ctx, r)
			if err != nil {
				return err
			}
			for _, row := range page.Rows {
				sum += row.Value.Balance
			}
			r.After = page.Next
		}
		if sum != int64(events) {
			return fmt.Errorf("the rows add up to %d, not %d", sum, events)
		}
		return nil
	})
	return rate, peakHeap, err
}

// coldLoad times the first use of an aggregate with 100,000 events and of one
// with 100, each on a newly opened store: a read, and a command with a request id.
func (o *options) coldLoad(ctx context.Context) error {
	const long, short, tries = 100_000, 100, 5
	uses := map[string]func(*troupe.Node, string) (int64, error){
		"cold-load": func(node *troupe.Node, id string) (int64, error) {
			state, err := troupe.State(ctx, node, accounts, id)
			return state.Value.Balance, err
		},
		"cold-command": func(node *troupe.Node, id string) (int64, error) {
			result, err := node.Send(ctx, pay.To(id, onePenny).WithRequestID(time.Now().String()))
			return result.Version, err
		},
	}
	return inStore(func(dir string) error {
		sizes := map[string]int{"long": long, "short": short, "other": short}
		for id, events := range sizes {
			if err := fill(ctx, dir, events, func(int) string { return id }); err != nil {
				return err
			}
		}
		for _, name := range []string{"cold-load", "cold-command"} {
			times := map[string][]float64{}
			for i := range 2 * tries * o.Rounds {
				id := []string{"long", "short"}[i%2]
				err := onNode(ctx, dir, nil, func(node *troupe.Node) error {
					_, warmErr := uses[name](node, "other") // so that neither pays for the node's first use
					began := time.Now()
					events, err := uses[name](node, id)
					if times[id] = append(times[id], float64(time.Since(began).Microseconds())); err == nil && events < int64(sizes[id]) {
						err = fmt.Errorf("%d of %d events were loaded", events, sizes[id])
					}
					return errors.Join(warmErr, err)
				})
				if err != nil {
					return err
				}
			}
			fmt.Printf("\n%s\n  %-20s %8.0f µs\n  %-20s %8.0f µs\n", name, "100,000 events", median(times["long"]), "100 events", median(times["short"]))
			fmt.Printf("ratio %s %.2f\n", name, median(times["long"])/median(times["short"]))
		}
		return nil
	})
}
