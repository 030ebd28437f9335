package progress

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// Operator changes subscriptions from any node. It only marks cursors and views, and
// rings the doorbell. The node that runs the subscription does the rest.
type Operator struct {
	Store store.Store
	// By, Time and Stamp say who acts and when, and tell the action from any other.
	By    string
	Time  time.Time
	Stamp uint64
	// Shown limits a skip to aggregates that are still as the operator saw them.
	Shown Shown
}

// RefusalError names an aggregate for which nothing was changed. The error of a resume
// or a skip joins one for each.
type RefusalError struct {
	Ref domain.Ref
	Why error
}

func (e *RefusalError) Error() string { return e.Ref.String() + ": " + e.Why.Error() }

// Unwrap returns the reason, such as [saga.ErrNotParked].
func (e *RefusalError) Unwrap() error { return e.Why }

// Resume has parked aggregates' held commits handled.
func (o Operator) Resume(ctx context.Context, name Name, refs []domain.Ref) error {
	return o.change(ctx, name, refs, func(c *Cursor) ([]store.Cell, error) {
		if call := c.Parking.RejectedCall; call != "" && !c.Parking.Resuming {
			if c.Generations = maps.Clone(c.Generations); c.Generations == nil {
				c.Generations = Generations{}
			}
			c.Generations[call]++
		}
		c.Parking.Resuming = true
		return nil, nil
	})
}

// Skip drops the commit or timer at which aggregates are parked, and has the rest of what
// they hold handled. If all is set, it drops that too, up to the next commit that forgets or deletes.
func (o Operator) Skip(ctx context.Context, name Name, refs []domain.Ref, all bool) error {
	return o.change(ctx, name, refs, func(c *Cursor) (skips []store.Cell, _ error) {
		if c.Parking.Resuming {
			return nil, saga.ErrResuming
		}
		if err := o.Shown.check(c); err != nil {
			return nil, err
		}
		erasing, err := o.nextErasure(ctx, name, c, all)
		if err != nil {
			return nil, err
		}
		skip := domain.Skip{Subscription: name.String(), By: o.By, Time: o.Time.UTC(), Commits: 1, Code: c.Parking.Code, Reason: c.Parking.Reason}
		switch {
		case len(c.Timers) > 0:
			var recurring []HeldTimer
			for len(c.Timers) > 0 && (all || skips == nil) {
				timer := c.Timers[0]
				if timer.Skipped = true; timer.Recurs {
					recurring = append(recurring, timer)
				}
				skips = append(skips, skipCell(c, name, timer.Event, skip))
				c.Advance()
			}
			c.Timers = append(recurring, c.Timers...)
			c.countTimers()
		case erasing != nil:
			skip.Commits = max(min(erasing.Version-c.Version, c.Held-1), 1)
			skips = append(skips, skipCell(c, name, 0, skip))
			c.StartAt(erasing)
			c.Held, c.Generations = max(c.Held-skip.Commits, 1), nil
		case all:
			skip.Commits = c.Held
			skips = append(skips, skipCell(c, name, 0, skip))
			c.SkipTo(c.Through + 1)
		default:
			skips = append(skips, skipCell(c, name, 0, skip))
			c.Advance()
		}
		c.Parking = &Parking{Code: skip.Code, Reason: skip.Reason, Since: skip.Time, Resuming: true}
		return skips, nil
	})
}

// nextErasure returns the commit that forgets or deletes before which a skip must stop, if there is one. Dropping it unseen
// would leave values behind an erasure that says it is complete. A projection may not drop it even when it is parked there.
func (o Operator) nextErasure(ctx context.Context, name Name, c *Cursor, all bool) (*store.Record, error) {
	isProjection := name.Revision > 0
	if len(c.Timers) > 0 || !all && !isProjection {
		return nil, nil
	}
	query, last := store.Query{Partition: store.PartitionOf(c.Ref, o.Store.Info().Partitions), Ref: c.Ref, After: c.From - 1, Limit: page}, c.Through
	if !all {
		query.Limit, last = 1, c.From
	}
	for record, err := range store.Records(ctx, o.Store, query) {
		if errors.Is(err, store.ErrDamaged) { // a skip is the way past it, and the erasure waits there anyway
			break
		} else if err != nil {
			return nil, err
		}
		_, erases := aggregate.ErasureOf(record)
		switch position := record.Head.Position; {
		case erases && position == c.From && isProjection:
			return nil, saga.ErrErasing
		case erases && position > c.From && position <= last:
			return record, nil
		case position >= last:
			return nil, nil
		}
	}
	return nil, nil
}

// change edits each parked cursor in a swap of its own, so that a busy aggregate's race with
// its node delays no other. A cursor that is left empty stays for that node to remove: it must
// not go on as if the cursor were gone while a failover could still bring it back.
func (o Operator) change(ctx context.Context, name Name, refs []domain.Ref, edit func(*Cursor) (more []store.Cell, refusal error)) error {
	var refusals []error
	for open := distinct(refs); len(open) > 0; {
		batch := open[:min(len(open), page)]
		open = open[len(batch):]
		cells, cursors, err := readParked(ctx, o.Store, []Name{name}, batch)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return errors.Join(append(refusals, err)...)
		}
		var swaps []store.Swap
		var changed []domain.Ref
		for i, cursor := range cursors {
			more, refusal := []store.Cell(nil), saga.ErrNotParked
			if cursor != nil {
				more, refusal = edit(cursor)
			}
			if refusal != nil {
				refusals = append(refusals, &RefusalError{batch[i], refusal})
				continue
			}
			swaps, changed = append(swaps, store.Swap{Cells: append(more, Replace(cells[i], encode(cursor)), ring(o.Stamp))}), append(changed, batch[i])
		}
		raced, err := o.Store.Swap(ctx, swaps)
		if err != nil {
			return errors.Join(append(refusals, err)...)
		}
		for i := range raced {
			if raced[i] != nil {
				open = append(open, changed[i])
			}
		}
		o.Stamp++ // a node may have answered this ring already
	}
	return errors.Join(refusals...)
}

// distinct returns a copy without repeats. A repeated aggregate would be changed twice, which skips two commits.
func distinct(refs []domain.Ref) []domain.Ref {
	seen := make(map[domain.Ref]bool, len(refs))
	return slices.DeleteFunc(slices.Clone(refs), func(ref domain.Ref) (repeated bool) {
		repeated, seen[ref] = seen[ref], true
		return repeated
	})
}

// readParked returns the cell and the cursor of each aggregate in each subscription, in that order. A
// cursor is nil if the aggregate is not parked there.
func readParked(ctx context.Context, from store.Store, names []Name, refs []domain.Ref) ([]store.Cell, []*Cursor, error) {
	var keys []string
	for _, name := range names {
		space := name.Parked()
		for _, ref := range refs {
			keys = append(keys, space.Key(store.PartitionOf(ref, from.Info().Partitions), ref))
		}
	}
	cells, err := from.Get(ctx, keys)
	cursors := make([]*Cursor, len(cells))
	for i := 0; i < len(cells) && err == nil; i++ {
		cursors[i], err = decodeParked(cells[i])
	}
	return cells, cursors, err
}

// decodeParked returns nil for a cell that is missing, or whose cursor a skip has emptied.
func decodeParked(cell store.Cell) (*Cursor, error) {
	cursor, err := decode[Cursor](cell)
	if err != nil || cursor.Parking == nil || cursor.IsEmpty() {
		return nil, err
	}
	return &cursor, nil
}

// Rebuild has a projection's rows built anew from the whole log, beside those that are served.
func (o Operator) Rebuild(ctx context.Context, d *Declared) error {
	if d.Tables {
		return domain.ErrRefused.Withf("%s writes the service's own tables; empty or replace them, and declare it at a higher revision", d.Base)
	}
	return untilUnraced(ctx, func() error {
		cells, err := o.Store.Get(ctx, []string{d.ViewKey()})
		if err != nil {
			return err
		}
		view, err := d.DecodeView(cells[0])
		switch {
		case err != nil:
			return err
		case !d.Runs(view.Served()) && !view.IsBuilding():
			return domain.ErrRefused.Withf("the served rows of %s are those of another build", d.Base)
		case view.IsBuilding() || d.Plan(view).IsBuilding():
			return domain.ErrRefused.Withf("%s is being rebuilt already", d.Base)
		}
		view.Rebuilding = true
		return store.SwapOne(ctx, o.Store, store.Swap{Cells: []store.Cell{Replace(cells[0], view.Encode()), ring(o.Stamp)}})
	})
}

// storedSkip is the value of a skip's cell.
type storedSkip struct {
	domain.Skip
	Version int64 `json:"version"`
	// Event is the place of a skipped timer's setting in its commit.
	Event int `json:"event,omitzero"`
}

func skipsOf(ref domain.Ref) string { return "skip/" + refPart(ref) + "/" }

func skipsAt(ref domain.Ref, version int64) string {
	return string(appendPadded([]byte(skipsOf(ref)), uint64(version), 20))
}

func skipCell(at *Cursor, name Name, event int, skip domain.Skip) store.Cell {
	key := skipsAt(at.Ref, at.Version) + "/" + name.key() + "/" + strconv.Itoa(event)
	return Overwrite(key, encode(&storedSkip{skip, at.Version, event}))
}

// AddSkips gives some commits of one aggregate, in the order of their versions, their skips.
func AddSkips(ctx context.Context, from store.Store, commits []domain.Commit) error {
	if len(commits) == 0 {
		return nil
	}
	ref := commits[0].Ref
	for cells, err := range store.CellPages(ctx, from, store.Range{Prefix: skipsOf(ref), After: skipsAt(ref, commits[0].Version), Limit: page}) {
		if err != nil {
			return err
		}
		for _, cell := range cells {
			skip, err := decode[storedSkip](cell)
			i, found := slices.BinarySearchFunc(commits, skip.Version, func(c domain.Commit, version int64) int { return cmp.Compare(c.Version, version) })
			if err != nil || i == len(commits) {
				return err
			}
			if found {
				commits[i].Skips = append(commits[i].Skips, skip.of(&commits[i]))
			}
		}
	}
	return nil
}

func (s *storedSkip) of(commit *domain.Commit) domain.Skip {
	if s.Subscription == Timers && s.Event < len(commit.Events) {
		change, _ := aggregate.DecodeTimerChange(commit.Events[s.Event].Data) // an unreadable one has no name
		s.Timer = change.Slot
	}
	return s.Skip
}
