package stores

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store/pebble"
)

func TestCursorOfTheFeedHoldsOnACopy(t *testing.T) {
	s := rig.New(t).Service("bank", 0, rig.Portless)
	publishing := func(c *troupe.Config) { c.Aggregates[0] = s.Aggregate(s.Counter, "").Publishes(s.Added) }
	read := func(n *rig.Node, after domain.FeedCursor) (ids []string, cursors []domain.FeedCursor) {
		for event, err := range n.Feed(t.Context(), domain.Feed{After: after}) {
			require.NoError(t, err)
			ids, cursors = append(ids, event.ID), append(cursors, event.Cursor)
		}
		return ids, cursors
	}
	n := s.Start(publishing)
	for i := range 10 {
		n.Must(s.Add.To(fmt.Sprint(i), rig.Step{By: 1}))
	}
	ids, cursors := read(n, domain.FeedStart)
	n.Leave()

	target, err := pebble.Open(t.TempDir(), pebble.Options{Logger: s.Logger("target")})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, target.Close()) })
	_, err = Copy(t.Context(), s.Store, target, func(string, int64, int64) {})
	require.NoError(t, err)
	s.Store = target
	rest, _ := read(s.Start(publishing), cursors[3])
	require.Len(t, rest, 6)
	require.Equal(t, ids[4:], rest)
}
