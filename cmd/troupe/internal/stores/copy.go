package stores

import (
	"context"
	"errors"
	"fmt"

	"github.com/troupe/troupe/store"
)

// appendBytes is the size up to which the pages of several partitions are combined in one call to Append.
const appendBytes = 8 << 20

var errWritten = errors.New("something else is writing to the target")

// Copied is the result of [Copy]. Its report describes the target.
type Copied struct {
	Report
	// Found is how many of the records were in the target already.
	Found int64 `json:"found"`
}

// Copy copies the store of a stopped service into an empty store, or finishes such a copy, and verifies it. Records
// keep their tokens and numbers, so that saved progress that names them stays valid. Snapshots are only a cache,
// and are not copied.
//
// It saves no progress of its own, so it can be killed at any point: the target's heads show how much of each log is
// copied, and cells are compared. It marks the target with the cell [store.IncompleteKey] before it writes anything
// else, and removes the mark once the copy is verified. It never writes to a target that has data but no mark.
func Copy(ctx context.Context, from, to store.Store, progress Progress) (*Copied, error) {
	c := &copier{from: from, to: to, progress: progress}
	finished, err := c.claim(ctx)
	if err != nil {
		return nil, err
	}
	found := countRecords(c.reached)
	if !finished {
		if err := c.fill(ctx); err != nil {
			return nil, err
		}
	}
	if err := c.compare(ctx); err != nil {
		if finished && errors.Is(err, errDiffer) {
			return nil, fmt.Errorf("the target holds other data, and was left as it is (%w)", err)
		}
		return nil, err
	}
	report, err := verifyContent(ctx, to, progress)
	if err != nil {
		return nil, fmt.Errorf("the target: %w", err)
	}
	if report.FaultCount > 0 {
		return nil, fmt.Errorf("the target equals the source, and has %d faults; the first: %s", report.FaultCount, report.Faults[0])
	}
	if !finished {
		report.Cells-- // the mark
		err = store.SwapOne(ctx, to, store.Swap{Cells: []store.Cell{{Key: store.IncompleteKey, Revision: store.AnyRevision}}})
	}
	return &Copied{*report, found}, err
}

type copier struct {
	from, to store.Store
	progress Progress
	// goal holds the source's heads at the start of the copy, and reached the target's current heads.
	goal, reached []store.Head
	resumed       bool // an earlier run has marked the target
}

// claim marks an empty target. It reports finished if the target has data and no mark, which means that it is
// either a finished copy or an unrelated store.
func (c *copier) claim(ctx context.Context) (finished bool, err error) {
	source, target := c.from.Info(), c.to.Info()
	if source.ID == target.ID {
		return false, errors.New("the source and the target are the same store, or one is a backup of the other")
	}
	if source.Partitions != target.Partitions {
		return false, fmt.Errorf("the source has %d partitions, and the target %d", source.Partitions, target.Partitions)
	}
	if err := store.CheckComplete(ctx, c.from); err != nil {
		return false, fmt.Errorf("the source: %w", err)
	}
	if c.goal, err = c.from.Heads(ctx); err != nil {
		return false, fmt.Errorf("the source: %w", err)
	}
	var headsErr error
	c.reached, headsErr = c.to.Heads(ctx)
	cells, cellsErr := c.to.Cells(ctx, []store.Range{{Limit: 1}})
	mark, markErr := c.to.Get(ctx, []string{store.IncompleteKey})
	switch err := errors.Join(headsErr, cellsErr, markErr); {
	case err != nil:
		return false, fmt.Errorf("the target: %w", err)
	case string(mark[0].Value) == source.ID:
		c.resumed = true
		return false, nil
	case mark[0].Value != nil:
		return false, fmt.Errorf("the target is an unfinished copy of another store, %q", mark[0].Value)
	case len(cells[0]) > 0 || countRecords(c.reached) > 0:
		return true, nil
	}
	return false, store.SwapOne(ctx, c.to, store.Swap{Cells: []store.Cell{{Key: store.IncompleteKey, Value: []byte(source.ID)}}})
}

// fill brings a marked target up to the source, which may have grown or erased something since an earlier run.
func (c *copier) fill(ctx context.Context) error {
	if err := c.compareLogs(ctx, "checking what is there", c.eraseAlike); errors.Is(err, errDiffer) {
		return fmt.Errorf("the source no longer has what was copied before, so copy it to an empty target (%w)", err)
	} else if err != nil {
		return err
	}
	done := &meter{c.progress, "copying", countRecords(c.reached), countRecords(c.goal)}
	for done.done < done.total {
		appends, err := c.gather(ctx)
		if err == nil {
			err = c.append(ctx, appends, done)
		}
		if err != nil {
			return err
		}
	}
	if err := c.diffCells(ctx, func(cells []store.Cell) error { return c.swapIfMarked(ctx, cells) }); err != nil || !c.resumed {
		return err
	}
	if err := c.to.Purge(ctx); err != nil { // of what this run or an earlier one has replaced
		return fmt.Errorf("the target: %w", err)
	}
	return nil
}

// swapIfMarked writes cells only while the target is still marked. Otherwise a second run could undo the work of
// nodes that started after the first run finished.
func (c *copier) swapIfMarked(ctx context.Context, cells []store.Cell) error {
	id := []byte(c.from.Info().ID)
	err := store.SwapOne(ctx, c.to, store.Swap{Cells: append(cells, store.Cell{Key: store.IncompleteKey, Value: id, Was: id, Revision: store.AnyRevision})})
	if errors.Is(err, store.ErrConflict) {
		return errWritten
	}
	return err
}

// gather reads the next page of as many unfinished logs as fit one append.
func (c *copier) gather(ctx context.Context) (appends []store.Append, err error) {
	for p, size := 0, 0; p < len(c.goal) && size < appendBytes; p++ {
		if c.reached[p].Position == c.goal[p].Position {
			continue
		}
		records, err := readLog(ctx, c.from, p, c.reached[p].Position, c.goal[p].Position)
		if err != nil {
			return nil, fmt.Errorf("the source: partition %d: %w", p, err)
		}
		for i := range records {
			size += records[i].Size()
		}
		appends = append(appends, store.Append{Partition: p, Base: c.reached[p], Records: records, Copy: true})
	}
	return appends, nil
}

func (c *copier) append(ctx context.Context, appends []store.Append, done *meter) error {
	results, err := c.to.Append(ctx, appends)
	if err != nil {
		return fmt.Errorf("the target: %w", err)
	}
	for i, result := range results {
		a := &appends[i]
		if errors.Is(result.Err, store.ErrConflict) || result.Err == nil && result.Head.Position != a.Base.Position+uint64(len(a.Records)) {
			return errWritten
		}
		if result.Err != nil {
			return fmt.Errorf("the target: partition %d: %w", a.Partition, result.Err)
		}
		c.reached[a.Partition] = result.Head
		done.add(len(a.Records))
	}
	return nil
}
