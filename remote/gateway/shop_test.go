package gateway_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

// What the text of a step makes the saga "relay" do. Any other text is the id of
// a counter in the warehouse, from which it takes the step's amount.
const (
	park   = "park"
	stall  = "stall"
	ignore = "ignore"
)

const wholeChain = "committed > handled(relay) > committed(warehouse)"

// shop is two services, with a saga from one to the other.
type shop struct {
	sales, warehouse *rig.Service
}

// startShop saves the saga's progress at the given interval. With a long one, only signals end waits.
func startShop(t *testing.T, nodes int, saveInterval time.Duration) shop {
	t.Helper()
	r := rig.New(t)
	audit := saga.New("warehouse", "audit",
		saga.On(rig.NewCounter("warehouse").Added, func(context.Context, *saga.Run, rig.Step) error { return nil }))
	warehouse := r.Service("warehouse", nodes, func(config *troupe.Config) { config.Sagas = []*saga.Saga{audit} })
	relay := saga.New("sales", "relay", saga.Calls(warehouse.Bump),
		saga.On(rig.NewCounter("sales").Added, func(ctx context.Context, run *saga.Run, step rig.Step) error {
			switch step.Text {
			case park:
				return saga.Unrecoverable(errors.New("a secret"))
			case stall:
				<-ctx.Done()
				return ctx.Err()
			case ignore:
				return nil
			}
			_, err := run.Call(ctx, warehouse.Bump.To(step.Text, rig.Step{By: -step.By}))
			if errors.Is(err, warehouse.ErrNegative) {
				return nil
			}
			return err
		}))
	return shop{warehouse: warehouse, sales: r.Service("sales", nodes, func(config *troupe.Config) {
		config.Sagas, config.Peers = []*saga.Saga{relay}, map[string][]string{"warehouse": warehouse.InternalURLs()}
		config.Subscriptions.SaveInterval = saveInterval
	})}
}

// stock puts 5 on a counter of the warehouse.
func (s shop) stock(id string) { s.warehouse.Nodes[0].Must(s.warehouse.Add.To(id, rig.Step{By: 5})) }

// entry returns a node of sales that does not own the counter, unless it is alone.
func (s shop) entry(id string) *rig.Node {
	order := s.sales.Order(id, s.sales.Nodes...)
	return order[len(order)-1]
}

func (s shop) order(id string, step rig.Step) domain.Request {
	return s.sales.Add.To(id, step).WaitFor(domain.Committed(""), domain.Handled("", "relay"), domain.Committed("warehouse"))
}
