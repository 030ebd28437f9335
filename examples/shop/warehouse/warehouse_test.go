package warehouse

import (
	"math"
	"testing"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/stock"
	"github.com/troupe/troupe/troupetest"
)

var service = troupe.Config{Aggregates: []domain.Definition{Stocks}}

func hold(quantity int64) stock.Hold { return stock.Hold{OrderID: "o1", Quantity: quantity} }

func TestStockMovesBetweenAvailableAndReserved(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		s.When(stock.Reserve.To("mug", stock.Reservation{Hold: hold(1)})).ThenRejected(domain.ErrNotFound)
		s.When(stock.Receive.To("mug", stock.Receipt{Quantity: 5}))
		s.When(stock.Reserve.To("mug", stock.Reservation{Hold: hold(3)})).Then("mug", reserved.Of(hold(3)))
		s.When(stock.Reserve.To("mug", stock.Reservation{Hold: hold(3)})).ThenRejected(stock.ErrShort)
		s.When(stock.Release.To("mug", hold(4))).ThenRejected(stock.ErrBadQuantity)
		s.When(stock.Release.To("mug", hold(1)))
		troupetest.ThenState(s, Stocks, "mug", stock.Levels{Available: 3, Reserved: 2})
	})
}

func TestAReceiptMayNotBeEmptyOrOverflow(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		s.Given("mug", received.Of(stock.Receipt{Quantity: math.MaxInt64 - 1}).And(reserved.Of(hold(10))))
		s.When(stock.Receive.To("mug", stock.Receipt{})).ThenRejected(stock.ErrBadQuantity)
		s.When(stock.Receive.To("mug", stock.Receipt{Quantity: 2})).ThenRejected(stock.ErrBadQuantity)
		s.When(stock.Receive.To("mug", stock.Receipt{Quantity: 1})).Then("mug", received.Of(stock.Receipt{Quantity: 1}))
	})
}
