package partition_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/saga"
)

// behindProxies starts nodes whose internal ports are advertised at proxies.
func behindProxies(t *testing.T, count int, configure func(*troupe.Config)) (*rig.Service, map[*rig.Node]*rig.Proxy) {
	t.Helper()
	s, proxies := rig.New(t).Service("bank", 0, configure), map[*rig.Node]*rig.Proxy{}
	for range count {
		proxy := s.Proxy()
		n := s.Start(func(config *troupe.Config) { config.AdvertiseInternal = proxy.Address })
		proxy.Relay(n.Addresses().Internal)
		proxies[n] = proxy
	}
	s.AwaitAgreement()
	return s, proxies
}

func TestCommandsStepPastAFrozenOwnerAndReturnWhenItWakes(t *testing.T) {
	t.Parallel()
	s, proxies := behindProxies(t, 3, func(config *troupe.Config) {
		config.Timeouts.Silence = 0 // the default
		config.Timeouts.Connect, config.Timeouts.Forward = time.Hour, time.Hour
	})
	id, owner, _, entry := s.ThreeRanks()
	sent := 0
	untilTheOwnerDecides := func() {
		for ctx := s.Within(rig.Patience); sent == 0 || s.Deciders(fmt.Sprint(sent))[0] != owner.Name; {
			sent++
			_, err := entry.Send(ctx, s.Tagged(id, fmt.Sprint(sent)))
			require.NoError(t, err)
		}
	}
	untilTheOwnerDecides()

	proxies[owner].Freeze()
	_, err := entry.Send(s.Within(rig.Patience), s.Tagged(id, "caught"))
	require.ErrorIs(t, err, domain.ErrUnknown, "the silence ends it, long before its deadline")
	// A wait for the connect, which takes another silence, would use up this deadline.
	_, err = entry.Send(s.Within(1900*time.Millisecond), s.Tagged(id, "caught"))
	require.NoError(t, err)
	assert.NotContains(t, s.Deciders("caught"), owner.Name)

	proxies[owner].Relay(owner.Addresses().Internal) // it now finds the forward that was caught
	sent++
	entry.Must(s.Tagged(id, fmt.Sprint(sent)))
	untilTheOwnerDecides()
	assert.EqualValues(t, sent+1, entry.Total(id))
}

// withEcho adds the saga "echo", which adds each step of another counter to the counter "echo".
func withEcho(config *troupe.Config) {
	bank := rig.NewCounter("bank")
	config.Sagas = []*saga.Saga{saga.New("bank", "echo", saga.Calls(bank.Add),
		saga.On(bank.Added, func(ctx context.Context, run *saga.Run, step rig.Step) (err error) {
			if step.Tag != "echo" {
				_, err = run.Call(ctx, bank.Add.To("echo", rig.Step{By: step.By, Tag: "echo"}))
			}
			return err
		}))}
}

func TestSagasGoOnWhileADeadOwnerIsStillListed(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, withEcho)
	id, owner, _, entry := s.ThreeRanks()
	openChannels(s)
	owner.Crash()
	awaitLoss(s, entry, owner.Address)

	entry.Must(s.Tagged(id, "a").WaitFor(domain.Handled("bank", "echo")))
	assert.EqualValues(t, 1, entry.Total("echo"))
	assert.Contains(t, entry.Members(), owner.Address)
}

func TestTimersMoveWithTheirPartition(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig.Node){"a leave": (*rig.Node).Leave, "a crash": (*rig.Node).Crash} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			type none struct{}
			kind := domain.Kind{Context: "bank", Name: "clock"}
			set, ring := domain.NewCommand[none](kind, "set", domain.MayCreate), domain.NewTimer[none](kind, "ring")
			rang, r := domain.NewEvent[none](kind, "rang"), rig.New(t)
			clocks := domain.NewAggregate(kind,
				domain.Handle(set, func(rig.Count, none) (domain.Events, error) {
					return domain.Events{}.And(ring.Set(time.Second, none{})), nil
				}),
				domain.OnTimer(ring, func(rig.Count, none) (domain.Events, error) { return rang.Of(none{}), nil }),
				domain.Apply(rang, func(count *rig.Count, _ none) { count.Total++ }))
			s := r.Service("bank", 2, func(config *troupe.Config) { config.Aggregates = append(config.Aggregates, clocks) })
			const count = 64
			for i := range count {
				s.Nodes[0].Must(set.To(fmt.Sprint(i), none{}))
			}
			s.Start(nil)
			s.AwaitAgreement()
			end(s.Nodes[0])
			s.Await("each timer to fire once", func() bool { return s.Stored(s.Store) == 2*count })
		})
	}
}

func TestRollingRestartFailsNoCommandAndCountsEachOnce(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, withEcho)
	// A restarted node has new ports, so each place in the cluster has a front that stays.
	var fronts []*rig.Proxy
	var urls []string
	for _, n := range s.Nodes {
		front := s.Proxy()
		front.Relay(n.Addresses().Public)
		fronts, urls = append(fronts, front), append(urls, "http://"+front.Address)
	}
	c, err := client.New(client.Config{URLs: urls})
	require.NoError(t, err)
	defer c.Close()

	load, enough := context.WithCancel(t.Context())
	defer enough()
	var acknowledged atomic.Int64
	senders := map[string]func() (int64, error){}
	for _, id := range s.RankedFor(8) {
		senders[id] = rig.Go(func() (sent int64, err error) {
			for ; err == nil && load.Err() == nil; sent++ {
				_, err = c.Send(t.Context(), s.Add.To(id, rig.Step{By: 1}))
				s.Change(func() { acknowledged.Add(1) })
			}
			return sent, err
		})
	}
	underLoad := func() {
		target := acknowledged.Load() + 50
		s.Await("more commands", func() bool { return acknowledged.Load() >= target })
	}
	for i, front := range fronts {
		underLoad()
		s.Nodes[i].Leave()
		front.Freeze()
		front.Relay(s.Start(nil).Addresses().Public)
		s.AwaitAgreement()
	}
	underLoad()
	enough()

	last := s.Live()[0]
	for id, sender := range senders {
		sent, err := sender()
		require.NoError(t, err)
		assert.Equal(t, sent, last.Total(id))
		_, err = last.Send(s.Within(rig.Patience), s.Add.To(id, rig.Step{Text: "last"}).WaitFor(domain.Handled("bank", "echo")))
		require.NoError(t, err)
	}
	assert.Equal(t, acknowledged.Load(), last.Total("echo"))
}

// awaitLoss returns once the node's channel knows that a peer is gone. A forward
// that is written before then is rightly unknown.
func awaitLoss(s *rig.Service, n *rig.Node, gone string) {
	s.T.Helper()
	s.Await(n.Name+" to lose "+gone, func() bool { return len(s.Logs("lost its connection", "node="+n.Name, "peer="+gone+" ")) > 0 })
}

// openChannels returns once each node's channels are usable.
func openChannels(s *rig.Service) {
	for _, owner := range s.Live() {
		id := s.RankedFor(1, owner)[0]
		for _, entry := range s.Live() {
			entry.Must(s.Add.To(id, rig.Step{})) // a no-op, which stores nothing
		}
	}
}

func TestNextCandidateAndThenTheEntryNodeStandInForTheDead(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	id, owner, next, entry := s.ThreeRanks()
	openChannels(s)

	owner.Crash()
	awaitLoss(s, entry, owner.Addresses().Internal)
	entry.Must(s.Tagged(id, "first"))
	s.RequireDecidedBy("first", next)
	require.Len(t, next.Members(), 3, "the stand-in still ranks the dead node first")

	next.Crash()
	awaitLoss(s, entry, next.Addresses().Internal)
	assert.EqualValues(t, 2, entry.Must(s.Tagged(id, "second")).Version)
	s.RequireDecidedBy("second", entry)
	assert.Equal(t, 2, s.Stored(s.Store))
}
