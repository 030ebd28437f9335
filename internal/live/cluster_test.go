package live_test

import (
	"context"
	"iter"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/client"
)

func TestPeersTellEachNodeOfChangesWithoutAPoll(t *testing.T) {
	t.Parallel()
	s := bank(t, 3, totals, func(config *troupe.Config) { config.Timeouts.Poll = time.Hour })
	for _, n := range s.Nodes { // at least two do not own the aggregate, and two do not run the projection
		state, row := watchState(t, n, "ann"), watchRow(t, n, "ann")
		state.next()
		row.next()
		// A peer tells only of what it writes after it was first asked, so keep writing.
		ctx, stop := context.WithCancel(t.Context())
		done := rig.Go(func() (_ domain.Result, err error) {
			for ctx.Err() == nil && err == nil {
				_, err = n.Send(t.Context(), projected(add("ann", 1)))
			}
			return domain.Result{}, err
		})
		state.next()
		row.next()
		stop()
		_, err := done()
		require.NoError(t, err)
		want := n.Must(add("ann", 1)).Version
		for state.next().Version < want {
			continue
		}
		for row.next().Total < want {
			continue
		}
	}
}

func TestWatchersNeverGoBackNorMissTheEndWhileNodesCrashAndLeave(t *testing.T) {
	t.Parallel()
	s := bank(t, 4, totals)
	id, order := s.Roles()
	survivor := order[3]
	var urls []string
	for _, n := range order {
		urls = append(urls, "http://"+n.Addresses().Public)
	}
	c, err := client.New(client.Config{URLs: urls})
	require.NoError(t, err)
	defer c.Close()

	const last = 200
	var watching sync.WaitGroup
	ctx := s.Within(rig.Patience)
	follow(t, &watching, troupe.WatchState(ctx, survivor.Node, survivor.Aggregate, id), last, totalOfState)
	follow(t, &watching, troupe.View(survivor.Node, totals).Watch(ctx, id), last, totalOfRow)
	follow(t, &watching, troupe.View(survivor.Node, totals).WatchQuery(ctx, byTotal.All()), last, totalOfPage)
	for range order { // the client takes turns, so some of these begin on each node
		follow(t, &watching, client.WatchState[rig.Count](ctx, c, counter.Kind.Ref(id)), last, totalOfState)
	}
	for i := 1; i <= last; i++ {
		_, err := c.Send(ctx, add(id, 1))
		require.NoError(t, err)
		switch time.Sleep(2 * time.Millisecond); i { // so that the watchers get many values
		case 50:
			order[0].Crash() // it stays listed, so another stands in
		case 100:
			order[1].Leave()
		case 199:
			order[2].Crash()
		}
	}
	watching.Wait()
}

// follow checks that the totals of a watch rise until they reach the last.
func follow[T any](t *testing.T, group *sync.WaitGroup, watch iter.Seq2[T, error], last int64, totalOf func(T) int64) {
	t.Helper()
	group.Go(func() {
		before := int64(-1)
		for value, err := range watch {
			if !assert.NoError(t, err) || !assert.Greater(t, totalOf(value), before) {
				return
			}
			if before = totalOf(value); before == last {
				return
			}
		}
		t.Error("the watch has ended")
	})
}

func totalOfState(state *domain.State[rig.Count]) int64 {
	if state == nil {
		return 0
	}
	return state.Value.Total
}

func totalOfRow(row *rig.Count) int64 {
	if row == nil {
		return 0
	}
	return row.Total
}

func totalOfPage(page domain.Page[rig.Count]) (sum int64) {
	for _, row := range page.Rows {
		sum += row.Value.Total
	}
	return sum
}
