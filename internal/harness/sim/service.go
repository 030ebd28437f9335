package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/internal/core/aggregate"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// The service under test. Clients change accounts, and set and cancel their timers.
//
// Build 2 adds the event "refunded", the saga "late", which starts at the beginning, and a second revision of the projection.
const (
	// notes is a saga that notes each change in the account's diary, by a call to its own service.
	notes = "bank/notes"
	// mail tells an outside system, and so does late. Idle handles nothing that happens.
	mail, late, idle = "bank/mail", "bank/late", "bank/idle"
	// trail is a projection whose one row lists the changes and the notes in the order in which it got them.
	trail = "bank/trail"

	changed, refunded, ignored, noted, rang = "changed", "refunded", "ignored", "noted", "rang"
)

var (
	account = domain.Kind{Context: "bank", Name: "account"}
	diary   = domain.Kind{Context: "bank", Name: "diary"}
)

// service is what the world knows beyond the store.
type service struct {
	*World
	commands int
	// newest is the highest build that has run.
	newest int
	// sent and acknowledged hold, by command id, the serial numbers of those moments.
	sent, acknowledged map[string]uint64
	// handled counts the successful attempts.
	handled map[delivery]int
	// wasHeld holds what a parked cursor of a projection has covered at some time.
	wasHeld map[delivery]bool
	// skips are those that the store has, and everSkipped includes those that it has lost.
	skips       []skip
	everSkipped map[delivery]bool

	// Handlers fail for the poisoned aggregates and hang for the hung ones, by their ids.
	poisoned, hung   []string
	clumsy, mailDown bool
	// afterCall holds, by id, how long an aggregate's handler goes on once its call has succeeded.
	afterCall map[string]time.Duration
	// unawaited says that no client waits for a subscription, so nothing makes a node save early.
	unawaited bool
	// calm says that nothing has happened that excuses handling a commit twice.
	calm bool
}

// delivery is a commit, or one of its timers, for one subscription.
type delivery struct {
	subscription progress.Name
	commandID    string
	event        int
}

type skip struct {
	delivery
	write int
}

func newService(w *World) *service {
	return &service{
		World: w, sent: map[string]uint64{}, acknowledged: map[string]uint64{},
		handled: map[delivery]int{}, wasHeld: map[delivery]bool{}, everSkipped: map[delivery]bool{}, calm: true,
	}
}

func (s *service) filter(build int) *core.Filter {
	changes := []string{changed}
	if build > 1 {
		changes = append(changes, refunded)
	}
	declare := func(name string, revision int, events map[domain.Kind][]string) *core.Subscription {
		return &core.Subscription{Name: name, Revision: revision, FromStart: revision > 0 || name == late, Policy: s.Policy, Events: events}
	}
	all := []*core.Subscription{
		declare(notes, 0, map[domain.Kind][]string{account: changes}),
		declare(mail, 0, map[domain.Kind][]string{account: changes}),
		declare(idle, 0, map[domain.Kind][]string{diary: {ignored}}),
		declare(progress.Timers, 0, nil),
		declare(trail, 1, map[domain.Kind][]string{account: changes, diary: {noted}}),
	}
	if build > 1 {
		all = append(all, declare(late, 0, map[domain.Kind][]string{account: changes}), declare(trail, 2, all[4].Events))
	}
	return core.NewFilter(all, map[domain.Kind][]string{account: append(changes, ignored, rang), diary: {noted, ignored}})
}

func has(record *store.Record, events ...string) bool {
	return slices.ContainsFunc(record.Events, func(event store.Event) bool { return slices.Contains(events, event.Name) })
}

// wants says which commits a subscription must handle in the end.
func wants(subscription string, record *store.Record) bool {
	switch subscription {
	case notes, mail, late:
		return has(record, changed, refunded)
	case trail:
		return has(record, changed, refunded, noted)
	}
	return false
}

// accountOf takes "id" or "tenant/id".
func accountOf(name string) domain.Ref {
	ref := account.Ref(name)
	if tenant, id, ok := strings.Cut(name, "/"); ok {
		ref.Tenant, ref.ID = tenant, id
	}
	return ref
}

func nameOf(record *store.Record) string {
	name := fmt.Sprint(record.Ref.ID, "@", record.Version)
	if record.Ref.Kind == diary {
		name = "diary:" + name
	}
	if record.Ref.Tenant != domain.DefaultTenant {
		name = record.Ref.Tenant + "/" + name
	}
	return name
}

// command is one that the world decides in the place of an owner.
type command struct {
	ref       domain.Ref
	requestID string
	// decide returns the events. If they are nil, no record is stored.
	decide func(set timers) []store.Event
}

// send has a node store some commands to one partition with one append.
func (n *node) send(commands []command, answer func(core.Basis, error)) {
	s, p, in := n.service, n.process, n.db.partitionOf(commands[0].ref)
	ids := make([]string, len(commands))
	for i := range commands {
		s.commands++
		ids[i] = fmt.Sprint("c", s.commands)
		s.sent[ids[i]] = n.serial
	}
	n.db.append(in, func() (records []store.Record) {
		for i, c := range commands {
			if record, stored := s.decide(c, ids[i], records); stored {
				records = append(records, record)
				n.say(n.name, "commits %s", nameOf(&record))
			}
		}
		return records
	}, func(done appended, err error) {
		basis := core.Basis{Mark: store.Mark{Partition: in, Head: done.start}, Epoch: done.epoch}
		for _, record := range done.records {
			basis.Head, s.acknowledged[record.CommandID] = record.Head, n.serial
		}
		n.observe(p, in, done)
		answer(basis, err)
	})
}

// decide folds the aggregate's records, and those before it in the same append.
func (s *service) decide(c command, id string, pending []store.Record) (_ store.Record, stored bool) {
	record := store.Record{Ref: c.ref, Version: 1, Command: "command", CommandID: id, RequestID: cmp.Or(c.requestID, id)}
	if !s.unawaited {
		record.Origin = []byte(`{"wait":{}}`)
	}
	history, live := slices.Collect(s.db.history(c.ref)), s.db.timers[c.ref]
	for i := range pending {
		if pending[i].Ref == c.ref {
			history, live = append(history, &pending[i]), live.after(&pending[i])
		}
	}
	if slices.ContainsFunc(history, func(earlier *store.Record) bool { return earlier.RequestID == record.RequestID }) {
		return record, false
	}
	record.Version += int64(len(history))
	record.Events = c.decide(live)
	return record, record.Events != nil
}

func plainEvent(name string) []store.Event { return []store.Event{{Name: name, Data: []byte("{}")}} }

func emit(ref domain.Ref, event string) command {
	return command{ref: ref, decide: func(timers) []store.Event { return plainEvent(event) }}
}

// setTimer sets a timer, or cancels it if due is zero.
func setTimer(ref domain.Ref, slot string, due time.Time) command {
	return command{ref: ref, decide: func(set timers) []store.Event {
		change := aggregate.TimerChange{Slot: slot}
		if live, found := set[slot]; found {
			change.Replaces = &live
		}
		if !due.IsZero() {
			change.Timer, change.Due, change.Body = slot, due.UnixMilli(), []byte("{}")
		}
		return []store.Event{{Name: aggregate.TimerEvent, Data: must(json.Marshal(&change))}}
	}}
}

func firingID(version int64, slot string) string { return fmt.Sprint("timer/", version, "/", slot) }

func fireTimer(setting *store.Record, slot string) command {
	return command{ref: setting.Ref, requestID: firingID(setting.Version, slot), decide: func(set timers) []store.Event {
		if set[slot].Version != setting.Version {
			return nil
		}
		return plainEvent(rang)
	}}
}

// timers is an aggregate's settings that are neither replaced, cancelled nor fired, by slot.
type timers map[string]aggregate.TimerSetting

// after returns them as a further record leaves them.
func (t timers) after(record *store.Record) timers {
	if !has(record, aggregate.TimerEvent, rang) {
		return t
	}
	next := timers{}
	for slot, setting := range t {
		if record.RequestID != firingID(setting.Version, slot) {
			next[slot] = setting
		}
	}
	if has(record, aggregate.TimerEvent) {
		change := must(aggregate.DecodeTimerChange(record.Events[0].Data))
		if delete(next, change.Slot); change.Timer != "" {
			next[change.Slot] = aggregate.TimerSetting{Due: change.Due, Version: record.Version}
		}
	}
	return next
}

func noteID(commit *store.Record) string { return "note/" + commit.CommandID }

func note(commit *store.Record) command {
	c := emit(domain.Ref{Kind: diary, Tenant: commit.Ref.Tenant, ID: commit.Ref.ID}, noted)
	c.requestID = noteID(commit)
	return c
}
