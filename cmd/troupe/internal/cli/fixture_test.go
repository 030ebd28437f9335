package cli_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/cmd/troupe/internal/cli"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// ran is what a command line did.
type ran struct {
	code       int
	out, notes string
}

func runWith(ctx context.Context, in io.Reader, args ...string) ran {
	var out, notes strings.Builder
	code := cli.Run(ctx, args, in, &out, &notes)
	return ran{code, out.String(), notes.String()}
}

// run runs a command line, which must end with the given code.
func run(t *testing.T, code int, args ...string) ran {
	t.Helper()
	return runWith(t.Context(), strings.NewReader(""), args...).ended(t, code)
}

func (r ran) ended(t *testing.T, code int) ran {
	t.Helper()
	require.Equal(t, code, r.code, "%.5000s%s", r.out, r.notes)
	return r
}

func decode[T any](t *testing.T, lines string) (items []T) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var item T
		require.NoError(t, json.Unmarshal([]byte(line), &item))
		items = append(items, item)
	}
	return items
}

// eventually waits for what another node or a later save brings about.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(rig.Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "still waiting for %s", what)
	}
}

type reminder struct {
	Name  string        `json:"name"`
	After time.Duration `json:"after"`
	Rung  bool          `json:"rung,omitzero"`
}

var (
	counter = rig.NewCounter("bank")
	clock   = domain.Kind{Context: "bank", Name: "clock"}
	wind    = domain.NewCommand[reminder](clock, "wind", domain.MayCreate, domain.NamedBy("name"))
	changed = domain.NewEvent[reminder](clock, "changed")
	alarm   = domain.NewTimer[struct{}](clock, "alarm")

	clocks = domain.NewAggregate(clock,
		domain.Handle(wind, func(_, c reminder) (domain.Events, error) {
			return changed.Of(c).And(alarm.Set(c.After, struct{}{})), nil
		}),
		domain.OnTimer(alarm, func(reminder, struct{}) (domain.Events, error) { return changed.Of(reminder{Rung: true}), nil }),
		domain.Apply(changed, func(state *reminder, e reminder) { *state = e }),
	)

	// totals has the sum of each tag's steps.
	totals = saga.NewProjection("bank", "totals", saga.Project(counter.Added, func(rows *saga.Rows[rig.Count], step rig.Step) error {
		rows.Update("tag-"+step.Tag, func(row *rig.Count) { row.Total += step.By })
		return nil
	})).Published()
)

// hostile would retitle, clear and reverse a terminal.
const hostile = "\x1b]0;owned\a\u009b2J\u202e\r\n"

// bank is a service with clocks, the projection totals, and the saga mirror. That
// adds each step tagged "mirror" to the counter of that name, and fails while broken.
type bank struct {
	*rig.Service
	broken atomic.Bool
}

func newBank(t *testing.T) *bank {
	t.Helper()
	return &bank{Service: rig.New(t).Service("bank", 0, nil)}
}

func (b *bank) start(on store.Store, more ...func(*troupe.Config)) *rig.Node {
	mirror := saga.On(counter.Added, func(ctx context.Context, run *saga.Run, step rig.Step) error {
		if step.Tag != "mirror" {
			return nil
		}
		if b.broken.Load() {
			return errors.New("the mirror is broken" + hostile)
		}
		_, err := run.Call(ctx, counter.Add.To("mirror", rig.Step{By: step.By}))
		return err
	})
	return b.Start(func(c *troupe.Config) {
		c.Store, c.Aggregates, c.Projections = on, append(c.Aggregates, clocks), []saga.AnyProjection{totals}
		c.Sagas = []*saga.Saga{saga.New("bank", "mirror", mirror, saga.Calls(counter.Add))}
		c.Subscriptions = saga.Policy{Attempts: 1, Pause: time.Millisecond, SaveInterval: 10 * time.Millisecond}
		for _, change := range more {
			change(c)
		}
	})
}

// park has the saga park counters.
func (b *bank) park(t *testing.T, node *rig.Node, ids ...string) {
	t.Helper()
	b.broken.Store(true)
	for _, id := range ids {
		node.Must(counter.Add.To(id, rig.Step{By: 1, Tag: "mirror"}).WithRequestID("park"))
	}
	awaitParked(t, node, len(ids))
	b.broken.Store(false)
}

func awaitParked(t *testing.T, node *rig.Node, count int) {
	t.Helper()
	eventually(t, fmt.Sprint(count, " parked"), func() bool {
		parked, err := node.Parked(t.Context())
		return assert.NoError(t, err) && len(parked) == count
	})
}

func publicURL(node *rig.Node) string { return "http://" + node.Addresses().Public }

// add is a line that adds to a counter.
func add(id, requestID string, by int) string {
	return fmt.Sprintf(`{"aggregate":"bank/counter","id":%q,"command":"add","requestId":%q,"body":{"by":%d}}`, id, requestID, by)
}
