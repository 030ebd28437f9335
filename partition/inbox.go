package partition

import (
	"slices"
	"sync"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/message"
)

// inbox stands in front of one owner's mailbox. It holds the partition's admission, which must work while users'
// code blocks the owner. It also gathers the owner's inputs, so that one turn handles all that arrived during the last.
type inbox struct {
	host      *Host
	partition int

	mu        sync.Mutex
	admission *owner.Admission
	owner     *actor.Ref[ownerActor]
	mail      mail
	// told says that a turn is in the owner's mailbox, and waiting that the owner cannot go on before a batch is back.
	told, waiting bool
	// One timer serves the deadlines of all jobs.
	timer  *time.Timer
	due    time.Time
	closed bool
}

// mail is the inputs of one turn.
type mail struct {
	inputs []owner.Input
	jobs   []*owner.Job
	since  time.Time // when the first job came, unless that is from an owner that was replaced
}

func newInbox(h *Host, partition int) *inbox {
	in := &inbox{host: h, partition: partition, admission: owner.NewAdmission(h.capacity, h.config.InFlightPerAggregate)}
	in.owner, in.timer = spawnOwner(in), time.AfterFunc(time.Hour, in.expire)
	in.timer.Stop()
	return in
}

// unlock sets the timer for the next deadline, and releases the mutex. Then it gives the owner
// a turn if wake is set, and gives the answers to their senders.
func (in *inbox) unlock(wake bool, answers []owner.Answer) {
	if due := in.admission.Deadline(); due != in.due && !in.closed {
		if in.due = due; !due.IsZero() {
			in.timer.Reset(max(time.Until(due), time.Nanosecond))
		}
	}
	tell, ref := wake && !in.told, in.owner
	in.told = in.told || wake
	in.mu.Unlock()
	if tell {
		ref.Tell(turn{})
	}
	for _, answer := range answers {
		answer.Reply(answer.Outcome)
	}
}

// submit admits a job, or says why not.
func (in *inbox) submit(now time.Time, j *owner.Job) *domain.Error {
	in.mu.Lock()
	refusal := in.admission.Admit(now, j)
	if refusal == nil {
		if in.mail.jobs = append(in.mail.jobs, j); in.mail.since.IsZero() {
			in.mail.since = now
		}
	}
	in.unlock(refusal == nil, nil)
	return refusal
}

func (in *inbox) put(inputs ...owner.Input) {
	in.mu.Lock()
	in.mail.inputs = append(in.mail.inputs, inputs...)
	in.unlock(true, nil)
}

// take gives the owner its mail. It uses the slices of the last turn's mail again, which the owner has cleared.
func (in *inbox) take(used mail) mail {
	in.mu.Lock()
	defer in.mu.Unlock()
	taken := in.mail
	in.mail, in.told, in.waiting = mail{inputs: used.inputs[:0], jobs: used.jobs[:0]}, false, false
	return taken
}

// endTurn answers the jobs that the owner has finished by itself.
func (in *inbox) endTurn(now time.Time, finished []*owner.Job, waiting, hasWork bool) {
	in.mu.Lock()
	in.waiting = waiting
	in.unlock(hasWork || waiting && len(in.mail.inputs) > 0, in.admission.Finish(now, finished, nil))
	clear(finished) // the core keeps the slice
}

// giveBack answers a batch's jobs, if they have their outcomes, and returns it to the owner. A batch
// that was simply stored can wait for the owner's next turn, so a command costs the owner only one.
func (in *inbox) giveBack(now time.Time, b *owner.Batch, room []owner.Answer) []owner.Answer {
	in.mu.Lock()
	finished := b.TakeFinished()
	room = in.admission.Finish(now, finished, room[:0])
	clear(finished)
	in.mail.inputs = append(in.mail.inputs, b)
	in.unlock(in.waiting || b.Halted(), room)
	clear(room)
	return room
}

func (in *inbox) expire() {
	in.mu.Lock()
	in.due = time.Time{}
	in.withdraw(in.admission.Expire(time.Now()))
}

// abandon ends the wait for a job whose sender has given up.
func (in *inbox) abandon(j *owner.Job, cause error) {
	in.mu.Lock()
	in.withdraw(in.admission.Abandon(time.Now(), j, cause))
}

// withdraw lets go of withdrawn jobs, and unlocks the inbox. It tells the owner to drop those that it
// has taken. The others are dropped here, or they would pile up in front of a stuck owner.
func (in *inbox) withdraw(answers []owner.Answer, withdrawn []*owner.Job) {
	untaken := map[*owner.Job]bool{}
	if len(withdrawn) > 0 {
		in.mail.jobs = slices.DeleteFunc(in.mail.jobs, func(j *owner.Job) bool {
			if j.IsWithdrawn() {
				untaken[j] = true
			}
			return untaken[j]
		})
	}
	for _, j := range withdrawn {
		if !untaken[j] {
			in.mail.inputs = append(in.mail.inputs, owner.Withdrawal(j.Key))
		}
	}
	in.unlock(len(withdrawn) > len(untaken), answers)
}

// replace leaves behind an owner whose call into users' code has not returned. The new one
// starts from the store, and gets all open jobs but the one at fault.
func (in *inbox) replace(stuck *owner.Core, why error) {
	in.mu.Lock()
	answers, again := in.admission.Recover(time.Now(), stuck, why)
	if in.owner.Abandon(); !in.closed {
		in.owner, in.mail.jobs, in.told = spawnOwner(in), again, false
	}
	in.unlock(!in.closed, answers)
}

// refused counts a command that was turned away before it got here.
func (in *inbox) refused(cmd *message.Command, refusal *domain.Error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.admission.Refused(cmd, refusal)
}

func (in *inbox) stats() owner.Stats {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.admission.Stats()
}

// close answers all that is still open. The channel is closed when the owner has stopped.
func (in *inbox) close() <-chan struct{} {
	in.mu.Lock()
	in.closed = true
	in.timer.Stop()
	in.owner.Stop()
	defer in.unlock(false, in.admission.Close(time.Now()))
	return in.owner.Stopped()
}
