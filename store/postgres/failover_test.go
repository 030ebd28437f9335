package postgres_test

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
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/postgres"
)

func TestConnectionThatWentSilentIsReplacedWithinACall(t *testing.T) {
	link := newLink(t, pgtest.Database(t))
	s := open(t, link.url+"&pool_max_conns=1")
	link.silenceClients()
	time.Sleep(1100 * time.Millisecond) // the pool checks only a connection that has idled for a second

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	_, err := s.Heads(ctx)

	require.NoError(t, err)
}

func backUp(t *testing.T, url string) (restore func()) {
	exec(t, url, "CREATE TABLE old_records AS TABLE troupe.records; CREATE TABLE old_cells AS TABLE troupe.cells")
	return func() {
		exec(t, url, `LOCK troupe.records, troupe.snapshots, troupe.cells;
			DELETE FROM troupe.records; DELETE FROM troupe.cells; DELETE FROM troupe.snapshots;
			INSERT INTO troupe.records TABLE old_records; INSERT INTO troupe.cells TABLE old_cells`)
	}
}

func TestRunningNodeFollowsADatabaseThatLostItsLatestCommits(t *testing.T) {
	url := pgtest.Database(t)
	node := service(t, open(t, url), sums).Start(nil)
	handled := domain.Handled("bank", "sums")
	node.Must(add("a", 1, "kept").WaitFor(handled))
	restore := backUp(t, url)
	for i := range 3 {
		node.Must(add("a", 10, fmt.Sprint("lost-", i)).WaitFor(handled))
	}

	restore()
	node.Must(add("a", 100, "lost-0").WaitFor(handled))

	require.EqualValues(t, 101, node.Total("a"))
	row, _, err := troupe.View(node.Node, sums).Get(t.Context(), "all")
	require.NoError(t, err)
	require.EqualValues(t, 101, row.Total)
}

func TestRunningNodeFollowsARestoreToBeforeItsSubscriptions(t *testing.T) {
	for change, former := range map[string][]saga.AnyProjection{"added": nil, "revised": {sums}, "rebuilt": {sums.WithRevision(2)}} {
		t.Run(change, func(t *testing.T) {
			url := pgtest.Database(t)
			s, err := postgres.Open(t.Context(), url, postgres.Options{Partitions: 4})
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, s.Close()) })
			bank := service(t, s, former...)
			node := bank.Start(nil)
			for _, id := range []string{"a", "b", "c", "d"} {
				node.Must(add(id, 1, "before the saga"))
			}
			node.Leave()
			restore := backUp(t, url)

			var seen sync.Map
			revised := sums.WithRevision(2)
			node = bank.Start(func(c *troupe.Config) {
				c.Projections = []saga.AnyProjection{revised}
				c.Sagas = []*saga.Saga{saga.New("bank", "watch", saga.On(counter.Added, func(_ context.Context, _ *saga.Run, step rig.Step) error {
					seen.Store(step.Tag, nil)
					return nil
				}))}
			})
			awaitSum := func(sum int64, tags ...any) {
				require.EventuallyWithT(t, func(c *assert.CollectT) {
					status, err := node.Projections(t.Context())
					require.NoError(c, err)
					require.Equal(c, domain.ProjectionStatus{Name: "bank/sums", Served: 2, Latest: 2, Done: status[0].Total, Total: status[0].Total}, status[0])
					row, _, err := troupe.View(node.Node, revised).Get(t.Context(), "all")
					require.NoError(c, err)
					require.Equal(c, sum, row.Total)
					var found []any
					for tag := range seen.Range {
						found = append(found, tag)
					}
					require.ElementsMatch(c, tags, found)
				}, 10*time.Second, 10*time.Millisecond)
			}
			if change == "rebuilt" {
				require.NoError(t, node.Rebuild(t.Context(), "bank/sums"))
			}
			node.Must(add("a", 10, "lost"))
			awaitSum(14, "lost")

			restore()
			node.Must(add("a", 100, "after"))
			node.Must(add("b", 1000, "later"))

			awaitSum(1104, "lost", "after", "later")
		})
	}
}
