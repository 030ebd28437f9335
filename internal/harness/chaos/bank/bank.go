// Package bank is the service under test. Clients change accounts. A saga notes
// some of those changes in a diary, where each note sets a timer. One
// projection tallies them all, and another records their order.
package bank

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Op numbers a client's request, from 1 and across all accounts.
type Op uint64

// Notable reports whether the saga notes the op's commit.
func (op Op) Notable() bool { return op%8 == 0 }

// Delay is how long after its note the op's timer is due.
func (op Op) Delay() time.Duration { return time.Duration(op%401) * time.Millisecond }

// Change adds to a balance. It is a no-op if By is 0, and rejected if it overdraws.
type Change struct {
	Op Op    `json:"op"`
	By int64 `json:"by"`
}

// Account is a balance, and a hash of the ops that made it, in their order.
type Account struct {
	Balance int64
	Trail   uint32
}

// Apply moves the account past a change.
func (a *Account) Apply(c Change) {
	a.Balance += c.By
	a.Trail = (a.Trail ^ uint32(c.Op)) * 16777619
}

// Note names a change in a diary. As an event it has a number, from 1, and may cancel the timer of the note before.
type Note struct {
	Op      Op  `json:"op"`
	Number  int `json:"number,omitzero"`
	Cancels int `json:"cancels,omitzero"`
}

// Diary has the id of the account that it is about.
type Diary struct {
	Notes  []Op
	Timers int
	// Last is the number of the latest note, while its timer is set.
	Last int
}

// Tally is a row of the projection "tallies". Each account has one under its id.
type Tally struct {
	Account
	Commits int `json:"projectedCommits"`
	// Notable counts those that the saga notes, and LastNotable is the latest.
	Notable     int
	LastNotable Op
}

// SharedRow is the key of a tally that counts the notable commits of all
// accounts, so that nodes race for it.
const SharedRow = "*"

// StoredRow is text that only a write of a projection's rows sends to the store.
const StoredRow = `"projected`

// The stored names of the events.
const (
	Changed = "balance-changed"
	Noted   = "noted"
	Rang    = "rang"
)

// The kinds of aggregate, and the rejection of a change.
var (
	AccountKind  = domain.Kind{Context: "bank", Name: "account"}
	DiaryKind    = domain.Kind{Context: "bank", Name: "diary"}
	ErrOverdrawn = domain.NewRejection(AccountKind, "overdrawn")
)

var (
	change  = domain.NewCommand[Change](AccountKind, "change", domain.MayCreate)
	changed = domain.NewEvent[Change](AccountKind, Changed)

	note  = domain.NewCommand[Note](DiaryKind, "note", domain.MayCreate)
	noted = domain.NewEvent[Note](DiaryKind, Noted)
	rang  = domain.NewEvent[Note](DiaryKind, Rang)
	alarm = domain.NewTimer[Note](DiaryKind, "alarm")
)

var accounts = domain.NewAggregate(AccountKind,
	domain.Handle(change, func(a Account, c Change) (domain.Events, error) {
		switch {
		case c.By == 0:
			return nil, nil
		case a.Balance+c.By < 0:
			return nil, ErrOverdrawn
		}
		return changed.Of(c), nil
	}),
	domain.Apply(changed, (*Account).Apply),
).Publishes(changed)

// No rule of the diary looks for a repeat, so whatever troupe does twice shows in the log.
var diaries = domain.NewAggregate(DiaryKind,
	domain.Handle(note, func(d Diary, n Note) (domain.Events, error) {
		n.Number = len(d.Notes) + 1
		timers := alarm.For(strconv.Itoa(n.Number)).Set(n.Op.Delay(), n)
		if n.Op%3 == 0 && d.Last != 0 {
			n.Cancels, timers = d.Last, timers.And(alarm.For(strconv.Itoa(d.Last)).Cancel())
		}
		return noted.Of(n).And(timers), nil
	}),
	domain.OnTimer(alarm, func(_ Diary, n Note) (domain.Events, error) { return rang.Of(n), nil }),
	domain.Apply(noted, func(d *Diary, n Note) {
		if d.Notes, d.Last = append(d.Notes, n.Op), n.Number; n.Cancels == 0 {
			d.Timers++
		}
	}),
	domain.Apply(rang, func(d *Diary, n Note) {
		if d.Timers--; d.Last == n.Number {
			d.Last = 0
		}
	}),
)

// diarist returns the saga, which gives up on a notable change whenever balk says so.
func diarist(balk func() bool) *saga.Saga {
	return saga.New("bank", "diarist",
		saga.Calls(note),
		saga.On(changed, func(_ context.Context, run *saga.Run, c Change) error {
			if !c.Op.Notable() {
				return nil
			}
			if balk() {
				return saga.Unrecoverable(errors.New("the diarist balks"))
			}
			run.Then(note.To(run.Source.ID, Note{Op: c.Op}))
			return nil
		}),
	)
}

var tallies = saga.NewProjection("bank", "tallies",
	saga.Project(changed, func(rows *saga.Rows[Tally], c Change) error {
		rows.Update(rows.Source.ID, func(t *Tally) { t.Count(c) })
		if c.Op.Notable() {
			rows.Update(SharedRow, func(t *Tally) { t.Commits++ })
		}
		return nil
	}),
)

// Count moves an account's tally past a change.
func (t *Tally) Count(c Change) {
	t.Apply(c)
	if t.Commits++; c.Op.Notable() {
		t.Notable, t.LastNotable = t.Notable+1, c.Op
	}
}

// Service returns the config of the service, with every setting at its default.
func Service() troupe.Config {
	return troupe.Config{
		Aggregates: []domain.Definition{accounts, diaries},
		Sagas:      []*saga.Saga{diarist(func() bool { return false })}, Projections: []saga.AnyProjection{tallies, ranks},
	}
}

// Soaked returns the service as a soak needs it. Its cache is soon full, and its
// saga parks accounts, which are soon tried again. It ranks no commits: a node
// caches the rows that it has written, and one for each commit would look like a leak.
func Soaked() troupe.Config {
	config := Service()
	config.Sagas = []*saga.Saga{diarist(func() bool { return rand.IntN(8) == 0 })} //nolint:gosec // nothing is secret
	config.Projections = []saga.AnyProjection{tallies}
	config.Limits.CacheBytes, config.SnapshotInterval, config.Subscriptions.SlowRetry = 128<<10, 10, time.Second
	return config
}
