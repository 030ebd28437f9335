package sim

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/message"
)

// send is what a client does, through a node that takes clients. Then is called with the answer.
func (n *node) send(cmd message.Command, wait time.Duration, then func(*command)) *command {
	c := n.announce(cmd, wait, then)
	n.current.router.route(c)
	return c
}

// announce lets a client's command enter, and traces it and its answer.
func (n *node) announce(cmd message.Command, wait time.Duration, then func(*command)) *command {
	cmd.Deadline = n.now.Add(wait)
	c := n.current.enter(cmd, func(c *command) {
		n.say(n.name, "answers %s: %s", c.ID, c.told())
		then(c)
	})
	words := []string{cmp.Or(c.Name, "read"), label(c.Ref), string(c.Body)}
	if c.Expected != nil {
		words = append(words, fmt.Sprint("expecting ", *c.Expected))
	}
	if !c.Anonymous {
		words = append(words, "as "+c.RequestID)
	}
	n.say(n.name, "gets %s: %s", c.ID, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	return c
}

func (c *command) told() string {
	if c.isSettled() {
		return verdictOf(c.outcome).String()
	}
	return c.outcome.Err.Error()
}

// clients is the load of a storm.
type clients struct {
	*World
	accounts []string
	// careless says that some commands make users' code go wrong.
	careless bool
	// erasing says that some store personal values, and some forget or delete their accounts.
	erasing bool
	// Requests counts those so far, of which there are limit at most.
	requests, limit int
}

// burst starts some clients at almost the same time, often on one account.
func (cs *clients) burst() {
	hot := pick(cs.World, cs.accounts...)
	for range 1 + cs.random.IntN(pick(cs.World, 3, 8)) {
		name := pick(cs.World, hot, pick(cs.World, cs.accounts...))
		cs.after(cs.upTo(pick(cs.World, 1, 4*cs.Latency)), func() { cs.request(name, cs.random.IntN(3)) })
	}
}

// request makes one, and when that has ended some more.
func (cs *clients) request(name string, more int) {
	if cs.requests >= cs.limit {
		return
	}
	cs.requests++
	cmd := cs.draw(name)
	if !cmd.IsRead() && !cs.oneIn(4) {
		if cmd.RequestID = fmt.Sprint("r", cs.requests); cs.oneIn(6) {
			cs.try(cmd, 0, func() {}) // through two nodes at once
		}
	}
	cs.try(cmd, cs.random.IntN(4), func() {
		if model.IsErasureCommand(cmd.Name) {
			cs.repeatErased(cmd.Ref)
		}
		if more > 0 {
			cs.request(pick(cs.World, name, pick(cs.World, cs.accounts...)), more-1)
		}
	})
}

// try sends a request through any node, and may repeat it so many times.
func (cs *clients) try(cmd message.Command, repeats int, ended func()) {
	n := pick(cs.World, cs.nodes...)
	if !n.takesClients() {
		ended()
		return
	}
	cmd.Punctual = cs.oneIn(4)
	wait := pick(cs.World, cs.upTo(10*cs.Latency), time.Second, message.DefaultWait, message.DefaultWait)
	c := n.send(cmd, wait, func(c *command) {
		if repeats == 0 || c.isSettled() && !cs.oneIn(6) {
			ended()
			return
		}
		again := cmd
		if !c.IsRead() {
			if cs.oneIn(10) {
				again = cs.drawChange(cmd.Ref) // the id is used for something else
			}
			again.RequestID = c.RequestID // also if the node has made it up
		}
		cs.after(cs.upTo(pick(cs.World, cs.Latency, time.Second)), func() { cs.try(again, repeats-1, ended) })
	})
	if cs.oneIn(10) {
		n.current.after(cs.upTo(6*cs.Latency), c.giveUp)
	}
}

// repeatLost sends again the requests that failovers have lost. They then often make the same versions as before, with other records.
func (cs *clients) repeatLost() {
	for _, c := range cs.history.inOrder {
		if c.record != nil && !c.IsCall() && cs.db.requests[requestKey{c.Ref, c.RequestID}] == nil && cs.requests < cs.limit {
			cs.requests++
			cs.try(message.Command{Ref: c.Ref, Name: c.Name, RequestID: c.RequestID, Body: c.Body, Value: c.Value, Expected: c.Expected}, 1, func() {})
		}
	}
}

func (cs *clients) draw(name string) message.Command {
	ref := accountOf(name)
	if cs.erasing && cs.oneIn(3) {
		return cs.drawErasing(ref)
	}
	switch cs.random.IntN(12) {
	case 0:
		return commandOf(ref, touch.With(nothing{}))
	case 1, 2:
		millis := 1 + cs.random.Int64N(pick[int64](cs.World, 100, 4000))
		return commandOf(ref, schedule.With(setting{pick(cs.World, "x", "y", "z"), millis}))
	case 3:
		return commandOf(ref, schedule.With(setting{Key: pick(cs.World, "x", "y", "z")}))
	case 4, 5:
		return message.Command{Ref: ref}
	case 6:
		if cs.service.newest.has(newEvent) {
			return commandOf(ref, refund.With(movement{Pocket: "a", By: 1}))
		}
	}
	return cs.drawChange(ref)
}

func (cs *clients) drawChange(ref domain.Ref) message.Command {
	body := movement{Pocket: pick(cs.World, "a", "b"), By: pick(cs.World, 1, 1, 2, 3, 0, -1, -2)}
	if cs.careless && cs.oneIn(5) {
		body.Mistake = pick(cs.World, changesState, changesState, panicking, breaksApply)
	}
	request := change.With(body)
	if cs.oneIn(6) {
		request = request.Expecting(cs.db.foldOf(ref).verdict.version + pick[int64](cs.World, 0, 0, 1))
	}
	return commandOf(ref, request)
}

// readAll reads each account on a node, one after another and until it gets the state. It then calls done.
// Half of the reads skip the router, so that they find what the node has kept from its time as a stand-in.
func (cs *clients) readAll(n *node, accounts []string, done func()) {
	if len(accounts) == 0 {
		done()
		return
	}
	c := n.announce(message.Command{Ref: accountOf(accounts[0])}, message.DefaultWait, func(c *command) {
		if c.isSettled() {
			cs.readAll(n, accounts[1:], done)
		} else {
			cs.after(cs.upTo(time.Second), func() { cs.readAll(n, accounts, done) })
		}
	})
	pick(cs.World, n.current.router.route, func(c *command) {
		c.sent = &c.Command
		n.current.host.decide(c, c.answer)
	})(c)
}
