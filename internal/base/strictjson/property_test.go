package strictjson_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/harness/valuetest"
)

// eachValue checks a pointer to a value of a generated type for each seed. It
// fails unless most are accepted, so that refusing everything does not pass.
func eachValue(t *testing.T, check func(t *testing.T, typ reflect.Type, sent any) (accepted bool)) {
	t.Helper()
	const seeds = 3000
	var seed uint64
	var typ reflect.Type
	defer func() {
		if t.Failed() {
			t.Logf("seed %d, type %v", seed, typ)
		}
	}()
	accepted := 0
	for seed = range seeds {
		g := valuetest.New(seed)
		typ = g.Struct(3)
		require.NoError(t, strictjson.CheckType(typ))
		sent := reflect.New(typ).Interface()
		if g.Fill(sent); check(t, typ, sent) {
			accepted++
		}
	}
	assert.Greater(t, accepted, seeds*3/4)
}

func decodeWith(t *testing.T, decode func([]byte, any) error, typ reflect.Type, data []byte) any {
	t.Helper()
	back := reflect.New(typ).Interface()
	require.NoError(t, decode(data, back), "%s", data)
	return back
}

// parse keeps the digits of numbers, which a comparison of floats would not see.
func parse(t *testing.T, data []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}

func TestWhatIsEncodedComesBackEqualAndAgreesWithEncodingJSON(t *testing.T) {
	t.Parallel()
	eachValue(t, func(t *testing.T, typ reflect.Type, sent any) bool {
		standard, err := json.Marshal(sent)
		require.NoError(t, err)
		data, err := strictjson.EncoderFor(typ)(sent)
		if err != nil {
			require.ErrorContains(t, err, "would come back nil")
			require.Error(t, valuetest.Diff(sent, decodeWith(t, strictjson.Unmarshal, typ, standard)), "it was refused for nothing")
			return false
		}
		require.Equal(t, parse(t, standard), parse(t, data))
		for _, decode := range []func([]byte, any) error{strictjson.DecoderFor(typ), strictjson.CommandDecoderFor(typ), strictjson.UnmarshalKnown} {
			require.NoError(t, valuetest.Diff(sent, decodeWith(t, decode, typ, data)), "%s", data)
			require.NoError(t, valuetest.Diff(sent, decodeWith(t, decode, typ, standard)), "%s", standard)
		}
		return true
	})
}

func TestWhatIsTakenForExactComesBackEqual(t *testing.T) {
	t.Parallel()
	eachValue(t, func(t *testing.T, typ reflect.Type, sent any) bool {
		data, err := strictjson.MarshalExact(sent)
		if err != nil {
			require.Regexp(t, `^F\d`, err.Error(), "it names no field")
			return false
		}
		back := decodeWith(t, strictjson.Unmarshal, typ, data)
		require.NoError(t, valuetest.Diff(sent, back), "%s", data)
		require.NoError(t, valuetest.Diff(back, sent), "%s", data)
		return true
	})
}

func TestDigestsOfCommandsAreEqualJustIfTheirValuesAre(t *testing.T) {
	t.Parallel()
	others := valuetest.New(0)
	eachValue(t, func(t *testing.T, typ reflect.Type, sent any) bool {
		other := reflect.New(typ).Interface()
		others.Fill(other)
		data, err := strictjson.Marshal(sent)
		otherData, otherErr := strictjson.Marshal(other)
		if err != nil || otherErr != nil {
			return false
		}
		digest := func(typ reflect.Type, data []byte) uint64 {
			return strictjson.DigesterFor(typ)(decodeWith(t, strictjson.CommandDecoderFor(typ), typ, data))
		}
		a, b := decodeWith(t, strictjson.Unmarshal, typ, data), decodeWith(t, strictjson.Unmarshal, typ, otherData)
		equal := valuetest.Diff(a, b) == nil || valuetest.Diff(b, a) == nil
		require.Equal(t, equal, digest(typ, data) == digest(typ, otherData), "%s and %s", data, otherData)

		grown := []reflect.StructField{{Name: "Added", Type: others.Struct(2)}}
		for field := range typ.Fields() {
			grown = append(grown, field)
		}
		reordered, err := json.MarshalIndent(parse(t, data), "", " ")
		require.NoError(t, err)
		require.Equal(t, digest(typ, data), digest(reflect.StructOf(grown), reordered), "%s", data)
		return true
	})
}
