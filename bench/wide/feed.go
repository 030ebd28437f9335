package wide

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/wire"
)

// The ways of reading the feed. Over HTTP the consumer shares the node's process, and its cores.
const (
	inGo     = "in Go"
	byPages  = "over HTTP, by the Go client's pages"
	byStream = "over HTTP, as server-sent events"
)

// feed times a consumer that starts a million events behind, on a node that has just started.
func feed(ctx context.Context, r Runner) error {
	events := r.sized(1_000_000)
	r.title("events a second of a feed that catches up with %s commits, on Pebble, the median of 3 times", load.Number(events))
	return r.Stores.With(ctx, load.Directory, func(location string) error {
		site := load.Site{Location: location}
		if err := onNode(ctx, site, func(bank *ours.Bank) error {
			_, err := (&load.Loop{System: bank, Shape: r.Trial.Shape}).Count(ctx, events)
			return err
		}); err != nil {
			return err
		}
		for _, way := range []string{inGo, byPages, byStream} {
			rates := make([]float64, 3)
			for round := range rates {
				var err error
				if rates[round], err = catchUp(ctx, feedTrial{site, way, events, r.profiles("feed " + way)}); err != nil {
					return err
				}
			}
			rate := load.Median(rates, func(rate float64) float64 { return rate })
			r.goal(way, load.Number(rate), "at least 200,000", rate >= 200_000)
		}
		return nil
	})
}

type feedTrial struct {
	Site     load.Site
	Way      string
	Events   int
	Profiles load.Profiles
}

// catchUp returns the events a second, and checks that it has got each payment.
var catchUp = child.New("feed", func(ctx context.Context, t feedTrial) (rate float64, err error) {
	bank, err := ours.Start(ctx, t.Site, troupe.Config{Aggregates: []domain.Definition{ours.Publishing}, Public: "127.0.0.1:0"})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, bank.Node.Stop(ctx)) }()
	url := "http://" + bank.Node.Addresses().Public
	remote, err := client.New(client.Config{URLs: []string{url}})
	if err != nil {
		return 0, err
	}
	defer remote.Close()

	var sum int64
	err = t.Profiles.During(func() (err error) {
		began := time.Now()
		switch t.Way {
		case inGo:
			sum, err = sumFeed(bank.Node.Feed(ctx, domain.Feed{}))
		case byPages:
			sum, err = sumFeed(remote.Feed(ctx, domain.Feed{}))
		default:
			sum, err = countStream(ctx, url, int64(t.Events))
		}
		rate = float64(t.Events) / time.Since(began).Seconds()
		return err
	})
	if err == nil && sum != int64(t.Events) {
		err = fmt.Errorf("the feed's payments add up to %d, not %d", sum, t.Events)
	}
	return rate, err
})

func sumFeed(events iter.Seq2[domain.FeedEvent, error]) (sum int64, _ error) {
	for event, err := range events {
		amount, unreadable := ours.Paid(event)
		if err = errors.Join(err, unreadable); err != nil {
			return 0, err
		}
		sum += amount
	}
	return sum, nil
}

// countStream splits a stream into its events, up to a count, and does not decode them.
func countStream(ctx context.Context, url string, most int64) (count int64, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+wire.PathFeed, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Accept", wire.TypeEventStream)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	for event, err := range wire.ReadEvents(response.Body) {
		if err == nil && event.Name == "" {
			count++
		}
		if err != nil || count == most {
			return count, err
		}
	}
	return count, nil
}
