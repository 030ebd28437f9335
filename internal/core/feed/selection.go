package feed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// Selection is what one consumer wants, and may see. It never changes.
type Selection struct {
	catalog *aggregate.Catalog
	// read says who reads, and in which tenant unless it is all.
	read       message.Command
	allTenants bool
	// kinds has each selected aggregate under every name that it has had.
	kinds map[domain.Kind]*selected
	// unfiltered says that the consumer also wants what only another build knows of.
	unfiltered bool
	running    func() (builds []string)
}

// selected is an aggregate with those of its published events that the consumer wants.
type selected struct {
	*aggregate.Type
	events []*model.Lineage
	// whole says that the consumer wants all that the aggregate publishes, in any build.
	whole bool
}

// Select checks what a reader asks for. It runs users' access rules. Running lists the builds of the cluster's members.
func Select(catalog *aggregate.Catalog, running func() []string, read *message.Command, asked message.Feed) (*Selection, *domain.Error) {
	s := &Selection{catalog: catalog, running: running, read: *read, allTenants: asked.AllTenants, kinds: map[domain.Kind]*selected{}}
	s.unfiltered = len(asked.Aggregates)+len(asked.Events) == 0
	if !catalog.Publishes() {
		return nil, domain.ErrQueryInvalid.Withf("the service publishes no event")
	}
	refusal := s.chooseTenant(asked)
	if refusal == nil && s.unfiltered {
		refusal = s.addAll()
	}
	for _, name := range asked.Aggregates {
		refusal = cmp.Or(refusal, s.addNamed(name, false))
	}
	for _, name := range asked.Events {
		refusal = cmp.Or(refusal, s.addNamed(name, true))
	}
	return s, refusal
}

func (s *Selection) chooseTenant(asked message.Feed) *domain.Error {
	own := cmp.Or(s.read.Ref.Tenant, domain.DefaultTenant)
	s.read.Ref.Tenant = cmp.Or(asked.Tenant, own)
	mayRoam := !s.read.EndUser || s.read.Sender().Privileged
	switch err := domain.CheckID(s.read.Ref.Tenant); {
	case err != nil:
		return domain.ErrQueryInvalid.Withf("the tenant id %v", err)
	case asked.AllTenants && asked.Tenant != "":
		return domain.ErrQueryInvalid.Withf("a feed is of one tenant or of all, not both")
	case !mayRoam && (asked.AllTenants || s.read.Ref.Tenant != own):
		return domain.ErrForbidden.Withf("only a privileged principal may read the feed of another tenant than its own")
	}
	return nil
}

// addAll leaves out the aggregates that the reader may not see, and refuses it if nothing is left.
func (s *Selection) addAll() *domain.Error {
	some := false
	for _, t := range s.catalog.Types() {
		if refusal := s.add(t, nil); refusal == nil {
			some = some || len(t.Published) > 0
		} else if !refusal.Is(domain.ErrForbidden) {
			return refusal
		}
	}
	if !some {
		return domain.ErrForbidden.Withf("the sender may not read any aggregate that publishes events")
	}
	return nil
}

// addNamed takes any name that an aggregate or an event has had. What is not published looks like what does not exist.
func (s *Selection) addNamed(name string, isEvent bool) *domain.Error {
	parts := append(strings.SplitN(name, ".", 3), "", "")
	h, _ := s.catalog.Handler(domain.Kind{Context: parts[0], Name: parts[1]}, "")
	switch {
	case !isEvent && (h == nil || len(h.Type.Published) == 0 || strings.Count(name, ".") != 1):
		return domain.ErrQueryInvalid.Withf("no aggregate %.200q publishes events; name one as context.aggregate", name)
	case !isEvent:
		return s.add(h.Type, nil)
	case h != nil:
		for _, event := range h.Type.Published {
			if slices.ContainsFunc(event.Steps(), func(step *model.Lineage) bool { return step.Name == parts[2] }) {
				return s.add(h.Type, event)
			}
		}
	}
	return domain.ErrQueryInvalid.Withf("no event %.200q is published; name one as context.aggregate.event", name)
}

// add selects one event, or the whole aggregate if that is nil.
func (s *Selection) add(t *aggregate.Type, only *model.Lineage) *domain.Error {
	if !s.allTenants { // otherwise each commit's tenant has its say
		if refusal := s.authorize(t, s.read.Ref.Tenant); refusal != nil {
			return refusal
		}
	}
	k := cmp.Or(s.kinds[t.Kind()], &selected{Type: t})
	k.whole = k.whole || only == nil
	for _, event := range t.Published {
		if (only == nil || event == only) && !slices.Contains(k.events, event) {
			k.events = append(k.events, event)
		}
	}
	for _, kind := range s.catalog.Binding().Kinds(t.Kind()) {
		s.kinds[kind] = k
	}
	return nil
}

func (s *Selection) authorize(t *aggregate.Type, tenant string) *domain.Error {
	rules, _ := t.Readers.([]domain.Access)
	if len(rules) == 0 {
		return nil
	}
	read := s.read
	read.Ref.Tenant = tenant
	return read.Authorize(rules, "read", t.Kind().String())
}

// isConfined says that the reader sees only one owner's aggregates, and the shared ones.
func (s *Selection) isConfined() bool { return s.read.Owner() != "" }

// match is a commit with an event for the consumer.
type match struct {
	commit *store.Record
	// of is nil if this build lacks the aggregate.
	of *selected
	// index is that of the next such event, or -1 if there is no other.
	index int
}

// match reports whether a record has anything for the consumer, whoever owns it. It runs no users' code.
func (s *Selection) match(record *store.Record) (m match, ok bool) {
	if !s.allTenants && record.Ref.Tenant != s.read.Ref.Tenant {
		return m, false
	}
	m = match{commit: record, of: s.kinds[record.Ref.Kind]}
	if m.of == nil && (!s.unfiltered || s.catalog.Has(record.Ref.Kind)) {
		return m, false
	}
	m = s.from(m, 0)
	return m, m.index >= 0
}

// from moves a match to its first wanted event from an index on.
func (s *Selection) from(m match, index int) match {
	for m.index = index; m.index < len(m.commit.Events); m.index++ {
		if s.wants(m.of, m.commit.Ref.Kind, m.commit.Events[m.index].Name) {
			return m
		}
	}
	m.index = -1
	return m
}

// wants takes stored names. An event that this build lacks is wanted unless it is retired, since the build that wrote it may publish it.
func (s *Selection) wants(k *selected, kind domain.Kind, event string) bool {
	if k != nil {
		if applier := k.Appliers[event]; applier != nil {
			return slices.Contains(k.events, applier.Lineage) || k.whole && s.isPublishedElsewhere(k, applier.Lineage)
		}
	}
	switch {
	case event == aggregate.TimerEvent || event == model.ErasedEvent:
		return false
	case !model.IsErasureEvent(event):
		return !s.catalog.Binding().IsRetired(deploy.Event, kind.String()+"."+event)
	case k == nil:
		return !s.catalog.Binding().IsRetired(deploy.Aggregate, kind.String())
	}
	return len(k.events) > 0 // whoever may have copies must hear that they are to go
}

// isPublishedElsewhere reports whether a later build publishes an event, and is running. After a rollback none is, and the event is private again.
func (s *Selection) isPublishedElsewhere(k *selected, event *model.Lineage) bool {
	binding := s.catalog.Binding()
	return binding.OthersPublish(k.Kind(), event.Stored) && slices.ContainsFunc(s.running(), binding.IsLater)
}

// admits reports whether the reader may see a commit that matches. Owners is as in [Read].
func (s *Selection) admits(m match, owners map[domain.Ref]string) (bool, *domain.Error) {
	commit, k := m.commit, m.of
	if s.isConfined() {
		if owner := owners[commit.Ref]; owner != s.read.Owner() && (owner != "" || k != nil && !k.Shared) {
			return false, nil
		}
	}
	if !s.allTenants || k == nil {
		return true, nil
	}
	refusal := s.authorize(k.Type, commit.Ref.Tenant)
	if refusal != nil && refusal.Is(domain.ErrForbidden) {
		return false, nil
	}
	return refusal == nil, refusal
}
