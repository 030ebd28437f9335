package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/troupe/troupe/cmd/troupe/internal/stores"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/anystore"
)

type verifyCommand struct {
	Store string `arg:"" help:"A store's directory, whose service is stopped, or a postgres:// or mongodb:// URL."`
}

func (*verifyCommand) Help() string {
	return `It reads all logs, indexes and cells. Positions and each aggregate's versions must be gapless, request ids unique, records in their partitions, and events JSON.

Examples:

	troupe verify ./troupe-data
	PGPASSWORD=... troupe verify postgres://sales@db/sales`
}

func (c *verifyCommand) Run(ctx context.Context, t *terminal) (err error) {
	s, err := t.openStore(ctx, c.Store, anystore.Options{MustExist: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	report, err := stores.Verify(ctx, s, t.Progress)
	if err != nil {
		return err
	}
	t.showReport(report, report)
	if report.FaultCount > 0 {
		return fmt.Errorf("the store is not sound; faults found: %d", report.FaultCount)
	}
	return nil
}

type copyCommand struct {
	From string `arg:"" help:"The store of a stopped service: a directory or a postgres:// or mongodb:// URL."`
	To   string `arg:"" help:"Where to make the copy: a new directory, or the URL of a database without a store."`

	WithoutTables bool `help:"Copy the progress of SQL projections, whose tables you move or rebuild yourself."`
}

func (*copyCommand) Help() string {
	return `It copies all logs, checkpoints, parking records, timers and projection rows, and verifies the result against the source. Until then no node starts on the target. If it is interrupted, run it again, and it goes on where it was. It refuses a target that holds other data.

Example:

	PGPASSWORD=... troupe copy ./troupe-data postgres://sales@db/sales`
}

func (c *copyCommand) Run(ctx context.Context, t *terminal) (err error) {
	from, err := t.openStore(ctx, c.From, anystore.Options{MustExist: true})
	if err != nil {
		return fmt.Errorf("the source: %w", err)
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	if err := c.checkTables(ctx, from); err != nil {
		return err
	}
	to, err := t.openStore(ctx, c.To, anystore.Options{Partitions: from.Info().Partitions})
	if err != nil {
		return fmt.Errorf("the target: %w", err)
	}
	defer func() { err = errors.Join(err, to.Close()) }()

	copied, err := stores.Copy(ctx, from, to, t.Progress)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w; run the same copy again to finish it", context.Cause(ctx))
	}
	if err != nil {
		return err
	}
	if t.showReport(copied, &copied.Report); !t.json {
		t.Linef("The target equals the source. Records copied now: %d. There before: %d.", copied.Records-copied.Found, copied.Found)
	}
	return nil
}

// checkTables refuses to copy the progress of SQL projections, unless the user allows it. Otherwise they would
// silently continue in tables that lack their earlier rows.
func (c *copyCommand) checkTables(ctx context.Context, from store.Store) error {
	if c.WithoutTables {
		return nil
	}
	names, err := stores.SQLProjections(ctx, from)
	if err != nil || len(names) == 0 {
		return err
	}
	return fmt.Errorf("these projections write tables of yours, which are not copied: %s; "+
		"move those tables too or raise the projections' revisions, and give --without-tables", strings.Join(names, ", "))
}

func (t *terminal) openStore(ctx context.Context, location string, options anystore.Options) (store.Store, error) {
	options.Logger = slog.New(slog.NewTextHandler(logNotes{t}, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return anystore.Open(ctx, location, options)
}

// logNotes prints each line of a log as a note.
type logNotes struct{ *terminal }

func (l logNotes) Write(line []byte) (int, error) {
	l.Notef("%s", bytes.TrimSpace(line))
	return len(line), nil
}

// showReport writes whole as JSON, or else writes r as text.
func (t *terminal) showReport(whole any, r *stores.Report) {
	if t.EndProgress(); t.json {
		t.JSON(whole)
		return
	}
	for _, fault := range r.Faults {
		t.Linef("%s", fault)
	}
	t.Table([][]any{
		{"STORE", "PARTITIONS", "AGGREGATES", "RECORDS", "EVENTS", "CELLS", "FAULTS"},
		{r.StoreID, r.Partitions, r.Aggregates, r.Records, r.Events, r.Cells, r.FaultCount},
	})
	if r.Erased > 0 || r.Unscrubbed > 0 {
		t.Linef("Erased records: %d. Aggregates that are still to be scrubbed: %d.", r.Erased, r.Unscrubbed)
	}
}
