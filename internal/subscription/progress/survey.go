package progress

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/store"
)

// A survey reads only the store, so any node can make it for the whole cluster.

// maxSurveyed bounds the parked cursors that one call looks through.
const maxSurveyed = 10_000

// Standing is how far a subscription has come, as last saved.
type Standing struct {
	Name Name
	// Lanes is by partition. Those of a projection have only a head and Parked.
	Lanes []Lane
	// OutOfOrder and Stalled are as in [Projection].
	OutOfOrder bool
	Stalled    string
}

// ReadStandings reads those of some subscriptions, as of one moment.
func ReadStandings(ctx context.Context, from store.Store, names []Name) ([]Standing, error) {
	partitions := from.Info().Partitions
	var keys []string
	for partition := range partitions {
		keys = append(keys, CheckpointKey(partition))
	}
	for _, name := range names {
		keys = append(keys, name.ProgressKey())
	}
	cells, err := from.Get(ctx, keys)
	checkpoints := make([]Checkpoint, partitions)
	for i := 0; i < partitions && err == nil; i++ {
		checkpoints[i], err = DecodeCheckpoint(cells[i])
	}
	standings := make([]Standing, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		var p Projection
		p, err = DecodeProjection(cells[partitions+i], partitions)
		standings[i] = Standing{names[i], make([]Lane, partitions), p.OutOfOrder, p.Stalled}
		for partition := range partitions {
			standings[i].Lanes[partition] = laneOf(names[i], &p, &checkpoints[partition], partition)
		}
	}
	return standings, err
}

func laneOf(name Name, p *Projection, checkpoint *Checkpoint, partition int) Lane {
	if lane, found := checkpoint.Lanes[name.Base]; found && name.Revision == 0 {
		return lane
	}
	return Lane{Head: p.Heads[partition], Parked: p.Parked}
}

// Lag says how far a subscription's saved progress is behind the logs.
type Lag struct {
	// Records is how many it has not read or not finished, and Oldest when the first of them was decided.
	Records uint64
	Oldest  time.Time
	// Parked counts its parked aggregates, unless MoreParked says that there are too many.
	Parked     int
	MoreParked bool
	// Stalled is as in [Projection].
	Stalled string
}

// ReadLags reports on some subscriptions.
func ReadLags(ctx context.Context, from store.Store, names []Name) ([]Lag, error) {
	standings, err := ReadStandings(ctx, from, names)
	if err != nil {
		return nil, err
	}
	// One read gives each log's head and, for all subscriptions that stand at one place, the next record.
	var spans []store.Span
	spanOf := map[store.Span]int{}
	next := func(partition int, lane Lane) store.Span {
		return store.Span{Partition: partition, After: lane.Head.Position, Limit: 1}
	}
	for _, s := range standings {
		for partition, lane := range s.Lanes {
			if _, asked := spanOf[next(partition, lane)]; !asked {
				spanOf[next(partition, lane)], spans = len(spans), append(spans, next(partition, lane))
			}
		}
	}
	tails, err := from.Tails(ctx, spans)
	lags := make([]Lag, len(standings))
	for i := 0; i < len(lags) && err == nil; i++ {
		s := &standings[i]
		for partition, lane := range s.Lanes {
			lags[i].add(lane, &tails[spanOf[next(partition, lane)]])
		}
		if lags[i].Stalled = s.Stalled; slices.ContainsFunc(s.Lanes, func(lane Lane) bool { return lane.Parked }) {
			var parked []domain.Parked
			var more string
			parked, more, err = FindParked(ctx, from, names[i:i+1], ParkedQuery{Limit: maxSurveyed})
			lags[i].Parked, lags[i].MoreParked = len(parked), more != ""
		}
	}
	return lags, err
}

func (l *Lag) add(lane Lane, unread *store.Tail) {
	count := func(records uint64, since int64) {
		if l.Records += records; l.Oldest.IsZero() || since < l.Oldest.UnixMilli() {
			l.Oldest = time.UnixMilli(since)
		}
	}
	if lane.Backlog > 0 {
		count(uint64(lane.Backlog), lane.Oldest)
	}
	if len(unread.Records) > 0 {
		count(unread.Head.Position-lane.Head.Position, unread.Records[0].LogTime())
	}
}

// Passed looks up whether a subscription has handled an aggregate's records up to a position, or
// parked them. It returns the parked cursor too, if that holds the one at the position.
func Passed(ctx context.Context, from store.Store, name Name, ref domain.Ref, position uint64) (passed bool, parked *Cursor, _ error) {
	partitions := from.Info().Partitions
	cells, err := from.Get(ctx, passedKeys(name, ref, partitions))
	if err != nil {
		return false, nil, err
	}
	return passedBy(cells, name, ref, position, partitions)
}

func passedKeys(name Name, ref domain.Ref, partitions int) []string {
	in := store.PartitionOf(ref, partitions)
	return []string{name.Backlogs().Key(in, ref), name.Parked().Key(in, ref), CheckpointKey(in), name.ProgressKey()}
}

// passedBy is [Passed] for cells that start with those of [passedKeys].
func passedBy(cells []store.Cell, name Name, ref domain.Ref, position uint64, partitions int) (passed bool, parked *Cursor, _ error) {
	in := store.PartitionOf(ref, partitions)
	for _, cell := range cells[:2] {
		switch cursor, err := decode[Cursor](cell); {
		case err != nil:
			return false, nil, err
		case cursor.IsEmpty() || position < cursor.From:
		case cursor.Parking == nil || cursor.Parking.Resuming:
			return false, nil, nil
		case cursor.Covers(position):
			return true, &cursor, nil
		}
	}
	checkpoint, badCheckpoint := DecodeCheckpoint(cells[2])
	p, badProgress := DecodeProjection(cells[3], partitions)
	return position <= laneOf(name, &p, &checkpoint, in).Head.Position, nil, errors.Join(badCheckpoint, badProgress)
}

// ParkedQuery picks a page of parked aggregates.
type ParkedQuery struct {
	// Match narrows it, if set.
	Match func(*domain.Parked) bool
	// After is the next of the page before, or empty.
	After string
	Limit int
}

// FindParked returns a page of some subscriptions' parked aggregates, by subscription and
// partition. Next is empty on the last page. Another may be short, if few match.
func FindParked(ctx context.Context, from store.Store, names []Name, query ParkedQuery) (found []domain.Parked, next string, _ error) {
	seen := 0
	for _, name := range slices.SortedFunc(slices.Values(names), func(a, b Name) int { return strings.Compare(string(a.Parked()), string(b.Parked())) }) {
		for cells, err := range store.CellPages(ctx, from, store.Range{Prefix: string(name.Parked()), After: query.After, Limit: page}) {
			for i := 0; i < len(cells) && err == nil; i++ {
				var match []domain.Parked
				if match, err = query.pick(name, cells[i]); seen == maxSurveyed || len(found)+len(match) > query.Limit {
					return found, next, nil
				}
				found, seen, next = append(found, match...), seen+1, cells[i].Key
			}
			if err != nil {
				return nil, "", err
			}
		}
	}
	return found, "", nil
}

// pick returns the cell's parked aggregate if it matches, and otherwise none.
func (q *ParkedQuery) pick(name Name, cell store.Cell) ([]domain.Parked, error) {
	cursor, err := decodeParked(cell)
	if cursor == nil {
		return nil, err
	}
	if p := cursor.Describe(name); q.Match == nil || q.Match(&p) {
		return []domain.Parked{p}, nil
	}
	return nil, nil
}

// ParkedOf returns all that some subscriptions have parked of some aggregates.
func ParkedOf(ctx context.Context, from store.Store, names []Name, refs []domain.Ref) (found []domain.Parked, _ error) {
	_, cursors, err := readParked(ctx, from, names, refs)
	for i, cursor := range cursors {
		if cursor != nil {
			found = append(found, cursor.Describe(names[i/len(refs)]))
		}
	}
	return found, err
}

// PendingTimer is a setting that has not fired yet.
type PendingTimer struct {
	Ref domain.Ref
	// Slot is the timer's name and, after a "/", its key if it has one.
	Slot    string
	Due     time.Time
	Version int64
}

// ReadTimers returns a page of pending timers, the earliest first, as the index last
// saved them. After is the next of the page before, and that is empty on the last.
func ReadTimers(ctx context.Context, from store.Store, after string, limit int) (found []PendingTimer, next string, _ error) {
	// With the partition's prefix removed, the keys of all partitions sort in one order.
	var first []store.Cell
	for in := range from.Info().Partitions {
		read := 0
		for cells, err := range store.CellPages(ctx, from, store.Range{Prefix: TimersIn(in), After: TimersIn(in) + after, Limit: limit + 1}) {
			if err != nil {
				return nil, "", err
			}
			for _, cell := range cells {
				cell.Key = strings.TrimPrefix(cell.Key, TimersIn(in))
				first = append(first, cell)
			}
			if read += len(cells); read > limit {
				break
			}
		}
		slices.SortFunc(first, func(a, b store.Cell) int { return strings.Compare(a.Key, b.Key) })
		first = first[:min(len(first), limit+1)]
	}
	if len(first) > limit {
		first, next = first[:limit], first[limit-1].Key
	}
	for _, cell := range first {
		timer, err := DecodeTimer(cell)
		if err != nil {
			return nil, "", err
		}
		change, _ := aggregate.DecodeTimerChange(timer.Change) // an unreadable one has no name
		found = append(found, PendingTimer{timer.Ref, change.Slot, aggregate.DueTime(timer.Due), timer.Version})
	}
	return found, next, nil
}
