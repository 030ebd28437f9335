package ours

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
)

// Carts sends the usual command to aggregates that each hold 20 lines with decimals and times, and a map.
// The state check is at its default. Each decision reads a line and the map, and each event changes both.
var Carts = load.NewSide("troupe on Pebble, carts of 20 lines", load.Directory, openCarts)

const cartLines = 20

type cart struct {
	Lines []cartLine       `json:"lines"`
	Paid  map[string]int64 `json:"paid"` // by currency
}

type cartLine struct {
	SKU      string          `json:"sku"`
	Quantity int64           `json:"quantity"`
	Price    decimal.Decimal `json:"price"`
	Added    time.Time       `json:"added"`
}

func (c *cart) lineFor(p load.Payment) *cartLine { return &c.Lines[c.Paid[p.Currency]%cartLines] }

var (
	fill   = domain.NewCommand[cart](kind, "fill", domain.Creates)
	filled = domain.NewEvent[cart](kind, "filled")

	carts = domain.NewAggregate(kind,
		domain.Handle(fill, func(_, c cart) (domain.Events, error) { return filled.Of(c), nil }),
		domain.Handle(pay, func(c cart, p load.Payment) (domain.Events, error) {
			if !c.lineFor(p).Price.IsPositive() {
				return nil, errors.New("the line has no price")
			}
			return paid.Of(p), nil
		}),
		domain.Apply(filled, func(c *cart, e cart) { *c = e }),
		domain.Apply(paid, func(c *cart, e load.Payment) {
			c.lineFor(e).Quantity++
			c.Paid[e.Currency] += e.Amount
		}),
	)
)

func openCarts(ctx context.Context, site load.Site) (load.System, error) {
	b, err := Start(ctx, site, troupe.Config{Aggregates: []domain.Definition{carts}})
	if err != nil {
		return nil, err
	}
	b.balance = func(ctx context.Context, node *troupe.Node, key string) (int64, error) {
		state, err := stateOf(ctx, node, carts, key)
		return state.Paid[load.Penny.Currency], err
	}
	full := cart{Paid: map[string]int64{"EUR": 0, "GBP": 0, "USD": 0}}
	for i := range int64(cartLines) {
		full.Lines = append(full.Lines, cartLine{"SKU-" + strconv.FormatInt(85_000+i, 10), 1, decimal.New(199+100*i, -2), time.Now().UTC()})
	}
	return b, onceEach(ctx, reached{b, func(ctx context.Context, c load.Command) error { return b.send(ctx, fill.To(c.Key, full)) }}, site)
}
