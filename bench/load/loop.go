// Package load is the one load generator that drives troupe and its peers, and
// the check that what they acknowledged is what they stored.
package load

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/domain"
)

// UsualCallers is how many callers send at once, unless that is what is varied.
const UsualCallers = 256

// Shape is what a loop sends.
type Shape struct {
	Callers, Accounts int
	// Zipf picks accounts with a skew of 1.1 instead of uniformly.
	Zipf bool
	// BodyBytes is about 100 if zero.
	BodyBytes int
}

// Result is what a loop measured.
type Result struct {
	Commands int64
	// Busy counts the refusals, after each of which the command was sent again.
	Busy      int64
	PerSecond float64
	P50, P99  time.Duration
	// Allocations are those of the whole process for each command. One is the request id.
	Allocations float64
}

// Loop is a closed loop: each caller sends a command when its last is acknowledged.
type Loop struct {
	System System
	Shape
	// Acknowledged counts the commands of all runs so far.
	Acknowledged int64
}

// For sends for a time, and at least one command from each caller.
func (l *Loop) For(ctx context.Context, duration time.Duration) (Result, error) {
	return l.run(ctx, l.Callers, bodiesOf(l.BodyBytes), func(elapsed time.Duration, pick func() int) (int, bool) {
		return pick(), elapsed < duration
	})
}

// Count sends a number of commands.
func (l *Loop) Count(ctx context.Context, commands int) (Result, error) {
	var sent atomic.Int64
	return l.run(ctx, l.Callers, bodiesOf(l.BodyBytes), func(_ time.Duration, pick func() int) (int, bool) {
		return pick(), sent.Add(1) <= int64(commands)
	})
}

// Prime sends one small command to each account, as far as it gets within a time.
func (l *Loop) Prime(ctx context.Context, limit time.Duration) error {
	var sent atomic.Int64
	_, err := l.run(ctx, UsualCallers, []*Body{Penny}, func(elapsed time.Duration, _ func() int) (int, bool) {
		account := int(sent.Add(1) - 1)
		return account, account < l.Accounts && elapsed < limit
	})
	return err
}

// plan gives a caller its next account, or says to stop. Elapsed is 0 for a caller's first command.
type plan func(elapsed time.Duration, pick func() int) (account int, more bool)

func (l *Loop) run(ctx context.Context, callers int, bodies []*Body, next plan) (Result, error) {
	var (
		before, after runtime.MemStats
		group         errgroup.Group
		latencies     Histogram
		busy          atomic.Int64
	)
	runtime.ReadMemStats(&before)
	began := time.Now()
	for caller := range callers {
		group.Go(func() error {
			pick, sent := l.picker(), time.Since(began)
			for account, more := next(0, pick); more; account, more = next(sent, pick) {
				if err := l.send(ctx, NewCommand(account, bodies[rand.IntN(len(bodies))]), &busy); err != nil {
					return err
				}
				answered := time.Since(began) // one reading of the clock ends a command and starts the next
				latencies.Add(caller, answered-sent)
				sent = answered
			}
			return nil
		})
	}
	err := group.Wait()
	took, commands := time.Since(began), latencies.Count()
	runtime.ReadMemStats(&after)
	l.Acknowledged += commands
	return Result{
		Commands: commands, Busy: busy.Load(), PerSecond: float64(commands) / took.Seconds(),
		P50: latencies.Quantile(0.5), P99: latencies.Quantile(0.99),
		Allocations: float64(after.Mallocs-before.Mallocs) / float64(max(commands, 1)),
	}, err
}

func (l *Loop) send(ctx context.Context, command Command, busy *atomic.Int64) error {
	for {
		if err := l.System.Send(ctx, command); err == nil || !errors.Is(err, domain.ErrBusy) {
			return err
		}
		busy.Add(1)
		time.Sleep(time.Millisecond)
	}
}

func (l *Loop) picker() func() int {
	if !l.Zipf {
		return func() int { return rand.IntN(l.Accounts) }
	}
	zipf := rand.NewZipf(rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), 1.1, 1, uint64(l.Accounts-1))
	return func() int { return int(zipf.Uint64()) }
}

// Audit ends the system, and fails unless it has stored just what it acknowledged.
func (l *Loop) Audit(ctx context.Context) error {
	stored, err := l.System.Total(ctx)
	if err == nil && stored != l.Acknowledged {
		return fmt.Errorf("%d commands were acknowledged, but %d are stored", l.Acknowledged, stored)
	}
	return err
}

// Sum adds up an amount for each account, many at a time.
func Sum(accounts int, amount func(key string) (int64, error)) (int64, error) {
	var next, sum atomic.Int64
	var group errgroup.Group
	for range 64 {
		group.Go(func() error {
			for account := next.Add(1) - 1; account < int64(accounts); account = next.Add(1) - 1 {
				pence, err := amount(Key(int(account)))
				if err != nil {
					return err
				}
				sum.Add(pence)
			}
			return nil
		})
	}
	err := group.Wait()
	return sum.Load(), err
}

// Median returns the median of what figure says of each item.
func Median[T any](items []T, figure func(T) float64) float64 {
	sorted := make([]float64, len(items))
	for i, item := range items {
		sorted[i] = figure(item)
	}
	slices.Sort(sorted)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
