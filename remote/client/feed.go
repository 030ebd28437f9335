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
		query := wire.FeedQuery{Feed: asked, Limit: wire.DefaultFeedPage}
		// The first page does not wait, so that a read from now has its cursor at once.
		for query.Follow = false; failure == nil; query.Follow = feed.Follow {
			var page feedPage
			if page, failure = c.readFeed(ctx, &query); failure != nil {
				break
			}
			taken, received := 0, time.Now()
			for ; taken < len(page.events) && (taken == 0 || time.Since(received) < maxPageAge && ctx.Err() == nil); taken++ {
				if query.After = page.events[taken].Cursor; !yield(page.events[taken], nil) {
					return
				}
			}
			if page.caughtUp && taken == len(page.events) && !feed.Follow {
				return
			}
			query.Limit = min(max(4*taken, wire.DefaultFeedPage), wire.MaxFeedPage)
		}
		yield(domain.FeedEvent{}, failure)
	}
}

type feedPage struct {
	// events ends with the page's cursor, if that has moved beyond them.
	events   []domain.FeedEvent
	caughtUp bool
}

func (c *Client) readFeed(ctx context.Context, query *wire.FeedQuery) (page feedPage, failure *domain.Error) {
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
		if failure = err; err == nil {
			page, failure = readFeedPage(answer, query.After)
		}
		if failure != nil && (failure.Retryable() || mayHaveCommitted(failure)) {
			return failure
		}
		return nil
	})
	return page, cutShort(ctx, failure)
}

func readFeedPage(answer attempt.Answer, after domain.FeedCursor) (feedPage, *domain.Error) {
	if answer.Status != http.StatusOK {
		return feedPage{}, wire.ReadProblem(answer.Status, answer.Header, answer.Body).Err
	}
	events, err := wire.DecodeCloudEvents(answer.Body)
	cursor := domain.FeedCursor(answer.Header.Get(wire.HeaderCursor))
	switch {
	case err != nil:
		return feedPage{}, wire.BadGateway("the answer is no page of a feed: %v", err)
	case cursor == "":
		return feedPage{}, wire.BadGateway("the answer is no page of a feed: it lacks %s", wire.HeaderCursor)
	case len(events) > 0:
		after = events[len(events)-1].Cursor
	}
	if cursor != after {
		events = append(events, domain.FeedEvent{Cursor: cursor})
	}
	return feedPage{events, answer.Header.Get(wire.HeaderCaughtUp) == "true"}, nil
}
