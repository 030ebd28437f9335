package saga_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/anystore"
)

// chains has a row for each text, which counts the steps of that text that came in their order.
var chains = saga.NewProjection("bank", "chains", saga.Project(bank.Added, func(rows *saga.Rows[int64], step rig.Step) error {
	rows.Update(step.Text, func(last *int64) {
		if step.By == *last+1 {
			*last = step.By
		}
	})
	return nil
}))

func TestAProjectionSeesCommitsInRealTimeOrderLiveAndRebuilt(t *testing.T) {
	t.Parallel()
	const clients, steps = 8, 40
	for name, location := range map[string]func(*testing.T) string{
		"on Pebble":     func(t *testing.T) string { return t.TempDir() },
		"on PostgreSQL": func(t *testing.T) string { return pgtest.Database(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shared, err := anystore.Open(t.Context(), location(t), anystore.Options{})
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, shared.Close()) })
			f := newFixture(t, func(c *troupe.Config) { c.Sagas = nil; projecting(chains)(c) })
			f.Store = shared
			f.grow(3)

			// Each client sends its steps one after another, each to another aggregate and through another node.
			var sending sync.WaitGroup
			for client := range clients {
				sending.Go(func() {
					for i := range steps {
						_, err := f.Nodes[i%3].Send(t.Context(), bank.Add.To(fmt.Sprint(client, "-", i), rig.Step{By: int64(i + 1), Text: fmt.Sprint(client)}))
						assert.NoError(t, err)
					}
				})
			}
			sending.Wait()
			for range 2 {
				f.awaitProjected(1)
				for client := range clients {
					assert.EqualValues(t, steps, rowOf(t, f.Nodes[0], chains, fmt.Sprint(client)))
				}
				require.NoError(t, f.Nodes[1].Rebuild(t.Context(), "bank/chains"))
				f.awaitRebuilt()
			}
		})
	}
}

func TestNoProgressOutlivesALostLogTail(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		beforeFailover time.Duration
		after          int
	}{
		"before it was saved":                  {10 * ms, 1},
		"when the log regrows past it":         {10 * ms, 8},
		"after it was saved":                   {2 * time.Second, 8},
		"with nothing committed ever after it": {2 * time.Second, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := totals("totals")
			onLossy(t, func(config *troupe.Config) { withAlarms(nil)(config); projecting(p)(config) }, func(t *testing.T, f *fixture, database *lossy.Store) {
				n := f.Nodes[0]
				f.mirror()
				f.commit("c")
				n.Must(setAlarm.To("kept", alarmSetting{In: 3*time.Second + 5*ms, Ring: ring{Label: "kept"}}))
				pass(3 * time.Second)

				// Lost are three commits, the saga's calls for them, and the firing of a timer that was set before.
				replicated := database.Writes()
				f.commit("c", "c", "c")
				pass(c.beforeFailover)
				require.Len(t, f.rings("kept"), 1)
				database.LoseAfter(replicated)
				for i := range c.after {
					f.commit("c")
					n.Must(setAlarm.To("later", alarmSetting{In: time.Second, Key: fmt.Sprint(i), Ring: ring{Label: "later"}}))
				}
				pass(10 * time.Second)

				assert.Len(t, f.Log("mirror"), 1+c.after)
				assert.EqualValues(t, 1+c.after, rowOf(t, n, p, "c"))
				assert.Equal(t, map[string]int{"kept": 1}, f.rings("kept"))
				if c.after > 0 {
					assert.Equal(t, map[string]int{"later": c.after}, f.rings("later"))
				}
			})
		})
	}
}

func TestACallThatAFailoverLosesIsMadeAgainWhereverItWasDecided(t *testing.T) {
	t.Parallel()
	database := lossy.New(store.DefaultPartitions)
	f := newFixture(t, func(c *troupe.Config) { c.Subscriptions.SaveInterval = time.Hour })
	f.Store = database
	f.grow(2)
	source := f.IDs(1, func(id string) bool { return f.Order(id, f.Nodes...)[0] == f.Nodes[0] })[0]
	target := f.IDs(1, func(id string) bool { return f.Order(id, f.Nodes...)[0] == f.Nodes[1] })[0]
	var once sync.Once
	f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
		replicated := database.Writes()
		_, err := run.Call(ctx, call(bank.Add, target, 1))
		once.Do(func() { database.LoseAfter(replicated) })
		return err
	})
	f.Nodes[0].Must(bank.Add.To(source, rig.Step{By: 1}).WaitFor(domain.Handled("bank", "watcher")))
	f.Nodes[0].Leave() // its last save rests on the call, and is refused
	f.Await("the call to be made again", func() bool { return len(f.Log(target)) == 1 })
}
