package partition_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
)

func TestPeerThatLacksTheAggregateOrCommandIsSteppedPast(t *testing.T) {
	t.Parallel()
	counter := rig.NewCounter("bank")
	for name, older := range map[string][]domain.Definition{
		"aggregate": nil,
		"command": {domain.NewAggregate(counter.Kind,
			domain.Handle(counter.Open, func(rig.Count, rig.Step) (domain.Events, error) { return nil, nil }),
			domain.Apply(counter.Added, func(*rig.Count, rig.Step) {}))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := rig.New(t).Service("bank", 2, nil)
			owner := s.Start(func(config *troupe.Config) { config.Service, config.Aggregates = "bank", older })
			s.AwaitAgreement()
			id := s.RankedFor(1, owner)[0]
			order := s.Order(id, s.Nodes...)
			order[2].Must(s.Tagged(id, "a"))
			s.RequireDecidedBy("a", order[1])
			assert.Equal(t, 1, s.Stored(s.Store))
		})
	}
}

func TestOwnersRejectionAndFailureAreRelayedUnchanged(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	id, owner, _, entry := s.ThreeRanks()
	for tag, failing := range map[string]struct {
		step rig.Step
		code domain.Code
	}{
		"rejected": {rig.Step{By: -1}, s.ErrNegative},
		"panicked": {rig.Step{By: 1, Fault: rig.PanicInDecide}, domain.ErrFailed},
	} {
		failing.step.Tag = tag
		answer := func(n *rig.Node) *domain.Error {
			_, err := n.Send(t.Context(), s.Add.To(id, failing.step))
			require.ErrorIs(t, err, failing.code)
			e, _ := errors.AsType[*domain.Error](err)
			return e.WithCause(nil)
		}
		assert.Equal(t, answer(owner), answer(entry))
		s.RequireDecidedBy(tag, owner, owner)
	}
	assert.Zero(t, s.Stored(s.Store))
	assert.EqualValues(t, 1, entry.Must(s.Tagged(id, "good")).Version)
}

func TestOwnerAtALimitAnswersBusyAndNoOneElseIsTried(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, func(config *troupe.Config) {
		config.Limits.CommandsPerAggregate, config.Limits.Commands = 1, 2
	})
	_, owner, _, entry := s.ThreeRanks()
	ids := s.RankedFor(3, owner)
	requireBusy := func(id, tag string) {
		for _, n := range s.Nodes {
			_, err := n.Send(t.Context(), s.Tagged(id, tag))
			require.ErrorIs(t, err, domain.ErrBusy)
			e, _ := errors.AsType[*domain.Error](err)
			assert.Equal(t, time.Second, e.RetryAfter)
		}
	}

	finishFirst := s.HoldInDecide(entry, ids[0], "first")
	requireBusy(ids[0], "aggregate full")
	finishSecond := s.HoldInDecide(entry, ids[1], "second")
	requireBusy(ids[2], "node full")
	finishFirst()
	finishSecond()
	require.Equal(t, 2, s.Stored(s.Store), "nothing was queued")

	for id, tag := range map[string]string{ids[0]: "aggregate full", ids[2]: "node full"} {
		assert.False(t, entry.Must(s.Tagged(id, tag)).Duplicate)
		s.RequireDecidedBy(tag, owner)
	}
}

func TestForwardedBodiesSurviveWhateverTheyHold(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	id, owner, _, entry := s.ThreeRanks()
	padding := strings.Repeat("x", message.MaxBody-len(`{"tag":"largest","text":""}`))
	for tag, sent := range map[string]struct{ body, text string }{
		"lines":   {"{\n\"tag\": \"lines\",\r\n\"text\": \"a\\nb\\u0014\"\n}\n", "a\nb\x14"},
		"member":  {`{"tag":"member","text":",\"body\":{}}"}`, `,"body":{}}`},
		"largest": {`{"tag":"largest","text":"` + padding + `"}`, padding},
	} {
		status, answer, err := entry.Post(t.Context(), "/bank/counter/"+id+"/add", sent.body, nil)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, status, answer)
		s.RequireDecidedBy(tag, owner)
		state, err := troupe.State(t.Context(), entry.Node, entry.Aggregate, id)
		require.NoError(t, err)
		assert.Equal(t, sent.text, state.Value.Text)
	}
	assert.Equal(t, 3, s.Stored(s.Store))
}

func TestCommandAndStateTooLargeForALineWorkThroughAnyNode(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	id, _, _, entry := s.ThreeRanks()
	text := strings.Repeat("x", message.MaxSize-len(`{"by":1,"tag":"huge","text":""}`))
	entry.Must(s.Add.To(id, rig.Step{By: 1, Tag: "huge", Text: text}))
	s.RequireDecidedBy("huge", entry)
	for _, n := range s.Nodes {
		state, err := troupe.State(t.Context(), n.Node, n.Aggregate, id)
		require.NoError(t, err)
		assert.Len(t, state.Value.Text, len(text))
	}
	assert.Equal(t, 1, s.Stored(s.Store))
	assert.Empty(t, s.Logs("lost its connection"))
}

func TestSlowCommandHoldsUpNoOtherOnItsConnection(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	_, owner, _, entry := s.ThreeRanks()
	ids := s.RankedFor(2, owner)
	finish := s.HoldInDecide(entry, ids[0], "slow")
	results := make([]func() (domain.Result, error), 50)
	for i := range results {
		results[i] = s.SendInBackground(entry, s.Tagged(ids[1], fmt.Sprint(i)))
	}
	for i, await := range results {
		result, err := await()
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint(i), s.Log(ids[1])[result.Version-1].RequestID, "each sender gets its own version")
		s.RequireDecidedBy(fmt.Sprint(i), owner)
	}
	finish()
	assert.Equal(t, len(results)+1, s.Stored(s.Store))
	s.Await("one connection for each pair", func() bool { return len(s.Logs("a peer opened a channel")) == 6 })
}

func TestOwnerCommitsForAClientThatHasDisconnected(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	id, owner, _, entry := s.ThreeRanks()
	release := s.Hold("a")
	ctx, disconnect := context.WithCancel(t.Context())
	post := rig.Go(func() (string, error) {
		_, answer, err := entry.Post(ctx, "/bank/counter/"+id+"/add", `{"by":1,"tag":"a"}`, nil)
		return answer, err
	})
	s.AwaitDecision("a")
	disconnect()
	_, err := post()
	require.ErrorIs(t, err, context.Canceled)
	release()
	assert.EqualValues(t, 1, entry.Total(id))
	s.RequireDecidedBy("a", owner)
}
