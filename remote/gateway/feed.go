package gateway

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/munnerz/goautoneg"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/feeds"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// feedPageBytes ends a page, after the event that takes it past.
	feedPageBytes = 4 << 20
	// feedScan is how long a page is looked for in logs that have little for it.
	feedScan = time.Second
)

// serveFeed answers with a page of the feed, or with a stream.
func (x *exchange) serveFeed() {
	x.r.Pattern = wire.PathFeed
	x.w.Header().Set("Cache-Control", "no-store")
	if !x.allow(http.MethodGet) {
		return
	}
	mediaType, ok := x.negotiateFeed()
	if !ok {
		return
	}
	query, wait, refusal := x.readFeedQuery(mediaType == wire.TypeEventStream)
	if !x.passes(cmp.Or(refusal, x.checkReady())) {
		return
	}
	consumer, refusal := x.Feeds.Open(x.r.Context(), x.command(domain.Ref{Tenant: x.tenant}), query.Feed, query.Limit)
	if !x.passes(refusal) {
		return
	}
	defer consumer.Close()
	if mediaType == wire.TypeEventStream {
		x.streamFeed(consumer, query.After)
	} else {
		x.answerFeedPage(consumer, query, wait, mediaType)
	}
}

func (x *exchange) negotiateFeed() (mediaType string, ok bool) {
	accept := strings.ToLower(cmp.Or(strings.Join(x.r.Header["Accept"], ","), "*/*"))
	clauses := goautoneg.ParseAccept(accept)
	batch, _ := quality(clauses, "application", "cloudevents-batch+json")
	if stream, named := quality(clauses, "text", "event-stream"); batch > 0 && (!named || stream < batch) {
		return wire.TypeCloudEvents, true
	}
	return x.negotiate(true)
}

func (x *exchange) readFeedQuery(streams bool) (query wire.FeedQuery, wait time.Duration, _ *domain.Error) {
	query, err := wire.ParseFeedQuery(x.r.URL.RawQuery)
	wait = message.DefaultWait
	if values := x.r.Header[wire.HeaderWaitTimeout]; values != nil && err == nil {
		wait, err = wire.ParseWaitTimeout(values[0], message.MaxWait)
	}
	switch lastIDs := x.r.Header[wire.HeaderLastEventID]; {
	case err != nil:
		return query, 0, domain.ErrQueryInvalid.Withf("%v", err)
	case len(lastIDs) > 1:
		return query, 0, domain.ErrRequestMalformed.Withf("the header %s is repeated", wire.HeaderLastEventID)
	case streams && query.Limit > 0:
		return query, 0, domain.ErrQueryInvalid.Withf("a stream has no end, and takes no limit")
	case len(lastIDs) == 1 && lastIDs[0] != "": // it wins, since a browser reconnects to the URL that it began with
		query.After = domain.FeedCursor(lastIDs[0])
	}
	if !streams {
		query.Limit = cmp.Or(query.Limit, wire.DefaultFeedPage)
	}
	return query, wait, nil
}

// answerFeedPage sends the events before a failure, if there are any. The next request meets the failure again.
func (x *exchange) answerFeedPage(consumer *feeds.Consumer, query wire.FeedQuery, wait time.Duration, mediaType string) {
	if !query.Follow {
		wait = min(wait, feedScan)
	}
	ctx, cancel := context.WithTimeout(x.r.Context(), wait)
	defer cancel()
	body, count := []byte("["), 0
	var failure *domain.Error
	for failure == nil && count < query.Limit && len(body) < feedPageBytes {
		var event domain.FeedEvent
		var ok bool
		if event, ok, failure = consumer.Next(); ok {
			body, count = append(wire.AppendCloudEvent(withSpareCapacity(body), &event), ",\n"...), count+1
		} else if _, caughtUp := consumer.Progress(); failure != nil || caughtUp && (count > 0 || !query.Follow) {
			break
		} else if failure = consumer.Fetch(ctx); ctx.Err() != nil {
			failure = nil // the page is what has been found in time
			break
		}
	}
	if count == 0 && !x.passes(failure) || !x.hold(len(body)) {
		return
	}
	cursor, caughtUp := consumer.Progress()
	x.w.Header().Set(wire.HeaderCursor, string(cursor))
	x.w.Header().Set(wire.HeaderCaughtUp, strconv.FormatBool(caughtUp))
	wire.Write(x.w, http.StatusOK, mediaType, append(bytes.TrimSuffix(body, []byte(",\n")), ']'))
}

// withSpareCapacity grows a page's buffer in large steps. With append's smaller steps, a full page would be copied
// five times over.
func withSpareCapacity(body []byte) []byte {
	const spare = 1 << 10
	if cap(body)-len(body) >= spare {
		return body
	}
	return slices.Grow(body, min(3*len(body), feedPageBytes-len(body))+2*spare)
}

// streamFeed ends without a word if the client only has to reconnect.
func (x *exchange) streamFeed(consumer *feeds.Consumer, after domain.FeedCursor) {
	ctx, stream := x.openEndlessStream()
	defer stream.close()
	var pending, data []byte
	flush := func() bool {
		sent := len(pending) == 0 || stream.sendEncoded(pending)
		pending = pending[:0]
		return sent
	}
	rest := func() bool {
		sent := flush()
		pending, data = nil, nil // it may be idle for long
		return sent
	}
	for event, failure := range consumer.Events(ctx, after, true, rest) {
		switch cursor := string(event.Cursor); {
		case failure != nil:
			if flush() && ctx.Err() == nil && !failure.Is(domain.ErrClosing) {
				stream.fail(failure)
			}
		case event.Name == "":
			pending = wire.AppendEvent(pending, cursor, wire.EventCursor, []byte("{}"))
		default:
			event.Cursor = "" // it is the id
			data = wire.AppendCloudEvent(data[:0], &event)
			pending = wire.AppendEvent(pending, cursor, "", data)
		}
		if len(pending) >= streamChunk && !flush() {
			return
		}
	}
}
