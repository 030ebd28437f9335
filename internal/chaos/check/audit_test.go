package check

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/chaos/bank"
	"github.com/troupe/troupe/store"
)

// evidence is all that a run leaves. It is a store with one partition too.
type evidence struct {
	store.Store
	attempts []Attempt
	log      []store.Record
	head     uint64
	rows     map[string]bank.Tally
}

func (*evidence) Info() store.Info { return store.Info{Partitions: 1} }

func (e *evidence) Tails(_ context.Context, spans []store.Span) ([]store.Tail, error) {
	records := slices.DeleteFunc(slices.Clone(e.log), func(r store.Record) bool { return r.Head.Position <= spans[0].After })
	return []store.Tail{{Records: records[:min(len(records), 3)], Head: store.Head{Position: e.head}}}, nil
}

func (e *evidence) Load(_ context.Context, queries []store.Query) ([]store.History, error) {
	return []store.History{{Records: slices.DeleteFunc(slices.Clone(e.log), func(r store.Record) bool { return r.Ref != queries[0].Ref })}}, nil
}

func (e *evidence) try(request bank.Request, answer bank.Answer) {
	call := time.Duration(len(e.attempts)) * time.Second
	e.attempts = append(e.attempts, Attempt{Request: request, Answer: answer, Call: call, Return: call + time.Millisecond})
}

func (e *evidence) record(r store.Record, event string, body any) {
	if data, _ := json.Marshal(body); event != "" {
		r.Events = []store.Event{{Name: event, Data: data}}
	}
	e.head++
	r.Head.Position = e.head
	e.log = append(e.log, r)
}

func (e *evidence) commit(version int64, r bank.Request) {
	e.record(store.Record{Ref: bank.AccountKind.Ref("a"), Version: version, RequestID: r.Op.String()}, bank.Changed, r.Change)
}

func (e *evidence) write(version, at int64, event string, note bank.Note) {
	e.record(store.Record{Ref: bank.DiaryKind.Ref("a"), Version: version, Time: at}, event, note)
}

func (e *evidence) dropLastRecord() { e.log, e.head = e.log[:len(e.log)-1], e.head-1 }

func change(op bank.Op, by int64) bank.Request {
	return bank.Request{Change: bank.Change{Op: op, By: by}}
}

func anonymous(op bank.Op, by int64) bank.Request {
	return bank.Request{Change: bank.Change{Op: op, By: by}, Anonymous: true}
}

func read(op bank.Op) bank.Request { return bank.Request{Change: bank.Change{Op: op}, Read: true} }

func at(version int64) bank.Answer { return bank.Answer{Outcome: bank.Outcome{Version: version}} }

func duplicate(version int64) bank.Answer {
	return bank.Answer{Outcome: bank.Outcome{Version: version}, Duplicate: true}
}

func overdrawn(version int64) bank.Answer {
	return bank.Answer{Outcome: bank.Outcome{Code: bank.ErrOverdrawn.Error(), Version: version}}
}

func saw(version int64, changes ...bank.Request) bank.Answer {
	answer := at(version)
	for _, c := range changes {
		answer.State.Apply(c.Change)
	}
	return answer
}

var first, second, abandoned = change(8, 5), change(16, 2), change(3, 1)

// sound returns a run with no violation, which leaves the account at version 3 with a balance of 8.
func sound() *evidence {
	e, unknown := new(evidence), bank.Failure(domain.ErrUnknown)
	e.try(first, at(1))
	e.try(second, unknown)
	e.try(read(1), saw(1, first)) // the open attempt runs later
	e.try(second, duplicate(2))
	e.try(change(2, -9), overdrawn(2))
	e.try(abandoned, unknown)
	e.try(change(4, 1), unknown) // it never runs
	e.try(change(5, 1), bank.Failure(domain.ErrBusy))
	e.try(anonymous(6, 0), at(2))
	e.try(read(7), saw(3, first, second, abandoned))
	e.try(first, duplicate(1))

	e.commit(1, first)
	e.commit(2, second)
	e.record(store.Record{Ref: bank.AccountKind.Ref("a"), Version: 2, RequestID: "2", Rejection: []byte(`{"code":"bank.account.overdrawn"}`)}, "", nil)
	e.commit(3, abandoned)
	e.write(1, 100, bank.Noted, bank.Note{Op: 8})
	e.write(2, 101, bank.Noted, bank.Note{Op: 16, Cancels: 8})
	e.write(3, 117, bank.Rang, bank.Note{Op: 16})
	e.rows = map[string]bank.Tally{"a": {Account: saw(3, first, second, abandoned).State, Commits: 3, Notable: 2}, bank.SharedRow: {Commits: 2}}
	return e
}

func (e *evidence) audit(t *testing.T) Report {
	report, err := Audit(t.Context(), e, func(yield func(History, error) bool) { yield(History{"a", e.attempts}, nil) }, e.rows)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestASoundRunPasses(t *testing.T) {
	if r := sound().audit(t); r.Violations != nil || r.Records != 7 || r.Commits != 3 || r.Notes != 2 || r.Rings != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestEachViolationIsFound(t *testing.T) {
	for _, test := range []struct {
		name, want string
		spoil      func(*evidence)
	}{
		{"stale read", "not linearizable", func(e *evidence) { e.try(read(9), saw(2, first, second)) }},
		{"stale rejection", "not linearizable", func(e *evidence) { e.try(anonymous(9, -8), overdrawn(2)) }},
		{"stale no-op", "not linearizable", func(e *evidence) { e.try(anonymous(9, 0), at(2)) }},
		{"stale absence", "not linearizable", func(e *evidence) { e.try(read(9), bank.Failure(domain.ErrNotFound)) }},
		{"read of another order", "the model gives", func(e *evidence) { e.try(read(9), saw(3, second, first, abandoned)) }},
		{"read of what was not stored", "the model gives", func(e *evidence) { e.try(read(9), saw(4, first, second, abandoned, change(4, 1))) }},
		{"read of the future", "not linearizable", func(e *evidence) { e.attempts[2].Answer = saw(3, first, second, abandoned) }},
		{"wrong rejection", "the model gives", func(e *evidence) { e.try(anonymous(9, -8), overdrawn(3)) }},
		{"ignored expectation", "the model gives", func(e *evidence) { e.try(bank.Request{Anonymous: true, Expecting: true, Expected: 2}, at(3)) }},
		{"repeat that is no duplicate", "decided twice", func(e *evidence) { e.try(first, at(1)) }},
		{"repeat with another outcome", "two outcomes", func(e *evidence) { e.try(first, duplicate(3)) }},
		{"duplicate after a refusal", "duplicate of nothing", func(e *evidence) { e.attempts[1].Answer = bank.Failure(domain.ErrBusy) }},
		{"failure", "unexpected answer", func(e *evidence) { e.try(change(9, 1), bank.Failure(domain.ErrFailed)) }},

		{"lost commit", "lost", func(e *evidence) { e.try(change(9, 1), at(4)) }},
		{"lost anonymous commit", "lost", func(e *evidence) { e.try(anonymous(9, 1), at(4)) }},
		{"lost rejection", "lost", func(e *evidence) { e.try(change(9, -9), overdrawn(3)) }},
		{"doubled commit", "doubled", func(e *evidence) { e.commit(4, abandoned) }},
		{"commit that nobody sent", "no client sent", func(e *evidence) { e.commit(4, change(9, 1)) }},
		{"commit that was refused", "every attempt was refused", func(e *evidence) { e.commit(4, change(5, 1)) }},
		{"commit of another body", "altered", func(e *evidence) { e.commit(4, change(4, 2)) }},
		{"commit at another version", "altered", func(e *evidence) { e.try(change(9, 1), at(5)); e.commit(4, change(9, 1)) }},
		{"strange aggregate", "no client addressed", func(e *evidence) { e.record(store.Record{Ref: bank.AccountKind.Ref("b")}, "", nil) }},
		{"skipped position", "position 9 follows 7", func(e *evidence) { e.head++; e.commit(4, change(4, 1)) }},
		{"skipped version", "version 5 with 1 events", func(e *evidence) { e.commit(5, change(4, 1)) }},
		{"head beyond the end", "its head is at 8", func(e *evidence) { e.head++ }},

		{"doubled note", "saga", func(e *evidence) { e.write(4, 200, bank.Noted, bank.Note{Op: 16}) }},
		{"missing note", "saga", func(e *evidence) { e.try(change(24, 1), at(4)); e.commit(4, change(24, 1)) }},
		{"timer that rang twice", "was not set", func(e *evidence) { e.write(4, 200, bank.Rang, bank.Note{Op: 16}) }},
		{"cancelled timer that rang", "was not set", func(e *evidence) { e.write(4, 200, bank.Rang, bank.Note{Op: 8}) }},
		{"early timer", "1ms early", func(e *evidence) { e.log[6].Time-- }},
		{"lost timer", "never rang", (*evidence).dropLastRecord},
		{"missing row", `the row "a"`, func(e *evidence) { delete(e.rows, "a") }},
		{"doubled count", `the row "*"`, func(e *evidence) { e.rows[bank.SharedRow] = bank.Tally{Commits: 3} }},
		{"strange row", `the row "b"`, func(e *evidence) { e.rows["b"] = bank.Tally{Commits: 1} }},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := sound()
			test.spoil(e)
			if err := errors.Join(e.audit(t).Violations...); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}
