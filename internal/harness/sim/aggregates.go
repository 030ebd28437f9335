package sim

import (
	"time"

	"github.com/troupe/troupe/domain"
)

// aggregates declares the build's. Those of the model have the build's functions, and can read what any build writes.
func (b *build) aggregates(forModel bool) []domain.Definition {
	kind := b.kind(account)
	ringing, touching := domain.NewEvent[naming](kind, rang), domain.NewEvent[nothing](kind, ignored)
	rules := append(append(b.changing(), b.naming()...),
		domain.Handle(domain.NewCommand[nothing](kind, "touch"), func(wallet, nothing) (domain.Events, error) { return touching.Of(nothing{}), nil }),
		domain.Apply(touching, func(*wallet, nothing) {}),
		domain.Apply(ringing, func(w *wallet, n naming) { w.Rings, w.RungFor = w.Rings+1, n.Holder }),
		domain.Apply(domain.NewEvent[nothing](kind, evened), func(*wallet, nothing) {}),
	)
	if b.has(newEvent) {
		rules = append(rules, moving(b, "refund", domain.NewEvent[moved](kind, refunded), same, same)...)
	}

	alarm, hasAlarm := domain.NewTimer[naming](kind, "alarm"), !b.has(retireTimer, dropTimer)
	rules = append(rules, domain.Handle(domain.NewCommand[setting](kind, "schedule", domain.MayCreate), func(w wallet, s setting) (domain.Events, error) {
		switch {
		case !hasAlarm:
			return nil, nil
		case s.Millis == 0:
			return alarm.For(s.Key).Cancel(), nil
		}
		return alarm.For(s.Key).Set(time.Duration(s.Millis)*time.Millisecond, naming{Holder: w.Holder}), nil
	}))
	if hasAlarm || forModel {
		rules = append(rules, domain.OnTimer(alarm, func(w wallet, n naming) (domain.Events, error) {
			if w.Pockets["b"]%2 == 1 { // so that some settings are used up by a rejection
				return nil, domain.ErrRefused
			}
			return ringing.Of(n), nil
		}))
	}

	noting, noteIt := domain.NewEvent[pages](diary, noted), domain.NewCommand[nothing](diary, b.name(renameCommands, "note"), domain.MayCreate)
	return []domain.Definition{
		publishing(domain.NewAggregate(kind, rules...)),
		publishing(domain.NewAggregate(diary,
			domain.Handle(noteIt, func(p pages, _ nothing) (domain.Events, error) { return noting.Of(pages{p.Notes + 1}), nil }),
			domain.Apply(noting, func(p *pages, _ pages) { p.Notes++ }),
			domain.Apply(domain.NewEvent[nothing](diary, ignored), func(*pages, nothing) {}),
		)),
	}
}

// changing declares the command "change", with the build's form of its event.
func (b *build) changing() []domain.Rule[wallet] {
	switch {
	case b.has(dropFields):
		return changingFrom(b, func(moved) nothing { return nothing{} }, func(nothing) moved { return moved{} })
	case b.has(newField, setField):
		return changingFrom(b, func(m moved) movedWithFee { return movedWithFee(m) }, func(m movedWithFee) moved { return moved(m) })
	}
	return changingFrom(b,
		func(m moved) firstMoved { return firstMoved{m.Pocket, m.By, m.Left, m.Breaks} },
		func(m firstMoved) moved { return moved{m.Pocket, m.By, m.Left, m.Breaks, 0} })
}

// changingFrom takes the type of the event's first revision.
func changingFrom[E any](b *build, write func(moved) E, read func(E) moved) []domain.Rule[wallet] {
	command, first := b.name(renameCommands, "change"), domain.NewEvent[E](b.kind(account), changed)
	if b.has(eventRevision) {
		return moving(b, command, domain.Evolve(first, 2, read), same, same)
	}
	return moving(b, command, first, write, read)
}

func same(m moved) moved { return m }

// moving declares a command that moves money, with its event.
func moving[E any](b *build, command string, event domain.Event[E], write func(moved) E, read func(E) moved) []domain.Rule[wallet] {
	kind := b.kind(account)
	overdrawn, evening := domain.NewRejection(kind, "overdrawn"), domain.NewEvent[nothing](kind, evened)
	decide := func(w wallet, m movement) (domain.Events, error) {
		done := moved{Pocket: m.Pocket, By: m.By, Left: w.Pockets[m.Pocket] + m.By, Breaks: m.Mistake == breaksApply}
		switch m.Mistake {
		case changesState:
			w.Pockets[m.Pocket] += 100
		case panicking:
			panic("a mistake")
		default:
		}
		if b.has(setField) && m.By > 1 {
			done.Fee = 1
		}
		switch {
		case done.Left < 0:
			return nil, overdrawn
		case m.By == 0:
			return nil, nil
		case done.Left%2 == 0:
			return event.Of(write(done)).And(evening.Of(nothing{})), nil
		}
		return event.Of(write(done)), nil
	}
	apply := func(w *wallet, body E) {
		m := read(body)
		if w.Pockets == nil {
			w.Pockets = map[string]int{}
		}
		if w.Pockets[m.Pocket] += m.By; m.Breaks {
			panic("a mistake")
		}
		if w.Fees += m.Fee; b.has(newApply) {
			w.Turnover += max(m.By, -m.By)
		}
	}
	return []domain.Rule[wallet]{domain.Handle(domain.NewCommand[movement](kind, command, domain.MayCreate), decide), domain.Apply(event, apply)}
}
