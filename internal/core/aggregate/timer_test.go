package aggregate

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/model"
)

func TestEveryDueTimeCanBeShown(t *testing.T) {
	now := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	for at, want := range map[time.Time]string{
		now.Add(time.Nanosecond): "2027-01-02T00:00:00.001Z",
		time.Unix(-1<<60, 0):     "2027-01-02T00:00:00Z",
		time.Unix(1<<60, 0):      "9999-12-31T23:59:59.999Z",
		time.Date(9999, 12, 31, 23, 0, 0, 0, time.FixedZone("", -7200)): "9999-12-31T23:59:59.999Z",
	} {
		text, err := time.UnixMilli(dueOf(&model.Timer{At: at}, now)).UTC().MarshalText()
		require.NoError(t, err)
		assert.Equal(t, want, string(text))
	}
	assert.Equal(t, 9999, DueTime(math.MaxInt64).Year(), "format 1 stored such times")
}
