package live_test

import (
	"context"
	"iter"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/live"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

type person struct {
	Name string `json:"name" troupe:"personal"`
	Plan string `json:"plan"`
}

func TestWatchersFollowAnAggregateThatIsForgottenAndThenDeleted(t *testing.T) {
	kind := domain.Kind{Context: "bank", Name: "person"}
	join, joined := domain.NewCommand[person](kind, "join", domain.Creates), domain.NewEvent[person](kind, "joined")
	people := domain.NewAggregate(kind,
		domain.Handle(join, func(_, p person) (domain.Events, error) { return joined.Of(p), nil }),
		domain.Apply(joined, func(state *person, p person) { *state = p }))
	remove := func(rows *saga.Rows[person], _ domain.Empty) error { rows.Delete(rows.Source.ID); return nil }
	directory := saga.NewProjection("bank", "directory",
		saga.Project(joined, func(rows *saga.Rows[person], p person) error { rows.Put(rows.Source.ID, p); return nil }),
		saga.Project(domain.Forgotten(kind), remove), saga.Project(domain.Deleted(kind), remove))

	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		n.Must(join.To("p", person{"Ann", "gold"}).WaitFor(domain.Handled("bank", "directory")))
		state := begin(t, func(ctx context.Context) iter.Seq2[*domain.State[person], error] {
			return troupe.WatchState(ctx, n.Node, people, "p")
		})
		row := begin(t, func(ctx context.Context) iter.Seq2[*person, error] {
			return troupe.View(n.Node, directory).Watch(ctx, "p")
		})
		assert.Equal(t, "Ann", state.next().Value.Name)
		assert.Equal(t, "Ann", row.next().Name)
		n.Must(domain.Forget(kind).To("p", domain.Empty{}))
		assert.Equal(t, person{Plan: "gold"}, state.next().Value)
		assert.Nil(t, row.next())
		n.Must(domain.Delete(kind).To("p", domain.Empty{}))
		assert.Nil(t, state.next())
	}, func(config *troupe.Config) {
		config.Aggregates, config.Projections = append(config.Aggregates, people), append(config.Projections, directory)
	})
}

func TestHubKeepsNoValueOnceItIsHandedOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hub := live.New(live.Config{
			Store: memory.New(), Declarations: func() any { return nil }, Peers: func() []string { return nil }, Watchers: 2, Poll: time.Second,
		})
		defer func() { <-hub.Stop() }()
		var values []weak.Pointer[byte]
		request := live.Request{Key: "key", Authorize: func() *domain.Error { return nil }, Read: func(context.Context) (live.Value, *domain.Error) {
			data := make([]byte, 1024)
			values = append(values, weak.Make(&data[0]))
			return live.Value{Data: data}, nil
		}}
		slow, refusal := hub.Watch(request) // it never asks
		require.Nil(t, refusal)
		defer slow.Close()
		quick, refusal := hub.Watch(request)
		require.Nil(t, refusal)
		defer quick.Close()
		_, refusal = quick.Next(t.Context())
		require.Nil(t, refusal)

		synctest.Wait()
		runtime.GC()
		require.Len(t, values, 1)
		assert.Nil(t, values[0].Value())
	})
}
