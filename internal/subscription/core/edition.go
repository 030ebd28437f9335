package core

import (
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

const (
	// maxQueuedBytes bounds the commits that wait for an edition in memory.
	maxQueuedBytes = 16 << 20
	// outdatedPause is how often a projection that waits for another build tries again, and says so in the log.
	outdatedPause = time.Minute
)

// edition applies the stream of commits to one set of rows. It has one call under way at a time.
//
// It takes the stream strictly in order, and waits as a whole while a commit is retried or needs
// another build. Only a parked aggregate's commits are passed, into its cursor.
type edition struct {
	*Subscription
	projection *projection
	name       progress.Name
	fence
	stored progress.Projection
	rows   *RowCache
	closed bool

	merger *merger
	queue  []queued // only ever appended to and cut at its front, since a batch shares it
	bytes  int

	busy bool
	// saveDue asks for a save of the progress, even with no commit to apply.
	saveDue bool
	// limit bounds the next batch, and pace is how many commits the last one got through.
	limit, pace int
	attempts    attempts // at the first in the queue
	pause       *alarm

	parked *parkedSet
	// resuming are the parked cursors that are to be drained now. They take turns with the stream, except that
	// a new edition first drains those that are stored as resuming: see [edition.turnToParked].
	resuming           []*heldCursor
	starting, lastPage bool
	parkedTurn         bool
	// width is how many of them the next batch takes. Narrow makes it load one commit of each, to find a damaged one.
	width  int
	narrow bool
}

// queued is an entry of one partition.
type queued struct {
	entry
	partition int
}

// heldCursor is a parked cursor with the cell that it replaces.
type heldCursor struct {
	*progress.Cursor
	cell store.Cell
}

func newEdition(p *projection, name progress.Name, cell store.Cell) (*edition, error) {
	stored, err := progress.DecodeProjection(cell, p.config.Partitions)
	if err != nil {
		return nil, err
	}
	subscriptions := p.config.Filter.subscriptions
	i := slices.IndexFunc(subscriptions, func(s *Subscription) bool { return s.Name == name.Base && s.IsLike(name.Edition) })
	e := &edition{
		Subscription: subscriptions[i], projection: p, name: name, stored: stored, rows: &RowCache{},
		limit: p.config.Sizes.FirstBatch, width: p.config.Sizes.Scan, starting: stored.Parked,
	}
	e.fence = fence{cell: cell, stale: e.fail}
	e.pause = p.alarms.new(p.touch)
	e.parked = p.newParkedSet(string(name.Parked()), stored.Parked, &e.Policy, p.touch)
	p.follow(e, stored.Heads)
	return e, nil
}

func (e *edition) close() {
	e.closed = true
	e.pause.stop()
	e.parked.alarm.stop()
	e.projection.unfollow(e)
}

func (e *edition) fail(err error) {
	if !e.closed {
		e.projection.fail(err)
	}
}

func (e *edition) isBuilding() bool { return e.projection.view.Served() != e.name.Edition }

func (e *edition) isFull() bool {
	return len(e.queue) >= e.projection.config.Sizes.Queue || e.bytes >= maxQueuedBytes
}

func (e *edition) enqueue(q queued) {
	if e.queue, e.bytes = append(e.queue, q), e.bytes+q.commit.Size(); len(e.queue) == 1 {
		e.projection.touch()
	}
}

// hasStored reports whether the stored progress has reached some heads.
func (e *edition) hasStored(heads []store.Head) bool {
	return slices.EqualFunc(e.stored.Heads, heads, func(stored, wanted store.Head) bool { return stored.Position >= wanted.Position })
}

// advance starts the edition's next call, if it has one to make.
func (e *edition) advance() {
	switch {
	case e.busy || e.closed || e.projection.view.target != nil && !e.isBuilding():
	case e.turnToParked():
		if len(e.resuming) > 0 {
			e.loadHeld()
		} else {
			e.scanParked()
		}
	case e.canStream():
		e.lookUp(e.queue[:min(len(e.queue), e.limit)])
	case e.saveDue:
		e.saveDue = false
		if b := e.newBatch(); b.differs() {
			e.project(b)
		}
	}
}

func (e *edition) canStream() bool { return len(e.queue) > 0 && !e.pause.isSet() }

// turnToParked reports whether the parked cursors come next. An edition that has just been loaded
// finishes the resumes that were under way before it takes the stream, which keeps their order.
func (e *edition) turnToParked() bool {
	if len(e.resuming) == 0 && !e.parked.scanning {
		return false
	}
	e.parkedTurn = e.starting || !e.parkedTurn || !e.canStream()
	return e.parkedTurn
}

// ask makes a call that only reads, and runs use unless the edition has ended. An error ends it.
func (e *edition) ask(call Call, use func() error) {
	e.busy = true
	e.projection.call(call, func() {
		if e.busy = false; e.closed {
			return
		}
		e.projection.touch()
		if err := use(); err != nil {
			e.fail(err)
		}
	})
}

// lookUp reads the cursors that some of the stream's commits may have, and then projects them.
func (e *edition) lookUp(next []queued) {
	call, cursors, space := &Get{}, map[domain.Ref]*heldCursor{}, e.name.Parked()
	call.add(e.cell.Key)
	for i := 0; i < len(next) && !e.parked.isEmpty(); i++ {
		ref := next[i].commit.Ref
		if _, asked := cursors[ref]; !asked && e.parked.mayHold(ref) {
			cursors[ref] = nil
			call.add(space.Key(next[i].partition, ref))
		}
	}
	if len(cursors) == 0 {
		e.stream(next, nil)
		return
	}
	e.ask(call, func() error {
		cells, err := call.result(0, len(call.Asked))
		if err == nil {
			err = e.check(cells[0])
		}
		for i := 1; i < len(cells) && err == nil; i++ {
			if cells[i].Value != nil {
				var held *heldCursor
				held, err = e.heldIn(cells[i])
				cursors[held.Ref] = held
			}
		}
		if err == nil {
			e.stream(next, cursors)
		}
		return err
	})
}

// stream projects the stream's next commits.
func (e *edition) stream(next []queued, cursors map[domain.Ref]*heldCursor) {
	b := e.newBatch()
	b.steps, b.stall = make([]step, len(next)), progress.Stall{}
	for i, q := range next {
		b.steps[i] = step{q.commit, q.partition, cursors[q.commit.Ref]}
	}
	e.project(b)
}
