package ours

import (
	"iter"
	"time"

	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
)

// History yields payments of a penny, a second apart, that go round some accounts.
func History(events, accounts int) iter.Seq2[domain.Entry, error] {
	return func(yield func(domain.Entry, error) bool) {
		start := time.Date(2019, time.March, 1, 0, 0, 0, 0, time.UTC)
		for i := range events {
			command := load.NewCommand(i%accounts, load.Penny)
			if !yield(paid.Entry(command.Key, start.Add(time.Duration(i)*time.Second), command.Body.Payment), nil) {
				return
			}
		}
	}
}
