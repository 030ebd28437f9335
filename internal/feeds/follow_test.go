package feeds_test

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/feeds"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store/memory"
)

func TestIdleConsumersShareTheirReadsAndAreWokenOnAnyNode(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		shared := memory.New()
		n, other := start(t, shared, rig.Portless), start(t, shared, rig.Portless)
		for _, owner := range []string{"o0", "o1"} {
			sendAs(t, other, domain.Principal{Owner: owner}, memos.to(owner, "draft"))
		}
		var got [2]atomic.Int64
		var consumers sync.WaitGroup
		for i := range feeds.MaxConsumers {
			consumers.Go(func() {
				var last error
				for event, err := range n.Feed(troupe.As(t.Context(), domain.Principal{Owner: fmt.Sprint("o", i%2)}), domain.Feed{Follow: true}) {
					if last = err; event.Name != "" {
						got[i%2].Add(1)
					}
				}
				assert.ErrorIs(t, last, domain.ErrClosing)
			})
		}
		time.Sleep(time.Second)

		var tails atomic.Int64
		n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Tails" {
				tails.Add(1)
			}
			return call()
		})
		time.Sleep(2 * time.Second)
		assert.Zero(t, tails.Load())
		other.Must(memos.to("o0", "elsewhere"))
		time.Sleep(55 * time.Millisecond)
		assert.Equal(t, [2]int64{feeds.MaxConsumers / 2, 0}, [2]int64{got[0].Load(), got[1].Load()})
		assert.LessOrEqual(t, tails.Load(), int64(3), "one read, its check, and the owner's own")

		time.Sleep(3 * time.Second)
		n.Must(memos.to("o1", "here"))
		time.Sleep(2 * time.Millisecond)
		assert.EqualValues(t, feeds.MaxConsumers/2, got[1].Load())
		n.Leave()
		consumers.Wait()
	})
}

func TestAFullNodeMakesRoomForAnotherTenantOrOwner(t *testing.T) {
	t.Parallel()
	ann := domain.Principal{Tenant: "acme", Owner: "ann"}
	for name, other := range map[string]domain.Principal{"tenant": {Tenant: "globex", Owner: "ann"}, "owner": {Tenant: "acme", Owner: "bob"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				n, ended := start(t, nil, rig.Portless), make(chan error, feeds.MaxConsumers+1)
				readAs := func(p domain.Principal, feed domain.Feed) (last error) {
					for _, err := range n.Feed(troupe.As(t.Context(), p), feed) {
						last = err
					}
					return last
				}
				follow := func() { ended <- readAs(ann, domain.Feed{Follow: true}) }
				for range feeds.MaxConsumers {
					go follow()
				}
				synctest.Wait()
				require.ErrorIs(t, readAs(ann, domain.Feed{}), domain.ErrQueryBusy)
				require.Empty(t, ended)

				require.NoError(t, readAs(other, domain.Feed{}))
				synctest.Wait()
				require.Len(t, ended, 1)
				require.ErrorIs(t, <-ended, domain.ErrQueryBusy)

				go follow()
				synctest.Wait()
				require.Empty(t, ended, "the other's place is free again")
				require.ErrorIs(t, readAs(ann, domain.Feed{}), domain.ErrQueryBusy, "and it is the only one")
			})
		})
	}
}

func TestFollowerIsToldOfItsCursorOnceASecond(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := start(t, nil, rig.Portless)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		told := rig.Go(func() (cursors []domain.FeedCursor, last error) {
			for event, err := range n.Feed(ctx, domain.Feed{After: domain.FeedNow, Follow: true}) {
				if last = err; err == nil {
					cursors = append(cursors, event.Cursor)
				}
			}
			return cursors, last
		})
		for range 15 {
			time.Sleep(100 * time.Millisecond)
			n.Must(memos.to("m", "draft"))
		}
		cursors, err := told()
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		require.Len(t, cursors, 3)
		assert.Equal(t, mustRead(t, n.Feed, domain.Feed{}).cursor, cursors[2])
	})
}

func TestStalledConsumerDelaysNobodyAndMissesNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := start(t, nil, rig.Portless)
		want := writeMany(n, "a", 20)
		next, stop := iter.Pull2(n.Feed(t.Context(), domain.Feed{Follow: true}))
		defer stop()
		for i := 0; i < 40; {
			event, err, _ := next()
			require.NoError(t, err)
			if event.Name != "" {
				require.Equal(t, want[i], textOf(event))
				want, i = append(want, writeMany(n, fmt.Sprint(i, "b"), 2)...), i+1
				time.Sleep(700 * time.Millisecond)
			}
		}
		began := time.Now()
		n.Leave()
		assert.Less(t, time.Since(began), 100*time.Millisecond)
		_, err, _ := next()
		assert.ErrorIs(t, err, domain.ErrClosing)
	})
}
