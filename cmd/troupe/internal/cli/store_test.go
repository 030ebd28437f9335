package cli_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/cmd/troupe/internal/stores"
	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/anystore"
)

func openStore(t *testing.T, location string) store.Store {
	t.Helper()
	s, err := anystore.Open(t.Context(), location, anystore.Options{Partitions: 8, Logger: rig.New(t).Logger("store")})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func awaitRow(t *testing.T, node *rig.Node, tag string, total int64) {
	t.Helper()
	eventually(t, "the row of "+tag, func() bool {
		row, _, err := troupe.View(node.Node, totals).Get(t.Context(), "tag-"+tag)
		return err == nil && row.Total == total
	})
}

func TestAServiceMovesToADatabaseAndGoesOn(t *testing.T) {
	t.Run("PostgreSQL", func(t *testing.T) { moveService(t, pgtest.Database(t)) })
	t.Run("MongoDB", func(t *testing.T) { moveService(t, mongotest.Database(t)) })
}

func moveService(t *testing.T, database string) {
	dir := t.TempDir()
	b, embedded := newBank(t), openStore(t, dir)
	node := b.start(embedded, rig.Alone, func(c *troupe.Config) { c.SnapshotInterval = 5 })
	lines := []string{add("poor", "refused", -1)}
	for i := range 100 {
		lines = append(lines, add(fmt.Sprint("c", i%9), fmt.Sprint(i), 1))
	}
	results(t, publicURL(node), 3, lines)
	node.Must(counter.Add.To("ann", rig.Step{By: 10, Tag: "mirror"}))
	awaitRow(t, node, "", 110)
	b.park(t, node, "bob")
	node.Must(wind.With(reminder{Name: "hall", After: time.Hour}))
	require.Contains(t, run(t, 1, "copy", dir, database).notes, "it is locked")
	// This timer comes due while the service is down, unless the machine is very slow.
	node.Must(wind.With(reminder{Name: "kitchen", After: time.Second}))
	node.Leave()

	target := openStore(t, database)
	ctx, kill := context.WithCancel(t.Context())
	_, err := stores.Copy(ctx, embedded, target, func(string, int64, int64) { kill() })
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, embedded.Close())
	_, err = troupe.Start(t.Context(), troupe.Config{Store: target, Logger: b.Logger("early")})
	require.ErrorContains(t, err, "unfinished copy")
	require.Contains(t, run(t, 1, "verify", database).out, "unfinished copy")

	copied := decode[stores.Copied](t, run(t, 0, "copy", dir, database, "--json").out)[0]
	require.Positive(t, copied.Found)
	require.Contains(t, run(t, 0, "copy", dir, database).out, "Records copied now: 0.")
	back := filepath.Join(t.TempDir(), "back")
	run(t, 0, "copy", database, back)
	for _, location := range []string{dir, database, back} {
		report := decode[stores.Report](t, run(t, 0, "verify", location, "--json").out)[0]
		report.StoreID = copied.StoreID
		require.Equal(t, copied.Report, report)
	}

	node = b.start(target, rig.Alone, withAdmin)
	for _, r := range results(t, publicURL(node), 3, lines) {
		require.True(t, r.Repeat, "line %d", r.Line)
	}
	require.Contains(t, ask(t, node, 0, "timers").out, "bank/clock hall")
	ask(t, node, 0, "resume", "bank/counter", "bob")
	awaitRow(t, node, "", 111)
	awaitRow(t, node, "mirror", 11)
	require.EqualValues(t, 11, node.Total("mirror"))
	eventually(t, "the timer", func() bool {
		state, err := troupe.State(t.Context(), node.Node, clocks, "kitchen")
		return err == nil && state.Value.Rung
	})
	node.Leave()
	require.Contains(t, run(t, 1, "copy", dir, database).notes, "the target holds other data")
}

func TestACopyKeepsTheOrderOfCommits(t *testing.T) {
	dir, database, back := t.TempDir(), pgtest.Database(t), filepath.Join(t.TempDir(), "back")
	b, embedded := newBank(t), openStore(t, dir)
	node := b.start(embedded, rig.Alone)
	var sent []int64
	for i := range int64(200) {
		node.Must(counter.Add.To(fmt.Sprint(i), rig.Step{By: i + 1}))
		sent = append(sent, i+1)
	}
	node.Leave()
	require.NoError(t, embedded.Close())
	run(t, 0, "copy", dir, database)
	run(t, 0, "copy", database, back)

	trail := saga.NewProjection("bank", "trail", saga.Project(counter.Added, func(rows *saga.Rows[[]int64], step rig.Step) error {
		rows.Update("all", func(seen *[]int64) { *seen = append(*seen, step.By) })
		return nil
	}))
	for _, location := range []string{database, back} {
		node = b.start(openStore(t, location), rig.Alone, func(c *troupe.Config) { c.Projections = append(c.Projections, trail) })
		var seen []int64
		eventually(t, "the new projection", func() bool {
			seen, _, _ = troupe.View(node.Node, trail).Get(t.Context(), "all")
			return len(seen) == len(sent)
		})
		require.Equal(t, sent, seen)
		node.Leave()
	}
}

func TestAMistypedStoreIsNotMade(t *testing.T) {
	parent := t.TempDir()
	missing := filepath.Join(parent, "troupe-dta")
	require.Contains(t, run(t, 1, "verify", missing).notes, "there is none")
	require.Contains(t, run(t, 1, "verify", parent).notes, "there is none")
	require.Contains(t, run(t, 1, "copy", missing, filepath.Join(parent, "copy")).notes, "the source")
	made, err := os.ReadDir(parent)
	require.NoError(t, err)
	require.Empty(t, made)
}

func TestVerifyNoticesDamageOnDisk(t *testing.T) {
	dir := t.TempDir()
	embedded := openStore(t, dir)
	node := newBank(t).start(embedded, rig.Alone)
	node.Must(counter.Add.To("ann", rig.Step{By: 1}))
	node.Leave()
	require.NoError(t, embedded.Close())
	run(t, 0, "verify", dir) // and the log becomes a table

	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".sst") {
			return err
		}
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		data[10] ^= 1
		return os.WriteFile(path, data, 0o600)
	}))
	require.NotEmpty(t, run(t, 1, "verify", dir).notes)
}

func TestABackupUnderLoadRestoresAndVerifies(t *testing.T) {
	b, files := newBank(t), t.TempDir()
	node := b.start(openStore(t, t.TempDir()), rig.Alone, withAdmin)
	load, stop := context.WithCancel(t.Context())
	defer stop()
	var senders errgroup.Group
	for i := range 8 {
		senders.Go(func() (err error) {
			for load.Err() == nil && err == nil {
				_, err = node.Send(t.Context(), counter.Add.To(fmt.Sprint("c", i), rig.Step{By: 1, Tag: "mirror"}))
			}
			return err
		})
	}
	eventually(t, "load", func() bool { return len(b.Deciders("mirror")) > 200 })
	acknowledged := node.Must(counter.Add.To("c0", rig.Step{By: 1}).WithRequestID("last"))
	archive, restored := filepath.Join(files, "bank.tar"), filepath.Join(files, "restored")
	ask(t, node, 0, "backup", archive)
	piped := ask(t, node, 0, "backup", "-").out
	stop()
	require.NoError(t, senders.Wait())
	require.Contains(t, ask(t, node, 1, "backup", archive).notes, "exists already")
	node.Leave()

	run(t, 0, "restore", archive, restored)
	run(t, 0, "verify", restored)
	require.Contains(t, run(t, 1, "restore", archive, restored).notes, "not empty")
	runWith(t.Context(), strings.NewReader(piped[:len(piped)/2]), "restore", "-", filepath.Join(files, "piped")).ended(t, 1)
	runWith(t.Context(), strings.NewReader(piped), "restore", "-", filepath.Join(files, "piped")).ended(t, 0)

	again := b.start(openStore(t, restored), rig.Alone).Must(counter.Add.To("c0", rig.Step{By: 1}).WithRequestID("last"))
	require.True(t, again.Duplicate)
	require.Equal(t, acknowledged.Version, again.Version)
}

func TestAFailedBackupLeavesNoFile(t *testing.T) {
	b, files := newBank(t), t.TempDir()
	ask(t, b.start(b.Store, rig.Alone, withAdmin), 1, "backup", filepath.Join(files, "memory.tar"))
	made, err := os.ReadDir(files)
	require.NoError(t, err)
	require.Empty(t, made)
}

func TestCopyLeavesNoTablesBehindUnasked(t *testing.T) {
	database, dir := pgtest.Database(t), filepath.Join(t.TempDir(), "copy")
	ledger := saga.NewSQLProjection("bank", "ledger", saga.Write(counter.Added, func(context.Context, pgx.Tx, saga.Cause, rig.Step) error { return nil }))
	empty := saga.NewProjection("bank", "empty", saga.Project(counter.Added, func(*saga.Rows[rig.Count], rig.Step) error { return nil }))
	node := newBank(t).start(openStore(t, database), rig.Alone, func(c *troupe.Config) { c.Projections = append(c.Projections, ledger, empty) })
	node.Must(counter.Add.To("ann", rig.Step{By: 1}))
	awaitRow(t, node, "", 1)
	node.Leave()

	require.Contains(t, run(t, 1, "copy", database, dir).notes, "which are not copied: bank/ledger;")
	require.NoDirExists(t, dir)
	run(t, 0, "copy", database, dir, "--without-tables")
}
