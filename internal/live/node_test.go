package live_test

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// bubble runs a test on nodes without ports, in virtual time.
func bubble(t *testing.T, projection *saga.Projection[rig.Count], test func(*testing.T, *rig.Service, *rig.Node), configure ...func(*troupe.Config)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := bank(t, 1, projection, append(configure, rig.Portless, func(config *troupe.Config) { config.Timeouts.Poll = 250 * time.Millisecond })...)
		test(t, s, s.Nodes[0])
	})
}

// settle lets a few polls pass.
func settle() { time.Sleep(2 * time.Second) }

// countCalls counts the calls of one method of the store. Only queries call Cells, once a projection has started.
func countCalls(n *rig.Node, method string) *atomic.Int64 {
	var count atomic.Int64
	n.Store.Intercept(func(_ context.Context, called string, call func() error) error {
		if called == method {
			count.Add(1)
		}
		return call()
	})
	return &count
}

func TestWatchesGetTheCurrentValueAndThenEachChangeBeforeAnyPoll(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		n.Must(projected(add("bob", 3)))
		state, row, top := watchState(t, n, "ann"), watchRow(t, n, "ann"), watchQuery(t, n, byTotal.All().Descending())
		list := begin(t, func(ctx context.Context) iter.Seq2[domain.Page[rig.Count], error] {
			return troupe.View(n.Node, totals).WatchList(ctx, domain.Range{Prefix: "a"})
		})
		assert.Nil(t, state.next())
		assert.Nil(t, row.next())
		assert.Equal(t, []string{"bob"}, keysOf(top.next()))
		assert.Empty(t, list.next().Rows)

		start := time.Now()
		n.Must(add("ann", 5))
		read, err := troupe.State(t.Context(), n.Node, n.Aggregate, "ann")
		require.NoError(t, err)
		assert.Equal(t, &read, state.next())
		assert.Equal(t, &rig.Count{Total: 5}, row.next())
		assert.Equal(t, []string{"ann", "bob"}, keysOf(top.next()))
		assert.Equal(t, []string{"ann"}, keysOf(list.next()))

		n.Must(add("ann", -5))
		assert.EqualValues(t, 2, state.next().Version)
		assert.Nil(t, row.next())
		assert.Equal(t, []string{"bob"}, keysOf(top.next()))
		assert.Less(t, time.Since(start), 100*time.Millisecond)

		n.Must(add("ann", 0).WithRequestID("stores a record, and changes nothing"))
		settle()
		state.isSilent()
		row.isSilent()
	})
}

func TestASlowWatcherGetsTheLatestValueAndCausesNoRead(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		reads, slow := countCalls(n, "Cells"), watchQuery(t, n, byTotal.All())
		settle()
		before := reads.Load()
		for range 50 {
			n.Must(projected(add("ann", 1)))
			time.Sleep(100 * time.Millisecond)
		}
		assert.Equal(t, before, reads.Load())
		assert.Empty(t, slow.next().Rows)
		assert.EqualValues(t, 50, slow.next().Rows[0].Value.Total)
	})
}

func TestChangesAreRoutedByKey(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		for i := range 3 {
			n.Must(projected(add(fmt.Sprint("rich", i), int64(1000+i))))
		}
		watchQuery(t, n, byTotal.Where(total.AtLeast(5000))).next()
		top := watchQuery(t, n, byTotal.All().Descending().Limit(2)) // all rows are in its range, but not on its page
		top.next()
		settle()
		reads := countCalls(n, "Cells")
		for i := range 50 {
			n.Must(projected(add(fmt.Sprint("poor", i%5), 1)))
			time.Sleep(50 * time.Millisecond)
		}
		settle()
		assert.Zero(t, reads.Load())

		n.Must(add("poor1", 2000))
		assert.Equal(t, []string{"poor1", "rich2"}, keysOf(top.next()))
		settle()
		assert.EqualValues(t, 1, reads.Load())
	})
}

func TestWatchersOfTheSameThingShareReadsAcrossOwners(t *testing.T) {
	bubble(t, totals.Shared(), func(t *testing.T, _ *rig.Service, n *rig.Node) {
		var watchers []watcher[domain.Page[rig.Count]]
		for i := range 100 {
			watchers = append(watchers, watchQuery(t, n, byTotal.All(), domain.Principal{Owner: fmt.Sprint("owner", i)}))
			watchers[i].next()
		}
		settle()
		reads := countCalls(n, "Cells")
		n.Must(add("ann", 1))
		for _, w := range watchers {
			assert.Len(t, w.next().Rows, 1)
		}
		assert.EqualValues(t, 1, reads.Load())
	})
}

func TestANewWatcherGetsNoValueFromAReadThatBeganBeforeIt(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		settle()
		var held atomic.Bool
		release := make(chan struct{})
		n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
			err := call()
			if method == "Cells" && !held.Swap(true) {
				<-release
			}
			return err
		})
		early := watchQuery(t, n, byTotal.All())
		synctest.Wait()
		n.Must(projected(add("ann", 1)))
		late := watchQuery(t, n, byTotal.All())
		synctest.Wait()
		close(release)
		assert.Len(t, late.next().Rows, 1)
		assert.Empty(t, early.next().Rows)
		assert.Len(t, early.next().Rows, 1, "the change came during its read")
	})
}

func TestNoWatcherMeansNoPoll(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		polls := countCalls(n, "Heads")
		inTenSeconds := func() int64 {
			settle()
			polls.Store(0)
			time.Sleep(10 * time.Second)
			return polls.Load()
		}
		time.Sleep(time.Millisecond) // so that no poll falls on the edge of an interval
		before := inTenSeconds()
		for _, err := range troupe.WatchState(t.Context(), n.Node, n.Aggregate, "ann") {
			require.NoError(t, err)
			assert.Greater(t, inTenSeconds(), before)
			break
		}
		assert.Equal(t, before, inTenSeconds())
	})
}

func TestWatchersSeeOnlyWhatTheyMayRead(t *testing.T) {
	var revoked atomic.Bool
	rule := func(who domain.Principal) bool { return who.Owner != "eve" && (who.Owner != "bob" || !revoked.Load()) }
	bubble(t, totals.PerOwner().ReadableBy(rule), func(t *testing.T, _ *rig.Service, n *rig.Node) {
		ann, bob, elsewhere := domain.Principal{Owner: "ann"}, domain.Principal{Owner: "bob"}, domain.Principal{Tenant: "acme", Owner: "ann"}
		send := func(who domain.Principal, id string) {
			_, err := n.Send(troupe.As(t.Context(), who), add(id, 1))
			require.NoError(t, err)
		}
		states := []watcher[*domain.State[rig.Count]]{watchState(t, n, "c", ann), watchState(t, n, "c", bob), watchState(t, n, "c", elsewhere)}
		rows := []watcher[*rig.Count]{watchRow(t, n, "c", ann), watchRow(t, n, "c", bob), watchRow(t, n, "c", elsewhere)}
		for i := range states {
			assert.Nil(t, states[i].next())
			assert.Nil(t, rows[i].next())
		}
		send(ann, "c")
		assert.Equal(t, "ann", states[0].next().Owner)
		assert.NotNil(t, rows[0].next())
		settle()
		for i := range states {
			states[i].isSilent()
			rows[i].isSilent()
		}

		watchRow(t, n, "c", domain.Principal{Owner: "eve"}).endsWith(domain.ErrForbidden)
		own := watchQuery(t, n, byTotal.All(), bob)
		assert.Empty(t, own.next().Rows)
		revoked.Store(true)
		send(bob, "d")
		own.endsWith(domain.ErrForbidden)
	})
}

func TestSharedAggregateHidesAnInstanceFromBeforeItWasShared(t *testing.T) {
	bubble(t, totals, func(t *testing.T, s *rig.Service, old *rig.Node) {
		ann, bob := domain.Principal{Owner: "ann"}, domain.Principal{Owner: "bob"}
		_, err := old.Send(troupe.As(t.Context(), ann), add("owned", 1))
		require.NoError(t, err)
		old.Leave()
		n := s.Start(func(config *troupe.Config) {
			config.Aggregates = []domain.Definition{old.Aggregate.Shared().ReadableBy(func(who domain.Principal) bool { return who.Owner != "eve" })}
		})
		n.Must(add("open", 1))
		assert.NotNil(t, watchState(t, n, "open", bob).next())
		assert.NotNil(t, watchState(t, n, "owned", ann).next())
		assert.Nil(t, watchState(t, n, "owned", bob).next())
		watchState(t, n, "open", domain.Principal{Owner: "eve"}).endsWith(domain.ErrForbidden)
	})
}

func TestBadWatchesEndAtOnce(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		watchState(t, n, "a/b").endsWith(domain.ErrMalformed)
		watchRow(t, n, "").endsWith(domain.ErrQueryInvalid)
		watchQuery(t, n, byTotal.All().Limit(1001)).endsWith(domain.ErrQueryInvalid)
		watchQuery(t, n, byTotal.All().After("no cursor")).endsWith(domain.ErrQueryInvalid)
		watchRow(t, n, "c", domain.Principal{Owner: "ann"}).endsWith(domain.ErrForbidden)
	})
}

func TestPollsFindWhatAnUnknownNodeWrote(t *testing.T) {
	bubble(t, totals, func(t *testing.T, s *rig.Service, n *rig.Node) {
		state, row := watchState(t, n, "ann"), watchRow(t, n, "ann")
		state.next()
		row.next()
		rival := s.Start(nil)
		for want := int64(1); want <= 3; want++ {
			settle()
			start := time.Now()
			rival.Must(projected(add("ann", 1)))
			assert.Equal(t, want, state.next().Value.Total)
			assert.Equal(t, want, row.next().Total)
			assert.LessOrEqual(t, time.Since(start), 600*time.Millisecond)
		}
	})
}

func TestWatchGoesOnThroughARebuildAndANewRevision(t *testing.T) {
	bubble(t, totals, func(t *testing.T, s *rig.Service, n *rig.Node) {
		n.Must(projected(add("ann", 1)))
		row := watchRow(t, n, "ann")
		assert.EqualValues(t, 1, row.next().Total)
		require.NoError(t, n.Rebuild(t.Context(), "bank/totals"))
		s.Await("the switch", func() bool { return len(s.Logs("has caught up")) > 0 })
		settle()
		row.isSilent()
		n.Must(add("ann", 1))
		assert.EqualValues(t, 2, row.next().Total)

		n.Leave()
		row.endsWith(domain.ErrClosing)
		watchRow(t, n, "ann").endsWith(domain.ErrClosing)

		release := make(chan struct{})
		n = s.Start(func(config *troupe.Config) {
			config.Projections = []saga.AnyProjection{totals, newTotals(10)}
			config.Store.(*rig.Store).Intercept(func(_ context.Context, method string, call func() error) error {
				if method == "Tails" {
					<-release
				}
				return call()
			})
		})
		row = watchRow(t, n, "ann")
		assert.EqualValues(t, 2, row.next().Total)
		close(release)
		assert.EqualValues(t, 20, row.next().Total)
		n.Must(add("ann", 1))
		assert.EqualValues(t, 30, row.next().Total)
	})
}

func TestAnOutageIsToldOnceIfItLasts(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		n.Must(projected(add("ann", 1)))
		row := watchRow(t, n, "ann")
		row.next()
		outage := func(d time.Duration) {
			n.Store.Intercept(func(context.Context, string, func() error) error { return store.ErrUnavailable })
			time.Sleep(d)
		}
		outage(3 * time.Second)
		n.Store.Intercept(nil)
		time.Sleep(10 * time.Second)
		row.isSilent()

		outage(8 * time.Second)
		row.fails(domain.ErrStorageUnavailable)
		time.Sleep(time.Minute)
		row.isSilent()
		n.Store.Intercept(nil)
		assert.EqualValues(t, 1, row.next().Total, "the same value again says that the outage is over")
	}, quiet)
}

func TestWatchFollowsTheStoreWhenThatLosesItsTail(t *testing.T) {
	bubble(t, totals, func(t *testing.T, s *rig.Service, _ *rig.Node) {
		standby := lossy.New(4)
		n := s.Start(func(config *troupe.Config) { config.Store = standby })
		n.Must(add("ann", 1))
		kept, state := standby.Writes(), watchState(t, n, "ann")
		state.next()
		n.Must(add("ann", 1))
		assert.EqualValues(t, 2, state.next().Version)
		settle()
		standby.LoseAfter(kept)
		assert.EqualValues(t, 1, state.next().Version)
	})
}

func TestWatchersAreBoundedAndEndWithTheirContext(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		acme, globex := domain.Principal{Tenant: "acme"}, domain.Principal{Tenant: "globex"}
		ctx, cancel := context.WithCancel(troupe.As(t.Context(), acme))
		ended := make(chan error)
		for range 2 {
			go func() {
				var last error
				for _, last = range troupe.WatchState(ctx, n.Node, n.Aggregate, "c") {
					continue
				}
				ended <- last
			}()
		}
		settle()
		watchState(t, n, "c", acme).endsWith(domain.ErrQueryBusy)
		watchState(t, n, "c", globex).next()
		require.ErrorIs(t, <-ended, domain.ErrQueryBusy)
		cancel()
		require.ErrorIs(t, <-ended, context.Canceled)
		watchState(t, n, "c", acme).next()
	}, func(config *troupe.Config) { config.Limits.Watchers = 2 })
}
