package saga_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

// shuffle changes a few rows, each chosen by the value of the one before. It fails for one step in eight.
// A row that is absent counts as 0, and setting one to 0 deletes it.
func shuffle(step int64, get func(key string) int64, set func(key string, value int64)) error {
	next := step
	for range 1 + step%5 {
		key := fmt.Sprint(next % 50)
		value := get(key)
		set(key, (value+step)%7)
		next = next/50 + value
	}
	if step%8 == 0 {
		return saga.Unrecoverable(errBroken)
	}
	return nil
}

func TestABatchLeavesTheRowsThatItsCommitsWouldOneByOne(t *testing.T) {
	t.Parallel()
	t.Run("numbers", func(t *testing.T) {
		t.Parallel()
		checkBatches(t, func(n int64) int64 { return n }, func(n int64) int64 { return n })
	})
	t.Run("maps", func(t *testing.T) {
		t.Parallel()
		checkBatches(t, func(n int64) map[string]int64 { return map[string]int64{"n": n} }, func(row map[string]int64) int64 { return row["n"] })
	})
}

func checkBatches[R any](t *testing.T, toRow func(int64) R, fromRow func(R) int64) {
	t.Helper()
	p := saga.NewProjection("bank", "shuffled", saga.Project(bank.Added, func(rows *saga.Rows[R], step rig.Step) error {
		return shuffle(step.By, func(key string) int64 { row, _ := rows.Get(key); return fromRow(row) }, func(key string, value int64) {
			if rows.Put(key, toRow(value)); value == 0 {
				rows.Delete(key)
			}
		})
	}))
	for seed := range uint64(10) {
		bubble(t, func(c *troupe.Config) { c.Sagas = nil }, func(t *testing.T, f *fixture) {
			random, want := rand.New(rand.NewPCG(seed, 0)), map[string]int64{}
			for round := range 3 { // each is one backlog, met with an empty cache
				for i := range 20 {
					step, next := 1+random.Int64N(1<<30), maps.Clone(want)
					f.Live()[0].Must(bank.Add.To(fmt.Sprint(round, "-", i), rig.Step{By: step}))
					if shuffle(step, func(key string) int64 { return next[key] }, func(key string, value int64) { next[key] = value }) == nil {
						want = next
					}
				}
				f.Live()[0].Leave()
				n := f.start(projecting(p))
				pass(time.Second)
				page, err := troupe.View(n.Node, p).List(t.Context(), domain.Range{})
				require.NoError(t, err)
				got := map[string]int64{}
				for _, row := range page.Rows {
					got[row.Key] = fromRow(row.Value)
				}
				maps.DeleteFunc(want, func(_ string, value int64) bool { return value == 0 })
				assert.Equal(t, want, got, "seed %d, round %d", seed, round)
				n.Leave()
				f.start(nil)
			}
		})
	}
}
