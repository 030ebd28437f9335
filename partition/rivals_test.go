package partition_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

// rivals starts three nodes that each take themselves for the owner of
// everything, and that learn of each other only from their appends.
func rivals(t *testing.T) *rig.Service {
	t.Helper()
	return rig.New(t).Service("bank", 3, func(c *troupe.Config) {
		rig.Alone(c)
		c.Timeouts.Poll = time.Hour
	})
}

func neighbours(s *rig.Service, count int) []string {
	return s.IDs(count, func(id string) bool { return s.Partition(id) == 0 })
}

func TestRivalOwnersCommitEachRequestOnce(t *testing.T) {
	t.Parallel()
	s := rivals(t)
	ids := neighbours(s, 3)
	const shared, own = 40, 20
	var answers sync.Map // the version of each request, as first told
	var sending sync.WaitGroup
	for _, n := range s.Nodes {
		for _, id := range ids {
			sending.Go(func() {
				for i := range shared + own {
					requestID := fmt.Sprint("shared-", i)
					if i%3 == 0 {
						requestID = fmt.Sprint(n.Name, "-", i)
					}
					request := s.Add.To(id, rig.Step{By: 1}).WithRequestID(requestID)
					result, err := n.Send(t.Context(), request)
					for errors.Is(err, domain.ErrContended) {
						result, err = n.Send(t.Context(), request)
					}
					assert.NoError(t, err)
					first, _ := answers.LoadOrStore(id+requestID, result.Version)
					assert.Equal(t, first, result.Version)
				}
			})
		}
	}
	sending.Wait()
	for _, id := range ids {
		log := s.Log(id)
		require.Len(t, log, shared+3*own)
		for i, record := range log {
			told, _ := answers.LoadAndDelete(id + record.RequestID)
			require.EqualValues(t, i+1, record.Version)
			require.Equal(t, told, record.Version)
		}
		for _, n := range s.Nodes {
			assert.EqualValues(t, len(log), n.Total(id))
		}
	}
}

// beforeEachAppend has a rival write first, whenever a node is about to.
func beforeEachAppend(n *rig.Node, write func()) {
	n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
		if method == "Append" {
			write()
		}
		return call()
	})
}

func TestLosingEveryRaceForAnAggregateIsContended(t *testing.T) {
	t.Parallel()
	s := rivals(t)
	loser, winner := s.Nodes[0], s.Nodes[1]
	var wins atomic.Int64
	beforeEachAppend(loser, func() {
		_, err := winner.Send(t.Context(), s.Add.To("c", rig.Step{By: 1}))
		assert.NoError(t, err)
		wins.Add(1)
	})
	request := s.Add.To("c", rig.Step{By: 1000, Tag: "loser"}).WithRequestID("r")
	_, err := loser.Send(t.Context(), request)
	require.ErrorIs(t, err, domain.ErrContended)
	assert.Len(t, s.Deciders("loser"), 3)
	assert.Equal(t, wins.Load(), winner.Total("c"))

	loser.Store.Intercept(nil)
	assert.False(t, loser.Must(request).Duplicate)
}

func TestABusyRivalOnOtherAggregatesCostsNoAttempt(t *testing.T) {
	t.Parallel()
	s := rivals(t)
	ids, standIn, owner := neighbours(s, 2), s.Nodes[0], s.Nodes[1]
	beforeEachAppend(standIn, func() {
		_, err := owner.Send(t.Context(), s.Add.To(ids[0], rig.Step{By: 1}))
		assert.NoError(t, err)
	})
	for range 20 {
		standIn.Must(s.Add.To(ids[1], rig.Step{By: 1, Tag: "stand-in"}))
	}
	assert.Len(t, s.Deciders("stand-in"), 20)
	assert.EqualValues(t, 20, s.Nodes[2].Total(ids[1]))
}

func TestAnAnswerReflectsTheLogAndNotAStaleState(t *testing.T) {
	t.Parallel()
	s := rivals(t)
	stale, other := s.Nodes[0], s.Nodes[1]
	stale.Must(s.Add.To("c", rig.Step{By: 1}))
	goStale := func() domain.Result { return other.Must(s.Add.To("c", rig.Step{By: 10})) }

	goStale()
	assert.EqualValues(t, 3, stale.Must(s.Add.To("c", rig.Step{By: -5})).Version, "its old state would reject this")

	version := goStale().Version
	assert.Equal(t, version, stale.Must(s.Add.To("c", rig.Step{})).Version, "a no-op appends nothing")

	goStale()
	_, err := stale.Send(t.Context(), s.Add.To("c", rig.Step{By: -100}))
	require.ErrorContains(t, err, "only 26 left", "nor does a rejection without a request id")

	goStale()
	assert.EqualValues(t, 36, stale.Total("c"), "nor a read")

	first := goStale()
	again := stale.Must(s.Add.To("c", rig.Step{By: 10}).WithRequestID(first.RequestID))
	assert.True(t, again.Duplicate)
	assert.Equal(t, first.Version, again.Version)
	assert.Len(t, s.Log("c"), 7)
}

func TestANodeFarBehindForgetsWhatItHeld(t *testing.T) {
	t.Parallel()
	s := rivals(t)
	ids, behind, busy := neighbours(s, 3), s.Nodes[0], s.Nodes[1]
	behind.Must(s.Add.To(ids[0], rig.Step{By: 1}))
	var sending sync.WaitGroup
	for range 50 {
		sending.Go(func() {
			for range 100 { // more in all than an owner reads to catch up
				_, err := busy.Send(t.Context(), s.Add.To(ids[1], rig.Step{By: 1}))
				assert.NoError(t, err)
			}
		})
	}
	sending.Wait()
	busy.Must(s.Add.To(ids[0], rig.Step{By: 1}))

	behind.Must(s.Add.To(ids[2], rig.Step{By: 1})) // which moves its head past all that
	assert.EqualValues(t, 3, behind.Must(s.Add.To(ids[0], rig.Step{By: 1})).Version)
	assert.EqualValues(t, 5000, behind.Total(ids[1]))
}

func TestALoadThatARivalOvertookIsDoneAgain(t *testing.T) {
	t.Parallel()
	s := rivals(t)
	ids, slow, rival := neighbours(s, 2), s.Nodes[0], s.Nodes[1]
	slow.Must(s.Add.To(ids[1], rig.Step{By: 1}))
	read, deliver := make(chan struct{}), make(chan struct{})
	slow.Store.Intercept(func(_ context.Context, method string, call func() error) error {
		err := call()
		if method == "Load" {
			slow.Store.Intercept(nil)
			close(read)
			<-deliver
		}
		return err
	})
	wait := rig.Go(func() (domain.Result, error) { return slow.Send(t.Context(), s.Add.To(ids[0], rig.Step{By: 1})) })
	<-read
	rival.Must(s.Add.To(ids[0], rig.Step{By: 1}))
	// After the second of these, the slow node's head is past the rival's record.
	slow.Must(s.Add.To(ids[1], rig.Step{By: 1}))
	slow.Must(s.Add.To(ids[1], rig.Step{By: 1}))
	close(deliver)

	result, err := wait()
	require.NoError(t, err)
	assert.EqualValues(t, 2, result.Version)
}

func TestACommandThatIsDecidedAgainHasTheBodyThatWasSent(t *testing.T) {
	t.Parallel()
	s := rivals(t)
	addAll := domain.NewCommand[struct{ Steps []rig.Step }](s.Kind, "add-all")
	loser := s.Start(func(c *troupe.Config) {
		c.Aggregates = []domain.Definition{domain.NewAggregate(s.Kind,
			domain.Handle(addAll, func(_ int64, body struct{ Steps []rig.Step }) (domain.Events, error) {
				body.Steps[0].By *= 10
				return s.Added.Of(body.Steps[0]), nil
			}),
			domain.Apply(s.Added, func(total *int64, step rig.Step) { *total += step.By }))}
	})
	win := func() {
		_, err := s.Nodes[0].Send(t.Context(), s.Add.To("c", rig.Step{By: 1}))
		assert.NoError(t, err)
	}
	win()
	request := addAll.To("c", struct{ Steps []rig.Step }{[]rig.Step{{By: 1}}})
	loser.Must(request)
	beforeEachAppend(loser, sync.OnceFunc(win))
	loser.Must(request)
	assert.EqualValues(t, 1+10+1+10, s.Nodes[0].Total("c"))
}
