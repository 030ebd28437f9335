package docs_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store/memory"
)

func TestASubscriptionRenewsEachMonth(t *testing.T) {
	type (
		Plan   struct{ From domain.ZonedTime }
		Period struct{ From domain.ZonedTime }
	)
	var (
		kind      = domain.Kind{Context: "billing", Name: "subscription"}
		subscribe = domain.NewCommand[Plan](kind, "subscribe", domain.Creates)
		renewal   = domain.NewTimer[Plan](kind, "renewal")
		renewed   = domain.NewEvent[Period](kind, "renewed")
	)
	subscriptions := domain.NewAggregate(kind,
		domain.Handle(subscribe, func(_ Plan, c Plan) (domain.Events, error) {
			monthly, err := domain.NewSchedule("0 0 1 * *", "Europe/London")
			if err != nil {
				return nil, err
			}
			return renewal.Every(monthly, c), nil
		}),
		domain.OnTimerWith(renewal, func(d domain.Decision, _, _ Plan) (domain.Events, error) {
			from, err := domain.NewZonedTime(d.Due, "Europe/London")
			return renewed.Of(Period{from}), err
		}),
		domain.Apply(renewed, func(p *Plan, e Period) { p.From = e.From }),
	)
	synctest.Test(t, func(t *testing.T) { // its clock starts with the year 2000
		config := troupe.Config{Aggregates: []domain.Definition{subscriptions}, Store: memory.New()}
		node, stop := start(config)
		must(node.Send(ctx, subscribe.To("ann", Plan{})))
		stop()
		time.Sleep(100 * 24 * time.Hour)
		node, stop = start(config)
		defer stop()
		time.Sleep(time.Minute)
		var periods []string
		for _, commit := range must(node.History(ctx, kind.Ref("ann"), 0, 10)).Commits {
			for _, e := range must(renewed.In(commit)) {
				periods = append(periods, e.From.Time().Format(time.RFC3339))
			}
		}
		assert.Equal(t, []string{"2000-02-01T00:00:00Z", "2000-03-01T00:00:00Z", "2000-04-01T00:00:00+01:00"}, periods)
	})
}
