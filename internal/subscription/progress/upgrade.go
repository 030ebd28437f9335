package progress

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Format 1 has a checkpoint for each subscription and partition, with its parking records
// under the same key. Its rows, timers and views are the same as today's.
const formerSpace = "subscription/"

var formerKey = regexp.MustCompile(`(?s)^subscription/([^/]+/[^/@]+)(?:@([0-9]+)\.([0-9]+))?/([0-9]{4})/(.*)$`)

type (
	// formerCheckpoint says that all up to Position, and all in Beyond, is handled or parked.
	formerCheckpoint struct {
		Position uint64   `json:"position"`
		Beyond   []uint64 `json:"beyond"`
	}
	formerParking struct {
		domain.Parked
		From         uint64      `json:"from"`
		Through      uint64      `json:"through"`
		Timers       []HeldTimer `json:"timers"`
		RejectedCall string      `json:"rejectedCall"`
		Generations  Generations `json:"generations"`
	}
	// formerLane is all that format 1 has of one subscription in one partition.
	formerLane struct {
		formerCheckpoint
		name      Name
		partition int
		head      store.Head // as far as it has handled anything
		cursors   map[domain.Ref]*Cursor
	}
)

// Upgrade converts the progress that format 1 stored, if there is any, in one swap. Any
// number of nodes may do so at once. None of format 1 can write by then: the store sees to that.
func Upgrade(ctx context.Context, in store.Store, now time.Time) error {
	return untilUnraced(ctx, func() error {
		lanes, removals, err := readFormer(ctx, in)
		if err != nil || len(removals) == 0 {
			return err
		}
		if err := findHeads(ctx, in, lanes); err != nil {
			return err
		}
		for _, lane := range lanes {
			if err := lane.countHeld(ctx, in); err != nil {
				return err
			}
			if err := lane.coverGaps(ctx, in, now); err != nil {
				return err
			}
		}
		return store.SwapOne(ctx, in, store.Swap{Cells: append(removals, converted(lanes, in.Info().Partitions)...)})
	})
}

func readFormer(ctx context.Context, from store.Store) (lanes []*formerLane, removals []store.Cell, _ error) {
	for cells, err := range store.CellPages(ctx, from, store.Range{Prefix: formerSpace, Limit: page}) {
		for i := 0; i < len(cells) && err == nil; i++ {
			removals = append(removals, Replace(cells[i], nil))
			lanes, err = addFormer(lanes, cells[i], from.Info().Partitions)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return lanes, removals, nil
}

// addFormer takes the cells in the order of their keys, so a checkpoint comes just before its parking records.
func addFormer(lanes []*formerLane, cell store.Cell, partitions int) (_ []*formerLane, err error) {
	parts := formerKey.FindStringSubmatch(cell.Key)
	number := func(part int) int { n, _ := strconv.Atoi(parts[part]); return n } // a saga has no edition
	if parts == nil || number(4) >= partitions {
		return nil, fmt.Errorf("%w: the cell %q is neither a checkpoint nor a parking record", store.ErrDamaged, cell.Key)
	}
	lane := &formerLane{name: Name{parts[1], Edition{Revision: number(2), Rebuild: number(3)}}, partition: number(4), cursors: map[domain.Ref]*Cursor{}}
	if parts[5] == "" {
		lane.formerCheckpoint, err = decode[formerCheckpoint](cell)
		return append(lanes, lane), err
	}
	p, err := decode[formerParking](cell)
	// One without a checkpoint belongs to an edition that was being removed.
	if last := len(lanes) - 1; last >= 0 && lanes[last].name == lane.name && lanes[last].partition == lane.partition {
		lanes[last].cursors[p.Ref] = &Cursor{
			Ref: p.Ref, From: p.From, Through: p.Through, Timers: p.Timers, Version: p.Version, Generations: p.Generations,
			Parking: &Parking{
				Code: p.Code, Reason: p.Reason, Since: p.Since, Retries: p.Retries, NextRetry: p.NextRetry,
				Awaits: p.Awaits, Resuming: p.Resuming, RejectedCall: p.RejectedCall,
			},
		}
		if len(p.Timers) > 0 {
			lanes[last].cursors[p.Ref].From = 0
		}
	}
	return lanes, err
}

// findHeads gives each lane the token of its position. Format 1 could store a position
// beyond the log after a failover, and that becomes the log's head.
func findHeads(ctx context.Context, in store.Store, lanes []*formerLane) error {
	spans := make([]store.Span, len(lanes))
	for i, lane := range lanes {
		spans[i] = store.Span{Partition: lane.partition, After: slices.Max(append(lane.Beyond, lane.Position))}
	}
	tails, err := in.Tails(ctx, spans)
	for i, tail := range tails {
		if lanes[i].head = tail.Start; spans[i].After > tail.Head.Position {
			lanes[i].head = tail.Head
		}
	}
	return err
}

// countHeld looks up the versions that a parking record of format 1 lacks: those of
// its timers' settings, or that of its last commit.
func (l *formerLane) countHeld(ctx context.Context, in store.Store) error {
	var spans []store.Span
	var versions []*int64
	want := func(position uint64, version *int64) {
		spans, versions = append(spans, store.Span{Partition: l.partition, After: position - 1, Limit: 1}), append(versions, version)
	}
	for _, c := range l.cursors {
		for i := range c.Timers {
			want(c.Timers[i].Position, &c.Timers[i].Version)
		}
		if c.Through = min(c.Through, l.head.Position); c.Through > 0 {
			want(c.Through, &c.Held)
		}
	}
	for chunk := range slices.Chunk(spans, page) {
		tails, err := in.Tails(ctx, chunk)
		if err != nil {
			return err
		}
		for i, tail := range tails {
			if len(tail.Records) > 0 {
				*versions[i] = tail.Records[0].Version
			}
		}
		versions = versions[len(chunk):]
	}
	for _, c := range l.cursors {
		if c.Held = max(c.Held-c.Version+1, 1); len(c.Timers) > 0 {
			c.countTimers()
		}
	}
	return nil
}

// coverGaps gives cursors to what is unfinished between the checkpoint and the last position
// in Beyond. An aggregate is handled in order, so that is all after its last commit in Beyond.
func (l *formerLane) coverGaps(ctx context.Context, in store.Store, now time.Time) error {
	slices.Sort(l.Beyond)
	for after := l.Position; after < l.head.Position; {
		tail, err := store.ReadTail(ctx, in, store.Span{Partition: l.partition, After: after, Limit: int(min(l.head.Position-after, page))})
		if err != nil || len(tail.Records) == 0 {
			return err
		}
		for i := range tail.Records {
			l.cover(&tail.Records[i])
		}
		after += uint64(len(tail.Records))
	}
	for _, c := range l.cursors {
		if c.Parking == nil && l.name.Revision > 0 { // a projection has no backlogs, and takes resumes before all else
			c.Parking = &Parking{Code: "wow.subscription.upgraded", Reason: "it was unfinished when the store was upgraded", Since: now.UTC(), Resuming: true}
		}
	}
	return nil
}

func (l *formerLane) cover(record *store.Record) {
	position, c := record.Head.Position, l.cursors[record.Ref]
	_, finished := slices.BinarySearch(l.Beyond, position)
	switch {
	case len(record.Events) == 0:
	case c != nil && c.Parking != nil:
		if position > c.Through {
			c.Add(record)
		}
	case finished:
		delete(l.cursors, record.Ref)
	case c == nil:
		l.cursors[record.Ref] = &Cursor{Ref: record.Ref}
		fallthrough
	default:
		l.cursors[record.Ref].Add(record)
	}
}

// converted returns today's cells. None of them may exist yet.
func converted(lanes []*formerLane, partitions int) (cells []store.Cell) {
	checkpoints, projections := map[int]*Checkpoint{}, map[Name]*Projection{}
	for _, l := range lanes {
		lane := Lane{Head: l.head}
		for c := range maps.Values(l.cursors) {
			switch {
			case c.IsEmpty():
			case c.Parking != nil:
				lane.Parked, cells = true, append(cells, store.Cell{Key: l.name.Parked().Key(l.partition, c.Ref), Value: c.Encode()})
			default:
				if lane.Backlog += c.Held; lane.Oldest == 0 || c.Time < lane.Oldest {
					lane.Oldest = c.Time
				}
				cells = append(cells, store.Cell{Key: l.name.Backlogs().Key(l.partition, c.Ref), Value: c.Encode()})
			}
		}
		if l.name.Revision == 0 {
			if checkpoints[l.partition] == nil {
				checkpoints[l.partition] = &Checkpoint{Lanes: map[string]Lane{}}
			}
			checkpoints[l.partition].Lanes[l.name.Base] = lane
			continue
		}
		if projections[l.name] == nil {
			projections[l.name] = &Projection{Heads: make([]store.Head, partitions)}
		}
		p := projections[l.name]
		p.Heads[l.partition], p.Parked = l.head, p.Parked || lane.Parked
	}
	for partition, checkpoint := range checkpoints {
		cells = append(cells, store.Cell{Key: CheckpointKey(partition), Value: checkpoint.Encode()})
	}
	for name, p := range projections {
		cells = append(cells, store.Cell{Key: name.ProgressKey(), Value: p.Encode()})
	}
	return cells
}
