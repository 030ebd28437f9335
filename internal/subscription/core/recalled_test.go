package core

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// recalling returns a way to begin sessions in one partition, and its saga.
func recalling(t *testing.T) (begin func() *session, _ *Subscription) {
	t.Helper()
	binding, err := declarations.Alone(declarations.NewSet("bank", nil, nil, nil))
	require.NoError(t, err)
	saga := &Subscription{Name: "bank/audit"}
	c := New(time.Unix(0, 0), Config{Partitions: 1, Sizes: DefaultSizes(), Filter: NewFilter([]*Subscription{saga}, binding)})
	c.sagas.partitions[0].owned = true
	return func() *session { return newSession(c.sagas.partitions[0], store.Cell{}, progress.Checkpoint{}) }, saga
}

// finishAndFail handles a commit whose call rests on a head of a new epoch, and ends the session before it is saved.
func finishAndFail(s *session, saga *Subscription, position uint64) {
	s.handled = append(s.handled, handled{saga, store.Head{Position: position}})
	s.bases.add(epoch{epoch: position}, store.Head{Position: position})
	s.fail(store.ErrConflict)
}

func TestWhatIsRecalledDoesNotGrowWhileSessionsKeepFailing(t *testing.T) {
	t.Parallel()
	begin, saga := recalling(t)
	const gap, kept = 10 * time.Second, int(recallTime / (10 * time.Second))
	for position := uint64(1); position <= 360; position++ {
		finishAndFail(begin(), saga, position)
		s := begin()
		s.now = s.now.Add(gap)
		(&sessionSave{session: s}).succeeded()

		require.GreaterOrEqual(t, s.recalled.len(), min(int(position), kept))
		require.LessOrEqual(t, s.recalled.len(), 2*(kept+1))
		require.LessOrEqual(t, len(s.recalled.newer.bases)+len(s.recalled.older.bases), 2*(kept+1))
	}
}

func TestARecalledCommitBringsTheHeadsThatItRestsOn(t *testing.T) {
	t.Parallel()
	for saves := range 2 {
		begin, saga := recalling(t)
		finishAndFail(begin(), saga, 7)
		s, commit := begin(), &store.Record{Head: store.Head{Position: 7}}
		for range saves {
			(&sessionSave{session: s}).succeeded()
		}

		require.True(t, s.takeRecalled(saga, commit))

		assert.Equal(t, bases{epoch{epoch: 7}: commit.Head}, s.restsOn())
		assert.False(t, s.takeRecalled(saga, commit))
	}
}
