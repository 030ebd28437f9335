package core

import (
	"bytes"
	"slices"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// Subscription is a saga, the timers, or one variant of a projection.
type Subscription struct {
	// Name is its stored name, "context/name".
	Name string
	// Edition is zero but for a projection, and has no rebuild number. Events are that
	// variant's. A saga's come from the declarations, since all builds share its progress.
	progress.Edition
	Events            []string
	FromStart, Tables bool
	// Policy has no zero field but Timeout.
	Policy spec.Policy

	// Index is its place among the node's subscriptions. [NewFilter] sets it.
	Index int
}

func (s *Subscription) isProjection() bool { return s.Revision > 0 }

// Filter finds the subscriptions that want a record, at a cost that does not grow with those
// that do not. It holds for one revision of the stored declarations, and is safe for concurrent use.
type Filter struct {
	subscriptions []*Subscription
	binding       *declarations.Binding
	retired       []bool // by index
	kinds         map[domain.Kind]*kindFilter
}

type kindFilter struct {
	// byEvent has an entry, perhaps an empty one, for each event that any build declares.
	byEvent map[string][]*Subscription
	// followers get a commit with any other event. It must be from a build that
	// this node has yet to hear of, whose handlers may want it.
	followers []*Subscription
	timers    []*Subscription
}

// NewFilter indexes subscriptions. A projection's variants must come in the order of [progress.Declared].
func NewFilter(subscriptions []*Subscription, binding *declarations.Binding) *Filter {
	for i, s := range subscriptions {
		s.Index = i
	}
	return (&Filter{subscriptions: subscriptions}).under(binding)
}

// under returns the filter of the same subscriptions for another revision of the declarations.
func (f *Filter) under(binding *declarations.Binding) *Filter {
	f = &Filter{subscriptions: f.subscriptions, binding: binding, kinds: map[domain.Kind]*kindFilter{{}: {}}}
	var timers []*Subscription
	handlers := map[string][]*Subscription{}
	for _, s := range f.subscriptions {
		sort, events := deploy.Saga, binding.Handled(s.Name)
		if s.isProjection() { // a variant from before a field was marked must not pass over an erasure
			sort, events = deploy.Projection, slices.Concat(s.Events, binding.Ledger.OwedErasures(s.Events))
			slices.Sort(events)
			events = slices.Compact(events)
		}
		if f.retired = append(f.retired, binding.IsRetired(sort, s.Name)); f.retired[s.Index] {
			continue
		}
		for _, event := range events {
			handlers[event] = append(handlers[event], s)
		}
		if s.Name == progress.Timers {
			timers = []*Subscription{s}
		}
	}
	for _, event := range binding.Events() {
		if f.kinds[event.Kind] == nil {
			f.kinds[event.Kind] = &kindFilter{byEvent: map[string][]*Subscription{}}
		}
		k := f.kinds[event.Kind]
		if k.byEvent[event.Name] = nil; !event.Dropped {
			k.byEvent[event.Name], k.followers = handlers[event.Lineage], union(k.followers, handlers[event.Lineage])
		}
	}
	for _, k := range f.kinds { // the zero kind stands for those that have no event
		k.timers = timers
	}
	return f
}

// union changes neither list, and may return one of them.
func union(some, more []*Subscription) []*Subscription {
	if len(some) == 0 {
		return more
	}
	for _, s := range more {
		if !slices.Contains(some, s) {
			some = append(slices.Clip(some), s)
		}
	}
	return some
}

// Binding returns the declarations that it was made for.
func (f *Filter) Binding() *declarations.Binding { return f.binding }

// Shown gives a subscription the name that it has in this build.
func (f *Filter) Shown(name progress.Name) progress.Name {
	sort := deploy.Saga
	if name.Revision > 0 {
		sort = deploy.Projection
	}
	name.Base = f.binding.Shown(sort, name.Base)
	return name
}

// IsRetired reports whether a subscription must not run.
func (f *Filter) IsRetired(s *Subscription) bool { return f.retired[s.Index] }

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

// Projections lists the projections, each with all its variants.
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
		d.Variants, d.FromStart, d.Tables = append(d.Variants, s.Edition), s.FromStart, s.Tables
	}
	return all
}

func (f *Filter) kind(kind domain.Kind) *kindFilter {
	if k := f.kinds[kind]; k != nil {
		return k
	}
	return f.kinds[domain.Kind{}]
}

func (k *kindFilter) wanting(event string) []*Subscription {
	if wanted, known := k.byEvent[event]; known {
		return wanted
	}
	if event == aggregate.TimerEvent {
		return k.timers
	}
	return k.followers
}

// Wants reports whether a subscription must handle an event, even if this build has no handler for it. The names are stored ones.
func (f *Filter) Wants(s *Subscription, kind domain.Kind, event string) bool {
	return slices.Contains(f.kind(kind).wanting(event), s)
}

// Follows reports whether it wants any event of a kind of aggregate.
func (f *Filter) Follows(s *Subscription, kind domain.Kind) bool {
	return slices.Contains(f.kind(kind).followers, s)
}

// match returns those that want a record, and all that follow its kind.
func (f *Filter) match(record *store.Record) (wanted, followers []*Subscription) {
	k := f.kind(record.Ref.Kind)
	for i := range record.Events {
		wanted = union(wanted, k.wanting(record.Events[i].Name))
	}
	if record.IsImported() {
		wanted = onlyProjections(wanted)
	}
	return wanted, k.followers
}

// onlyProjections keeps sagas from acting again on what another system has done. It does not change the list.
func onlyProjections(all []*Subscription) []*Subscription {
	isSaga := func(s *Subscription) bool { return !s.isProjection() }
	if !slices.ContainsFunc(all, isSaga) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), isSaga)
}

// Takes reports whether a subscription wants any event of a record.
func (f *Filter) Takes(s *Subscription, record *store.Record) bool {
	wanted, _ := f.match(record)
	return slices.Contains(wanted, s)
}

// Segment is a run of one log's records, reduced to those that some subscription wants. It never changes.
type Segment struct {
	Partition int
	// Start is the head before the run, and End that after it.
	Start, End store.Head
	// Ignored holds the commits that a client may be waiting on, and that some
	// subscription which follows their kind has no handler for.
	Ignored []*store.Record

	filter    *Filter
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
}

// segmentOverhead is about what a segment takes without its entries.
const segmentOverhead = 128

// Segment filters records that directly follow the head start. It keeps nothing of the slice.
func (f *Filter) Segment(partition int, start store.Head, records []store.Record) *Segment {
	s := &Segment{Partition: partition, Start: start, End: start, filter: f, bytes: segmentOverhead}
	for i := range records {
		record, previous := &records[i], s.End
		if s.End = record.Head; len(record.Events) == 0 {
			continue
		}
		wanted, followers := f.match(record)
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
		s.entries, s.bytes = append(s.entries, entry{commit, previous, wanted}), s.bytes+commit.Size()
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
