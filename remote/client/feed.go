package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

// maxPageAge is how long the events of a page are handed out. The rest is read again, since it may have been erased.
const maxPageAge = time.Second

// Feed yields the events that the service publishes, as troupe's Node.Feed does. It reads them in pages,
// each from any node, and repeats a read as [Client.Send] would. An error is the last thing that it yields.
func (c *Client) Feed(ctx context.Context, feed domain.Feed) iter.Seq2[domain.FeedEvent, error] {
	return func(yield func(domain.FeedEvent, error) bool) {
		asked, failure := message.FeedOf(feed)
		r := feedReader{client: c, query: wire.FeedQuery{Feed: asked, Limit: wire.DefaultFeedPage}, follow: feed.Follow}
		r.query.Follow = false // the first page does not wait, so that a read from now has its cursor at once
		defer r.dropAhead()
		for failure == nil {
			var more bool
			if more, failure = r.yieldPage(ctx, yield); !more && failure == nil {
				return
			}
		}
		yield(domain.FeedEvent{}, failure)
	}
}

// feedReader is one read of a feed. Its pages grow while the consumer keeps up with them.
type feedReader struct {
	client *Client
	query  wire.FeedQuery
	follow bool
	// ahead, if not nil, is the page after the current one. The node makes it while that is decoded and handled.
	ahead *feedPage
}

// feedPage is a page that has been asked for. The rest is set once done is closed.
type feedPage struct {
	cancel context.CancelFunc
	done   chan struct{}

	answer   attempt.Answer
	received time.Time
	failure  *domain.Error
}

func (p *feedPage) isFresh() bool { return time.Since(p.received) < maxPageAge }

// yieldPage reports whether the read goes on.
func (r *feedReader) yieldPage(ctx context.Context, yield func(domain.FeedEvent, error) bool) (more bool, _ *domain.Error) {
	page := r.nextPage(ctx)
	if page.failure != nil {
		return false, page.failure
	}
	end, caughtUp := domain.FeedCursor(page.answer.Header.Get(wire.HeaderCursor)), page.answer.Header.Get(wire.HeaderCaughtUp) == "true"
	if r.query.Follow = r.follow; !caughtUp && r.query.Limit == wire.MaxFeedPage {
		next := r.query
		next.After = end
		r.ahead = r.client.askFeed(ctx, next)
	}
	events, err := wire.DecodeCloudEvents(page.answer.Body)
	if err != nil {
		return false, wire.BadGateway("the answer is no page of a feed: %v", err)
	}
	taken := 0
	for ; taken < len(events) && (taken == 0 || page.isFresh() && ctx.Err() == nil); taken++ {
		if r.query.After = events[taken].Cursor; !yield(events[taken], nil) {
			return false, nil
		}
	}
	if r.query.Limit = min(max(4*taken, wire.DefaultFeedPage), wire.MaxFeedPage); taken < len(events) {
		r.dropAhead()
		return true, nil
	}
	moved := end != r.query.After
	r.query.After = end
	return (!moved || yield(domain.FeedEvent{Cursor: end}, nil)) && (r.follow || !caughtUp), nil
}

func (r *feedReader) nextPage(ctx context.Context) *feedPage {
	page := r.ahead
	if r.ahead = nil; page != nil {
		if <-page.done; page.isFresh() && ctx.Err() == nil {
			return page
		}
	}
	page = r.client.askFeed(ctx, r.query)
	<-page.done
	return page
}

func (r *feedReader) dropAhead() {
	if r.ahead != nil {
		r.ahead.cancel()
		<-r.ahead.done
		r.ahead = nil
	}
}

// askFeed reads a page in the background.
func (c *Client) askFeed(ctx context.Context, query wire.FeedQuery) *feedPage {
	page := &feedPage{done: make(chan struct{})}
	ctx, page.cancel = context.WithCancel(ctx)
	go func() {
		defer close(page.done)
		defer page.cancel()
		page.answer, page.failure = c.readFeed(ctx, &query)
		page.received = time.Now()
	}()
	return page
}

func (c *Client) readFeed(ctx context.Context, query *wire.FeedQuery) (page attempt.Answer, failure *domain.Error) {
	if !httpguts.ValidHeaderFieldValue(string(query.After)) {
		return page, domain.ErrQueryInvalid.Withf("that is no cursor of a feed: it has a control character")
	}
	r := &attempt.Request{
		Method: http.MethodGet, Target: wire.PathFeed + "?" + query.Encode(),
		Header: http.Header{"Accept": {wire.TypeCloudEvents + ", " + wire.TypeProblem}, wire.HeaderLastEventID: {string(query.After)}},
	}
	if failure = c.addHeaders(r, ""); failure != nil {
		return page, failure
	}
	c.repeat(ctx, r, message.DefaultWait, func(answer attempt.Answer, err *domain.Error) *domain.Error {
		switch page, failure = answer, err; {
		case err != nil:
		case answer.Status != http.StatusOK:
			failure = wire.ReadProblem(answer.Status, answer.Header, answer.Body).Err
		case answer.Header.Get(wire.HeaderCursor) == "":
			failure = wire.BadGateway("the answer is no page of a feed: it lacks %s", wire.HeaderCursor)
		}
		if failure != nil && (failure.Retryable() || mayHaveCommitted(failure)) {
			return failure
		}
		return nil
	})
	return page, withContextError(ctx, failure)
}
