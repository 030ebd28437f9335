package sim

import (
	"context"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// ownerShell drives the admission and the core of one partition, as the inbox and the owner's actor in package partition do.
type ownerShell struct {
	*host
	partition int
	admission *owner.Admission
	core      *owner.Core
	expiry    alarm

	// Inputs and jobs make the next turn.
	inputs []owner.Input
	jobs   []*owner.Job
	// Told says that a turn is due, and inTurn that one is under way. Waiting says that a batch must wake the owner.
	told, inTurn, waiting bool
	// lent counts the batches, reads and catch-ups that are away.
	lent int
	// replaced says that a core was left behind, whose jobs may then be decided out of their order.
	replaced bool
}

func newOwnerShell(h *host, partition int) *ownerShell {
	o := &ownerShell{host: h, partition: partition, admission: owner.NewAdmission(&h.capacity, h.Limits.CommandsPerAggregate)}
	o.expiry = alarm{process: h.process, ring: func() { o.withdraw(o.admission.Expire(o.now)) }}
	o.core = o.newCore()
	return o
}

func (o *ownerShell) newCore() *owner.Core {
	return owner.New(owner.Config{
		Partition: o.partition, Seed: o.random.Uint64(), KeySeed: o.keySeed, Options: &o.options, Watch: o.watchdog,
		CacheBytes: o.Limits.CacheBytes / o.Partitions, PendingBytes: o.Limits.PendingBytes, MaxReads: o.Limits.MaxReads, MaxTail: o.Limits.MaxTail,
		OptimisticAfter: o.Limits.OptimisticAfter,
	}, o.heads[o.partition])
}

// submit admits a job, or says why not.
func (o *ownerShell) submit(j *owner.Job, reply func(*message.Outcome)) *domain.Error {
	if refusal := o.admission.Admit(o.now, j); refusal != nil {
		return refusal
	}
	j.Reply, o.jobs = o.checkJob(j.Command, reply), append(o.jobs, j)
	o.expiry.ringBy(o.breakDeadline(o.admission.Deadline()))
	o.wake()
	return nil
}

func (o *ownerShell) put(input owner.Input) {
	o.inputs = append(o.inputs, input)
	o.wake()
}

// comeBack gives the owner what it has lent.
func (o *ownerShell) comeBack(input owner.Input) {
	o.lent--
	o.put(input)
}

func (o *ownerShell) tell(answers []owner.Answer) {
	for _, answer := range answers {
		answer.Reply(answer.Outcome)
	}
}

// giveBack answers a batch's jobs, if they have their outcomes. A batch that was simply stored waits for the owner's next turn.
func (o *ownerShell) giveBack(b *owner.Batch) {
	answers := o.admission.Finish(o.now, b.TakeFinished(), nil)
	if o.inputs, o.lent = append(o.inputs, b), o.lent-1; o.waiting || b.Halted() {
		o.wake()
	}
	o.tell(answers)
	o.checkProgress()
}

func (o *ownerShell) abandon(j *owner.Job) {
	o.withdraw(o.admission.Abandon(o.now, j, context.Canceled))
}

func (o *ownerShell) withdraw(answers []owner.Answer, withdrawn []*owner.Job) {
	for _, j := range withdrawn {
		if i := slices.Index(o.jobs, j); i >= 0 {
			o.jobs = slices.Delete(o.jobs, i, i+1)
		} else {
			o.put(owner.Withdrawal(j.Key))
		}
	}
	o.expiry.ringBy(o.admission.Deadline())
	o.tell(answers)
}

func (o *ownerShell) wake() {
	if !o.told && !o.inTurn {
		o.after(o.hop(), o.beginTurn)
	}
	o.told = true
}

func (o *ownerShell) beginTurn() {
	inputs, jobs := o.inputs, o.jobs
	o.inputs, o.jobs, o.told, o.waiting, o.inTurn = nil, nil, false, false, true
	for _, input := range inputs {
		o.core.Step(input)
	}
	for _, j := range jobs {
		o.core.Submit(j)
	}
	o.work()
}

// work decides some jobs. That may take time, in which the admission and the commit queue go on.
func (o *ownerShell) work() {
	if o.closed {
		return
	}
	var effects owner.Effects
	interrupted := false
	returned := o.watchdog.run(func() {
		for o.core.Decide(o.now) && !o.sometimes(8) {
			if interrupted = o.sometimes(8); interrupted {
				return
			}
		}
		if excess := o.excess(); excess > 0 {
			o.core.Trim(excess)
		}
		effects = o.core.Ready()
	}, o.replace)
	switch {
	case interrupted:
		o.after(o.upTo(4*o.Latency), o.work)
	case returned:
		o.carryOut(effects)
		o.endTurn(o.core.HasWork() || o.waiting && len(o.inputs) > 0)
	}
}

func (o *ownerShell) endTurn(again bool) {
	again = again || o.told
	if o.inTurn, o.told = false, false; again {
		o.wake()
	}
	o.checkProgress()
}

func (o *ownerShell) carryOut(effects owner.Effects) {
	for _, line := range effects.Logs {
		o.say(o.name, "logs: %s [%s: %s]", line.Message, label(line.Ref), firstLine(line.Err))
	}
	if b := effects.Batch; b != nil {
		if o.lent++; !o.committer.add(b) {
			o.comeBack(b)
		}
	}
	for _, r := range effects.Reads {
		o.lent++
		o.read(r)
	}
	if u := effects.CatchUp; u != nil {
		o.lent++
		o.catchUp(u)
	}
	o.waiting = effects.Waiting
	o.tell(o.admission.Finish(o.now, effects.Finished, nil))
}

func (o *ownerShell) read(r *owner.Read) {
	var page *store.History
	o.call(func() { page = o.db.load(r.Query) }, func(err error) {
		fail := func(failure *domain.Error) {
			r.Fail(failure)
			o.comeBack(r)
		}
		if err != nil {
			fail(aggregate.ReadFailure(r.Query.Ref, err))
			return
		}
		if !hasHeardOfFee(o.catalog.Binding()) {
			o.loadedEarly[r.Query.Ref] = true
		}
		var watch aggregate.Watch
		if r.RunsUserCode(page) {
			watch = o.watchdog
		}
		o.watchdog.run(func() {
			if r.Take(page, watch) {
				o.read(r)
			} else {
				o.comeBack(r)
			}
		}, func(why error) { fail(aggregate.LoadFailure(r.Query.Ref, why)) })
	})
}

func (o *ownerShell) catchUp(u *owner.CatchUp) {
	var tail store.Tail
	o.call(func() { tail = must(store.ReadTail(context.Background(), o.db, u.Span)) }, func(err error) {
		if u.Err = err; err == nil {
			u.Tail = o.breakTail(tail)
		}
		o.comeBack(u)
	})
}

// replace leaves behind a core whose call into users' code has not returned.
func (o *ownerShell) replace(why error) {
	o.say(o.name, "replaces the owner of partition %d", o.partition)
	answers, again := o.admission.Recover(o.now, o.core, why)
	o.core, o.jobs, o.replaced = o.newCore(), o.breakRecovery(again), true
	o.tell(answers)
	o.endTurn(true)
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
