package ours

import (
	"context"
	"sync/atomic"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
)

// Creates makes an account with each command, in a store that starts with a hundred times the usual number.
var Creates = load.NewSide("troupe on Pebble, each a new aggregate", load.Directory, openCreates)

// created counts the accounts that [creation] has named in this process.
var created atomic.Int64

// creation pays into an account that does not exist yet.
func creation(c load.Command) domain.Request {
	c.Key = load.Key(int(created.Add(1) - 1))
	return payment(c)
}

type creates struct {
	*Bank
	earlier int64
}

func openCreates(ctx context.Context, site load.Site) (load.System, error) {
	b, err := Start(ctx, site, troupe.Config{})
	if err != nil {
		return nil, err
	}
	earlier := load.Site{Accounts: 100 * site.Accounts}
	system := creates{b, int64(earlier.Accounts)}
	return system, onceEach(ctx, system, earlier)
}

func (c creates) Send(ctx context.Context, command load.Command) error {
	return c.send(ctx, creation(command))
}

func (c creates) Total(ctx context.Context) (int64, error) {
	c.site.Accounts = int(created.Load())
	sum, err := c.Bank.Total(ctx)
	return sum - c.earlier, err
}
