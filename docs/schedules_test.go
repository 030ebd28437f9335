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
		Plan     struct{ Renewals int }
		Renewing struct{ At time.Time }
	)
	var (
		kind      = domain.Kind{Context: "billing", Name: "subscription"}
		subscribe = domain.NewCommand[Plan](kind, "subscribe", domain.Creates)
		renewal   = domain.NewTimer[Plan](kind, "renewal")
		renewed   = domain.NewEvent[Renewing](kind, "renewed")
	)
	subscriptions := domain.NewAggregate(kind,
		domain.Handle(subscribe, func(_ Plan, c Plan) (domain.Events, error) {
			monthly, err := domain.NewSchedule("0 0 1 * *", "Europe/London")
			if err != nil {
				return nil, err
			}
			return renewal.Every(monthly, c), nil
		}),
		domain.OnTimer(renewal, func(Plan, Plan) (domain.Events, error) { return renewed.Of(Renewing{}), nil }),
		domain.Apply(renewed, func(p *Plan, _ Renewing) { p.Renewals++ }),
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
		assert.Equal(t, 3, must(troupe.State(ctx, node, subscriptions, "ann")).Value.Renewals)
	})
}
