package progress

import (
	"context"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Demand asks whether a subscription has handled or skipped the subject's commits before some marks.
type Demand struct {
	Standing *Standing
	Subject  Subject
	// Before has the aggregate's erasing commit or, for a tenant, the head of each log. A projection must
	// have handled the commit there too, and a tenant may have no unfinished commit at all.
	Before []store.Mark

	// Unread and Cursor are the answer, which is yes if both are zero. Unread says that the subscription has
	// not come that far in a log, and Cursor holds an unfinished commit.
	Unread bool
	Cursor *Cursor
}

// IsMet reports whether the answer is yes.
func (d *Demand) IsMet() bool { return !d.Unread && d.Cursor == nil }

// Answer answers demands, whose standings were read before. A checkpoint never passes an unfinished commit
// without a cursor, so one that has none now is finished.
func Answer(ctx context.Context, from store.Store, demands []*Demand) error {
	var ranges []store.Range
	var askers []*Demand
	for i, d := range demands {
		for _, r := range d.ranges() {
			ranges, askers = append(ranges, r), append(askers, d)
		}
		// A demand's ranges stay in one read, since a cursor moves between them.
		if len(ranges) == 0 || len(ranges) < page && i < len(demands)-1 {
			continue
		}
		pages, err := from.Cells(ctx, ranges)
		if err != nil {
			return err
		}
		for j, cells := range pages {
			if len(cells) > 0 {
				askers[j].note(cells[0])
			}
		}
		ranges, askers = ranges[:0], askers[:0]
	}
	return nil
}

// ranges returns where cursors must be looked for.
func (d *Demand) ranges() (ranges []store.Range) {
	name := d.Standing.Name
	for _, mark := range d.Before {
		lane := d.Standing.Lanes[mark.Partition]
		if d.Unread = d.Unread || lane.Head.Position < mark.Head.Position; lane.Backlog == 0 && !lane.Parked {
			continue
		}
		for _, space := range []Space{name.Parked(), name.Backlogs()} {
			prefix := space.Of(mark.Partition, d.Subject.Tenant)
			if !d.Subject.IsTenant() {
				prefix = space.Key(mark.Partition, domain.Ref(d.Subject))
			}
			ranges = append(ranges, store.Range{Prefix: prefix, Limit: 1})
		}
	}
	return ranges
}

func (d *Demand) note(cell store.Cell) {
	cursor, err := DecodeCursor(cell)
	if err != nil { // it may hold anything
		d.Unread = true
		return
	}
	position := d.Before[0].Head.Position
	if d.Standing.Name.Revision > 0 {
		position++
	}
	// One that is resuming still has the reason for which an earlier commit was parked.
	holds := d.Subject.IsTenant() || cursor.holdsBefore(position) || cursor.Parking != nil && cursor.Parking.Resuming
	if holds && d.Subject.Has(cursor.Ref) && (d.Cursor == nil || d.Cursor.Parking == nil) {
		d.Cursor = &cursor
	}
}

// holdsBefore reports whether the cursor covers a commit before a position, or a timer that such a commit has set.
func (c *Cursor) holdsBefore(position uint64) bool {
	if len(c.Timers) > 0 {
		return slices.ContainsFunc(c.Timers, func(timer HeldTimer) bool { return timer.Position < position })
	}
	return !c.IsEmpty() && c.From < position
}
