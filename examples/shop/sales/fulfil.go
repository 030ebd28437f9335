package sales

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/stock"
	"github.com/troupe/troupe/saga"
)

// Fulfil reserves all that an order asks for and confirms it, or reserves
// nothing and cancels it.
var Fulfil = saga.New("sales", "fulfil",
	saga.On(placed, fulfil),
	saga.Calls(stock.Reserve, stock.Release, confirmOrder, cancelOrder),
)

// fulfil does not track what it has done. If it runs again after a crash, each call gets the outcome that it got
// the first time.
func fulfil(ctx context.Context, run *saga.Run, basket Basket) error {
	orderID, demand := run.Source.ID, basket.Demand()
	var reservations, releases []domain.Request
	for sku, quantity := range demand {
		reservations = append(reservations, stock.Reserve.With(stock.Reservation{SKU: sku, Hold: stock.Hold{OrderID: orderID, Quantity: quantity}}))
	}
	outcomes, err := run.CallAll(ctx, reservations...)
	if err != nil {
		return err
	}

	ending := confirmOrder.To(orderID, struct{}{})
	for _, outcome := range outcomes {
		if sku := outcome.Ref.ID; outcome.Rejection != nil {
			ending = cancelOrder.To(orderID, cancellation{outcome.Rejection.Message})
		} else {
			releases = append(releases, stock.Release.To(sku, stock.Hold{OrderID: orderID, Quantity: demand[sku]}))
		}
	}
	if len(releases) < len(reservations) {
		if outcomes, err = run.CallAll(ctx, releases...); err != nil {
			return err
		}
		for _, outcome := range outcomes {
			if outcome.Rejection != nil {
				return outcome.Rejection // the books are wrong: park the order for a person to see
			}
		}
	}
	_, err = run.Call(ctx, ending)
	return err
}
