package sim

import (
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// history is all commands and reads that have entered any node.
type history struct {
	ids      message.IDs
	commands map[string]*command // by id
	inOrder  []*command
}

func newHistory() *history {
	return &history{ids: message.IDs{Prefix: "c"}, commands: map[string]*command{}}
}

// command is one sending of a request by a client, a saga or a timer. A repeat is another command.
type command struct {
	// Command has the first names of all things. Sent is what the nodes get, perhaps with the names of a later build.
	message.Command
	sent  *message.Command
	entry *process
	// cause is the id of the command whose commit a saga or a timer sends this one for.
	cause string
	// SentAt and answeredAt are ticks. Outcome is nil until the second.
	sentAt, answeredAt uint64
	outcome            *message.Outcome
	then               func(*command)
	// cancel tells the part of the node that has the command that its sender has given up.
	cancel func()
	gaveUp bool

	// The rest is for the checks. Offered says that the router has tried a peer.
	offered bool
	// tried lists the peers of its latest forward, and back says that this has ended.
	tried []*node
	back  bool
	// runsOn is the owner that has admitted it, at the tick admittedAt, and may decide it until decideBy.
	runsOn     *ownerShell
	admittedAt uint64
	decideBy   time.Time
	// build has decided it. A read may run twice, so readBy has the build that gave each state.
	build  *build
	readBy map[string]*build
	// owedToMail is fixed when it is stored.
	owedToMail []string
	// These are set once it is stored, and stay so after a failover. Fold is its aggregate after the record.
	storedAt uint64
	record   *store.Record
	fold     *fold
}

// commandOf addresses a request to an aggregate.
func commandOf(ref domain.Ref, request domain.Request) (cmd message.Command) {
	request.Tenant, request.ID = ref.Tenant, ref.ID
	if refusal := cmd.FromRequest(request); refusal != nil {
		panic(refusal)
	}
	return cmd
}

// enter completes a command that comes to this node, for the caller to route. Then is called in an event of its own once it is answered.
func (p *process) enter(cmd message.Command, then func(*command)) *command {
	c := &command{Command: cmd, entry: p, sentAt: p.tick(), then: then, readBy: map[string]*build{}}
	if !p.service.unawaited && !c.IsRead() {
		c.Origin = &domain.Origin{Wait: &domain.Wait{}}
	}
	c.Complete(p.now, &p.history.ids)
	if c.sent = new(c.Command); !p.sometimes(4) { // the old names still answer
		c.sent.Ref.Kind, c.sent.Name = p.build.kind(c.Ref.Kind), p.build.name(renameCommands, c.Name)
	}
	p.history.commands[c.ID], p.history.inOrder, p.open = c, append(p.history.inOrder, c), append(p.open, c)
	c.checkAnsweredInTime()
	return c
}

func (c *command) giveUp() {
	if c.outcome == nil && !c.gaveUp {
		c.gaveUp = true
		c.cancel()
	}
}

func (c *command) answer(outcome message.Outcome) {
	p := c.entry
	c.outcome, c.answeredAt = &outcome, p.tick()
	p.open = slices.DeleteFunc(p.open, func(other *command) bool { return other == c })
	if outcome.State != nil {
		c.build = c.readBy[string(outcome.State.Value)]
	}
	c.checkOutcome()
	if c.IsCall() { // its sender is in the process
		p.after(0, func() { c.then(c) })
	} else {
		p.World.after(0, func() { c.then(c) })
	}
}

// cutOff is what a sender makes of a node that has gone.
func (c *command) cutOff() {
	c.answer(message.Outcome{Err: domain.ErrUnknown.Withf("the node has gone")})
}

// isSettled reports whether the sender was told what the aggregate has made of the command.
func (c *command) isSettled() bool { return c.outcome != nil && settles(c.outcome.Err) }

func settles(err *domain.Error) bool {
	return err == nil || err.Decided() || err.Is(domain.ErrRequestIDReused)
}

// ranNowhere reports whether an error promises that its command is not stored, and never will be.
func ranNowhere(err *domain.Error) bool {
	return !settles(err) && !err.Is(domain.ErrUnknown) && err.Message != stillOpen
}

var stillOpen = message.StillOpen().Message

// basis returns the head as of which the outcome was confirmed.
func (c *command) basis() store.Mark {
	basis := c.outcome.Basis
	return store.Mark{Partition: c.entry.db.partitionOf(c.Ref), Head: store.Head{Position: basis.Position, Token: basis.Token}}
}

func (c *command) String() string { return c.ID + " to " + label(c.Ref) }
