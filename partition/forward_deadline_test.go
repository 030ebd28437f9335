package partition_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/wire"
)

// timeToArrive is a deadline by which even a starved owner has begun to decide.
const timeToArrive = 2 * time.Second

func TestForwardBehindASlowLoadIsWithdrawnInsteadOfUnknown(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, func(config *troupe.Config) {
		config.Timeouts.Forward, config.Timeouts.Grace = 200*time.Millisecond, rig.Patience
	})
	id, owner, _, entry := s.ThreeRanks()
	slow, hurry := context.WithCancel(t.Context())
	owner.Store.Intercept(func(_ context.Context, method string, call func() error) error {
		if method == "Load" {
			<-slow.Done()
		}
		return call()
	})

	_, err := entry.Send(s.Within(rig.Patience), s.Tagged(id, "withdrawn"))
	require.ErrorIs(t, err, domain.ErrBusy)
	hurry()
	assert.EqualValues(t, 1, owner.Must(s.Tagged(id, "later")).Version)
	s.RequireDecidedBy("withdrawn")
	assert.Equal(t, 1, s.Stored(s.Store))
}

func TestOwnerThatOutlastsTheGraceCommitsAndARetryFindsIt(t *testing.T) {
	t.Parallel()
	const grace = 200 * time.Millisecond
	s := rig.New(t).Service("bank", 3, func(config *troupe.Config) {
		config.Timeouts.Forward, config.Timeouts.Grace = timeToArrive, grace
	})
	id, owner, _, entry := s.ThreeRanks()
	release := s.Hold("a")
	start := time.Now()
	_, err := entry.Send(s.Within(rig.Patience), s.Tagged(id, "a"))
	require.ErrorIs(t, err, domain.ErrUnknown)
	assert.GreaterOrEqual(t, time.Since(start), timeToArrive+grace)
	assert.NotContains(t, err.Error(), owner.Addresses().Internal)

	release()
	for _, n := range s.Nodes {
		retry := n.Must(s.Tagged(id, "a"))
		assert.True(t, retry.Duplicate)
		assert.EqualValues(t, 1, retry.Version)
	}
	s.RequireDecidedBy("a", owner)
	assert.Equal(t, 1, s.Stored(s.Store))
}

func TestClientIsAnsweredAtItsOwnDeadlineAndTheOwnerStillCommits(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, func(config *troupe.Config) { config.Timeouts.Grace = time.Hour })
	id, owner, _, entry := s.ThreeRanks()
	release := s.Hold("a")
	status, answer, err := entry.Post(s.Within(rig.Patience), "/bank/counter/"+id+"/add", `{"by":1,"tag":"a"}`,
		http.Header{wire.HeaderWaitTimeout: {timeToArrive.String()}})
	require.NoError(t, err)
	require.Equal(t, http.StatusGatewayTimeout, status, answer)

	release()
	assert.EqualValues(t, 1, entry.Total(id))
	s.RequireDecidedBy("a", owner)
	assert.Equal(t, 1, s.Stored(s.Store))
}

func TestOwnerThatCrashesWhileDecidingLeavesTheOutcomeUnknown(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	id, owner, _, entry := s.ThreeRanks()
	s.Hold("a")
	result := s.SendInBackground(entry, s.Tagged(id, "a"))
	s.AwaitDecision("a")
	owner.Crash()

	_, err := result()
	require.ErrorIs(t, err, domain.ErrUnknown)
	assert.NotContains(t, err.Error(), "127.0.0.1")
	s.RequireDecidedBy("a", owner)
	assert.Zero(t, s.Stored(s.Store))
}
