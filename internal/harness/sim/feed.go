package sim

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/feed"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

const (
	// BrokenFeedTokens hides the tokens of heads from the feed, so that its cursors have only positions.
	BrokenFeedTokens = "feed-tokens"
	// BrokenFeedOrder has the feed merge the logs by their positions.
	BrokenFeedOrder = "feed-order"
)

// consumer follows the feed through its core, as package feeds does. It keeps only its cursor when it is
// killed or its node ends, and resumes on any node. It writes nothing, and draws from a source of its own.
type consumer struct {
	*World
	random *rand.Rand
	asked  message.Feed
	sizes  feed.Sizes

	on     *process
	reader *feed.Reader // nil between two lives
	seen   delivered
	// caughtUpAt is the tick of the last read by which it had all that the logs had.
	caughtUpAt uint64
}

// publishing gives an aggregate a feed of all its events but one.
func publishing[S any](aggregate *domain.Aggregate[S]) *domain.Aggregate[S] {
	declared, _ := aggregate.Model()
	for name, applier := range declared.Appliers {
		if name != ignored && name == applier.Stored {
			declared.Published = append(declared.Published, applier.Lineage)
		}
	}
	return aggregate
}

// startConsumer draws a filter, and sizes that are often tiny.
func (w *World) startConsumer() *consumer {
	c := &consumer{World: w, random: rand.New(rand.NewPCG(w.Seed, 3))} //nolint:gosec // it must replay
	c.sizes = feed.Sizes{First: 1 + c.random.IntN(2), Most: 2 << c.random.IntN(4), Bytes: 128 << c.random.IntN(6)}
	c.asked.AllTenants = c.random.IntN(3) > 0
	if c.random.IntN(4) == 0 {
		c.asked.Events = []string{account.String() + "." + changed} // by the first names, which every build knows
	}
	c.seen.reset()
	c.soon(c.step)
	return c
}

// soon sometimes takes long, so that the consumer is often behind.
func (c *consumer) soon(f func()) {
	longest := 4 * c.Latency
	if c.random.IntN(16) == 0 {
		longest = time.Second
	}
	c.after(time.Duration(1+c.random.Int64N(int64(longest))), f)
}

func (c *consumer) step() {
	if c.reader == nil || c.on.current != c.on || c.on.stopping || c.random.IntN(8) == 0 {
		c.resume()
	}
	if c.reader == nil {
		c.after(100*time.Millisecond, c.step)
		return
	}
	if c.random.IntN(16) == 0 {
		c.reader.Drop()
	}
	for range 1 + c.random.IntN(3) {
		event, ok, failure := c.reader.Next()
		switch {
		case failure != nil:
			c.fail(failure)
			return
		case !ok:
			c.asked.After = c.reader.Cursor()
			c.checkCaughtUp()
			c.fetch()
			return
		}
		c.checkEvent(event)
		c.asked.After = event.Cursor
	}
	c.soon(c.step)
}

func (c *consumer) resume() {
	if c.on, c.reader = c.nodes[c.random.IntN(len(c.nodes))].current, nil; c.on == nil {
		return
	}
	selection, refusal := feed.Select(c.on.catalog, func() []string { return nil }, new(message.Command), c.asked)
	if refusal == nil {
		c.reader, refusal = feed.NewReader(selection, c.asked.After, c.Partitions, c.sizes)
	}
	if refusal != nil {
		c.violate("the feed refuses its consumer: %v", refusal)
	}
}

// fetch waits for the heads to change if the consumer has caught up.
func (c *consumer) fetch() {
	digest, caughtUp := c.reader.CaughtUp()
	if c.db.down || caughtUp && digest == feed.Digest(must(c.breakFeed().Heads(context.Background()))) {
		if !c.db.down {
			c.caughtUpAt = c.tick()
		}
		c.after(250*time.Millisecond, c.step)
		return
	}
	read := c.reader.Read()
	must(0, feed.Perform(context.Background(), c.breakFeed(), read))
	must(0, progress.MaskUnscrubbed(context.Background(), c.db, c.on.catalog.Binding().Ledger, read.Tails))
	c.seen.fetched(read.Tails, slices.Clone(c.db.logs))
	c.soon(func() {
		if failure := c.reader.Received(read); failure != nil {
			c.fail(failure)
		} else {
			c.step()
		}
	})
}

// fail has the consumer try another node, and start over if its cursor is lost.
func (c *consumer) fail(failure *domain.Error) {
	switch c.reader = nil; {
	case failure.Is(domain.ErrCursorLost):
		c.say("--", "the consumer of the feed hears that its cursor is lost")
		c.checkLost()
		c.asked.After = domain.FeedStart
		c.seen.reset()
	case !failure.Is(domain.ErrOutdated):
		c.violate("the feed fails: %v: %v", failure, failure.Unwrap())
	}
	c.after(100*time.Millisecond, c.step)
}

// awaitConsumer sees that the consumer gets all that the logs have now.
func (s *storm) awaitConsumer(c *consumer) {
	since := s.tick()
	s.await("the consumer of the feed does not catch up", func() bool { return c.caughtUpAt > since })
}

// breakFeed returns the store that the feed reads.
func (w *World) breakFeed() store.Store {
	if w.Broken == BrokenFeedTokens || w.Broken == BrokenFeedOrder {
		return brokenTails{w.db, w.Broken}
	}
	return w.db
}

type brokenTails struct {
	store.Store
	broken string
}

func (s brokenTails) Heads(ctx context.Context) ([]store.Head, error) {
	heads := must(s.Store.Heads(ctx))
	for i := 0; i < len(heads) && s.broken == BrokenFeedTokens; i++ {
		heads[i].Token = 0
	}
	return heads, nil
}

func (s brokenTails) Tails(ctx context.Context, spans []store.Span) ([]store.Tail, error) {
	tails := must(s.Store.Tails(ctx, spans))
	for i := range tails {
		tail := &tails[i]
		if s.broken == BrokenFeedTokens {
			tail.Start.Token, tail.Head.Token = 0, 0
		}
		for j := range tail.Records {
			if record := &tail.Records[j]; s.broken == BrokenFeedTokens {
				record.Head.Token = 0
			} else {
				record.Number = record.Head.Position
			}
		}
	}
	return tails, nil
}
