package subscription

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

// A survey reads only the store, so any node can make it for the whole cluster.

// maxSurveyed bounds the cells that one call looks through for parking records.
const maxSurveyed = 10_000

// Subscription describes a saga, a revision of a projection, or the timers.
type Subscription struct {
	// Name is as in [domain.Parked].
	Name string
	// Kind is "saga", "projection" or "timers".
	Kind string
}

func (c *consumer) describe() Subscription {
	switch {
	case c.deferred:
		return Subscription{c.String(), "timers"}
	case c.projector != nil:
		return Subscription{c.String(), "projection"}
	default:
		return Subscription{c.String(), "saga"}
	}
}

// cellsOf is what the keys of a consumer's progress start with, in all partitions.
func cellsOf(c *consumer) string { return strings.TrimSuffix(progressKey(c.subscription, 0), "0000/") }

// surveyed lists the consumers in the order of their cells.
func (e *Engine) surveyed() []*consumer {
	return slices.SortedFunc(slices.Values(e.consumers()), func(a, b *consumer) int { return strings.Compare(cellsOf(a), cellsOf(b)) })
}

// Subscriptions lists those that the node runs.
func (e *Engine) Subscriptions() (all []Subscription) {
	for _, c := range e.surveyed() {
		all = append(all, c.describe())
	}
	return all
}

// Lag says how far a subscription's saved progress is behind the logs.
type Lag struct {
	Subscription
	// Records is how many it has not passed, and Oldest when the first of them was decided.
	Records uint64
	Oldest  time.Time
	// Parked counts its parked aggregates, unless MoreParked says that there are too many.
	Parked     int
	MoreParked bool
}

// Lags reports on each subscription.
func (e *Engine) Lags(ctx context.Context) (all []Lag, err error) {
	heads, err := e.config.Store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range e.surveyed() {
		lag := Lag{Subscription: c.describe()}
		if err := e.measureLag(ctx, c, heads, &lag); err != nil {
			return nil, err
		}
		parked, next, err := e.FindParked(ctx, ParkedQuery{Subscription: lag.Name, Limit: maxSurveyed})
		if err != nil {
			return nil, err
		}
		lag.Parked, lag.MoreParked = len(parked), next != ""
		all = append(all, lag)
	}
	return all, nil
}

func (e *Engine) measureLag(ctx context.Context, c *consumer, heads []store.Head, lag *Lag) error {
	keys := make([]string, len(heads))
	for at := range heads {
		keys[at] = progressKey(c.subscription, at)
	}
	checkpoints, err := e.checkpoints(ctx, keys)
	if err != nil {
		return err
	}
	for at, checkpoint := range checkpoints {
		if checkpoint >= heads[at].Position {
			continue
		}
		lag.Records += heads[at].Position - checkpoint
		next, _, err := readTail(ctx, e.config.Store, at, checkpoint+1, 1)
		if err != nil {
			return err
		}
		for _, record := range next {
			if decided := time.UnixMilli(record.Time); lag.Oldest.IsZero() || decided.Before(lag.Oldest) {
				lag.Oldest = decided
			}
		}
	}
	return nil
}

// Behind names the subscriptions that follow an aggregate, and whose saved
// progress has not passed a position in its partition.
func (e *Engine) Behind(ctx context.Context, ref domain.Ref, position uint64) (names []string, err error) {
	following := slices.DeleteFunc(e.surveyed(), func(c *consumer) bool { return !c.Follows(ref.Kind) })
	keys := make([]string, len(following))
	for i, c := range following {
		keys[i] = progressKey(c.subscription, partition.Of(ref, e.partitions))
	}
	checkpoints, err := e.checkpoints(ctx, keys)
	for i, checkpoint := range checkpoints {
		if checkpoint < position {
			names = append(names, following[i].String())
		}
	}
	return names, err
}

func (e *Engine) checkpoints(ctx context.Context, keys []string) ([]uint64, error) {
	cells, err := e.config.Store.Get(ctx, keys)
	if err != nil {
		return nil, err
	}
	positions := make([]uint64, len(cells))
	for i, cell := range cells {
		stored, err := decodeCell[storedCheckpoint](cell)
		if err != nil {
			return nil, err
		}
		positions[i] = stored.Position
	}
	return positions, nil
}

// decodeCell returns the zero value for a cell that does not exist.
func decodeCell[T any](cell store.Cell) (value T, err error) {
	if cell.Value != nil {
		if err = json.Unmarshal(cell.Value, &value); err != nil {
			err = fmt.Errorf("cell %q: %w", cell.Key, err)
		}
	}
	return value, err
}
