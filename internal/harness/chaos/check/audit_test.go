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
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/store"
)

// evidence is all that a run leaves. It is a store with one partition too.
type evidence struct {
	store.Store
	attempts      []Attempt
	log           []store.Record
	head          uint64
	live, rebuilt bank.Views
	failovers     []Failover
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
	e.record(store.Record{Ref: bank.AccountKind.Ref("a"), Version: version, CommandID: r.Op.String(), RequestID: r.Op.String()}, bank.Changed, r.Change)
}

func (e *evidence) write(version, at int64, event string, note bank.Note) {
	origin, _ := json.Marshal(domain.Origin{CorrelationID: note.Op.String()})
	note.Number = int(note.Op)
	e.record(store.Record{Ref: bank.DiaryKind.Ref("a"), Version: version, Time: at, Origin: origin}, event, note)
}

// noteAndRing adds a note at some time, and the ring of its timer.
func (e *evidence) noteAndRing(op bank.Op, at time.Duration) {
	var version int64
	for _, r := range e.log {
		if r.Ref.Kind == bank.DiaryKind {
			version = r.Version
		}
	}
	e.write(version+1, at.Milliseconds(), bank.Noted, bank.Note{Op: op})
	e.write(version+2, (at + op.Delay()).Milliseconds(), bank.Rang, bank.Note{Op: op})
}

// overtake adds a failover and two commits, which are decided some time after it and noted in the wrong order.
func (e *evidence) overtake(after time.Duration) {
	until, earlier, later := e.loseCommit(), change(32, 1), change(40, 1)
	for i, r := range []bank.Request{earlier, later} {
		e.try(r, at(int64(4+i)))
		e.commit(int64(4+i), r)
		e.log[len(e.log)-1].Time = (until + after).Milliseconds()
	}
	e.noteAndRing(later.Op, until+2*time.Second)
	e.noteAndRing(earlier.Op, until+3*time.Second)
	e.live = project(first, second, abandoned, earlier, later)
	e.rebuilt = e.live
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
	e.live, e.rebuilt = project(first, second, abandoned), project(first, second, abandoned)
	return e
}

// project returns the rows of projections that were given some commits in that order.
func project(commits ...bank.Request) bank.Views {
	var tally bank.Tally
	ranks := map[string]bank.Rank{bank.LastRank: {Place: len(commits)}}
	for i, c := range commits {
		tally.Count(c.Change)
		ranks[c.Op.String()] = bank.Rank{Place: i + 1}
	}
	return bank.Views{Tallies: map[string]bank.Tally{"a": tally, bank.SharedRow: {Commits: tally.Notable}}, Ranks: ranks}
}

// failOver adds a failover in which the given attempts are made.
func (e *evidence) failOver(attempts func()) {
	from := len(e.attempts)
	attempts()
	e.failovers = append(e.failovers, Failover{e.attempts[from].Call, e.attempts[len(e.attempts)-1].Return})
}

// loseCommit adds a failover that loses op 24, and returns when it is over.
func (e *evidence) loseCommit() time.Duration {
	e.failOver(func() { e.try(change(24, 1), at(4)) })
	return e.failovers[0].Until
}

func (e *evidence) audit(t *testing.T) Report {
	report, err := Audit(t.Context(), Evidence{
		Store: e, Histories: func(yield func(History, error) bool) { yield(History{"a", e.attempts}, nil) },
		Failovers: e.failovers, Start: time.UnixMilli(0), Live: e.live, Rebuilt: e.rebuilt,
	})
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

func TestAFailoverMayLoseWhatWasAnsweredInIt(t *testing.T) {
	e := sound()
	kept, lost := change(9, 1), change(10, 1)
	e.failOver(func() {
		e.try(kept, at(4))
		e.try(lost, at(5))
		e.try(read(11), saw(5, first, second, abandoned, kept, lost))
	})
	e.try(change(12, 1), at(5))
	e.try(lost, at(6)) // its request id is free again
	e.try(kept, duplicate(4))
	later := []bank.Request{kept, change(12, 1), lost}
	for i, r := range later {
		e.commit(int64(4+i), r)
	}
	e.live = project(append([]bank.Request{first, second, abandoned}, later...)...)
	e.rebuilt = e.live

	if r := e.audit(t); r.Violations != nil || r.Discounted != 3 || r.Lost != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestASagaMayNoteALostCommitJustAfterTheFailover(t *testing.T) {
	e := sound()
	e.noteAndRing(24, e.loseCommit()+time.Second)
	if r := e.audit(t); r.Violations != nil || r.Orphans != 1 || r.Overtaken != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestANoteThatAFailoverLostMayBeOvertaken(t *testing.T) {
	e := sound()
	e.overtake(-time.Second)
	if r := e.audit(t); r.Violations != nil || r.Orphans != 0 || r.Overtaken != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestConcurrentCommitsMayBeRankedEitherWay(t *testing.T) {
	e := sound()
	e.live.Ranks = project(first, abandoned, second).Ranks
	e.attempts[3].Return = e.attempts[5].Call // second is acknowledged only as abandoned is sent
	if r := e.audit(t); r.Violations != nil {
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
		{"missing row", `the row "a"`, func(e *evidence) { delete(e.live.Tallies, "a") }},
		{"doubled count", `the row "*"`, func(e *evidence) { e.live.Tallies[bank.SharedRow] = bank.Tally{Commits: 3} }},
		{"strange row", `the row "b"`, func(e *evidence) { e.live.Tallies["b"] = bank.Tally{Commits: 1} }},
		{"row that a rebuild missed", `rebuilt projection: the row "a"`, func(e *evidence) { delete(e.rebuilt.Tallies, "a") }},

		{"wrong order", "live projection: 1 commits are out of order", func(e *evidence) { e.live.Ranks = project(second, first, abandoned).Ranks }},
		{"wrong order in a rebuild", "rebuilt projection: 2 commits are out", func(e *evidence) { e.rebuilt.Ranks = project(abandoned, first, second).Ranks }},
		{"commit that was passed over", "op 16 (+2) has no rank", func(e *evidence) { e.live.Ranks = project(first, abandoned).Ranks }},
		{"commit that was ranked twice", "4 ranks were drawn", func(e *evidence) { e.live.Ranks = project(first, second, second, abandoned).Ranks }},
		{"shared rank", "where 2 is due", func(e *evidence) { e.live.Ranks["16"] = bank.Rank{Place: 1} }},

		{"commit lost before a failover", "lost: op 10", func(e *evidence) { e.try(change(10, 1), at(4)); e.loseCommit() }},
		{"commit lost after a failover", "lost: op 10", func(e *evidence) { e.loseCommit(); e.try(change(10, 1), at(4)) }},
		{"lost commit that is still read", "the model gives", func(e *evidence) { e.loseCommit(); e.try(read(10), saw(4, first, second, abandoned, change(24, 1))) }},
		{"lost commit that stays in a row", `the row "a"`, func(e *evidence) { e.loseCommit(); e.live = project(first, second, abandoned, change(24, 1)) }},
		{"lost commit that keeps its rank", "5 rows stored", func(e *evidence) { e.loseCommit(); e.live.Ranks["24"] = bank.Rank{Place: 3} }},
		{"note of no commit", "saga", func(e *evidence) { e.loseCommit(); e.noteAndRing(24, time.Second) }},
		{"note of a commit that was lost long ago", "saga", func(e *evidence) { e.noteAndRing(24, e.loseCommit()+time.Minute) }},
		{"note doubled in a failover", "saga", func(e *evidence) { e.noteAndRing(16, e.loseCommit()) }},
		{"wrong order of notes after a failover", "saga", func(e *evidence) { e.overtake(time.Second) }},
		{"failure in a failover", "unexpected answer", func(e *evidence) { e.failOver(func() { e.try(change(9, 1), bank.Failure(domain.ErrFailed)) }) }},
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
