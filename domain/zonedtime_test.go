package domain_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
)

func TestStoredZonedTimeDoesNotDependOnTheMachinesRules(t *testing.T) {
	for _, stamp := range [][2]string{
		{"2027-07-01T09:00:00+01:00", "Europe/Berlin"}, // as if summer time had been abolished
		{"2027-07-01T09:00:00.5-03:30", "Atlantic/Atlantis"},
		{"0001-01-01T00:00:00Z", "UTC"},
	} {
		stored := `"` + stamp[0] + "[" + stamp[1] + `]"`
		var zoned domain.ZonedTime
		require.NoError(t, strictjson.Unmarshal([]byte(stored), &zoned))
		assert.Equal(t, stamp, [2]string{zoned.Time().Format(time.RFC3339Nano), zoned.Zone()})
		assert.Equal(t, stamp[1] == "UTC", zoned == domain.ZonedTime{})
		again, err := json.Marshal(zoned)
		require.NoError(t, err)
		assert.Equal(t, stored, string(again))
	}
}

func TestCommandWithABadZonedTimeIsRefused(t *testing.T) {
	type plan struct{ At []domain.ZonedTime }
	decode := strictjson.CommandDecoderFor(reflect.TypeFor[plan]())
	const malformed = "is not a time with a zone"
	for text, cause := range map[string]string{
		"2027-07-01T09:00:00+02:00[Europe/Berlim]":            `"/At/0": "Europe/Berlim" is not the name of a time zone`,
		"2027-07-01T09:00:00+02:00":                           malformed,
		"2027-07-01T09:00:00[Europe/Berlin]":                  malformed,
		"2027-07-01T09:00:00+02:00[Europe/Berlin":             malformed,
		"2027-07-01T09:00:00+24:00[Europe/Berlin]":            malformed,
		"2027-07-01T09:00:00.1234567891+02:00[Europe/Berlin]": malformed,
		"2027-07-01T09:00:00+02:00[Local]":                    malformed,
		"2027-07-01T09:00:00+02:00[localtime]":                malformed,
	} {
		assert.ErrorContains(t, decode([]byte(`{"At":["`+text+`"]}`), new(plan)), cause, text)
	}
}

func TestZonedTimeThatCannotBeStoredIsNotMade(t *testing.T) {
	last := time.Date(9999, 12, 31, 12, 0, 0, 0, time.UTC)
	for _, zone := range []string{"", "Local", "Mars/Olympus"} {
		_, err := domain.NewZonedTime(last, zone)
		require.ErrorContains(t, err, "is not the name of a time zone")
	}
	_, err := domain.NewZonedTime(time.Date(1850, 1, 1, 0, 0, 0, 0, time.UTC), "Europe/Berlin")
	require.ErrorContains(t, err, "whole minutes")
	zoned, err := domain.NewZonedTime(last, "Europe/Berlin")
	require.NoError(t, err)
	_, err = zoned.AddDate(0, 0, 1)
	require.ErrorContains(t, err, "a year from 0 to 9999")
}

// FuzzZonedTime checks that a text is refused, or comes back as the same value.
func FuzzZonedTime(f *testing.F) {
	for _, text := range []string{"2040-03-24T09:00:00+01:00[Europe/Berlin]", "0000-01-01T00:00:00.1230+23:59[UTC]", "9999-12-31T23:59:59-00:00[Etc/GMT+1]"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var once, again domain.ZonedTime
		if once.UnmarshalText(text) != nil {
			return
		}
		require.NoError(t, again.UnmarshalText([]byte(once.String())))
		require.Equal(t, once, again)
	})
}
