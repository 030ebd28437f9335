package domain_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
)

func TestASchedulesTimes(t *testing.T) {
	// Each case has an instant, and then the times that follow it.
	for name, c := range map[string]struct{ rule, zone, times string }{
		"local midnight":      {"0 0 1 * *", "Europe/London", "2024-02-10T00:00Z 2024-03-01T00:00Z 2024-04-01T00:00+01:00"},
		"a skipped time":      {"30 1 * * *", "Europe/London", "2024-03-30T01:30Z 2024-03-31T02:00+01:00 2024-04-01T01:30+01:00"},
		"skipped times":       {"*/20 * * * *", "Europe/London", "2024-03-31T00:40Z 2024-03-31T02:00+01:00 2024-03-31T02:20+01:00"},
		"a repeated time":     {"30 1 * * *", "Europe/London", "2024-10-26T12:00Z 2024-10-27T01:30+01:00 2024-10-28T01:30Z"},
		"within a repeat":     {"30 1 * * *", "Europe/London", "2024-10-27T01:10Z 2024-10-28T01:30Z"},
		"a skipped midnight":  {"0 0 1 * *", "America/Asuncion", "2023-09-02T00:00Z 2023-10-01T01:00-03:00 2023-11-01T00:00-03:00"},
		"a repeated midnight": {"0 0 1 * *", "America/Havana", "2020-10-02T00:00Z 2020-11-01T00:00-04:00 2020-12-01T00:00-05:00"},
		"half an hour's jump": {"15 2 * * *", "Australia/Lord_Howe", "2024-10-05T00:00Z 2024-10-06T02:30+11:00 2024-10-07T02:15+11:00"},
		"a skipped day":       {"0 12 * * *", "Pacific/Apia", "2011-12-29T12:00-10:00 2011-12-31T00:00+14:00 2011-12-31T12:00+14:00"},
		"a distant jump":      {"30 2 8-14 3 *", "America/New_York", "2060-03-13T12:00Z 2060-03-14T03:00-04:00"},
		"the last day":        {"0 0 L * *", "UTC", "2024-01-31T00:00Z 2024-02-29T00:00Z 2024-03-31T00:00Z"},
		"leap days":           {"0 0 29 2 *", "UTC", "2096-02-29T00:00Z 2104-02-29T00:00Z"},
		"either day":          {"0 0 3 * MON", "UTC", "2024-01-01T00:00Z 2024-01-03T00:00Z 2024-01-08T00:00Z"},
	} {
		schedule, err := domain.NewSchedule(c.rule, c.zone)
		require.NoError(t, err, name)
		const layout = "2006-01-02T15:04Z07:00"
		times := strings.Fields(c.times)
		at, err := time.Parse(layout, times[0])
		require.NoError(t, err)
		for _, want := range times[1:] {
			at = schedule.Next(at)
			assert.Equal(t, want, at.Format(layout), name)
		}
	}
}

func TestABadScheduleIsRefusedWithItsCause(t *testing.T) {
	for rule, want := range map[string]string{
		"": "five fields", "* * * * * *": "five fields", "@every 1s": "five fields", "TZ=UTC * * * *": "five fields",
		"60 * * * *": "60", "*/0 * * * *": "step", "0 0 30 2 *": "never comes", ", * * * *": "five fields",
	} {
		_, err := domain.NewSchedule(rule, "UTC")
		assert.ErrorContains(t, err, want, rule)
	}
	for _, zone := range []string{"", "Local", "Europe/Atlantis"} {
		_, err := domain.NewSchedule("* * * * *", zone)
		assert.ErrorContains(t, err, "time zone", zone)
	}
}

// FuzzSchedule checks that any rule is refused, or always has a next time.
func FuzzSchedule(f *testing.F) {
	for _, rule := range []string{"0 0 1 * *", "*/7 1-3 L * mon,FRI", "30 2 29 feb ?", "0 0 31 2 *", ", * * * *", "5-1/0 * * * 7"} {
		f.Add(rule, uint32(2216163600))
	}
	f.Fuzz(func(t *testing.T, rule string, seconds uint32) {
		schedule, err := domain.NewSchedule(rule, "Europe/Berlin")
		if err != nil {
			return
		}
		after := time.Unix(int64(seconds), 0)
		next := schedule.Next(after)
		require.True(t, next.After(after), "%v follows %v", next, after)
		require.Zero(t, next.Second())
		require.True(t, next.Equal(schedule.Next(next.Add(-time.Second))), "it is due at %v, whenever one asks", next)
	})
}
