package core

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// maxSaved is the weight of cells beyond which further partitions wait for the next call.
const maxSaved = 16384

// weigh counts a cell as one, and one more for each KiB. So one limit bounds both count and size.
func weigh(bytes int) int { return 1 + bytes>>10 }

// save stores the progress of the sessions that want it, with one call and a swap for each.
func (s *sagas) save() {
	if s.toSave.empty() {
		return
	}
	call, weight := &Save{}, 0
	var saves []*sessionSave
	for _, session := range s.toSave.take() {
		if weight >= maxSaved {
			s.toSave.add(session)
		} else if save := session.beginSave(); save != nil {
			saves, call.Swaps = append(saves, save), append(call.Swaps, save.swap)
			for _, cell := range save.swap.Cells {
				weight += weigh(len(cell.Value))
			}
		}
	}
	if len(saves) == 0 {
		return
	}
	s.usingCursors = true
	s.call(call, func() {
		s.usingCursors = false
		for i, save := range saves {
			if err := call.result(i); err != nil {
				save.fail(err)
			} else if !save.closed {
				save.succeeded()
			}
		}
	})
}

// sessionSave is one session's part of a save. The session counts on it succeeding, and ends if it does not.
type sessionSave struct {
	*session
	swap store.Swap
	// last says that it hands the partition over.
	last bool
	// tracks were in memory when it began.
	tracks []*track
	// It covers the first handledCount of the session's handled commits.
	handledCount int
	notified     []*Settled
}

// beginSave returns nil if there is nothing to write.
func (s *session) beginSave() *sessionSave {
	if s.closed {
		return nil
	}
	save := &sessionSave{session: s, last: s.isDrained(), handledCount: len(s.handled), notified: s.toNotify}
	s.changed, s.unsaved, s.toNotify = false, 0, nil
	next := progress.Checkpoint{Runner: s.config.Node, Lanes: maps.Clone(s.stored.Lanes)}
	if save.last {
		next.Runner = ""
	}
	for _, l := range s.lanes {
		next.Lanes[l.name.Base] = save.addLane(l)
	}
	if s.timers != nil {
		save.swap.Cells = append(save.swap.Cells, s.timers.changes()...)
	}
	save.swap.Cells = append(save.swap.Cells, s.takeNotices()...)
	if len(save.swap.Cells) == 0 && next.Runner == s.stored.Runner && maps.Equal(next.Lanes, s.stored.Lanes) {
		save.handledCount = 0
		save.succeeded()
		return nil
	}

	for _, r := range s.readers {
		save.swap.RestsOn = append(save.swap.RestsOn, store.Mark{Partition: s.partition, Head: r.head})
	}
	covered := s.restsOn()
	s.bases, s.savingBases = nil, s.bases
	for _, key := range slices.SortedFunc(maps.Keys(covered), compareEpochs) {
		save.swap.RestsOn = append(save.swap.RestsOn, store.Mark{Partition: key.partition, Head: covered[key]})
	}
	next.Stamp, save.swap.Unchanged = s.stamp(), []store.Cell{s.config.Filter.fence()}
	value := next.Encode()
	save.swap.Cells = append(save.swap.Cells, progress.Replace(s.cell, value))
	s.stored, s.cell.Value, s.writing = next, value, true
	return save
}

func compareEpochs(a, b epoch) int {
	return cmp.Or(cmp.Compare(a.partition, b.partition), cmp.Compare(a.epoch, b.epoch))
}

// addLane adds the cursors that have changed, and returns the lane's part of the checkpoint.
func (save *sessionSave) addLane(l *lane) progress.Lane {
	oldest := int64(math.MaxInt64)
	for _, t := range l.inOrder() {
		if save.last && t.resume.begun && t.Parking.ClaimedBy != 0 { // the next owner need not wait for the claim to end
			t.Parking.ClaimedBy, t.Parking.ClaimedUntil, t.dirty = 0, time.Time{}, true
		}
		if t.dirty {
			save.swap.Cells = t.appendChange(save.swap.Cells)
		}
		if t.saving, save.tracks = true, append(save.tracks, t); t.Parking == nil && !t.IsEmpty() {
			oldest = min(oldest, t.Time)
		}
		t.resume.claiming = t.resume.unclaimed
	}
	lane := progress.Lane{Head: l.reader.head, Parked: !l.parked.isEmpty()}
	if l.stored > 0 {
		lane.Backlog, lane.Oldest = l.stored, l.oldest(min(oldest, save.now.UnixMilli()))
	}
	return lane
}

// appendChange appends the writes that make the store's cursor the track's.
func (t *track) appendChange(cells []store.Cell) []store.Cell {
	l, before := t.lane, t.saved
	now := savedCursor{cell: store.Cell{Value: t.Encode()}, parked: t.Parking != nil, held: t.Held}
	write := func(at savedCursor, value []byte) {
		if at.parked && at.cell.Value != nil { // an operator may have changed it
			cells = append(cells, progress.Replace(at.cell, value))
		} else {
			cells = append(cells, progress.Overwrite(at.cell.Key, value))
		}
	}
	stays := before.cell.Value != nil && now.cell.Value != nil && before.parked == now.parked
	switch {
	case stays:
		now.cell.Key = before.cell.Key
		write(before, now.cell.Value)
	case now.cell.Value != nil:
		now.cell.Key = t.space().Key(l.session.partition, t.Ref)
		cells = append(cells, progress.Overwrite(now.cell.Key, now.cell.Value))
	}
	if before.cell.Value != nil && !stays {
		write(before, nil)
	}

	l.stored += now.backlog() - before.backlog()
	if now.parked {
		l.parked.add(&t.Cursor)
	} else if before.parked {
		l.parked.remove(t.Ref)
	}
	t.saved, t.dirty = now, false
	return cells
}

func (t *track) space() progress.Space {
	if t.Parking != nil {
		return t.lane.name.Parked()
	}
	return t.lane.name.Backlogs()
}

func (c savedCursor) backlog() int64 {
	if c.parked || c.cell.Value == nil {
		return 0
	}
	return c.held
}

func (save *sessionSave) succeeded() {
	s := save.session
	if s.writing {
		s.writing, s.outage, s.acquired = false, outage{}, time.Time{}
		if s.owned {
			s.endSuspension()
		}
	}
	s.handled, s.savingBases = slices.Delete(s.handled, 0, save.handledCount), nil
	s.recalled.age(s.now)
	for _, settled := range save.notified {
		s.emit(settled)
	}
	if save.last && s.isDrained() && !s.changed {
		s.close()
		s.linger.stop()
		s.reconcile()
		return
	}
	for _, t := range save.tracks {
		t.afterSave()
	}
	s.touched.add(s)
}

// afterSave starts a resume that is now stored, or lets a resting track leave memory.
func (t *track) afterSave() {
	l := t.lane
	switch t.saving = false; {
	case t.resume.claiming:
		t.resume.claiming = false
		l.startResume(t)
	case t.active || t.resume.begun || t.dirty:
	default:
		delete(l.tracks, t.Ref)
		if t.Parking == nil && !t.IsEmpty() {
			l.markSpilled(t.Ref.Tenant, t.Time)
			l.session.toScan.add(l.session)
		}
	}
}
