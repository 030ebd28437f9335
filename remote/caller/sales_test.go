package caller_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

// attempts is how often the tests' saga tries before it parks.
const attempts = 3

var (
	warehouse = rig.NewCounter("warehouse")
	one       = rig.Step{By: 1}
	addOne    = warehouse.Add.To("w", one)
)

// sales is a service whose saga "relay" makes one call for each of its commits.
type sales struct {
	*rig.Service
	calls chan call
}

// call is what one attempt of the saga got, and how long that took.
type call struct {
	domain.Result
	err  *domain.Error
	took time.Duration
}

type callable struct{ contract *domain.Contract }

func (c callable) Contract() *domain.Contract { return c.contract }

// relay returns a saga that reports each attempt, and takes a rejection for an answer.
func relay(request domain.Request, calls chan<- call) *saga.Saga {
	return saga.New("sales", "relay", saga.Calls(callable{request.Contract}),
		saga.On(rig.NewCounter("sales").Added, func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			start := time.Now()
			result, err := run.Call(ctx, request)
			failure, _ := errors.AsType[*domain.Error](err)
			calls <- call{result, failure, time.Since(start)}
			if failure != nil && failure.Decided() {
				return nil
			}
			return err
		}))
}

func startSales(r *rig.Rig, nodes int, request domain.Request, urls []string, configure ...func(*troupe.Config)) *sales {
	calls := make(chan call, 100)
	return &sales{calls: calls, Service: r.Service("sales", nodes, func(config *troupe.Config) {
		config.Sagas, config.Peers = []*saga.Saga{relay(request, calls)}, map[string][]string{"warehouse": urls}
		config.Timeouts.CallConnect = rig.Patience
		// Progress is saved only on parking, and nothing resumes by itself.
		config.Subscriptions = saga.Policy{Attempts: attempts, Pause: time.Millisecond, ProbeInterval: time.Hour, SaveInterval: time.Hour}
		for _, change := range configure {
			change(config)
		}
	})}
}

// trigger commits once, and returns what the saga's first attempt got.
func (s *sales) trigger() call {
	s.T.Helper()
	s.Live()[0].Must(s.Add.To("s", one))
	return s.next()
}

func (s *sales) next() call {
	s.T.Helper()
	return rig.Receive(s.T, s.calls, "the saga's call")
}

// awaitHandled commits once, and returns when the saga is done with that commit.
func (s *sales) awaitHandled() {
	s.T.Helper()
	s.Live()[0].Must(s.Add.To("s", one).WaitFor(domain.Handled("", "relay")))
}

func (s *sales) awaitParked() domain.Parked {
	s.T.Helper()
	var parked []domain.Parked
	s.Await("the aggregate to be parked", func() bool {
		var err error
		parked, err = s.Live()[0].Parked(s.T.Context())
		require.NoError(s.T, err)
		return len(parked) > 0
	})
	return parked[0]
}

func requireCode(t *testing.T, code string, err *domain.Error) {
	t.Helper()
	require.NotNil(t, err)
	require.Equal(t, code, err.Code, err.Message)
}
