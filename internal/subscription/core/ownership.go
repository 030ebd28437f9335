package core

import (
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

const (
	// A new owner looks this often whether the former one has handed over.
	firstHandoverPause, maxHandoverPause = 5 * time.Millisecond, 200 * time.Millisecond
	// handoverSlack is the time that the former owner gets for its last save, beyond the stop timeout.
	handoverSlack = time.Second
	// lingerTime is how long a hand-over may be put off to save what is recalled, and maxReloads
	// how often it loads the partition again for that.
	lingerTime, maxReloads = time.Second, 3
)

// LogMayRepeat is logged when a partition is handed over with finished commits that may not be saved.
const LogMayRepeat = "the next owner of a partition may handle some commits again"

// ownership is what a node keeps of a partition from one [session] to the next.
type ownership struct {
	*sagas
	partition int
	owned     bool
	session   *session // nil between sessions
	loading   bool

	// acquired is when the node came to own the partition. It is zero once the checkpoint has named this node,
	// and not before: new declarations or another new owner may get the first save refused.
	acquired time.Time
	waits    int
	outage   outage
	// reopen is set while the next session must wait. GiveUp rings at a hand-over's stop timeout.
	reopen, giveUp *alarm
	running        int
	gaveUp         bool

	recalled recalled
	// While linger is set, a partition that is being handed over is still loaded and read, but starts
	// no attempt. That gets what is recalled into the last save, so the next owner does not repeat it.
	linger  *alarm
	reloads int
}

func (o *ownership) wantsSession() bool { return o.owned || o.linger.isSet() }

// mayRead reports whether the session is to take further commits.
func (o *ownership) mayRead() bool {
	return o.owned || o.linger.isSet() && o.recalled.len() > 0
}

// startLinger puts off a hand-over for a moment, unless its time is up.
func (o *ownership) startLinger() {
	if !o.owned && !o.gaveUp {
		o.linger.ringBy(o.now.Add(lingerTime))
	}
}

// bases holds the latest head of each partition and epoch.
type bases map[epoch]store.Head

type epoch struct {
	partition int
	epoch     uint64
}

func (b *bases) add(key epoch, head store.Head) {
	if head.Position <= (*b)[key].Position {
		return
	}
	if *b == nil {
		*b = bases{}
	}
	(*b)[key] = head
}

func (b *bases) merge(other bases) {
	for key, head := range other {
		b.add(key, head)
	}
}

func (b *bases) addAll(all []Basis) {
	for _, basis := range all {
		b.add(epoch{basis.Partition, basis.Epoch}, basis.Head)
	}
}

func newOwnership(s *sagas, partition int) *ownership {
	o := &ownership{sagas: s, partition: partition}
	o.reopen, o.linger = s.alarms.new(o.reconcile), s.alarms.new(o.reconcile)
	o.giveUp = s.alarms.new(func() {
		o.linger.stop()
		if o.gaveUp = true; o.running > 0 {
			o.log(slog.LevelWarn, "handlers outlasted the stop timeout", "", "partition", partition, "handlers", o.running)
		}
		o.reconcile()
	})
	return o
}

func (o *ownership) own(owned bool) {
	if owned == o.owned {
		return
	}
	o.owned, o.gaveUp, o.reloads = owned, false, 0
	o.giveUp.stop()
	o.linger.stop()
	switch {
	case !owned:
		if o.giveUp.ringBy(o.now.Add(o.config.Policy.StopTimeout)); o.recalled.len() > 0 || o.outage.races > 0 {
			o.startLinger()
		}
	case o.session == nil:
		o.acquired, o.waits = o.now, 0
	default:
		o.session.cancelHandOver()
	}
	o.reconcile()
}

// reconcile opens a session or lets the partition go, as ownership asks.
func (o *ownership) reconcile() {
	switch {
	case o.session != nil:
		o.touched.add(o.session)
	case !o.wantsSession():
		o.reopen.stop()
		o.giveUp.stop()
		if o.recalled.len() > 0 {
			o.log(slog.LevelInfo, LogMayRepeat, "", "partition", o.partition, "commits", o.recalled.len())
		}
		if o.recalled = (recalled{}); o.running > 0 {
			o.emit(&Cancel{Partition: o.partition})
		}
	case !o.loading && !o.reopen.isSet():
		o.toOpen.add(o)
	}
}

// open loads the checkpoints of the partitions that want a session.
func (s *sagas) open() {
	if s.opening || s.toOpen.empty() {
		return
	}
	call := &OpenPartitions{enrolment: s.enrolment(), sagas: s.config.Filter.Sagas()}
	opening := s.toOpen.take()
	for _, o := range opening {
		o.loading = true
		call.add(progress.CheckpointKey(o.partition))
	}
	s.opening = true
	s.call(call, func() {
		s.opening = false
		for i, o := range opening {
			cells, err := call.result(i, i+1)
			if o.loading = false; o.wantsSession() && err == nil {
				err = o.opened(cells[0], call)
			}
			if o.wantsSession() && err != nil {
				o.pause(err)
			}
			o.reconcile()
		}
	})
}

// opened begins a session, unless a live node is still handing the partition over. Waiting
// for its last save keeps the work that it has finished from being repeated here.
func (o *ownership) opened(cell store.Cell, call *OpenPartitions) error {
	stored, err := progress.DecodeCheckpoint(cell)
	if err != nil {
		return err
	}
	if len(call.sagas) < len(o.config.Filter.Sagas()) { // the erasures have joined them since the call
		return errRedeclared
	}
	if !o.owned && stored.Runner != o.config.Node { // the next owner has begun
		o.linger.stop()
		return nil
	}
	acquiring := o.owned && !o.acquired.IsZero()
	if former := stored.Runner; acquiring && former != "" && former != o.config.Node && o.assignment.Reaches(former) &&
		o.now.Sub(o.acquired) < o.config.Policy.StopTimeout+handoverSlack {
		o.reopen.ringBy(o.now.Add(doubled(firstHandoverPause, o.waits, maxHandoverPause)))
		o.waits++
		return nil
	}
	for i, saga := range call.sagas {
		if _, found := stored.Lanes[saga.Name]; !found {
			stored.Lanes[saga.Name] = progress.Lane{Head: call.starts[i][o.partition]}
		}
	}
	if o.session = newSession(o, cell, stored); stored.Runner == o.config.Node {
		o.acquired = time.Time{}
	}
	if acquiring {
		o.session.announce()
	}
	return nil
}

func (o *ownership) pause(cause error) {
	if pause := o.afterFault(&o.outage, cause, ""); pause > 0 {
		o.reopen.ringBy(o.now.Add(pause))
	}
}

// fail ends the session for an error, and has the next one loaded.
func (s *session) fail(err error) {
	if s.closed {
		return
	}
	s.close()
	s.recalled.add(s.handled, s.filter, s.restsOn())
	if errors.Is(err, store.ErrLost) { // what those commits caused may be lost too
		s.recalled = recalled{}
	}
	// An operator's change to a parked cursor can get the last save refused.
	if s.linger.stop(); !s.owned && errors.Is(err, store.ErrConflict) && s.reloads < maxReloads {
		s.reloads++
		s.startLinger()
	}
	if s.wantsSession() {
		s.pause(err)
	}
	s.reconcile()
}

// restsOn returns the heads that a save of what is finished rests on.
func (s *session) restsOn() bases {
	all := maps.Clone(s.bases)
	all.merge(s.savingBases)
	return all
}
