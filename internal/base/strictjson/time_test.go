package strictjson_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/strictjson"
)

func TestTimeKeepsItsInstantInAZoneThatRFC3339CannotWrite(t *testing.T) {
	sent := sample{At: time.Date(1900, 1, 1, 0, 0, 0, 0, time.FixedZone("Amsterdam", 19*60+32))}
	data, err := strictjson.Marshal(&sent)
	require.NoError(t, err)
	assert.JSONEq(t, `{"At":"1899-12-31T23:40:28Z"}`, string(data))
}

// day parses a time by itself, out of the reach of the decoder's hooks.
type day struct{ start time.Time }

func (d day) MarshalText() ([]byte, error)     { return d.start.MarshalText() }
func (d *day) UnmarshalText(text []byte) error { return d.start.UnmarshalText(text) }

func TestDecodedTimeNeverGetsTheMachinesZone(t *testing.T) {
	type times struct {
		At    time.Time
		Maybe *time.Time
		List  []time.Time
		Map   map[time.Time]time.Time
		Day   day
	}
	// Go's parser picks the machine's zone for a time that has its offset.
	stamp := time.Date(2040, 3, 24, 9, 0, 0, 0, time.Local).Format(`"2006-01-02T15:04:05-07:00"`)
	var standard time.Time
	require.NoError(t, json.Unmarshal([]byte(stamp), &standard))
	require.Same(t, time.Local, standard.Location())

	data := strings.ReplaceAll(`{"At":@,"Maybe":@,"List":[@],"Map":{@:@},"Day":@}`, "@", stamp)
	for _, decode := range []func([]byte, any) error{strictjson.Unmarshal, strictjson.UnmarshalKnown, strictjson.CommandDecoderFor(reflect.TypeFor[times]())} {
		var got times
		require.NoError(t, decode([]byte(data), &got))
		require.Len(t, got.Map, 1)
		for _, at := range []time.Time{got.At, *got.Maybe, got.List[0], got.Map[got.At], got.Day.start} {
			assert.NotSame(t, time.Local, at.Location())
			assert.Equal(t, standard.Format(time.RFC3339), at.Format(time.RFC3339))
			assert.Equal(t, 100*24*time.Hour, at.AddDate(0, 0, 100).Sub(at))
		}
	}
}
