package sales

import (
	"math"
	"testing"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/stock"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/troupetest"
)

var (
	service = troupe.Config{Aggregates: []domain.Definition{Orders}, Sagas: []*saga.Saga{Fulfil}, Projections: []saga.AnyProjection{Sold}}
	basket  = Basket{[]Line{{SKU: "mug", Quantity: 2}, {SKU: "tea", Quantity: 1}, {SKU: "mug", Quantity: 3}}}

	mugs, tea = stock.Hold{OrderID: "o1", Quantity: 5}, stock.Hold{OrderID: "o1", Quantity: 1}
)

func reserve(sku string, hold stock.Hold) domain.Request {
	return stock.Reserve.With(stock.Reservation{SKU: sku, Hold: hold})
}

func outOfTea(sku string, _ stock.Reservation) error {
	if sku == "tea" {
		return stock.ErrShort.Withf("no tea")
	}
	return nil
}

func TestAnOrderInStockIsConfirmed(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		troupetest.Stub(s, stock.Reserve, nil)
		s.When(PlaceOrder.To("o1", basket)).
			ThenCalls(reserve("mug", mugs), reserve("tea", tea)).
			Then("o1", placed.Of(basket).And(confirmed.Of(sale{map[string]int64{"mug": 5, "tea": 1}})))
	})
}

func TestAnOrderThatIsShortReleasesTheRestAndIsCancelled(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		troupetest.Stub(s, stock.Reserve, outOfTea)
		troupetest.Stub(s, stock.Release, nil)
		s.WhenEvents("o1", placed.Of(basket)).
			ThenCalls(reserve("mug", mugs), reserve("tea", tea), stock.Release.To("mug", mugs)).
			Then("o1", cancelled.Of(cancellation{"no tea"}))
		troupetest.ThenState(s, Orders, "o1", Order{Cancelled, basket})
		troupetest.ThenRows(s, Sold, nil)
	})
}

func TestARejectedReleaseParksTheOrder(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		troupetest.Stub(s, stock.Reserve, outOfTea)
		troupetest.Stub(s, stock.Release, func(string, stock.Hold) error { return stock.ErrBadQuantity })
		s.WhenEvents("o1", placed.Of(basket)).ThenParked("sales/fulfil", "o1", "bad-quantity").Then("o1", nil)
	})
}

func TestBadLinesAreRejected(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		for _, lines := range [][]Line{nil, {{SKU: "mug"}}, {{SKU: "a/b", Quantity: 1}}, {{SKU: "mug", Quantity: math.MaxInt64}, {SKU: "mug", Quantity: 1}}} {
			s.When(PlaceOrder.To("o1", Basket{lines})).ThenRejected(ErrBadLines)
		}
	})
}

func TestAnOrderEndsOnce(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		s.Given("o1", placed.Of(basket)).Given("o1", cancelled.Of(cancellation{}))
		s.When(confirmOrder.To("o1", struct{}{})).ThenRejected(errEnded)
	})
}

func TestSoldAddsUpConfirmedOrders(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		s.Given("o1", confirmed.Of(sale{map[string]int64{"mug": 5, "tea": 1}}))
		s.WhenEvents("o2", confirmed.Of(sale{map[string]int64{"mug": 2}}))
		troupetest.ThenRows(s, Sold, map[string]Total{"mug": {7}, "tea": {1}})
	})
}
