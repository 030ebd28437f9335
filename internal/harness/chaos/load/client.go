package load

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/check"
)

const (
	// shunning is how long a client prefers other nodes after one has kept it
	// waiting, so that the rest of the cluster moves on while that is frozen.
	shunning = time.Second
	// usualTimeout is what a node gets for most attempts.
	usualTimeout = 2 * time.Second
	// The mean pause after an attempt that did not settle doubles from the first to the longest.
	firstPause, longestPause = 10 * time.Millisecond, 160 * time.Millisecond
)

// The shortest of these runs out even with no fault.
var otherTimeouts = [...]time.Duration{5 * time.Millisecond, 200 * time.Millisecond, 10 * time.Second}

// client makes one request after another.
type client struct {
	*Load
	desk    *desk
	lone    bool
	random  *rand.Rand
	shunned []time.Time // until when, by node
	pauses  backoff.ExponentialBackOff
}

func (c *client) run(ctx context.Context) {
	for next := time.Now(); async.Sleep(ctx, time.Until(next)); {
		next = time.Now().Add(c.around(c.config.Period))
		book := c.desk.take()
		if earlier, ok := book.recall(c.random); ok && c.percent(8) {
			c.pursue(ctx, book, earlier)
		} else if request := c.draw(book); c.pursue(ctx, book, request) && !request.Read && c.lone {
			c.probe(ctx, book)
		}
		book.release()
	}
}

// probe follows a change at once with a request that leaves no record. Only the
// check of the head keeps a node that missed the change from answering it wrongly.
func (c *client) probe(ctx context.Context, book *book) {
	const tooMuch = 1 << 30
	request := bank.Request{Change: bank.Change{Op: bank.Op(c.ops.Add(1))}}
	switch c.random.IntN(3) {
	case 0:
		request.Read = true
	case 1:
		request.Anonymous = true
	default:
		request.Anonymous, request.By = true, -tooMuch
	}
	c.pursue(ctx, book, request)
}

func (c *client) percent(chance int) bool { return c.random.IntN(100) < chance }

func (c *client) around(mean time.Duration) time.Duration {
	return time.Duration(2 * c.random.Float64() * float64(mean))
}

// draw makes a new request. Balances stay near zero, so that many changes are rejected.
func (c *client) draw(book *book) bank.Request {
	request := bank.Request{Change: bank.Change{Op: bank.Op(c.ops.Add(1))}, Read: c.percent(15)}
	if request.Read {
		return request
	}
	request.By, request.Anonymous = c.random.Int64N(12)-6, c.percent(25)
	if c.percent(15) {
		request.Expecting, request.Expected = true, book.version.Load()
	}
	return request
}

// pursue sends a request until it is settled, which it reports, or abandoned.
func (c *client) pursue(ctx context.Context, book *book, request bank.Request) bool {
	for {
		if repeatable(request) && c.percent(3) {
			c.send(book, request, c.pick()) // a rival to the attempt below
		}
		node := c.pick()
		select {
		case answer := <-c.send(book, request, node):
			if answer.Class() == bank.Settled {
				c.pauses.Reset()
				return true
			}
		case <-time.After(c.patience()):
			c.shunned[node] = time.Now().Add(shunning)
		}
		if !async.Sleep(ctx, c.around(c.pauses.NextBackOff())) || !repeatable(request) || c.percent(15) {
			return false
		}
	}
}

// pick chooses a node at random: if it can, one that is up and not shunned.
func (c *client) pick() (node int) {
	for range 8 {
		if node = c.random.IntN(len(c.shunned)); c.config.Cluster.Up(node) && time.Now().After(c.shunned[node]) {
			break
		}
	}
	return node
}

// send starts an attempt, which is recorded whether or not anyone waits for its answer.
func (c *client) send(book *book, request bank.Request, node int) <-chan bank.Answer {
	answered, timeout := make(chan bank.Answer, 1), usualTimeout
	if c.percent(15) {
		timeout = otherTimeouts[c.random.IntN(len(otherTimeouts))]
	}
	if !c.config.Cluster.Up(node) {
		answered <- bank.Failure(domain.ErrClosing)
		return answered
	}
	book.hold()
	c.running.Go(func() {
		defer book.release()
		attempt := check.Attempt{Request: request, Node: node, Call: time.Since(c.config.Start)}
		attempt.Answer = c.config.Cluster.Ask(node, book.account, request, timeout)
		attempt.Return = time.Since(c.config.Start)
		book.write(attempt)
		c.count(attempt)
		if c.config.Watch != nil {
			c.config.Watch(attempt, timeout)
		}
		answered <- attempt.Answer
	})
	return answered
}
