package wide

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/domain"
)

const pageRows = 100

// pages times a page of an index among few rows and among many. Each page starts at a random row.
func (s durable) pages(ctx context.Context, r Runner) error {
	r.title("a page of %d rows from an index, on %s, the median", pageRows, s.name)
	var took [2]time.Duration
	for i, rows := range []int{r.sized(r.FewRows), r.sized(r.ManyRows)} {
		err := r.Stores.With(ctx, s.storage, func(location string) error {
			trial := pageTrial{load.Site{Location: location, Accounts: rows}, r.Trial.Duration, r.profiles(fmt.Sprint("pages-", rows))}
			_, err := fillRows(ctx, trial)
			if err == nil {
				took[i], err = timePages(ctx, trial)
			}
			return err
		})
		if err != nil {
			return err
		}
		r.figure("among "+load.Number(rows)+" rows", load.Time(took[i]))
	}
	ratio := took[1].Seconds() / took[0].Seconds()
	r.goal("the one against the other", fmt.Sprintf("%.2f", ratio), "at most 2", ratio <= 2)
	return nil
}

type pageTrial struct {
	Site     load.Site
	Duration time.Duration
	Profiles load.Profiles
}

// fillRows imports a payment for each account, and waits until each has its row.
var fillRows = child.New("fill rows", func(ctx context.Context, t pageTrial) (struct{}, error) {
	return struct{}{}, onNode(ctx, t.Site, func(bank *ours.Bank) error {
		_, err := bank.Node.Import(ctx, ours.History(t.Site.Accounts, t.Site.Accounts))
		for ; err == nil; time.Sleep(50 * time.Millisecond) {
			var status []domain.ProjectionStatus
			if status, err = bank.Node.Projections(ctx); err == nil && status[0].Done == status[0].Total {
				break
			}
		}
		return err
	}, ours.Ratings)
})

// timePages runs in a process of its own, so that filling the store has left nothing in memory. The first half of its time warms up.
var timePages = child.New("time pages", func(ctx context.Context, t pageTrial) (median time.Duration, _ error) {
	var times []time.Duration
	err := onNode(ctx, t.Site, func(bank *ours.Bank) error {
		return t.Profiles.During(func() error {
			for end := time.Now().Add(2 * t.Duration); len(times) == 0 || time.Now().Before(end); {
				key, began := load.Key(rand.IntN(t.Site.Accounts)), time.Now()
				page, err := ours.PageFrom(ctx, bank.Node, key, pageRows)
				if err != nil {
					return err
				}
				if len(page.Rows) < pageRows && t.Site.Accounts >= 10*pageRows {
					return fmt.Errorf("a page has only %d rows", len(page.Rows))
				}
				times = append(times, time.Since(began))
			}
			return nil
		})
	}, ours.Ratings)
	if err != nil {
		return 0, err
	}
	times = times[len(times)/2:]
	slices.Sort(times)
	return times[len(times)/2], nil
})
