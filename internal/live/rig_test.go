package live_test

import (
	"context"
	"iter"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	counter = rig.NewCounter("bank")
	total   = domain.NewField("total", func(c rig.Count) int64 { return c.Total })
	byTotal = domain.NewIndex("by-total", total)
	totals  = newTotals(1)
)

// newTotals keeps a row for each counter that is not at 0, with its total times the revision.
func newTotals(revision int) *saga.Projection[rig.Count] {
	return saga.NewProjection("bank", "totals", saga.Project(counter.Added, func(rows *saga.Rows[rig.Count], step rig.Step) error {
		row, _ := rows.Get(rows.Source.ID)
		if row.Total, row.Text = row.Total+step.By*int64(revision), step.Text; row.Total == 0 {
			rows.Delete(rows.Source.ID)
		} else {
			rows.Put(rows.Source.ID, row)
		}
		return nil
	})).WithRevision(revision).WithIndexes(byTotal).Published()
}

// bank starts nodes that run a projection. Each of configure may change their config.
func bank(t *testing.T, nodes int, projection *saga.Projection[rig.Count], configure ...func(*troupe.Config)) *rig.Service {
	t.Helper()
	return rig.New(t).Service("bank", nodes, func(config *troupe.Config) {
		config.Projections = []saga.AnyProjection{projection}
		for _, change := range configure {
			change(config)
		}
	})
}

func quiet(config *troupe.Config) { config.Logger = slog.New(slog.DiscardHandler) }

func add(id string, by int64) domain.Request { return counter.Add.To(id, rig.Step{By: by}) }

// projected is a request whose sender waits for the projection.
func projected(request domain.Request) domain.Request {
	return request.WaitFor(domain.Handled("bank", "totals"))
}

// watcher loops over a watch on a goroutine of its own, and goes on after errors.
type watcher[T any] struct {
	t        *testing.T
	outcomes chan outcome[T]
}

type outcome[T any] struct {
	value T
	err   error
}

// begin starts a watch, which ends with the test. It is at most one value ahead of the test.
func begin[T any](t *testing.T, watch func(context.Context) iter.Seq2[T, error]) watcher[T] {
	t.Helper()
	w, ctx := watcher[T]{t, make(chan outcome[T])}, t.Context()
	go func() {
		defer close(w.outcomes)
		for value, err := range watch(ctx) {
			select {
			case w.outcomes <- outcome[T]{value, err}:
			case <-ctx.Done():
			}
		}
	}()
	return w
}

func (w watcher[T]) next() T {
	w.t.Helper()
	o := rig.Receive(w.t, w.outcomes, "a value")
	require.NoError(w.t, o.err)
	return o.value
}

func (w watcher[T]) fails(with error) {
	w.t.Helper()
	require.ErrorIs(w.t, rig.Receive(w.t, w.outcomes, "an error").err, with)
}

func (w watcher[T]) endsWith(err error) {
	w.t.Helper()
	w.fails(err)
	require.Zero(w.t, rig.Receive(w.t, w.outcomes, "the end"))
}

// isSilent is for a synctest bubble, once that is idle.
func (w watcher[T]) isSilent() {
	w.t.Helper()
	select {
	case o := <-w.outcomes:
		w.t.Fatalf("the watcher got %+v", o)
	default:
	}
}

func as(ctx context.Context, who []domain.Principal) context.Context {
	if len(who) == 0 {
		return ctx
	}
	return troupe.As(ctx, who[0])
}

func watchState(t *testing.T, n *rig.Node, id string, who ...domain.Principal) watcher[*domain.State[rig.Count]] {
	t.Helper()
	return begin(t, func(ctx context.Context) iter.Seq2[*domain.State[rig.Count], error] {
		return troupe.WatchState(as(ctx, who), n.Node, n.Aggregate, id)
	})
}

func watchRow(t *testing.T, n *rig.Node, key string, who ...domain.Principal) watcher[*rig.Count] {
	t.Helper()
	return begin(t, func(ctx context.Context) iter.Seq2[*rig.Count, error] {
		return troupe.View(n.Node, totals).Watch(as(ctx, who), key)
	})
}

func watchQuery(t *testing.T, n *rig.Node, q domain.Query[rig.Count], who ...domain.Principal) watcher[domain.Page[rig.Count]] {
	t.Helper()
	return begin(t, func(ctx context.Context) iter.Seq2[domain.Page[rig.Count], error] {
		return troupe.View(n.Node, totals).WatchQuery(as(ctx, who), q)
	})
}

func keysOf(page domain.Page[rig.Count]) (keys []string) {
	for _, row := range page.Rows {
		keys = append(keys, row.Key)
	}
	return keys
}
