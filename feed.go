package troupe

import (
	"context"
	"iter"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/feeds"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/partition"
)

// Feed yields the events that the service publishes, from a cursor on: see [domain.Aggregate.Publishes]. If one
// command was acknowledged before another was sent, its events come first. Those of a commit come together.
// A read from an event's cursor, on any node, yields just what follows that event.
//
// It ends once it has every commit that was acknowledged before it began, unless it is to follow. An error is the last
// thing that it yields, and is a [*domain.Error]. If that is retryable, read again from the last cursor.
//
// Under [As] it has only what the principal may read. The loop's body may take as long as it likes, and delays nobody.
func (n *Node) Feed(ctx context.Context, feed domain.Feed) iter.Seq2[domain.FeedEvent, error] {
	return func(yield func(domain.FeedEvent, error) bool) {
		consumer, refusal := n.openFeed(ctx, feed)
		if refusal != nil {
			yield(domain.FeedEvent{}, refusal)
			return
		}
		defer consumer.Close()
		for event, failure := range consumer.Events(ctx, feed.After, feed.Follow, func() bool { return true }) {
			if failure != nil {
				yield(event, failure)
			} else if !yield(event, nil) {
				return
			}
		}
	}
}

func (n *Node) openFeed(ctx context.Context, feed domain.Feed) (*feeds.Consumer, *domain.Error) {
	var read message.Command
	asked, refusal := message.FeedOf(feed)
	if refusal == nil {
		refusal = n.admit(ctx, &read)
	}
	if refusal != nil {
		return nil, refusal
	}
	return n.feeds.Open(ctx, &read, asked, 0)
}

// startFeeds returns the host's observer, which also wakes the feed's consumers if there can be any.
func (n *Node) startFeeds(observer partition.Observer) partition.Observer {
	s := n.settings
	builds := func() []string { return n.members().Builds() }
	n.feeds = feeds.New(feeds.Config{Catalog: s.catalog, Store: n.store, Logger: s.Logger, Builds: builds, Stopping: n.stopping})
	if !s.catalog.Publishes() {
		return observer
	}
	return feedObserver{observer, n.feeds}
}

type feedObserver struct {
	partition.Observer
	feeds *feeds.Feeds
}

func (o feedObserver) Appended(runs []owner.Run) {
	o.Observer.Appended(runs)
	o.feeds.Grown()
}
