// Package stock is the warehouse's contract: all that another service needs in
// order to call it. It holds no handler.
package stock

import "github.com/troupe/troupe/domain"

// Kind is the stock of one SKU, which is its id.
var Kind = domain.Kind{Context: "warehouse", Name: "stock"}

// The commands.
var (
	Receive = domain.NewCommand[Receipt](Kind, "receive-stock", domain.MayCreate, domain.Rejects(ErrBadQuantity))
	Reserve = domain.NewCommand[Reservation](Kind, "reserve-stock", domain.Internal, domain.NamedBy("sku"), domain.Rejects(ErrBadQuantity, ErrShort))
	Release = domain.NewCommand[Hold](Kind, "release-stock", domain.Internal, domain.Rejects(ErrBadQuantity))
)

// The rejections.
var (
	ErrBadQuantity = domain.NewRejection(Kind, "bad-quantity")
	ErrShort       = domain.NewRejection(Kind, "short")
)

// Levels is the state of a stock.
type Levels struct {
	Available int64 `json:"available"`
	Reserved  int64 `json:"reserved"`
}

// Receipt is a delivery to the warehouse.
type Receipt struct {
	Quantity int64 `json:"quantity"`
}

// Hold is a quantity that is set aside for an order.
type Hold struct {
	OrderID  string `json:"orderId"`
	Quantity int64  `json:"quantity"`
}

// Reservation asks for a hold on a SKU.
type Reservation struct {
	SKU string `json:"sku"`
	Hold
}
