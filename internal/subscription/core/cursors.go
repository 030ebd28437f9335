package core

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// maxScans bounds the pages that one call lists.
const maxScans = 128

// lookup is the cursors that a session must read before it can take some commits and timers.
type lookup struct {
	call  *Get
	lanes []*lane      // for each key after the first
	refs  []domain.Ref // likewise
	asked map[string]bool
}

func (k *lookup) add(l *lane, ref domain.Ref) {
	if !l.mayHaveStored(ref) {
		return
	}
	want := func(space progress.Space) {
		if key := space.Key(l.session.partition, ref); !k.asked[key] {
			k.asked[key], k.lanes, k.refs = true, append(k.lanes, l), append(k.refs, ref)
			k.call.add(key)
		}
	}
	if l.mayHaveBacklog(ref.Tenant) {
		want(l.name.Backlogs())
	}
	if l.parked.mayHold(ref) {
		want(l.name.Parked())
	}
}

// lookUp reads the cursors that commits and timers are waiting for. No save runs meanwhile, so an
// aggregate that still has no track afterwards has no stored cursor either.
func (s *sagas) lookUp() {
	if s.toLookUp.empty() {
		return
	}
	call := &Get{}
	var requests []request[store.Cell]
	for _, session := range s.toLookUp.take() {
		if !session.closed {
			requests = append(requests, session.addLookups(call))
		}
	}
	ask(s, call, &call.read, requests, &s.usingCursors)
}

func (s *session) addLookups(call *Get) request[store.Cell] {
	first, k := call.add(s.cell.Key), lookup{call: call, asked: map[string]bool{}}
	var deliver []func()
	for _, r := range s.readers {
		if !r.lookingUp {
			continue
		}
		for !r.reading && len(r.entries) < s.config.Sizes.Page && s.logs[s.partition].after(r.end) != nil {
			r.push(s.logs[s.partition].after(r.end))
		}
		count := len(r.entries)
		for i := range count {
			r.lanesFor(&r.entries[i], func(l *lane) { k.add(l, r.entries[i].commit.Ref) })
		}
		deliver = append(deliver, func() {
			for range count {
				r.deliver()
			}
			r.lookingUp = false
			s.change()
		})
	}
	if s.timers != nil && s.timers.lookingUp {
		deliver = append(deliver, s.timers.lookUp(&k))
	}
	return request[store.Cell]{s, first, len(call.Asked), func(cells []store.Cell) error {
		err := s.check(cells[0])
		for i := 1; i < len(cells) && err == nil; i++ {
			err = k.lanes[i-1].found(k.refs[i-1], cells[i])
		}
		for i := 0; i < len(deliver) && err == nil; i++ {
			deliver[i]()
		}
		return err
	}}
}

// found takes in the cell under one of an aggregate's two keys.
func (l *lane) found(ref domain.Ref, cell store.Cell) error {
	if cell.Value == nil || l.tracks[ref] != nil {
		return nil
	}
	cursor, err := progress.DecodeCursor(cell)
	if err != nil {
		return err
	}
	l.session.addUnsaved()
	if t := l.restore(&cursor, cell); t.Parking != nil {
		l.considerResume(t)
	}
	return nil
}

// scan lists the next pages of backlogs, parked cursors and timers.
func (s *sagas) scan() {
	if s.toScan.empty() {
		return
	}
	call := &List{}
	var requests []request[[]store.Cell]
	for _, session := range s.toScan.take() {
		if len(call.Asked) >= maxScans {
			s.toScan.add(session)
		} else if scans := session.scans(); len(scans) > 0 {
			requests = append(requests, session.addScans(call, scans))
		}
	}
	ask(s, call, &call.read, requests, &s.usingCursors)
}

func (s *session) scans() (scans []scan) {
	if s.closed || !s.mayRead() {
		return nil
	}
	for _, l := range s.lanes {
		if scans = append(scans, l.backlogScans()...); l.mayScanParked() {
			asked := l.parked.next()
			scans = append(scans, scan{asked, func(cells []store.Cell) error { return l.scannedParked(asked, cells) }})
		}
	}
	if s.timers != nil && s.timers.needsPage() {
		scans = append(scans, s.timers.nextPage())
	}
	return scans
}

// scan is a range of cells to list, and what to do with them.
type scan struct {
	store.Range
	use func(cells []store.Cell) error
}

func (s *session) addScans(call *List, scans []scan) request[[]store.Cell] {
	first := call.add(s.asRange())
	for _, scan := range scans {
		call.add(scan.Range)
	}
	return request[[]store.Cell]{s, first, len(call.Asked), func(pages [][]store.Cell) error {
		err := s.check(pages[0]...)
		for i := 0; i < len(scans) && err == nil; i++ {
			err = scans[i].use(pages[1+i])
		}
		s.toScan.add(s) // there may be further pages
		return err
	}}
}
