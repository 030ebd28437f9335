package ours

import "github.com/troupe/troupe/domain"

// Publishing is the account with its payments in the feed.
var Publishing = accounts.Publishes(paid)

// Paid returns the amount of a payment in the feed, and 0 for anything else.
func Paid(event domain.FeedEvent) (int64, error) {
	payment, _, err := paid.Match(event)
	return payment.Amount, err
}
