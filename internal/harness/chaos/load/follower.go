package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/check"
	"github.com/troupe/troupe/remote/wire"
)

// longestLife is how long a follower runs before it is killed, at most. That also gets it off a frozen node.
const longestLife = time.Second

// Follower consumes the feed. It is killed again and again, wherever it is in a stream or a page, and
// resumes on any node with nothing but its cursor. If that is lost it goes back to an earlier one, as a restore would.
type Follower struct {
	urls   []string
	start  time.Time
	random *rand.Rand
	client http.Client

	finishing atomic.Bool
	done      chan struct{}

	feed   check.Feed
	cursor domain.FeedCursor
	// backups has a place for each life, the latest last.
	backups []backup
}

type backup struct {
	cursor domain.FeedCursor
	ops    int
}

// Follow starts a follower of the nodes with these base URLs. Start is the time that its reports count from.
func Follow(ctx context.Context, urls []string, seed uint64, start time.Time) *Follower {
	f := &Follower{urls: urls, start: start, random: rand.New(rand.NewPCG(seed, 0)), done: make(chan struct{})} //nolint:gosec // nothing is secret
	f.client.Transport = &http.Transport{DisableKeepAlives: true}
	go func() {
		defer close(f.done)
		for ctx.Err() == nil && !f.live(ctx) {
			f.feed.Lives++
		}
	}()
	return f
}

// Finish waits until the follower has all that was committed before, and returns what it has got.
func (f *Follower) Finish(ctx context.Context) (*check.Feed, error) {
	f.finishing.Store(true)
	if err := async.Await(ctx, f.done); err != nil {
		return nil, fmt.Errorf("the consumer of the feed does not catch up: %w", err)
	}
	return &f.feed, nil
}

// live runs the follower until it is killed, and reports whether it has finished.
func (f *Follower) live(ctx context.Context) (finished bool) {
	finishing := f.finishing.Load()
	life, kill := context.WithTimeout(ctx, time.Duration(f.random.Int64N(int64(longestLife))))
	defer kill()
	url, streams, before := f.urls[f.random.IntN(len(f.urls))], !finishing && f.random.IntN(2) == 0, backup{f.cursor, len(f.feed.Ops)}
	var err error
	if streams {
		err = f.stream(life, url)
	}
	for caughtUp := false; !streams && err == nil && !finished; finished = finishing && caughtUp {
		caughtUp, err = f.page(life, url, !finishing)
	}
	if f.cursor != before.cursor {
		f.backups = append(f.backups, before)
	}
	switch problem, is := errors.AsType[*domain.Error](err); {
	case is && problem.Is(domain.ErrCursorLost) && len(f.backups) > 0:
		last := f.backups[len(f.backups)-1]
		f.cursor, f.feed.Ops, f.backups = last.cursor, f.feed.Ops[:last.ops], f.backups[:len(f.backups)-1]
		f.feed.Lost = append(f.feed.Lost, time.Since(f.start))
	case is && !problem.Retryable():
		f.feed.Faults = append(f.feed.Faults, err)
		async.Sleep(ctx, longestLife)
	case err != nil:
		async.Sleep(ctx, 10*time.Millisecond)
	}
	return finished
}

// get returns a [*domain.Error] if the node has answered with a problem.
func (f *Follower) get(ctx context.Context, url, accept string, after domain.FeedCursor) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Accept": {accept}, wire.HeaderLastEventID: {string(after)}}
	response, err := f.client.Do(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	return nil, wire.ReadProblem(response.StatusCode, response.Header, body).Err
}

// Resume asks a node to go on from a cursor, and returns the cursor after the first event, if there is any.
func (f *Follower) Resume(ctx context.Context, node int, after domain.FeedCursor) (domain.FeedCursor, error) {
	response, err := f.get(ctx, f.urls[node]+wire.PathFeed+"?limit=1", wire.TypeCloudEvents, after)
	if err != nil {
		return "", err
	}
	return domain.FeedCursor(response.Header.Get(wire.HeaderCursor)), response.Body.Close()
}

func (f *Follower) stream(ctx context.Context, url string) error {
	response, err := f.get(ctx, url+wire.PathFeed, wire.TypeEventStream, f.cursor)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for event, err := range wire.ReadEvents(response.Body) {
		var cloudEvent struct{ Data json.RawMessage }
		switch {
		case err != nil:
			return err
		case event.Name == wire.EventProblem:
			return wire.DecodeProblem(event.Data)
		case event.Name == wire.EventCursor:
			f.cursor = domain.FeedCursor(event.ID)
			continue
		}
		_ = json.Unmarshal(event.Data, &cloudEvent) // take reports that it has no data
		if err := f.take(ctx, domain.FeedCursor(event.ID), cloudEvent.Data); err != nil {
			return err
		}
	}
	return nil
}

func (f *Follower) page(ctx context.Context, url string, follow bool) (caughtUp bool, _ error) {
	query := fmt.Sprintf("?limit=%d&follow=%t", 1+f.random.IntN(3000), follow)
	response, err := f.get(ctx, url+wire.PathFeed+query, wire.TypeCloudEvents, f.cursor)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return false, err
	}
	events, err := wire.DecodeCloudEvents(body)
	if err != nil {
		return false, domain.ErrFailed.Withf("a page is unreadable: %v", err)
	}
	for _, event := range events {
		if err := f.take(ctx, event.Cursor, event.Data); err != nil {
			return false, err
		}
	}
	f.cursor = domain.FeedCursor(response.Header.Get(wire.HeaderCursor))
	return response.Header.Get(wire.HeaderCaughtUp) == "true", nil
}

var errKilled = errors.New("the follower was killed")

// take keeps an event together with its cursor, unless the follower is killed first.
func (f *Follower) take(ctx context.Context, cursor domain.FeedCursor, data []byte) error {
	var change bank.Change
	if err := json.Unmarshal(data, &change); err != nil {
		return domain.ErrFailed.Withf("an event is unreadable: %v", err)
	}
	if ctx.Err() != nil || f.random.IntN(5000) == 0 {
		return errKilled
	}
	f.cursor, f.feed.Ops = cursor, append(f.feed.Ops, change.Op)
	return nil
}
