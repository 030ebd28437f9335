package core

import (
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// maxPaced bounds a lane's resumes that awaited a context, so that one which has just come back is not flooded.
const maxPaced = 4

// resumes is a lane's tracks that are parked and being resumed. They stay in memory until that ends.
type resumes struct {
	resuming int
	// paced counts the active ones that awaited a context. Others of that sort wait in behind.
	paced  int
	behind []*track
}

// resume is a track's part in that.
type resume struct {
	begun bool
	// unclaimed says that it may not start until a save has stored that it is resuming.
	// Claiming says that this save is under way.
	unclaimed, claiming bool
	paced               bool
	// left counts the commits that it must handle to be unparked. Those that come meanwhile
	// do not count, or a busy aggregate would stay parked for ever.
	left int64
}

// mayScanParked holds a scan back while many resumes are under way.
func (l *lane) mayScanParked() bool { return l.parked.scanning && l.resuming < l.window() }

// scannedParked begins the resumes that a page of parked cursors calls for.
func (l *lane) scannedParked(asked store.Range, cells []store.Cell) error {
	var changed error
	err := l.parked.scanned(asked, cells, func(cursor *progress.Cursor, cell store.Cell) {
		switch t := l.tracks[cursor.Ref]; {
		case t == nil:
			if resume, claimed := l.parked.claim(cursor); resume {
				l.beginResume(l.restore(cursor, cell), claimed)
			}
		case !progress.Same(t.saved.cell, cell): // an operator has changed it since it was looked up
			changed = errChanged
		default:
			l.considerResume(t)
		}
	})
	if err != nil {
		return err
	}
	return changed
}

func (l *lane) considerResume(t *track) {
	if t.Parking == nil || t.resume.begun {
		return
	}
	if resume, claimed := l.parked.claim(&t.Cursor); resume {
		l.beginResume(t, claimed)
	}
}

func (l *lane) beginResume(t *track, claimed bool) {
	t.resume = resume{begun: true, unclaimed: claimed, left: t.Held}
	l.resuming++
	switch {
	case claimed:
		t.changed()
		l.session.saveNow()
	case t.IsEmpty(): // a skip has dropped all that it held
		t.changed()
		l.unpark(t)
	default:
		l.startResume(t)
	}
}

// startResume needs the store to say that the track is resuming.
func (l *lane) startResume(t *track) {
	if t.resume.unclaimed = false; t.Parking.Awaits != "" {
		if l.paced == maxPaced {
			l.behind = append(l.behind, t)
			return
		}
		l.paced++
		t.resume.paced = true
	}
	l.activate(t)
}

func (l *lane) unpark(t *track) {
	l.endResume(t)
	t.Parking = nil
	l.session.logResumed(l.name, t.Ref)
	l.session.saveNow()
}

func (l *lane) endResume(t *track) {
	if l.resuming--; t.resume.paced {
		if l.paced--; len(l.behind) > 0 {
			l.startResume(pop(&l.behind))
		}
	}
	if t.resume = (resume{}); l.parked.scanning {
		l.session.toScan.add(l.session)
	}
}
