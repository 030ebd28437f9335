package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// The service under test. Clients move money in the pockets of accounts, and set and cancel their alarms.
const (
	// notes is a saga that notes each change in the account's diary, by a call to its own service.
	notes = "bank/notes"
	// mail tells an outside system, and so does late. Idle handles nothing that happens.
	mail, late, idle = "bank/mail", "bank/late", "bank/idle"
	// trail is a projection whose one row lists the changes and the notes in the order in which it got them.
	trail = "bank/trail"

	changed, refunded, ignored, noted, rang = "changed", "refunded", "ignored", "noted", "rang"
)

type (
	// wallet is an account's state. It has a map, so an owner keeps it twice.
	wallet struct {
		Pockets map[string]int `json:"pockets"`
		Rings   int            `json:"rings"`
	}
	// pages is a diary's state.
	pages struct {
		Notes int `json:"notes"`
	}

	// movement adds to a pocket. One of 0 is a no-op, and one that overdraws the pocket is rejected.
	movement struct {
		Pocket  string  `json:"pocket"`
		By      int     `json:"by"`
		Mistake mistake `json:"mistake,omitzero"`
	}
	// moved repeats what is left in the pocket, so that a decision on a wrong state shows.
	moved struct {
		Pocket string `json:"pocket"`
		By     int    `json:"by"`
		Left   int    `json:"left"`
		// Breaks makes the apply function panic halfway.
		Breaks bool `json:"breaks,omitzero"`
	}
	// setting sets an alarm, or cancels it if Millis is 0.
	setting struct {
		Key    string `json:"key"`
		Millis int64  `json:"millis"`
	}
	nothing struct{}
)

// mistake is what a command makes its decide or apply function do wrong.
type mistake string

const (
	changesState mistake = "changes-state"
	panicking    mistake = "panics"
	breaksApply  mistake = "breaks-apply"
)

var (
	account = domain.Kind{Context: "bank", Name: "account"}
	diary   = domain.Kind{Context: "bank", Name: "diary"}

	change   = domain.NewCommand[movement](account, "change", domain.MayCreate)
	refund   = domain.NewCommand[movement](account, "refund", domain.MayCreate)
	schedule = domain.NewCommand[setting](account, "schedule", domain.MayCreate)
	touch    = domain.NewCommand[nothing](account, "touch")
	note     = domain.NewCommand[nothing](diary, "note", domain.MayCreate)

	errOverdrawn = domain.NewRejection(account, "overdrawn")
)

// declareAggregates returns those that all builds have, with some more rules for the account.
func declareAggregates(more ...domain.Rule[wallet]) []domain.Definition {
	alarm := domain.NewTimer[nothing](account, "alarm")
	ringing, touching := domain.NewEvent[nothing](account, rang), domain.NewEvent[nothing](account, ignored)
	rules := append(moving(change, changed),
		domain.Handle(touch, func(wallet, nothing) (domain.Events, error) { return touching.Of(nothing{}), nil }),
		domain.Apply(touching, func(*wallet, nothing) {}),
		domain.Handle(schedule, func(_ wallet, s setting) (domain.Events, error) {
			if s.Millis == 0 {
				return alarm.For(s.Key).Cancel(), nil
			}
			return alarm.For(s.Key).Set(time.Duration(s.Millis)*time.Millisecond, nothing{}), nil
		}),
		domain.OnTimer(alarm, func(w wallet, _ nothing) (domain.Events, error) {
			if w.Pockets["b"]%2 == 1 { // so that some settings are used up by a rejection
				return nil, domain.ErrRefused
			}
			return ringing.Of(nothing{}), nil
		}),
		domain.Apply(ringing, func(w *wallet, _ nothing) { w.Rings++ }),
	)
	noting := domain.NewEvent[pages](diary, noted)
	return []domain.Definition{
		domain.NewAggregate(account, append(rules, more...)...),
		domain.NewAggregate(diary,
			domain.Handle(note, func(p pages, _ nothing) (domain.Events, error) { return noting.Of(pages{p.Notes + 1}), nil }),
			domain.Apply(noting, func(p *pages, _ pages) { p.Notes++ }),
			domain.Apply(domain.NewEvent[nothing](diary, ignored), func(*pages, nothing) {}),
		),
	}
}

// moving declares a command that moves money, with its event.
func moving(command domain.Command[movement], name string) []domain.Rule[wallet] {
	event := domain.NewEvent[moved](account, name)
	decide := func(w wallet, m movement) (domain.Events, error) {
		left := w.Pockets[m.Pocket] + m.By
		switch m.Mistake {
		case changesState:
			w.Pockets[m.Pocket] += 100
		case panicking:
			panic("a mistake")
		default:
		}
		switch {
		case left < 0:
			return nil, errOverdrawn
		case m.By == 0:
			return nil, nil
		}
		return event.Of(moved{m.Pocket, m.By, left, m.Mistake == breaksApply}), nil
	}
	return []domain.Rule[wallet]{domain.Handle(command, decide), domain.Apply(event, func(w *wallet, m moved) {
		if w.Pockets == nil {
			w.Pockets = map[string]int{}
		}
		if w.Pockets[m.Pocket] += m.By; m.Breaks {
			panic("a mistake")
		}
	})}
}

func has(record *store.Record, events ...string) bool {
	return slices.ContainsFunc(record.Events, func(event store.Event) bool { return slices.Contains(events, event.Name) })
}

// wants says which commits a saga must handle in the end.
func wants(subscription string, record *store.Record) bool {
	return slices.Contains([]string{notes, mail, late}, subscription) && has(record, changed, refunded)
}

// projects says which commits a variant of the projection must apply.
func (s *service) projects(variant string, record *store.Record) bool {
	return slices.ContainsFunc(s.variants[variant], func(event string) bool {
		return has(record, event[strings.LastIndex(event, ".")+1:])
	})
}

// noteOf names the call that the saga notes makes for a commit.
func noteOf(commit *store.Record) requestKey {
	return requestKey{domain.Ref{Kind: diary, Tenant: commit.Ref.Tenant, ID: commit.Ref.ID}, message.SagaPrefix + "note/" + commit.CommandID}
}

// accountOf takes "id" or "tenant/id".
func accountOf(name string) domain.Ref {
	ref := account.Ref(name)
	if tenant, id, ok := strings.Cut(name, "/"); ok {
		ref.Tenant, ref.ID = tenant, id
	}
	return ref
}

// label is how a trace names an aggregate.
func label(ref domain.Ref) string {
	name := ref.ID
	if ref.Kind == diary {
		name = "diary:" + name
	}
	if ref.Tenant != domain.DefaultTenant {
		name = ref.Tenant + "/" + name
	}
	return name
}

func nameOf(record *store.Record) string { return fmt.Sprint(label(record.Ref), "@", record.Version) }
