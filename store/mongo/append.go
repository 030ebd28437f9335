package mongo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Append implements [store.Store]. The appends of each shard go their own way, so one that is down fails only its own.
func (s *Store) Append(ctx context.Context, appends []store.Append) ([]store.Appended, error) {
	if err := bounds.Appends(s.info, appends); err != nil {
		return nil, err
	}
	results, all := make([]store.Appended, len(appends)), make([]*appending, len(appends))
	if err := s.whileOpen(func() error {
		for i := range appends {
			all[i] = s.begin(&appends[i], &results[i])
		}
		number := s.drawFor(ctx, all, nil)
		defer number() //nolint:errcheck // so that the draw does not outlast the call
		atomic, shards := store.IsAtomic(appends), *s.placement.Load()
		type way struct {
			shard  *shard
			checks bool
		}
		return inParallel(groupBy(all, func(a *appending) way {
			if atomic {
				return way{}
			}
			return way{shards[a.Partition], len(a.Records) == 0}
		}), func(group []*appending) error {
			(&appendGroup{Store: s, all: group, atomic: atomic, number: number}).run(ctx)
			return nil
		})
	}); err != nil {
		return nil, err
	}
	return results, nil
}

// appending is an append on its way.
type appending struct {
	*store.Append
	result *store.Appended
	// settled says that the result is final. Other calls may read it once ended is closed.
	settled bool
	ended   chan struct{}
	last    end // of its own records, once they are stored

	// after is the end of the log that it is to follow, if placed.
	after  end
	placed bool
	// refused is the end of its block that was last refused for a taken _id.
	refused *end
}

func (a *appending) partition() int { return a.Partition }

func (a *appending) base() store.Mark { return store.Mark{Partition: a.Partition, Head: a.Base} }

// goal is the mark that the append ends at if it follows its base.
func (a *appending) goal() store.Mark {
	return store.Mark{Partition: a.Partition, Head: store.Head{Position: a.Base.Position + uint64(len(a.Records)), Token: a.Token}}
}

func (a *appending) isSettled() bool { return a.settled }

func (a *appending) fail(err error) { a.settled, *a.result = true, store.Appended{Err: err} }

func (a *appending) succeed(last end) {
	if a.settled, a.last, a.result.Head = true, last, last.Head; len(a.Records) > 0 && !a.Copy {
		a.result.Number = last.number
	}
}

func (s *Store) begin(a *store.Append, result *store.Appended) *appending {
	begun := &appending{Append: a, result: result, ended: make(chan struct{})}
	if len(a.Records) > 0 {
		s.underWay.Store(begun.goal(), begun)
	}
	return begun
}

// drawFor starts to draw a number for appends, if they need one. For copies it moves the counter past theirs.
func (s *Store) drawFor(ctx context.Context, appends []*appending, asked *yield) (number func() (uint64, error)) {
	var fresh bool
	var inUse uint64
	for _, a := range appends {
		if last := len(a.Records) - 1; last >= 0 && a.Copy {
			inUse = max(inUse, a.Records[last].Number)
		} else if last >= 0 {
			fresh = true
		}
	}
	number = sync.OnceValues(func() (uint64, error) {
		if inUse > 0 {
			if err := s.advance(ctx, inUse); err != nil {
				return 0, err
			}
		}
		if !fresh {
			return 0, nil
		}
		return s.draw(ctx, asked)
	})
	if fresh {
		go number() //nolint:errcheck // the caller asks for it
	}
	return number
}

// appendGroup is appends that share their commands: those of an atomic call, or else one shard's writes or its checks.
//
// Each round finds where the appends go while a number is drawn, and then inserts their blocks. The first
// round of plain writes only reads that the bases end blocks, and leaves it to the inserts to meet later ones.
type appendGroup struct {
	*Store
	all    []*appending
	atomic bool
	number func() (uint64, error)
	// next, if set, is a view that has the blocks which the last round's inserts have met.
	next *view
	// rounds counts those that have begun, and began is when the last did.
	rounds int
	began  time.Time
}

func (g *appendGroup) open() []*appending {
	return slices.DeleteFunc(slices.Clone(g.all), (*appending).isSettled)
}

func (g *appendGroup) run(ctx context.Context) {
	err := g.contend(ctx, partitionsOf(g.all, (*appending).partition), func(ctx context.Context, first bool) error {
		if err := g.round(ctx, first); err != nil {
			return err
		}
		if len(g.open()) > 0 {
			return errRaced
		}
		g.saveSnapshots(ctx, slices.DeleteFunc(slices.Clone(g.all), func(a *appending) bool { return a.result.Err != nil }))
		return nil
	})
	for _, a := range g.all {
		switch {
		case a.settled:
		case a.refused != nil && !inDoubt(err): // the block that it met may be its own
			a.fail(doubtError{err})
		default:
			a.fail(g.explain(err))
		}
		g.underWay.CompareAndDelete(a.goal(), a)
		close(a.ended)
	}
}

func (g *appendGroup) round(ctx context.Context, first bool) (err error) {
	open := g.open()
	var asked *yield
	if g.rounds++; g.rounds > yieldAfter {
		asked = newYield(partitionsOf(open, (*appending).partition), time.Since(g.began))
	}
	if g.began = time.Now(); first {
		err = g.awaitBases(ctx)
	} else {
		g.number = g.drawFor(ctx, open, asked)
		defer g.number() //nolint:errcheck // so that the draw does not outlast the call
	}
	switch {
	case err != nil:
	case first && !g.atomic && len(open[0].Records) > 0:
		err = g.placeAtBases(ctx, open)
	default:
		err = g.placeAtHeads(ctx, open)
	}
	if err != nil {
		return err
	}
	if g.atomic && slices.ContainsFunc(open, (*appending).isSettled) {
		for _, a := range open {
			a.fail(store.ErrConflict)
		}
	}
	return g.write(ctx, slices.DeleteFunc(open, func(a *appending) bool { return a.settled || !a.placed }))
}

// awaitBases lets a pipelined append wait for the one before it, if that is under way in this process.
// Otherwise the two would race each other to the server.
func (g *appendGroup) awaitBases(ctx context.Context) error {
	for _, a := range g.all {
		found, _ := g.underWay.Load(a.base())
		if before, ok := found.(*appending); ok && a.AtEnd {
			if err := async.Await(ctx, before.ended); err != nil {
				return err
			}
			a.after, a.placed = before.last, before.last.Head == a.Base
		}
	}
	return nil
}

// placeAtBases places the appends whose bases end blocks. It leaves the others to the next round.
func (g *appendGroup) placeAtBases(ctx context.Context, appends []*appending) error {
	var bases []store.Mark
	var scans []*scan
	for _, a := range appends {
		if !a.placed || len(a.Absent) > 0 {
			bases = append(bases, a.base())
		}
		if len(a.Absent) > 0 {
			scans = append(scans, g.firstRecordOf(a.Partition, 0, a.Absent, func() { a.fail(store.ErrConflict) }))
		}
	}
	v := g.recent()
	ends, err := v.blockEnds(ctx, bases)
	for _, a := range appends {
		if !a.placed || len(a.Absent) > 0 {
			a.after, a.placed = ends[a.base()]
		}
	}
	return cmp.Or(err, v.scan(ctx, scans)) // which sees the logs at least up to the bases that were found
}

// placeAtHeads checks the appends against the logs as they are now, and places those that hold at their ends.
func (g *appendGroup) placeAtHeads(ctx context.Context, appends []*appending) (err error) {
	v := g.next
	if g.next = nil; v == nil || slices.ContainsFunc(appends, func(a *appending) bool { return a.refused == nil }) {
		if v, err = g.now(ctx, partitionsOf(appends, (*appending).partition)); err != nil {
			return err
		}
	}
	return inParallel(byShard(g.Store, appends, (*appending).partition), func(group []*appending) error { return v.place(ctx, group) })
}

func (v *view) place(ctx context.Context, appends []*appending) error {
	heads, err := v.heads(ctx, partitionsOf(appends, (*appending).partition), anyNumber)
	if err != nil {
		return err
	}
	var bases, refused []store.Mark
	for _, a := range appends {
		if a.after, a.placed = heads[a.Partition], true; a.after.Head != a.Base {
			bases = append(bases, a.base())
		}
		if a.refused != nil {
			refused = append(refused, store.Mark{Partition: a.Partition, Head: a.refused.Head})
		}
	}
	inLog, err := v.locate(ctx, bases, refused...)
	if err != nil {
		return err
	}
	var scans []*scan
	for _, a := range appends {
		scans = append(scans, v.judge(a, inLog)...)
	}
	return v.scan(ctx, scans)
}

// judge settles a placed append if its marks suffice. Otherwise it returns the scans that find its conflicts.
func (v *view) judge(a *appending, inLog map[store.Mark]end) (scans []*scan) {
	if own := a.refused; own != nil && !a.Copy && inLog[store.Mark{Partition: a.Partition, Head: own.Head}] == *own {
		a.succeed(*own) // the insert has arrived twice
		return nil
	}
	a.refused = nil
	conflict := func() { a.fail(store.ErrConflict) }
	if a.after.Head != a.Base {
		if _, ok := inLog[a.base()]; !ok || a.AtEnd {
			conflict()
			return nil
		}
		if touched := slices.Collect(a.Touches); len(touched) > 0 {
			scans = append(scans, v.firstRecordOf(a.Partition, a.Base.Position, touched, conflict))
		}
	}
	if len(a.Absent) > 0 {
		scans = append(scans, v.firstRecordOf(a.Partition, 0, a.Absent, conflict))
	}
	return scans
}

// numberAbove returns the round's number, or draws another if an append is to follow a higher one.
func (g *appendGroup) numberAbove(ctx context.Context, placed []*appending) (uint64, error) {
	var highest uint64
	for _, a := range placed {
		if len(a.Records) > 0 && !a.Copy {
			highest = max(highest, a.after.number)
		}
	}
	number, err := g.number()
	if err == nil && highest > 0 && number <= highest {
		number, err = g.draw(ctx, nil)
	}
	if err == nil && highest > 0 && number <= highest { // the counter has been restored to an earlier time than this log
		err = cmp.Or(g.advance(ctx, highest), errRaced)
	}
	return number, err
}

// write stores the placed appends, and settles those that meet no other writer.
func (g *appendGroup) write(ctx context.Context, placed []*appending) (err error) {
	var number uint64
	if slices.ContainsFunc(placed, func(a *appending) bool { return len(a.Records) > 0 }) {
		if number, err = g.numberAbove(ctx, placed); err != nil {
			return err
		}
		if g.rounds <= yieldAfter {
			g.awaitYield(ctx, placed)
		}
	}
	var plain []encoded
	var together [][]encoded
	for _, a := range placed {
		blocks, err := g.blocksOf(a.Append, a.after.Position, number)
		switch a.placed = false; {
		case err != nil && g.atomic:
			return err
		case err != nil:
			a.fail(g.explain(err))
		case len(blocks) == 1 || g.atomic || len(blocks) == 0:
			plain = append(plain, encoded{a, blocks})
		default:
			together = append(together, []encoded{{a, blocks}})
		}
	}
	if g.atomic || len(plain) > 0 && len(plain[0].blocks) == 0 {
		return g.insertTogether(ctx, plain)
	}
	return inParallel(append(together, nil), func(appends []encoded) error {
		if appends == nil {
			return g.insertEach(ctx, plain)
		}
		if err := g.insertTogether(ctx, appends); err != nil && !errors.Is(err, errRaced) {
			appends[0].fail(g.explain(err))
		}
		return nil
	})
}
