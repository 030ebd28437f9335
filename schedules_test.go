package troupe_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

// These tests sleep on the clock of a synctest bubble, which starts with the year 2000.

type (
	// chiming says what each firing does.
	chiming struct {
		How string `json:"how"`
	}
	chimes struct {
		Count int `json:"count"`
	}
)

var (
	clockKind  = domain.Kind{Context: "till", Name: "clock"}
	windClock  = domain.NewCommand[chiming](clockKind, "wind", domain.MayCreate)
	clockTimer = domain.NewTimer[chiming](clockKind, "chime").For("hall")
	chimed     = domain.NewEvent[struct{}](clockKind, "chimed")
	clocks     = domain.NewAggregate(clockKind,
		domain.Handle(windClock, func(_ chimes, c chiming) (domain.Events, error) {
			switch c.How {
			case "cancel":
				return clockTimer.Cancel(), nil
			case "once":
				return clockTimer.Set(time.Minute, c), nil
			case "zero":
				return clockTimer.Every(domain.Schedule{}, c), nil
			}
			schedule, err := domain.NewSchedule("*/2 * * * *", "Europe/London")
			return clockTimer.Every(schedule, c), err
		}),
		domain.OnTimer(clockTimer, func(s chimes, c chiming) (domain.Events, error) {
			switch {
			case c.How == "reject":
				return nil, domain.ErrRefused
			case c.How == "fail":
				return nil, errors.New("the spring is broken")
			case c.How == "idle":
				return nil, nil
			case c.How == "twice" && s.Count == 1:
				return chimed.Of(struct{}{}).And(clockTimer.Cancel()), nil
			}
			return chimed.Of(struct{}{}), nil
		}),
		domain.Apply(chimed, func(s *chimes, _ struct{}) { s.Count++ }),
	)
)

func withClocks(config *troupe.Config) {
	rig.Portless(config)
	config.Aggregates, config.Timeouts.Poll = append(config.Aggregates, clocks), 10*time.Second
}

// firingsOf returns the minute at which each firing of a clock was decided.
func firingsOf(s *rig.Service, id string) (minutes []int) {
	for _, record := range s.Records(s.Store, clockKind.Ref(id)) {
		if record.Command == "wow.timer.chime" {
			minutes = append(minutes, time.UnixMilli(record.Time).UTC().Minute())
		}
	}
	return minutes
}

func TestAScheduleRecursUntilItIsCancelledOrReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("till", 0, withClocks)
		n := s.Start(nil)
		for _, id := range []string{"plain", "reject", "idle", "twice", "cancel", "once"} {
			if n.Must(windClock.To(id, chiming{})); id != "cancel" && id != "once" {
				n.Must(windClock.To(id, chiming{id}))
			}
		}
		time.Sleep(2*time.Minute + time.Second)
		n.Must(windClock.To("cancel", chiming{"cancel"}))
		n.Must(windClock.To("once", chiming{"once"}))
		time.Sleep(7 * time.Minute)
		for id, want := range map[string][]int{
			"plain": {2, 4, 6, 8}, "reject": {2, 4, 6, 8}, "idle": {2, 4, 6, 8}, "twice": {2, 4}, "cancel": {2}, "once": {2, 3},
		} {
			assert.Equal(t, want, firingsOf(s, id), id)
		}
		rejected := s.Records(s.Store, clockKind.Ref("reject"))[2]
		assert.Empty(t, rejected.Rejection)
		assert.Contains(t, string(rejected.Events[0].Data), `"rejected":"wow.command.refused"`)

		_, err := n.Send(t.Context(), windClock.To("zero", chiming{"zero"}))
		require.ErrorContains(t, err, "needs a schedule from NewSchedule")
	})
}

func TestEachMissedTimeFiresOnceWhateverCrashesOrRaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("till", 0, withClocks)
		n := s.Start(nil)
		n.Must(windClock.To("a", chiming{}))
		time.Sleep(3 * time.Minute)
		n.Crash()
		time.Sleep(10 * time.Hour)
		n = s.Start(nil)
		s.Start(nil) // which takes itself for the owner too
		time.Sleep(6 * time.Minute)
		state, err := troupe.State(t.Context(), n.Node, clocks, "a")
		require.NoError(t, err)
		assert.Equal(t, (10*60+9)/2, state.Value.Count)
	})
}

func TestASkipDropsOneTimeAndNotTheSchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := rig.New(t).Service("till", 0, withClocks).Start(nil)
		n.Must(windClock.To("a", chiming{"fail"}))
		time.Sleep(time.Minute)
		for version := range int64(2) {
			time.Sleep(2 * time.Minute)
			parked, err := n.Parked(t.Context())
			require.NoError(t, err)
			require.Len(t, parked, 1)
			require.Equal(t, version+1, parked[0].Version, "the skipped firing has set the next")
			require.NoError(t, n.Skip(t.Context(), parked[0].Subscription, parked[0].Ref))
		}
	})
}
