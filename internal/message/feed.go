package message

import "github.com/troupe/troupe/domain"

// Feed is a [domain.Feed] with names in place of declarations.
type Feed struct {
	After  domain.FeedCursor
	Follow bool
	// Aggregates are each "context.aggregate", and Events "context.aggregate.event".
	Aggregates, Events []string
	Tenant             string
	AllTenants         bool
}

// FeedOf names what a Go caller asks for.
func FeedOf(asked domain.Feed) (Feed, *domain.Error) {
	feed := Feed{After: asked.After, Follow: asked.Follow, Tenant: asked.Tenant, AllTenants: asked.AllTenants}
	for _, kind := range asked.Aggregates {
		feed.Aggregates = append(feed.Aggregates, kind.String())
	}
	for i, event := range asked.Events {
		if event == nil || event.Model() == nil {
			return feed, domain.ErrQueryInvalid.Withf("event %d of the feed's filter is not declared", i)
		}
		feed.Events = append(feed.Events, event.Kind().String()+"."+event.Model().Name)
	}
	return feed, nil
}
