package progress_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// versions lists commits by their aggregate's id.
type versions map[string][]int64

// former is a service whose progress a test writes as format 1 did.
type former struct {
	*rig.Service
	ids       []string
	partition int
	log       []store.Record
}

// newFormer commits to five aggregates of one partition, in a random order.
func newFormer(t *testing.T, random *rand.Rand) *former {
	f := &former{Service: rig.New(t).Service("bank", 1, rig.Portless)}
	f.partition = f.Partition("c")
	f.ids = f.IDs(5, func(id string) bool { return f.Partition(id) == f.partition })
	for range 40 {
		f.Nodes[0].Must(f.Add.To(f.ids[random.IntN(len(f.ids))], rig.Step{By: 1}))
	}
	f.Nodes[0].Leave()
	tail, err := store.ReadTail(t.Context(), f.Store, store.Span{Partition: f.partition, Limit: 100})
	require.NoError(t, err)
	f.log = tail.Records

	cells, err := f.Store.Cells(t.Context(), []store.Range{{Limit: 1000}})
	require.NoError(t, err)
	for _, cell := range cells[0] {
		require.NoError(t, store.SwapOne(t.Context(), f.Store, store.Swap{Cells: []store.Cell{progress.Overwrite(cell.Key, nil)}}))
	}
	return f
}

func (f *former) set(key string, value any) {
	data, err := json.Marshal(value)
	require.NoError(f.T, err)
	require.NoError(f.T, store.SwapOne(f.T.Context(), f.Store, store.Swap{Cells: []store.Cell{progress.Overwrite(key, data)}}))
}

func (f *former) setCheckpoint(name string, position uint64, beyond []uint64) {
	f.set(fmt.Sprintf("subscription/%s/%04d/", name, f.partition), map[string]any{"position": position, "beyond": beyond})
}

// finishSome stores a checkpoint at which each aggregate has come a different way, and returns what is left.
func (f *former) finishSome(name string, random *rand.Rand) versions {
	finished, left := map[string]int64{}, versions{}
	for _, id := range f.ids {
		finished[id] = random.Int64N(12)
	}
	var position uint64
	var beyond []uint64
	for _, record := range f.log {
		switch {
		case record.Version > finished[record.Ref.ID]:
			left[record.Ref.ID] = append(left[record.Ref.ID], record.Version)
		case len(left) == 0:
			position = record.Head.Position
		default:
			beyond = append(beyond, record.Head.Position)
		}
	}
	f.setCheckpoint(name, position, beyond)
	return left
}

// takeOver starts a node, runs then, and returns what its saga and its projection have been given.
func (f *former) takeOver(then func(*rig.Node)) (handled, projected versions) {
	handled, projected = versions{}, versions{}
	trail := saga.NewProjection("bank", "trail", saga.Project(f.Added, func(rows *saga.Rows[[]int64], _ rig.Step) error {
		rows.Update(rows.Source.ID, func(seen *[]int64) { *seen = append(*seen, rows.Version) })
		return nil
	}))
	node := f.Start(func(c *troupe.Config) {
		c.Projections = []saga.AnyProjection{trail}
		c.Sagas = []*saga.Saga{saga.New("bank", "audit", saga.On(f.Added, func(_ context.Context, run *saga.Run, _ rig.Step) error {
			f.Change(func() { handled[run.Source.ID] = append(handled[run.Source.ID], run.Version) })
			return nil
		}))}
	})
	then(node)
	time.Sleep(time.Minute)
	for _, id := range f.ids {
		seen, found, err := troupe.View(node.Node, trail).Get(f.T.Context(), id)
		if require.NoError(f.T, err); found {
			projected[id] = seen
		}
	}
	node.Leave()
	return handled, projected
}

const trailEdition = "bank/trail@000000001.000000"

func TestWhatFormat1ListsAsBeyondIsNeitherLostNorRepeated(t *testing.T) {
	for seed := range uint64(30) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			f := newFormer(t, random)
			f.set("projection/bank/trail", progress.View{Revision: 1})
			forSaga, forProjection := f.finishSome("bank/audit", random), f.finishSome(trailEdition, random)

			var rivals errgroup.Group
			for range 3 {
				rivals.Go(func() error { return progress.Upgrade(t.Context(), f.Store, time.Now()) })
			}
			require.NoError(t, rivals.Wait())
			handled, projected := f.takeOver(func(*rig.Node) {})

			assert.Equal(t, forSaga, handled, "seed %d", seed)
			assert.Equal(t, forProjection, projected, "seed %d", seed)
		})
	}
}

func TestACheckpointOfFormat1BeyondTheLogHidesNoNewCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFormer(t, rand.New(rand.NewPCG(1, 0)))
		f.set("projection/bank/trail", progress.View{Revision: 1})
		f.setCheckpoint("bank/audit", 1000, nil)
		f.setCheckpoint(trailEdition, 1000, nil)

		want := versions{}
		handled, projected := f.takeOver(func(node *rig.Node) {
			want[f.ids[0]] = []int64{node.Must(f.Add.To(f.ids[0], rig.Step{By: 1})).Version}
		})

		assert.Equal(t, want, handled)
		assert.Equal(t, want, projected)
	})
}

func TestAParkingRecordOfFormat1KeepsAllThatItHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFormer(t, rand.New(rand.NewPCG(2, 0)))
		ref := f.log[0].Ref
		own := slices.DeleteFunc(slices.Clone(f.log), func(r store.Record) bool { return r.Ref != ref })
		f.setCheckpoint("bank/audit", uint64(len(f.log)), nil)
		f.set(fmt.Sprintf("subscription/bank/audit/%04d/%s", f.partition, ref), map[string]any{
			"subscription": "bank/audit", "ref": ref, "version": 3, "code": "bank.broken", "reason": "it broke", "since": time.Now(),
			"from": own[2].Head.Position, "through": own[len(own)-1].Head.Position,
		})
		want := versions{}
		for _, record := range own[2:] {
			want[ref.ID] = append(want[ref.ID], record.Version)
		}

		handled, _ := f.takeOver(func(node *rig.Node) {
			parked, err := node.Parked(t.Context())
			require.NoError(t, err)
			require.Len(t, parked, 1)
			assert.Equal(t, "it broke", parked[0].Reason)
			assert.EqualValues(t, len(own)-2, parked[0].Held)
			require.NoError(t, node.Resume(t.Context(), "bank/audit", ref))
		})

		assert.Equal(t, want, handled)
	})
}
