package owner

import (
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// expiryGap keeps a stream of close deadlines from causing a pass over all jobs for each.
const expiryGap = time.Millisecond

// Capacity is the room that a node has for commands, which its partitions share.
type Capacity interface {
	Acquire(now time.Time, j *Job) bool
	Release(j *Job)
	// Closed says that the node is stopping.
	Closed() bool
}

// Answer is an outcome for the shell to give to a job's sender.
type Answer struct {
	Reply   func(*message.Outcome)
	Outcome *message.Outcome
}

// Admission holds the open jobs of one partition. It enforces their limits and deadlines, and counts their outcomes.
// It stands in front of the owner's mailbox, and outlasts a core that is replaced.
type Admission struct {
	capacity     Capacity
	perAggregate int

	open  Job // the sentinel of a ring, in the order of admission
	count int
	// byAggregate counts the open jobs. It is nil while there are too few
	// for any aggregate to be at its limit, which is nearly always.
	byAggregate map[Key]int
	due         time.Time
	stats       Stats
	admitted    uint64
}

// NewAdmission returns one that lets in up to perAggregate jobs of one aggregate.
func NewAdmission(capacity Capacity, perAggregate int) *Admission {
	a := &Admission{capacity: capacity, perAggregate: perAggregate}
	a.open.prev, a.open.next = &a.open, &a.open
	return a
}

// Admit lets a job in, or says why not.
func (a *Admission) Admit(now time.Time, j *Job) *domain.Error {
	if refusal := a.makeRoom(now, j); refusal != nil {
		a.Refused(j.Command, refusal)
		return refusal
	}
	if a.count++; a.byAggregate != nil {
		a.byAggregate[j.Key]++
	}
	j.prev, j.next = a.open.prev, &a.open
	j.prev.next, j.next.prev = j, j
	a.dueBy(j.Command.Deadline)
	if !j.Command.IsRead() {
		if a.admitted%sampleEvery == 0 {
			j.admittedAt = now
		}
		a.admitted++
	}
	return nil
}

func (a *Admission) makeRoom(now time.Time, j *Job) *domain.Error {
	if a.byAggregate == nil && a.count >= a.perAggregate {
		a.byAggregate = map[Key]int{}
		for open := range a.jobs {
			a.byAggregate[open.Key]++
		}
	}
	switch {
	case a.capacity.Closed():
		return message.Stopping()
	case a.byAggregate[j.Key] >= a.perAggregate:
		return domain.ErrBusy.Withf("the aggregate has too many commands in flight")
	case !a.capacity.Acquire(now, j):
		return domain.ErrBusy.Withf("the node has too many commands in flight")
	}
	return nil
}

// Refused counts a command that was turned away.
func (a *Admission) Refused(cmd *message.Command, refusal *domain.Error) {
	a.stats.count(cmd, &message.Outcome{Err: refusal})
}

// Finish lets go of jobs that have their outcomes, and appends those to answers.
func (a *Admission) Finish(now time.Time, jobs []*Job, answers []Answer) []Answer {
	for _, j := range jobs {
		a.leave(now, j, &j.Outcome)
		answers = j.answer(&j.Outcome, answers)
	}
	return answers
}

// Deadline returns when [Admission.Expire] is due, or zero if it is not.
func (a *Admission) Deadline() time.Time { return a.due }

// Expire ends the wait for each job whose deadline has passed. The core should get a [Withdrawal] for each that it withdraws.
func (a *Admission) Expire(now time.Time) (answers []Answer, withdrawn []*Job) {
	a.due = time.Time{}
	for j := range a.jobs {
		switch deadline := j.Command.Deadline; {
		case deadline.After(now):
			a.dueBy(now.Add(max(deadline.Sub(now), expiryGap)))
		case j.withdraw():
			answers, withdrawn = a.refuse(now, j, message.NotInTime(), answers), append(withdrawn, j)
		case !j.Patient:
			answers = j.answer(&message.Outcome{Err: message.StillOpen()}, answers)
		}
	}
	return answers, withdrawn
}

// Abandon ends the wait for a job whose sender has given up, unless it is answered already.
func (a *Admission) Abandon(now time.Time, j *Job, cause error) (answers []Answer, withdrawn []*Job) {
	if j.withdraw() {
		return a.refuse(now, j, message.NotInTime().WithCause(cause), nil), []*Job{j}
	}
	return j.answer(&message.Outcome{Err: message.StillOpen().WithCause(cause)}, nil), nil
}

// Close answers all that is still open when the node stops.
func (a *Admission) Close(now time.Time) (answers []Answer) {
	for j := range a.jobs {
		if j.withdraw() {
			answers = a.refuse(now, j, message.Stopping(), answers)
		} else {
			answers = j.answer(&message.Outcome{Err: domain.ErrUnknown.Withf("the node stopped before the command's outcome was known")}, answers)
		}
	}
	return answers
}

// Recover is for when a core is left behind. It fails the job that the core was deciding, if any. It
// returns the other open jobs for the next core, in their order, apart from those in the commit queue.
func (a *Admission) Recover(now time.Time, stuck *Core, why error) (answers []Answer, again []*Job) {
	if j := stuck.deciding; j != nil {
		answers = a.refuse(now, j, domain.ErrFailed.Withf("%s failed", callOf(j)).WithCause(why), nil)
	}
	for j := range a.jobs {
		if !j.inBatch {
			j.requeue()
			again = append(again, j)
		}
	}
	return answers, again
}

// Stats returns what has been counted.
func (a *Admission) Stats() Stats {
	stats := a.stats
	stats.InFlight = a.count
	return stats
}

// refuse ends a job with an error. It does not write the job's Outcome field, since a core may still hold the job.
func (a *Admission) refuse(now time.Time, j *Job, err *domain.Error, answers []Answer) []Answer {
	outcome := &message.Outcome{Err: err}
	a.leave(now, j, outcome)
	return j.answer(outcome, answers)
}

func (j *Job) answer(outcome *message.Outcome, answers []Answer) []Answer {
	if j.answered {
		return answers
	}
	j.answered = true
	return append(answers, Answer{j.Reply, outcome})
}

func (a *Admission) leave(now time.Time, j *Job, outcome *message.Outcome) {
	j.prev.next, j.next.prev = j.next, j.prev
	j.prev, j.next = nil, nil
	switch a.count--; {
	case a.count <= a.perAggregate/2:
		a.byAggregate = nil
	case a.byAggregate[j.Key] > 1:
		a.byAggregate[j.Key]--
	default:
		delete(a.byAggregate, j.Key)
	}
	a.capacity.Release(j)
	if a.stats.count(j.Command, outcome); !j.admittedAt.IsZero() {
		a.stats.Latency[latencyBucket(now.Sub(j.admittedAt))]++
	}
}

// jobs yields the open jobs, each of which may leave meanwhile.
func (a *Admission) jobs(yield func(*Job) bool) {
	for j := a.open.next; j != &a.open; {
		next := j.next
		if !yield(j) {
			return
		}
		j = next
	}
}

func (a *Admission) dueBy(t time.Time) {
	if a.due.IsZero() || t.Before(a.due) {
		a.due = t
	}
}
