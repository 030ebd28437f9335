package core

import (
	"bytes"
	"slices"

	"github.com/troupe/troupe/internal/core/aggregate"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// Subscription is a saga, the timers, or one revision of a projection.
type Subscription struct {
	// Name is "context/name".
	Name string
	// Revision is from 1 for a projection, and otherwise 0.
	Revision          int
	FromStart, Tables bool
	// Policy has no zero field but Timeout.
	Policy spec.Policy
	// Events holds, for each kind of aggregate that it follows, the stored names of the events that it handles.
	Events map[domain.Kind][]string

	// Index is its place among the node's subscriptions. [NewFilter] sets it.
	Index int
}

func (s *Subscription) isProjection() bool { return s.Revision > 0 }

// Filter finds the subscriptions that want a record, at a cost that does not grow with those
// that do not. It never changes, and is safe for concurrent use.
type Filter struct {
	subscriptions []*Subscription
	kinds         map[domain.Kind]*kindFilter
}

type kindFilter struct {
	// byEvent has an entry, perhaps an empty one, for each event that the build knows.
	byEvent map[string][]*Subscription
	// followers get a commit with an unknown event. It may be a renamed or evolved one
	// that a newer build's handler wants, so it must not be passed over.
	followers []*Subscription
	timers    []*Subscription
}

// NewFilter indexes subscriptions. Known holds the stored names of all of the build's events.
func NewFilter(subscriptions []*Subscription, known map[domain.Kind][]string) *Filter {
	f := &Filter{subscriptions: subscriptions, kinds: map[domain.Kind]*kindFilter{}}
	for kind, events := range known {
		f.kinds[kind] = &kindFilter{byEvent: map[string][]*Subscription{}}
		for _, event := range events {
			f.kinds[kind].byEvent[event] = nil
		}
	}
	var timers []*Subscription
	for i, s := range subscriptions {
		if s.Index = i; s.Name == progress.Timers {
			timers = []*Subscription{s}
		}
		for kind, events := range s.Events {
			k := f.kinds[kind]
			k.followers = append(k.followers, s)
			for _, event := range events {
				k.byEvent[event] = append(k.byEvent[event], s)
			}
		}
	}
	// The timers of a kind that this build lacks are indexed too, for a build that has it.
	f.kinds[domain.Kind{}] = &kindFilter{}
	for _, k := range f.kinds {
		k.timers = timers
	}
	return f
}

// Subscriptions returns what the filter was made from.
func (f *Filter) Subscriptions() []*Subscription { return f.subscriptions }

// Sagas lists the sagas and the timers, for enrolment.
func (f *Filter) Sagas() (sagas []progress.Saga) {
	for _, s := range f.subscriptions {
		if !s.isProjection() {
			sagas = append(sagas, progress.Saga{Name: s.Name, FromStart: s.FromStart})
		}
	}
	return sagas
}

// Projections lists the projections, each with all its revisions.
func (f *Filter) Projections() (all []*progress.Declared) {
	for _, s := range f.subscriptions {
		if !s.isProjection() {
			continue
		}
		i := slices.IndexFunc(all, func(d *progress.Declared) bool { return d.Base == s.Name })
		if i < 0 {
			i, all = len(all), append(all, &progress.Declared{Base: s.Name})
		}
		d := all[i]
		d.Revisions = append(d.Revisions, s.Revision)
		if slices.Sort(d.Revisions); d.Latest() == s.Revision {
			d.FromStart, d.Tables = s.FromStart, s.Tables
		}
	}
	return all
}

// match returns those that want a record, and the name of its first event that the build lacks, if any.
func (f *Filter) match(record *store.Record) (wanted, followers []*Subscription, unknown string) {
	k := f.kinds[record.Ref.Kind]
	if k == nil {
		k = f.kinds[domain.Kind{}]
	}
	for i := range record.Events {
		name := record.Events[i].Name
		more, known := k.byEvent[name]
		if name == aggregate.TimerEvent {
			more = k.timers
		} else if !known && unknown == "" {
			more, unknown = k.followers, name
		}
		if len(wanted) == 0 {
			wanted = more
			continue
		}
		for _, s := range more {
			if !slices.Contains(wanted, s) {
				wanted = append(slices.Clip(wanted), s)
			}
		}
	}
	return wanted, k.followers, unknown
}

// entry returns what a subscription gets of a record, if it wants that.
func (f *Filter) entry(s *Subscription, record *store.Record) (_ entry, wanted bool) {
	all, _, unknown := f.match(record)
	if !slices.Contains(all, s) {
		return entry{}, false
	}
	return entry{commit: detach(record), unknown: unknown}, true
}

// Segment is a run of one log's records, reduced to those that some subscription wants. It never changes.
type Segment struct {
	Partition int
	// Start is the head before the run, and End that after it.
	Start, End store.Head
	// Ignored holds the commits that a client may be waiting on, and that some
	// subscription which follows their kind has no handler for.
	Ignored []*store.Record

	entries   []entry
	bytes     int
	projected bool // a projection wants one of the entries
}

// entry is a commit that some subscription wants.
type entry struct {
	commit *store.Record
	// previous is the head just before the commit.
	previous store.Head
	wanted   []*Subscription
	unknown  string // see [Filter.match]
}

// segmentOverhead is about what a segment takes without its entries.
const segmentOverhead = 128

// Segment filters records that directly follow the head start. It keeps nothing of the slice.
func (f *Filter) Segment(partition int, start store.Head, records []store.Record) *Segment {
	s := &Segment{Partition: partition, Start: start, End: start, bytes: segmentOverhead}
	for i := range records {
		record, previous := &records[i], s.End
		if s.End = record.Head; len(record.Events) == 0 {
			continue
		}
		wanted, followers, unknown := f.match(record)
		if len(followers) > 0 && isAwaited(record) && slices.ContainsFunc(followers, func(s *Subscription) bool { return !slices.Contains(wanted, s) }) {
			s.Ignored = append(s.Ignored, detach(record))
		}
		if len(wanted) == 0 {
			continue
		}
		if s.entries == nil {
			s.entries = make([]entry, 0, len(records)-i)
		}
		commit := detach(record)
		s.entries, s.bytes = append(s.entries, entry{commit, previous, wanted, unknown}), s.bytes+commit.Size()
		s.projected = s.projected || slices.ContainsFunc(wanted, (*Subscription).isProjection)
	}
	return s
}

// Projections yields the projection of each commit in the segment that one wants.
func (s *Segment) Projections(yield func(*Subscription) bool) {
	for i := 0; i < len(s.entries) && s.projected; i++ {
		for _, wanted := range s.entries[i].wanted {
			if wanted.isProjection() && !yield(wanted) {
				return
			}
		}
	}
}

// detach copies a record, so that keeping it keeps no page, flush or snapshot alive.
func detach(record *store.Record) *store.Record {
	own := new(*record)
	own.Snapshot = nil
	return own
}

// isAwaited is false only if no client's wait is stored with the commit.
func isAwaited(commit *store.Record) bool { return bytes.Contains(commit.Origin, []byte(`"wait":`)) }
