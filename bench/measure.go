package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// comparison is a row with a peer.
type comparison struct {
	name         string
	troupe, peer side
	// keys is how many aggregates the callers spread over.
	keys int
}

func (c comparison) row() row {
	return row{c.name, func(o *options, ctx context.Context) error { return o.compare(ctx, c) }}
}

func (o *options) compare(ctx context.Context, r comparison) error {
	fmt.Printf("\n%-22s %10s %10s %10s %10s\n", r.name, "ops/s", "p50", "p99", "allocs/op")
	ratios := make([]float64, o.Rounds)
	for round := range ratios {
		var throughputs [2]float64
		for i, s := range []side{r.troupe, r.peer} {
			var m measurement
			err := inStore(func(dir string) (err error) {
				m, err = o.measure(ctx, r, s, dir)
				return err
			})
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			fmt.Printf("  %-20s %10.0f %10s %10s %10.1f\n", s.name, m.throughput, m.p50.Round(time.Microsecond), m.p99.Round(time.Microsecond), m.allocations)
			throughputs[i] = m.throughput
		}
		ratios[round] = throughputs[0] / throughputs[1]
	}
	fmt.Printf("ratio %s %.2f\n", r.name, median(ratios))
	return nil
}

// side is one of the two things that a row compares.
type side struct {
	name string
	open func(ctx context.Context, dir string) (system, error)
}

// system is a side that is running.
type system interface {
	// send returns once the command is acknowledged.
	send(ctx context.Context, key, requestID string, body payment) error
	// total stops the system, and adds up the amounts that it has kept.
	total(ctx context.Context, keys []string) (int64, error)
}

// payment is both command and event: about 100 bytes of JSON.
type payment struct {
	Amount    int64  `json:"amount"`
	Currency  string `json:"currency"`
	Reference string `json:"reference"`
	Note      string `json:"note"`
}

var onePenny = payment{Amount: 1, Currency: "GBP", Reference: "INV-2027-000042", Note: "thank you for your order, come again"}

type measurement struct {
	throughput  float64
	p50, p99    time.Duration
	allocations float64 // of the whole process, the callers' own included
}

// measure runs one side once, on a new store.
func (o *options) measure(ctx context.Context, r comparison, s side, dir string) (m measurement, err error) {
	sys, err := s.open(ctx, dir)
	if err != nil {
		return m, err
	}
	l := load{system: sys, callers: o.Callers, keys: make([]string, r.keys)}
	for i := range l.keys {
		l.keys[i] = "account-" + strconv.Itoa(i)
	}

	runtime.GC()
	if _, err = l.run(ctx, o.Warmup); err == nil {
		err = o.profiled(r.name+"-"+strings.Fields(s.name)[0], func() (err error) {
			m, err = l.run(ctx, o.Duration)
			return err
		})
	}
	stored, totalErr := sys.total(ctx, l.keys)
	if err = errors.Join(err, totalErr); err == nil && stored != l.acknowledged {
		err = fmt.Errorf("%d commands were acknowledged, but %d are stored", l.acknowledged, stored)
	}
	return m, err
}

func (o *options) profiled(name string, run func() error) error {
	if o.Profile == "" {
		return run()
	}
	file, err := os.Create(filepath.Join(o.Profile, strings.ReplaceAll(name, "/", "")+".prof"))
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = run()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

// load is a closed loop of callers, on keys picked at random.
type load struct {
	system       system
	callers      int
	keys         []string
	acknowledged int64
}

func (l *load) run(ctx context.Context, duration time.Duration) (measurement, error) {
	var over atomic.Bool
	var before, after runtime.MemStats
	var callers errgroup.Group
	latencies := make([][]time.Duration, l.callers)
	runtime.ReadMemStats(&before)
	began := time.Now()
	time.AfterFunc(duration, func() { over.Store(true) })
	for i := range latencies {
		callers.Go(func() (err error) {
			latencies[i], err = l.call(ctx, &over)
			return err
		})
	}
	if err := callers.Wait(); err != nil {
		return measurement{}, err
	}
	took := time.Since(began)
	runtime.ReadMemStats(&after)

	all := slices.Concat(latencies...)
	slices.Sort(all)
	l.acknowledged += int64(len(all))
	return measurement{
		throughput: float64(len(all)) / took.Seconds(), p50: all[len(all)/2], p99: all[len(all)*99/100],
		allocations: float64(after.Mallocs-before.Mallocs) / float64(len(all)),
	}, nil
}

// call sends at least one command. Request ids are random, as a client's would be.
func (l *load) call(ctx context.Context, over *atomic.Bool) (latencies []time.Duration, err error) {
	var id []byte
	for err == nil && (latencies == nil || !over.Load()) {
		id = strconv.AppendUint(strconv.AppendUint(id[:0], rand.Uint64(), 16), rand.Uint64(), 16)
		began := time.Now()
		err = l.system.send(ctx, l.keys[rand.IntN(len(l.keys))], string(id), onePenny)
		latencies = append(latencies, time.Since(began))
	}
	return latencies, err
}
