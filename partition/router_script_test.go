package partition_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/rig"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store/memory"
)

const (
	forwardTimeout  = 3 * time.Second // with the grace, no longer than a host waits for a held handler
	forwardGrace    = 2 * time.Second
	forwardsPerPeer = 3
	// A short wait ends before the forward timeout, and a long one well after it.
	shortWait, longWait = 2 * time.Second, time.Minute
)

var (
	errNoRoute     = fmt.Errorf("%w: no route to 192.0.2.1", partition.ErrUnsent)
	errStreamBroke = errors.New("the stream to 192.0.2.1 broke")
)

// trio is three hosts on one store, in a bubble. Commands enter at the router of
// "entry", whose channels to "owner" and "next" follow a script.
type trio struct {
	*rig.Rig
	rig.Counter
	store       *memory.Store
	entry       *partition.Host
	router      *partition.Router
	owner, next *scriptedChannel
	start       time.Time
	outages     atomic.Int32 // that are not over
}

func withTrio(t *testing.T, test func(*trio)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := &trio{Rig: rig.New(t), Counter: rig.NewCounter("bank"), store: memory.New(), start: time.Now()}
		c.entry = c.startHost("entry")
		c.owner, c.next = &scriptedChannel{host: c.startHost("owner")}, &scriptedChannel{host: c.startHost("next")}
		c.router = c.startRouter(c.entry, map[string]partition.Channel{"owner": c.owner, "next": c.next})
		c.follow(ranking{"owner", "next"})
		test(c)
	})
}

func (c *trio) startHost(name string) *partition.Host {
	catalog, err := aggregate.NewCatalog([]domain.Definition{c.Aggregate(c.Counter, name)})
	require.NoError(c.T, err)
	host, err := partition.StartHost(c.T.Context(), partition.HostConfig{
		System: actor.NewSystem(c.Logger(name)), Catalog: catalog, Store: c.store, Logger: c.Logger(name),
		InFlight: 64, InFlightPerAggregate: 64, InFlightBytes: 1 << 20, CacheBytes: 1 << 20, PollInterval: time.Hour,
	})
	require.NoError(c.T, err)
	c.T.Cleanup(func() { _ = host.Stop(c.T.Context()) }) // that has ended, so it is cut short
	return host
}

func (c *trio) startRouter(host *partition.Host, channels map[string]partition.Channel) *partition.Router {
	router := partition.NewRouter(partition.RouterConfig{
		System: actor.NewSystem(c.Logger("router")), Host: host, Logger: c.Logger("router"),
		Dial: func(address string) partition.Channel { return channels[address] },
		OnOutage: func(string) func() {
			c.outages.Add(1)
			return func() { c.outages.Add(-1) }
		},
		ForwardTimeout: forwardTimeout, ForwardsPerPeer: forwardsPerPeer, ForwardBytesPerPeer: 1 << 20,
	})
	c.T.Cleanup(func() { router.Stop(context.Background()) })
	return router
}

// follow gives the router routes, and lets it connect.
func (c *trio) follow(routes partition.Routes) {
	c.router.Update(routes)
	synctest.Wait()
}

// ranking puts the same peers ahead of the entry node in every partition.
type ranking []string

func (r ranking) Peers() []string    { return r }
func (r ranking) Ahead(int) []string { return r }

// rankings ranks peers by partition. The entry node owns those that it leaves out.
type rankings map[int]ranking

func (rankings) Peers() []string                { return []string{"owner", "next"} }
func (r rankings) Ahead(partition int) []string { return r[partition] }

func (c *trio) partitionOf(id string) int {
	return store.PartitionOf(c.Kind.Ref(id), c.store.Info().Partitions)
}

// add returns a command whose counter, request id and tag are all id.
func (c *trio) add(id string, wait time.Duration) *message.Command {
	cmd := &message.Command{Deadline: time.Now().Add(wait)}
	require.Nil(c.T, cmd.FromRequest(c.Add.To(id, rig.Step{By: 1, Tag: id}).WithRequestID(id)))
	return cmd
}

// block returns once a node is stuck on a no-op for the counter, which stores nothing.
func (c *trio) block(id string) (release func()) {
	release = c.Hold("blocker")
	blocker := &message.Command{}
	require.Nil(c.T, blocker.FromRequest(c.Add.To(id, rig.Step{Tag: "blocker"})))
	go c.router.Route(c.T.Context(), blocker)
	c.AwaitDecision("blocker")
	return release
}

func (c *trio) route(id string, wait time.Duration) message.Outcome {
	return c.router.Route(c.T.Context(), c.add(id, wait))
}

// routing returns once the command has come as far as it can for now.
func (c *trio) routing(id string, wait time.Duration) <-chan message.Outcome {
	outcome := make(chan message.Outcome, 1)
	go func() { outcome <- c.route(id, wait) }()
	synctest.Wait()
	return outcome
}

// requireCommitted requires a success, and that node alone decided the one record of id.
func (c *trio) requireCommitted(outcome message.Outcome, id, node string) {
	c.T.Helper()
	require.Nil(c.T, outcome.Err)
	c.requireRanOnce(id, node)
}

func (c *trio) requireRanOnce(id, node string) {
	c.T.Helper()
	synctest.Wait()
	require.Equal(c.T, []string{node}, c.Deciders(id))
	require.Len(c.T, c.Records(c.store, c.Kind.Ref(id)), 1)
}

func (c *trio) requireRanNowhere(id string) {
	c.T.Helper()
	synctest.Wait()
	require.Empty(c.T, c.Deciders(id))
	require.Empty(c.T, c.Records(c.store, c.Kind.Ref(id)))
}

// requireFailed requires an error, and that the test is exactly as old as given.
func (c *trio) requireFailed(outcome message.Outcome, code domain.Code, after time.Duration) {
	c.T.Helper()
	require.NotNil(c.T, outcome.Err)
	require.ErrorIs(c.T, outcome.Err, code)
	require.Equal(c.T, after, time.Since(c.start))
}

// step is what a call to a [scriptedChannel] does first. If it fails, so does the call.
type step func(ctx context.Context) error

// after takes its time and then ends with err, unless ctx ends first.
func after(d time.Duration, err error) step {
	return func(ctx context.Context) error {
		if d > 0 && !async.Sleep(ctx, d) {
			return fmt.Errorf("%w: %w", partition.ErrUnsent, ctx.Err())
		}
		return err
	}
}

// grantedAsItEnds succeeds at the instant at which its caller gives up.
func grantedAsItEnds(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// scriptedChannel hands forwards to a host, after the steps that a test has set.
// The step "reply" comes after the host's answer.
type scriptedChannel struct {
	host *partition.Host

	mu    sync.Mutex
	steps map[string]step
	calls []string
	lost  func(error)
	// open says that a slot can be had without waiting.
	open bool
}

// script replaces the steps, by method, and forgets the calls so far.
func (s *scriptedChannel) script(steps map[string]step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps, s.calls = steps, nil
}

func (s *scriptedChannel) on(method string, do step) { s.script(map[string]step{method: do}) }

func (s *scriptedChannel) called() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *scriptedChannel) call(ctx context.Context, method string) error {
	s.mu.Lock()
	do := s.steps[method]
	s.calls = append(s.calls, method)
	s.mu.Unlock()
	if do == nil {
		return nil
	}
	return do(ctx)
}

func (s *scriptedChannel) Connect(ctx context.Context) error { return s.call(ctx, "connect") }
func (s *scriptedChannel) Close(ctx context.Context)         { _ = s.call(ctx, "close") }
func (s *scriptedChannel) Release()                          { _ = s.call(context.Background(), "release") }
func (*scriptedChannel) Grace() time.Duration                { return forwardGrace }

func (s *scriptedChannel) OnLoss(lost func(error)) { s.lost = lost }

func (s *scriptedChannel) TryReserve() partition.Stream {
	if s.open {
		return s
	}
	return nil
}

func (s *scriptedChannel) Reserve(ctx context.Context) (partition.Stream, error) {
	return s, s.call(ctx, "reserve")
}

func (s *scriptedChannel) Forward(ctx context.Context, cmd *message.Command, deadline time.Time) (message.Outcome, error) {
	if err := s.call(ctx, "forward"); err != nil {
		return message.Outcome{}, err
	}
	arrived := *cmd
	arrived.Deadline, arrived.Value = deadline, nil
	replies := make(chan message.Outcome, 1)
	if err := s.host.Accept(&arrived, func(outcome message.Outcome) { replies <- outcome }); err != nil {
		return message.Outcome{}, fmt.Errorf("%w: %w", partition.ErrUnsent, err)
	}
	select {
	case outcome := <-replies:
		return outcome, s.call(ctx, "reply")
	case <-ctx.Done():
	case <-time.After(time.Until(deadline) + s.Grace()):
	}
	return message.Outcome{}, cmp.Or(ctx.Err(), errStreamBroke)
}
