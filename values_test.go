package troupe_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/harness/valuetest"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/anystore"
	"github.com/troupe/troupe/store/memory"
)

// Tagged and shapes put T in each place that a field can have. Declarations need their types at
// compile time, so the types that are generated at run time are tried on the codec, in strictjson.
type (
	Tagged[T any] struct {
		Plain T
		Empty T `json:"empty,omitempty"`
		Zero  T `json:"zero,omitzero"`
	}
	shapes[T any] struct {
		Tagged[T]
		Pointer Tagged[*T]
		Slice   Tagged[[]T]
		Map     Tagged[map[string]T]
		Array   [2]T
	}
)

// journey takes values of one type from a client to an event, a row, a timer, a saga's call to
// another service and a rejection's details there.
type journey interface {
	declareSender(*troupe.Config)
	declareReceiver(*troupe.Config)
	travel(t *testing.T, entry *rig.Node, via *client.Client, seed uint64) (accepted bool)
	checkStored(t *testing.T, node *rig.Node, via *client.Client)
}

type journeyOf[T any] struct {
	put, bounce   domain.Command[T]
	stored, fired domain.Event[T]
	aggregate     *domain.Aggregate[[]T]
	rows          *saga.Projection[T]
	bounced       chan T
	sent          map[string]T
}

func newJourney[T any](name string) journey {
	kind := domain.Kind{Context: "here", Name: name}
	j := &journeyOf[T]{
		put:    domain.NewCommand[T](kind, "put", domain.MayCreate),
		bounce: domain.NewCommand[T](domain.Kind{Context: "there", Name: name}, "bounce", domain.MayCreate),
		stored: domain.NewEvent[T](kind, "stored"), fired: domain.NewEvent[T](kind, "fired"),
		bounced: make(chan T, 1), sent: map[string]T{},
	}
	timer, keep := domain.NewTimer[T](kind, "at-once"), func(values *[]T, value T) { *values = append(*values, value) }
	j.aggregate = domain.NewAggregate(kind,
		domain.Handle(j.put, func(_ []T, value T) (domain.Events, error) { return j.stored.Of(value).And(timer.Set(0, value)), nil }),
		domain.OnTimer(timer, func(_ []T, value T) (domain.Events, error) { return j.fired.Of(value), nil }),
		domain.Apply(j.stored, keep), domain.Apply(j.fired, keep))
	j.rows = saga.NewProjection("here", name+"-rows", saga.Project(j.stored, func(rows *saga.Rows[T], value T) error {
		rows.Put(rows.Source.ID, value)
		return nil
	}))
	return j
}

func (j *journeyOf[T]) declareSender(config *troupe.Config) {
	relay := func(ctx context.Context, run *saga.Run, value T) error {
		outcomes, err := run.CallAll(ctx, j.bounce.To(run.Source.ID, value))
		if err != nil {
			return err
		}
		back, err := domain.Details[T](outcomes[0].Rejection)
		j.bounced <- back
		return err
	}
	config.Aggregates, config.Projections = append(config.Aggregates, j.aggregate), append(config.Projections, j.rows)
	config.Sagas = append(config.Sagas, saga.New("here", j.put.Contract().Kind.Name, saga.Calls(j.bounce), saga.On(j.fired, relay)))
}

func (j *journeyOf[T]) declareReceiver(config *troupe.Config) {
	kind := j.bounce.Contract().Kind
	errBounced := domain.NewRejection(kind, "bounced")
	config.Aggregates = append(config.Aggregates, domain.NewAggregate(kind, domain.Handle(j.bounce, func(_ struct{}, value T) (domain.Events, error) {
		return nil, errBounced.Withf("back to the sender").WithDetails(value)
	})))
}

func (j *journeyOf[T]) travel(t *testing.T, entry *rig.Node, via *client.Client, seed uint64) (accepted bool) {
	t.Helper()
	var value T
	valuetest.New(seed).Fill(&value)
	kind, id := j.put.Contract().Kind, fmt.Sprint("seed-", seed)
	_, err := via.Send(t.Context(), j.put.To(id, value).WithRequestID("r").WaitFor(domain.Handled("", kind.Name+"-rows")))
	if err != nil {
		require.ErrorIs(t, err, domain.ErrMalformed)
		require.ErrorContains(t, err, "would come back nil")
		return false
	}
	j.sent[id] = value
	require.NoError(t, valuetest.Diff(value, rig.Receive(t, j.bounced, "the saga's call")), "%s %s", kind, id)

	standard, err := json.Marshal(value)
	require.NoError(t, err)
	_, answer, err := entry.Post(t.Context(), "/here/"+kind.Name+"/"+id+"/put", string(standard), http.Header{"Idempotency-Key": {"r"}})
	require.NoError(t, err)
	require.Contains(t, answer, `"duplicate":true`, "encoding/json must write the same value")
	return true
}

func (j *journeyOf[T]) checkStored(t *testing.T, node *rig.Node, via *client.Client) {
	t.Helper()
	for id, sent := range j.sent {
		ref := j.put.Contract().Kind.Ref(id)
		local, err := troupe.State(t.Context(), node.Node, j.aggregate, id)
		require.NoError(t, err)
		remote, err := client.State[[]T](t.Context(), via, ref)
		require.NoError(t, err)
		row, _, err := troupe.View(node.Node, j.rows).Get(t.Context(), id)
		require.NoError(t, err)
		history, err := node.History(t.Context(), ref, 0, 1)
		require.NoError(t, err)
		events, err := j.stored.In(history.Commits[0])
		require.NoError(t, err)
		require.NoError(t, valuetest.Diff(slices.Repeat([]T{sent}, 6), slices.Concat(local.Value, remote.Value, events, []T{row})), ref)
	}
}

func TestValuesComeBackEqualThroughEveryStoreAndHop(t *testing.T) {
	t.Parallel()
	open := func(t *testing.T, location string) store.Store {
		t.Helper()
		opened, err := anystore.Open(t.Context(), location, anystore.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, opened.Close()) })
		return opened
	}
	t.Run("memory", func(t *testing.T) { t.Parallel(); testJourneys(t, memory.New(), 0) })
	t.Run("pebble", func(t *testing.T) { t.Parallel(); testJourneys(t, open(t, t.TempDir()), 1000) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); testJourneys(t, open(t, pgtest.Database(t)), 2000) })
}

func testJourneys(t *testing.T, in store.Store, seed uint64) {
	t.Helper()
	journeys := []journey{
		newJourney[shapes[string]]("text"),
		newJourney[shapes[struct{}]]("nothing"),
		newJourney[shapes[uint64]]("integer"),
		newJourney[shapes[float64]]("float"),
		newJourney[shapes[json.Number]]("number"),
		newJourney[shapes[time.Time]]("time"),
		newJourney[shapes[domain.ZonedTime]]("zoned"),
		newJourney[shapes[decimal.Decimal]]("decimal"),
		newJourney[shapes[uuid.UUID]]("uuid"),
		newJourney[shapes[Tagged[*bool]]]("nested"),
		newJourney[Tagged[[]byte]]("bytes"),
		newJourney[Tagged[json.RawMessage]]("raw"),
	}
	r := rig.New(t)
	there := r.Service("there", 1, func(config *troupe.Config) {
		for _, j := range journeys {
			j.declareReceiver(config)
		}
	})
	here := r.Service("here", 2, func(config *troupe.Config) {
		config.Store, config.SnapshotInterval, config.Peers = in, 1, map[string][]string{"there": there.InternalURLs()}
		for _, j := range journeys {
			j.declareSender(config)
		}
	})
	clientOf := func(node *rig.Node) *client.Client {
		c, err := client.New(client.Config{URLs: []string{"http://" + node.Addresses().Public}})
		require.NoError(t, err)
		t.Cleanup(c.Close)
		return c
	}

	entry := here.Nodes[0] // which forwards about half
	via := clientOf(entry)
	for _, j := range journeys {
		for accepted, last := 0, seed+80; accepted < 4; seed++ {
			require.Less(t, seed, last, "too many values are refused")
			if j.travel(t, entry, via, seed) {
				accepted++
			}
		}
		j.checkStored(t, entry, via)
	}

	entry.Leave()
	here.Nodes[1].Leave()
	restarted := here.Start(nil)
	via = clientOf(restarted)
	for _, j := range journeys {
		j.checkStored(t, restarted, via)
	}
}
