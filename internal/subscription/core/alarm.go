package core

import (
	"time"

	"github.com/google/btree"
)

// alarms holds what the core is to do at later times. Those of one time ring in the order in which they were set.
type alarms struct {
	set   *btree.BTreeG[*alarm]
	count uint64
}

// alarm runs a function within [Core.Ready], once for each time that it is set.
type alarm struct {
	alarms *alarms
	run    func()
	due    time.Time // zero if it is not set
	order  uint64
}

func newAlarms() alarms {
	return alarms{set: btree.NewG(16, func(a, b *alarm) bool {
		return a.due.Before(b.due) || a.due.Equal(b.due) && a.order < b.order
	})}
}

func (all *alarms) new(run func()) *alarm { return &alarm{alarms: all, run: run} }

func (all *alarms) next() time.Time {
	if first, ok := all.set.Min(); ok {
		return first.due
	}
	return time.Time{}
}

func (all *alarms) ring(now time.Time) {
	for first, ok := all.set.Min(); ok && !first.due.After(now); first, ok = all.set.Min() {
		first.stop()
		first.run()
	}
}

// ringBy sets the alarm, unless it is set to ring no later.
func (a *alarm) ringBy(due time.Time) {
	if a.isSet() && !due.Before(a.due) {
		return
	}
	a.stop()
	a.alarms.count++
	a.due, a.order = due, a.alarms.count
	a.alarms.set.ReplaceOrInsert(a)
}

// ringEarly brings the alarm forward, if it is set.
func (a *alarm) ringEarly(due time.Time) {
	if a.isSet() {
		a.ringBy(due)
	}
}

// isSet and stop take a nil alarm for one that is not set.
func (a *alarm) isSet() bool { return a != nil && !a.due.IsZero() }

func (a *alarm) stop() {
	if a.isSet() {
		a.alarms.set.Delete(a)
		a.due = time.Time{}
	}
}
