package sales

import "github.com/troupe/troupe/saga"

// Total is how many of one SKU were sold.
type Total struct {
	Quantity int64 `json:"quantity"`
}

// Sold adds up the confirmed orders by SKU. It is served at /sales/views/sold/{sku}.
var Sold = saga.NewProjection("sales", "sold",
	saga.Project(confirmed, func(rows *saga.Rows[Total], e sale) error {
		for sku, quantity := range e.Quantities {
			rows.Update(sku, func(total *Total) { total.Quantity += quantity })
		}
		return nil
	}),
).Published()
