package ours

import (
	"context"
	"crypto/sha256"
	"runtime"
	"slices"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
)

// LargeStates sends the usual small command to accounts that each hold a statement of about 100 KiB.
var LargeStates = load.NewSide("troupe on Pebble, large states", load.Directory, openLargeStates)

type statement struct {
	Balance int64          `json:"balance"`
	Lines   []load.Payment `json:"lines"`
}

var (
	carryOver   = domain.NewCommand[statement](kind, "carry-over", domain.MayCreate)
	carriedOver = domain.NewEvent[statement](kind, "carried-over")

	statements = domain.NewAggregate(kind,
		domain.Handle(carryOver, func(_, c statement) (domain.Events, error) { return carriedOver.Of(c), nil }),
		domain.Handle(pay, accept[statement]),
		domain.Apply(carriedOver, func(s *statement, e statement) { s.Lines = e.Lines }),
		domain.Apply(paid, func(s *statement, e load.Payment) { s.Balance += e.Amount }),
	)
)

func openLargeStates(ctx context.Context, site load.Site) (load.System, error) {
	b, err := Start(ctx, site, troupe.Config{Aggregates: []domain.Definition{statements}})
	if err != nil {
		return nil, err
	}
	b.balance = func(ctx context.Context, node *troupe.Node, key string) (int64, error) {
		state, err := stateOf(ctx, node, statements, key)
		return state.Balance, err
	}
	opening := statement{Lines: slices.Repeat([]load.Payment{load.Penny.Payment}, (100<<10)/len(load.Penny.JSON))}
	return b, onceEach(ctx, reached{b, func(ctx context.Context, c load.Command) error { return b.send(ctx, carryOver.To(c.Key, opening)) }}, site)
}

// StartSlow starts a node whose decide function hashes a number of bytes for each command.
// That is work, which unlike a wait on the clock is not done while another goroutine has the core.
// It then yields, so that an owner keeps a core about as long as with a mailbox of cheap commands.
// Otherwise 64 owners would take 10 ms each, and a generator in the process could not keep its schedule.
func StartSlow(ctx context.Context, site load.Site, bytes int) (*Bank, error) {
	work := make([]byte, bytes)
	return Start(ctx, site, troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(kind,
		domain.Handle(pay, func(a Account, c load.Payment) (domain.Events, error) {
			sha256.Sum256(work)
			runtime.Gosched()
			return accept(a, c)
		}),
		domain.Apply(paid, credit),
	)}})
}
