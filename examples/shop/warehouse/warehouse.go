// Package warehouse keeps the stock of each SKU.
package warehouse

import (
	"math"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/stock"
)

var (
	received = domain.NewEvent[stock.Receipt](stock.Kind, "stock-received")
	reserved = domain.NewEvent[stock.Hold](stock.Kind, "stock-reserved")
	released = domain.NewEvent[stock.Hold](stock.Kind, "stock-released")
)

// Stocks is the warehouse's aggregate.
var Stocks = domain.NewAggregate(stock.Kind,
	domain.Handle(stock.Receive, receive),
	domain.Handle(stock.Reserve, reserve),
	domain.Handle(stock.Release, release),

	domain.Apply(received, func(s *stock.Levels, e stock.Receipt) { s.Available += e.Quantity }),
	domain.Apply(reserved, func(s *stock.Levels, e stock.Hold) { s.Available -= e.Quantity; s.Reserved += e.Quantity }),
	domain.Apply(released, func(s *stock.Levels, e stock.Hold) { s.Available += e.Quantity; s.Reserved -= e.Quantity }),
)

func receive(s stock.Levels, c stock.Receipt) (domain.Events, error) {
	// Reserved stock counts too, since it may be released.
	if room := math.MaxInt64 - s.Available - s.Reserved; c.Quantity < 1 || c.Quantity > room {
		return nil, stock.ErrBadQuantity.Withf("the quantity must be from 1 to %d", room)
	}
	return received.Of(c), nil
}

func reserve(s stock.Levels, c stock.Reservation) (domain.Events, error) {
	switch {
	case c.Quantity < 1:
		return nil, stock.ErrBadQuantity.Withf("the quantity must be at least 1")
	case c.Quantity > s.Available:
		return nil, stock.ErrShort.Withf("only %d of %s left", s.Available, c.SKU).WithDetails(s)
	}
	return reserved.Of(c.Hold), nil
}

func release(s stock.Levels, c stock.Hold) (domain.Events, error) {
	if c.Quantity < 1 || c.Quantity > s.Reserved {
		return nil, stock.ErrBadQuantity.Withf("the quantity must be from 1 to the %d that are reserved", s.Reserved)
	}
	return released.Of(c), nil
}
