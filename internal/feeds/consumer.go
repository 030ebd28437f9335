package feeds

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/feed"
)

const (
	// maxHold is how long fetched records are kept. So a stalled consumer holds no memory, and
	// values that have been erased from the store do not live on here.
	maxHold = time.Second
	// progressInterval is how often a consumer hears that its cursor has moved without an event.
	progressInterval = time.Second
)

// Consumer is one read of the feed, for one goroutine.
type Consumer struct {
	feeds *Feeds
	// place ends when the consumer is displaced by one whose tenant or owner has fewer.
	place     context.Context //nolint:containedctx // the consumer's lifetime
	losePlace context.CancelFunc

	// mu guards the rest, since the timer drops what the reader holds. It is never held across I/O.
	mu     sync.Mutex
	reader *feed.Reader
	drop   *time.Timer // nil unless it is running
}

// Next returns the next event that has been fetched, and reports false if there is none.
func (c *Consumer) Next() (event domain.FeedEvent, ok bool, failure *domain.Error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if event, ok, failure = c.reader.Next(); failure != nil {
		failure = c.feeds.logged(failure)
	}
	return event, ok, failure
}

// Progress returns the cursor after all that Next has returned, and whether that is all that the logs had at the last fetch.
func (c *Consumer) Progress() (cursor domain.FeedCursor, caughtUp bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, caughtUp = c.reader.CaughtUp()
	return c.reader.Cursor(), caughtUp
}

// Fetch reads on in the logs. If the consumer has caught up, it first waits for them to change.
func (c *Consumer) Fetch(ctx context.Context) *domain.Error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.place, cancel)()

	c.mu.Lock()
	digest, caughtUp := c.reader.CaughtUp()
	read := c.reader.Read()
	c.mu.Unlock()

	var err error
	if caughtUp {
		read, err = c.feeds.tail.await(ctx, digest, read)
	} else {
		err = c.feeds.perform(ctx, read)
	}
	if failure := c.explain(ctx, err); failure != nil {
		return failure
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if failure := c.reader.Received(read); failure != nil {
		return c.feeds.logged(failure)
	}
	if _, caughtUp = c.reader.CaughtUp(); !caughtUp && c.drop == nil {
		c.drop = time.AfterFunc(maxHold, c.expire)
	}
	return nil
}

// explain is [Feeds.explain] for a consumer that may have been displaced.
func (c *Consumer) explain(ctx context.Context, err error) *domain.Error {
	if c.place.Err() != nil {
		return domain.ErrQueryBusy.Withf("the node serves %d consumers of the feed, which is its limit, and the sender had more than its share", MaxConsumers)
	}
	return c.feeds.explain(ctx, err)
}

func (c *Consumer) expire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop = nil
	c.reader.Drop()
}

// Close gives the consumer's place to another.
func (c *Consumer) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.drop != nil {
		c.drop.Stop()
	}
	c.feeds.consumers.Release(c)
}

// Events yields each event until the consumer has caught up or, if it follows, until a failure, which is the last thing
// that it yields. Between the events, and at the end, it yields the cursor alone if that has moved. It calls
// beforeFetch whenever it has yielded all that it has, and ends if that reports false.
func (c *Consumer) Events(ctx context.Context, after domain.FeedCursor, follow bool, beforeFetch func() bool) iter.Seq2[domain.FeedEvent, *domain.Error] {
	return func(yield func(domain.FeedEvent, *domain.Error) bool) {
		told, failure := heard{cursor: after}, (*domain.Error)(nil)
		for failure == nil {
			var event domain.FeedEvent
			var ok bool
			if event, ok, failure = c.Next(); ok {
				if told.cursor = event.Cursor; !yield(event, nil) {
					return
				}
				failure = c.explain(ctx, nil)
			} else if failure == nil {
				cursor, caughtUp := c.Progress()
				isEnd := caughtUp && !follow
				if told.update(cursor, isEnd) && !yield(domain.FeedEvent{Cursor: cursor}, nil) || isEnd || !beforeFetch() {
					return
				}
				failure = c.fetchUntil(ctx, told.due(cursor, caughtUp))
			}
		}
		yield(domain.FeedEvent{}, failure)
	}
}

// fetchUntil is [Consumer.Fetch], but gives up without a failure at a time, unless that is zero.
func (c *Consumer) fetchUntil(ctx context.Context, until time.Time) *domain.Error {
	if until.IsZero() {
		return c.Fetch(ctx)
	}
	brief, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	if failure := c.Fetch(brief); brief.Err() == nil || ctx.Err() != nil {
		return failure
	}
	return nil
}

// heard is the cursor that a consumer knows, and when it was last told of one without an event.
type heard struct {
	cursor domain.FeedCursor
	at     time.Time
}

// update reports whether the consumer is to be told of a cursor now.
func (p *heard) update(cursor domain.FeedCursor, isEnd bool) bool {
	if cursor == p.cursor || !isEnd && time.Since(p.at) < progressInterval {
		return false
	}
	p.cursor, p.at = cursor, time.Now()
	return true
}

// due returns when a consumer that is about to wait must be told of a cursor, or zero if it knows that.
func (p *heard) due(cursor domain.FeedCursor, caughtUp bool) time.Time {
	if cursor == p.cursor || !caughtUp {
		return time.Time{}
	}
	return p.at.Add(progressInterval)
}
