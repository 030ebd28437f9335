package check

import (
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// Failover is the time in which a database took writes that its successor may lack.
// The successor has all that was committed before From, and the old server was dead by Until.
type Failover struct{ From, Until time.Duration }

// noticing is how long after a failover the nodes may take to notice it, and to make lost calls again. It outlasts a call to the store.
const noticing = 15 * time.Second

func (f Failover) overlaps(a Attempt) bool { return a.Return >= f.From && a.Call <= f.Until }

// discount takes each outcome that a failover may have undone for unknown, and returns the attempts
// that had those. Losing them is the database's doing, and all other answers must still fit the log.
func discount(attempts []Attempt, failovers []Failover) (discounted []Attempt) {
	for i, a := range attempts {
		if a.Answer.Class() == bank.Settled && slices.ContainsFunc(failovers, func(f Failover) bool { return f.overlaps(a) }) {
			discounted, attempts[i].Answer = append(discounted, a), bank.Failure(domain.ErrUnknown)
		}
	}
	return discounted
}

// excuse returns an account's notes without the two marks that a failover may leave on them.
//
// The store fences a saga's progress, and not its calls. So until a node notices the loss, its saga goes on
// from memory. It may note a commit that is lost, and that orphan is left out. Or it may note the next commit
// though the note before is lost. That one is then made again too late, and is put back in its place.
func (a *audit) excuse(notes []note, account []store.Record) (excused []note) {
	source := func(n note) int {
		origin, _ := message.DecodeOrigin(n.Origin) // an unreadable one names no commit
		return slices.IndexFunc(account, func(r store.Record) bool { return r.CommandID == origin.CorrelationID })
	}
	for _, n := range notes {
		written := a.timeOf(n.Record)
		unnoticed := func(f Failover) bool { return f.From <= written && written <= f.Until+noticing }
		if !slices.ContainsFunc(a.Failovers, unnoticed) {
			excused = append(excused, n)
			continue
		}
		own, place := source(n), len(excused)
		if own < 0 {
			a.Orphans++
			continue
		}
		if slices.ContainsFunc(a.Failovers, func(f Failover) bool { return unnoticed(f) && a.timeOf(&account[own]) <= f.Until }) {
			for place > 0 && source(excused[place-1]) > own {
				place--
			}
		}
		if place < len(excused) {
			a.Overtaken++
		}
		excused = slices.Insert(excused, place, n)
	}
	return excused
}

// timeOf returns when a record was decided, on the clock of the attempts.
func (a *audit) timeOf(record *store.Record) time.Duration {
	return time.UnixMilli(record.Time).Sub(a.Start)
}

// countLost counts the commits that were acknowledged to some attempts, and are not among the log's.
func countLost(attempts, logged []Attempt) (lost int) {
	for _, a := range attempts {
		isLogged := func(c Attempt) bool { return c.Request.Op == a.Request.Op && c.Answer.Outcome == a.Answer.Outcome }
		if commits(a.Request, a.Answer.Outcome) && !a.Answer.Duplicate && !slices.ContainsFunc(logged, isLogged) {
			lost++
		}
	}
	return lost
}
