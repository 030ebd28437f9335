package postgres_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/pgtest"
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

func TestRunningNodeFollowsADatabaseThatLostItsLatestCommits(t *testing.T) {
	url := pgtest.Database(t)
	node := service(t, open(t, url), sums).Start(nil)
	handled := domain.Handled("bank", "sums")
	node.Must(add("a", 1, "kept").WaitFor(handled))
	exec(t, url, "CREATE TABLE old_records AS TABLE troupe.records; CREATE TABLE old_cells AS TABLE troupe.cells")
	for i := range 3 {
		node.Must(add("a", 10, fmt.Sprint("lost-", i)).WaitFor(handled))
	}

	exec(t, url, `DELETE FROM troupe.records; DELETE FROM troupe.cells; DELETE FROM troupe.snapshots;
		INSERT INTO troupe.records TABLE old_records; INSERT INTO troupe.cells TABLE old_cells`)
	node.Must(add("a", 100, "lost-0").WaitFor(handled))

	require.EqualValues(t, 101, node.Total("a"))
	row, _, err := troupe.View(node.Node, sums).Get(t.Context(), "all")
	require.NoError(t, err)
	require.EqualValues(t, 101, row.Total)
}
