package partition_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
	"github.com/troupe/troupe/store/pebble"
)

const (
	scriptRounds, scriptAggregates = 8, 6
	mirrorPrefix                   = "mirror-"
)

// round is a stretch of a history: for each aggregate some steps, which are sent
// in order. It has one or two owners, and may end in a crash in mid-flight.
type round struct {
	steps      [scriptAggregates][]int64
	owners     int
	crashAfter int // answers; 0 for never
}

func newScript(seed uint64) (script [scriptRounds]round) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range script {
		r := &script[i]
		for aggregate := range r.steps {
			for range 4 + random.IntN(6) {
				r.steps[aggregate] = append(r.steps[aggregate], random.Int64N(15)-6) // some are rejected, some no-ops
			}
		}
		r.owners, r.crashAfter = 1+random.IntN(2), random.IntN(2)*(1+random.IntN(4*scriptAggregates))
	}
	return script
}

// books is what a history must come to: the counters' totals, their mirrors' and the rows.
type books struct {
	Totals, Rows map[string]int64
}

func expectedBooks(script [scriptRounds]round) books {
	b := books{map[string]int64{}, map[string]int64{}}
	for _, r := range script {
		for aggregate, steps := range r.steps {
			for _, by := range steps {
				if id := fmt.Sprint("c", aggregate); by != 0 && b.Totals[id]+by >= 0 {
					b.Totals[id] += by
					b.Totals[mirrorPrefix+fmt.Sprint(aggregate%2)]++
					b.Rows[id] = 31*b.Rows[id]%1_000_003 + by // which depends on the order
					b.Rows["commits"] += 2
				}
			}
		}
	}
	return b
}

// world runs a script on one kind of store.
type world struct {
	*rig.Service
	partitions int
	disk       *vfs.MemFS // nil for the store in memory
	ledger     *saga.Projection[int64]
}

func newWorld(t *testing.T, onDisk bool, partitions, snapshotInterval int) *world {
	t.Helper()
	w := &world{partitions: partitions}
	counter := rig.NewCounter("bank")
	w.ledger = saga.NewProjection("bank", "ledger", saga.Project(counter.Added, func(rows *saga.Rows[int64], step rig.Step) error {
		rows.Update("commits", func(count *int64) { *count++ })
		if step.Tag != mirrorPrefix {
			rows.Update(rows.Source.ID, func(hash *int64) { *hash = 31**hash%1_000_003 + step.By })
		}
		return nil
	}))
	mirror := saga.New("bank", "mirror", saga.Calls(counter.Add), saga.On(counter.Added, func(_ context.Context, run *saga.Run, step rig.Step) error {
		if id := run.Source.ID; step.Tag != mirrorPrefix {
			run.Then(counter.Add.To(mirrorPrefix+fmt.Sprint((id[1]-'0')%2), rig.Step{By: 1, Tag: mirrorPrefix}))
		}
		return nil
	}))
	w.Service = rig.New(t).Service("bank", 0, func(c *troupe.Config) {
		rig.Portless(c)
		c.Sagas, c.Projections, c.SnapshotInterval = []*saga.Saga{mirror}, []saga.AnyProjection{w.ledger}, snapshotInterval
		c.Subscriptions = saga.Policy{Attempts: 1000, Pause: time.Millisecond, SaveInterval: 20 * time.Millisecond}
	})
	if onDisk {
		w.mount(vfs.NewCrashableMem())
	} else {
		var err error
		w.Store, err = memory.NewPartitioned(partitions)
		require.NoError(t, err)
	}
	return w
}

func (w *world) mount(disk *vfs.MemFS) {
	opened, err := pebble.Open("store", pebble.Options{FS: disk, Partitions: w.partitions, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(w.T, err)
	w.T.Cleanup(func() { assert.NoError(w.T, opened.Close()) })
	w.disk, w.Store = disk, opened
}

// play sends a round until every step has had an answer that the crash did not follow.
func (w *world) play(number int, r round) {
	for len(w.Live()) < r.owners {
		w.Start(nil)
	}
	for _, extra := range w.Live()[r.owners:] {
		extra.Crash()
	}
	nodes, cut := w.Live(), &powerCut{disk: w.disk, after: r.crashAfter}
	var senders sync.WaitGroup
	for aggregate := range r.steps {
		senders.Go(func() {
			// What was acknowledged is not sent again.
			for steps := &r.steps[aggregate]; len(*steps) > 0; *steps = (*steps)[1:] {
				request := w.Add.To(fmt.Sprint("c", aggregate), rig.Step{By: (*steps)[0]}).WithRequestID(fmt.Sprint(number, "-", len(*steps)))
				if w.settle(nodes[len(*steps)%len(nodes)], request); !cut.answeredBefore() {
					return
				}
			}
		})
	}
	senders.Wait()
	if r.crashAfter == 0 {
		return
	}
	for _, n := range nodes {
		n.Crash()
	}
	if cut.left != nil {
		w.mount(cut.left)
	}
	r.crashAfter = 0
	w.play(number, r)
}

func (w *world) settle(n *rig.Node, request domain.Request) {
	_, err := n.Send(w.T.Context(), request)
	for errors.Is(err, domain.ErrContended) {
		_, err = n.Send(w.T.Context(), request)
	}
	assert.True(w.T, err == nil || errors.Is(err, w.ErrNegative), err)
}

// powerCut comes after a number of answers, unless that is 0.
type powerCut struct {
	mu             sync.Mutex
	after, answers int
	disk, left     *vfs.MemFS // left has only what was synced
}

// answeredBefore counts an answer, and reports whether the power was still on.
func (c *powerCut) answeredBefore() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.answers++; c.answers == c.after && c.disk != nil {
		c.left = c.disk.CrashClone(vfs.CrashCloneCfg{})
	}
	return c.after == 0 || c.answers <= c.after
}

func (w *world) books(want books) books {
	n, got := w.Live()[0], books{map[string]int64{}, map[string]int64{}}
	view := troupe.View(n.Node, w.ledger)
	w.Await("the saga and the projection", func() bool {
		commits, _, err := view.Get(w.T.Context(), "commits")
		return err != nil || commits >= want.Rows["commits"]
	})
	n = w.Start(nil) // which loads from snapshots
	for id := range want.Totals {
		got.Totals[id] = n.Total(id)
	}
	page, err := view.List(w.T.Context(), domain.Range{})
	require.NoError(w.T, err)
	for _, row := range page.Rows {
		got.Rows[row.Key] = row.Value
	}
	return got
}

func TestOneHistoryGivesTheSameBooksWhateverTheStoreSnapshotsAndPartitions(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		for i, partitions := range []int{1, 3, 64, 64, 1, 3} {
			onDisk, snapshotInterval := i%2 == 0, []int{1, 5, 1000}[(i/2+int(seed))%3]
			t.Run(fmt.Sprintf("seed %d, disk %t, %d partitions, snapshots every %d", seed, onDisk, partitions, snapshotInterval), func(t *testing.T) {
				t.Parallel()
				script, w := newScript(seed), newWorld(t, onDisk, partitions, snapshotInterval)
				for number, r := range script {
					w.play(number, r)
				}
				want := expectedBooks(script)
				assert.Equal(t, want, w.books(want))
			})
		}
	}
}
