package core

import (
	"cmp"
	"errors"
	"slices"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// scanParked reads the next page of an edition's parked cursors.
//
// Unlike a saga, it need not store that a cursor is resuming before it begins. The batch replaces
// the cursor by its value, so it fails as a whole if another node or an operator came first.
func (e *edition) scanParked() {
	call, asked := &List{}, e.parked.next()
	call.add(e.asRange())
	call.add(asked)
	e.ask(call, func() error {
		pages, err := call.result(0, 2)
		if err == nil {
			err = e.check(pages[0]...)
		}
		if err != nil {
			return err
		}
		err = e.parked.scanned(asked, pages[1], func(cursor *progress.Cursor, cell store.Cell) {
			if e.starting && !cursor.Parking.Resuming {
				return
			}
			if resume, _ := e.parked.claim(cursor); resume {
				e.resuming = append(e.resuming, &heldCursor{cursor, cell})
			}
		})
		e.lastPage = asked.IsLast(pages[1])
		e.noteStarted()
		return err
	})
}

// heldIn returns the cursor in a cell. One that is about to be resumed keeps its claim, which is not stored yet.
func (e *edition) heldIn(cell store.Cell) (*heldCursor, error) {
	if i := slices.IndexFunc(e.resuming, func(held *heldCursor) bool { return progress.Same(held.cell, cell) }); i >= 0 {
		return e.resuming[i], nil
	}
	cursor, err := decodeParked(cell)
	return &heldCursor{cursor, cell}, err
}

// noteStarted ends the start, once the first scan and its resumes are done.
func (e *edition) noteStarted() { e.starting = e.starting && (!e.lastPage || len(e.resuming) > 0) }

// loadHeld reads the next commits of some of the cursors that are resuming, and projects them.
func (e *edition) loadHeld() {
	cursors, call := slices.Clone(e.resuming[:min(len(e.resuming), e.width)]), &Load{}
	for _, held := range cursors {
		limit := max(min(e.limit, refillBytes/max(held.Size, 1))/len(cursors), 1)
		if e.narrow {
			limit = 1
		}
		call.add(heldQuery(held.Cursor, store.PartitionOf(held.Ref, len(e.stored.Heads)), limit))
	}
	// Another node's write or a failover since the load shows here.
	call.Checks = []store.Swap{{Unchanged: []store.Cell{progress.Unchanged(e.cell)}}}
	e.ask(call, func() error {
		if err := cmp.Or(call.err, errors.Join(call.refusals...)); err != nil {
			return err
		}
		b := e.newBatch()
		b.resumed = make([]resumed, 0, len(cursors))
		for i, held := range cursors {
			histories, err := call.result(i, i+1)
			switch {
			case errors.Is(err, store.ErrDamaged) && !e.narrow:
				e.narrow = true
				return nil
			case errors.Is(err, store.ErrDamaged):
				b.resumed = append(b.resumed, resumed{heldCursor: held, failure: unreadable(err)})
			case err != nil:
				return err
			default:
				b.addResumed(e.projection.config.Filter, e.Subscription, held, &histories[0])
			}
		}
		slices.SortStableFunc(b.steps, func(a, b step) int { return cmp.Compare(a.commit.Number, b.commit.Number) })
		e.project(b)
		return nil
	})
}

func (b *batch) addResumed(filter *Filter, subscription *Subscription, held *heldCursor, history *store.History) {
	entries, through := filter.heldEntries(subscription, held.Cursor, history)
	b.resumed = append(b.resumed, resumed{heldCursor: held, through: through})
	for _, e := range entries {
		b.steps = append(b.steps, step{commit: e.commit, held: held})
	}
}

// noteCursor takes in a cursor that a batch has stored.
func (e *edition) noteCursor(changed *heldCursor) {
	i := slices.IndexFunc(e.resuming, func(held *heldCursor) bool { return held.Ref == changed.Ref })
	switch {
	case i < 0:
	case changed.IsEmpty() || !changed.Parking.Resuming:
		e.resuming = slices.Delete(e.resuming, i, i+1)
	default:
		e.resuming[i] = changed
	}
	if changed.IsEmpty() {
		e.parked.remove(changed.Ref)
	} else {
		e.parked.add(changed.Cursor)
	}
}
