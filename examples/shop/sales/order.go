// Package sales takes orders, and fulfils them from the warehouse.
package sales

import (
	"math"

	"github.com/troupe/troupe/domain"
)

// Status is how far an order has come.
type Status string

// The values of Status.
const (
	Placed    Status = "placed"
	Confirmed Status = "confirmed"
	Cancelled Status = "cancelled"
)

// Order is the state of an order. Its id is the invoice number.
type Order struct {
	Status Status `json:"status"`
	Basket
}

// Basket is what is ordered. A SKU may be on several lines.
type Basket struct {
	Lines []Line `json:"lines"`
}

// Line is one line of an invoice.
type Line struct {
	SKU         string `json:"sku"`
	Quantity    int64  `json:"quantity"`
	UnitPence   int64  `json:"unitPence"`
	Description string `json:"description"`
}

// Demand adds up the quantities by SKU.
func (b Basket) Demand() map[string]int64 {
	demand := map[string]int64{}
	for _, line := range b.Lines {
		demand[line.SKU] += line.Quantity
	}
	return demand
}

// sale is the quantities of a confirmed order, by SKU.
type sale struct {
	Quantities map[string]int64 `json:"quantities"`
}

type cancellation struct {
	Reason string `json:"reason"`
}

var (
	order = domain.Kind{Context: "sales", Name: "order"}

	// PlaceOrder starts an order, which [Fulfil] then confirms or cancels.
	PlaceOrder   = domain.NewCommand[Basket](order, "place-order", domain.Creates, domain.Rejects(ErrBadLines))
	confirmOrder = domain.NewCommand[struct{}](order, "confirm-order", domain.Internal, domain.Rejects(errEnded))
	cancelOrder  = domain.NewCommand[cancellation](order, "cancel-order", domain.Internal, domain.Rejects(errEnded))

	placed    = domain.NewEvent[Basket](order, "order-placed")
	confirmed = domain.NewEvent[sale](order, "order-confirmed")
	cancelled = domain.NewEvent[cancellation](order, "order-cancelled")

	// ErrBadLines rejects an order that cannot be fulfilled as written.
	ErrBadLines = domain.NewRejection(order, "bad-lines")
	errEnded    = domain.NewRejection(order, "ended")
)

// Orders is the aggregate of sales.
var Orders = domain.NewAggregate(order,
	domain.Handle(PlaceOrder, place),
	domain.Handle(confirmOrder, confirm),
	domain.Handle(cancelOrder, cancel),

	domain.Apply(placed, func(o *Order, e Basket) { *o = Order{Placed, e} }),
	domain.Apply(confirmed, func(o *Order, _ sale) { o.Status = Confirmed }),
	domain.Apply(cancelled, func(o *Order, _ cancellation) { o.Status = Cancelled }),
)

func place(_ Order, basket Basket) (domain.Events, error) {
	if len(basket.Lines) == 0 {
		return nil, ErrBadLines.Withf("an order needs a line")
	}
	var total int64
	for i, line := range basket.Lines {
		if line.Quantity < 1 || line.Quantity > math.MaxInt64-total {
			return nil, ErrBadLines.Withf("line %d has the quantity %d", i+1, line.Quantity)
		}
		if err := domain.CheckID(line.SKU); err != nil {
			return nil, ErrBadLines.Withf("the SKU on line %d %v", i+1, err)
		}
		total += line.Quantity
	}
	return placed.Of(basket), nil
}

func confirm(o Order, _ struct{}) (domain.Events, error) {
	return end(o, confirmed.Of(sale{o.Demand()}))
}

func cancel(o Order, c cancellation) (domain.Events, error) { return end(o, cancelled.Of(c)) }

func end(o Order, ending domain.Events) (domain.Events, error) {
	if o.Status != Placed {
		return nil, errEnded.Withf("the order is %s", o.Status)
	}
	return ending, nil
}
