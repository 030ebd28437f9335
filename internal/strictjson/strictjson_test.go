package strictjson_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/strictjson"
)

func TestValidateRefusesAllButOneJSONValue(t *testing.T) {
	for _, text := range []string{
		``, `{`, `{}{}`, `{"a":1,}`, `1.0.1`, `+1`, `01`, `NaN`, `"a\c"`, "\"a\nb\"", "\"\xff\"", `"\ud800"`, `{"a":1,"\u0061":2}`,
	} {
		assert.ErrorContains(t, strictjson.Validate([]byte(text)), "invalid JSON", text)
	}
}

func TestUnmarshalNamesThePropertyAndNoGoType(t *testing.T) {
	for text, want := range map[string]string{
		`{"extra":1}`:    `unknown property "/extra"`,
		`{"Count":1}`:    `unknown property "/Count"`,
		`{"count":"1"}`:  `property "/count" has the wrong type`,
		`{"count":1000}`: `property "/count": value out of range`,
	} {
		var body struct {
			Count int8 `json:"count"`
		}
		assert.EqualError(t, strictjson.Unmarshal([]byte(text), &body), want)
	}
}

func TestUnmarshalKnownSkipsNewMembers(t *testing.T) {
	var audit Audit
	require.NoError(t, strictjson.UnmarshalKnown([]byte(`{"Since":1,"By":"ada"}`), &audit))
	require.Equal(t, Audit{By: "ada"}, audit)
}
