package core

import (
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/google/btree"

	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

const (
	// endOfTimers sorts after the key of every timer.
	endOfTimers = "u"
	// longestSleep bounds the wait for a timer, which may be due centuries from now.
	longestSleep = 24 * time.Hour
)

// timerIndex is a partition's pending timers, in the order in which they are due. It follows the log, and is
// saved with the checkpoint. A timer that is due leaves it for its aggregate's track, and so is
// retried, parked and shared among tenants as a commit is.
//
// Only the earliest are in memory. One that is set and due between two saves never reaches the store.
type timerIndex struct {
	lane *lane
	// earliest holds all timers whose keys are at most horizon.
	earliest *btree.BTreeG[keyedTimer]
	horizon  string
	bytes    int // of the timers in earliest
	// unsaved holds the cells to write by their keys, with nil for one to remove.
	unsaved map[string]*progress.Timer

	alarm     *alarm
	lookingUp bool
	lastPage  time.Time // when a whole page was last due
}

type keyedTimer struct {
	key string
	*progress.Timer
}

// sizeOf returns about how many bytes a timer takes, in memory or in its cell.
func sizeOf(timer *progress.Timer) int { return 256 + len(timer.Origin) + len(timer.Change) }

func newTimerIndex(l *lane) *timerIndex {
	s := l.session
	return &timerIndex{
		lane: l, earliest: btree.NewG(16, func(a, b keyedTimer) bool { return a.key < b.key }),
		unsaved: map[string]*progress.Timer{}, alarm: s.alarms.new(func() { s.touched.add(s) }),
	}
}

// index brings the timers up to date with a commit.
func (x *timerIndex) index(commit *store.Record) {
	in, size := x.lane.session.partition, commit.Size()
	for i, event := range commit.Events {
		if event.Name != aggregate.TimerEvent {
			continue
		}
		change, err := aggregate.DecodeTimerChange(event.Data)
		if err != nil {
			change = aggregate.TimerChange{Timer: "unreadable"} // its firing fails for the same reason, and parks the aggregate
		}
		if change.Replaces != nil {
			x.remove(progress.TimerKey(in, commit.Ref, change.Slot, *change.Replaces))
		}
		if change.Timer != "" {
			key := progress.TimerKey(in, commit.Ref, change.Slot, aggregate.TimerSetting{Due: change.Due, Version: commit.Version})
			timer := progress.NewTimer(commit, i, change.Due)
			timer.CommitSize, timer.Recurs, x.unsaved[key] = size, change.Every != nil, timer
			x.keep(keyedTimer{key, timer})
			x.lane.session.addUnsavedBytes(sizeOf(timer))
		}
	}
}

// keep holds a timer in memory if it is within the horizon, which moves closer when the timers are too many or too large.
func (x *timerIndex) keep(timer keyedTimer) {
	if timer.key > x.horizon {
		return
	}
	x.forget(timer.key)
	x.earliest.ReplaceOrInsert(timer)
	x.bytes += sizeOf(timer.Timer)
	for x.earliest.Len() > 2*x.lane.session.config.Sizes.Scan || x.bytes > laneBytes && x.earliest.Len() > 1 {
		last, _ := x.earliest.Max()
		x.forget(last.key)
		last, _ = x.earliest.Max()
		x.horizon = last.key
	}
}

// forget takes a timer out of memory, if it is there.
func (x *timerIndex) forget(key string) {
	if timer, found := x.earliest.Delete(keyedTimer{key: key}); found {
		x.bytes -= sizeOf(timer.Timer)
	}
}

// remove takes a timer out of the index, and so out of the store with the next save.
func (x *timerIndex) remove(key string) {
	x.forget(key)
	if s, timer := x.lane.session, x.unsaved[key]; timer != nil {
		delete(x.unsaved, key)
		s.unsaved = max(s.unsaved-weigh(sizeOf(timer)), 0)
	} else {
		x.unsaved[key] = nil
		s.addUnsaved()
	}
}

// due returns the first timers that are due.
func (x *timerIndex) due() (timers []keyedTimer) {
	now := x.lane.session.now.UnixMilli()
	x.earliest.Ascend(func(timer keyedTimer) bool {
		if timer.Due <= now {
			timers = append(timers, timer)
		}
		return timer.Due <= now
	})
	return timers
}

// advance gives the timers that are due to their tracks, and sets the alarm for the next.
func (x *timerIndex) advance() {
	s := x.lane.session
	for !x.lookingUp && !s.isFull() {
		next, found := x.earliest.Min()
		switch {
		case !found:
			if x.needsPage() {
				s.toScan.add(s)
			}
			return
		case next.Due > s.now.UnixMilli():
			x.alarm.ringBy(s.now.Add(min(time.UnixMilli(next.Due).Sub(s.now), longestSleep))) // so that it is on the monotonic clock too
			return
		case x.lane.mayHaveStored(next.Ref):
			x.lookingUp = true
			s.toLookUp.add(s)
		default:
			x.take(next)
		}
	}
}

func (x *timerIndex) take(timer keyedTimer) {
	x.remove(timer.key)
	x.lane.addTimer(timer.Timer)
}

// lookUp asks for the cursors of the timers that are due, and returns what takes those timers afterwards.
func (x *timerIndex) lookUp(k *lookup) func() {
	due := x.due()
	for _, timer := range due {
		k.add(x.lane, timer.Ref)
	}
	return func() {
		x.lookingUp = false
		// It stops at one that was set, cancelled or put out of memory meanwhile, so as to keep their order.
		for _, timer := range due {
			if next, _ := x.earliest.Min(); next.key != timer.key {
				return
			}
			x.take(timer)
		}
	}
}

func (x *timerIndex) needsPage() bool {
	return x.earliest.Len() == 0 && x.horizon != endOfTimers && x.lane.session.mayTakePage(x.lastPage, (*lane).isTimers)
}

func (x *timerIndex) nextPage() scan {
	s := x.lane.session
	asked := store.Range{Prefix: progress.TimersIn(s.partition), After: x.horizon, Limit: s.config.Sizes.Scan}
	return scan{asked, func(cells []store.Cell) error {
		if x.horizon != asked.After { // many timers were set meanwhile
			return nil
		}
		if x.horizon, x.lastPage = endOfTimers, s.now; !asked.IsLast(cells) {
			x.horizon = cells[len(cells)-1].Key
		}
		for _, cell := range cells {
			timer, err := progress.DecodeTimer(cell)
			if _, changed := x.unsaved[cell.Key]; err != nil {
				s.log(slog.LevelError, "a timer's cell is unreadable", progress.Timers, "error", err)
			} else if !changed {
				x.keep(keyedTimer{cell.Key, &timer})
			}
		}
		for _, key := range slices.Sorted(maps.Keys(x.unsaved)) {
			if timer := x.unsaved[key]; timer != nil && key > asked.After {
				x.keep(keyedTimer{key, timer})
			}
		}
		return nil
	}}
}

// changes returns the unsaved cells, and counts them as saved.
func (x *timerIndex) changes() (cells []store.Cell) {
	for _, key := range slices.Sorted(maps.Keys(x.unsaved)) {
		var value []byte
		if timer := x.unsaved[key]; timer != nil {
			value = timer.Encode()
		}
		cells = append(cells, progress.Overwrite(key, value))
	}
	clear(x.unsaved)
	return cells
}
