package strictjson_test

import (
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/base/strictjson/jsontest"
)

// anyText includes control characters, what HTML escapes, and invalid UTF-8.
var anyText = rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("\x00\x14\"\\/<>&\u2028\x7f"))),
	rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 3), func(raw []byte) string { return string(raw) }))

// drawFlat returns a pointer to a random value of a random struct type.
func drawFlat(t *rapid.T) reflect.Value {
	type label string
	values := rapid.SliceOfN(rapid.OneOf(
		anyText.AsAny(), rapid.Make[label]().AsAny(), rapid.Bool().AsAny(), rapid.Int8().AsAny(), rapid.Int64().AsAny(),
		rapid.Uint8().AsAny(), rapid.Uint64().AsAny(), rapid.Uintptr().AsAny(), rapid.Make[time.Duration]().AsAny(),
		rapid.Make[Audit]().AsAny(),
	), 0, 4).Draw(t, "values")
	fields := make([]reflect.StructField, len(values))
	for i, value := range values {
		fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: reflect.TypeOf(value)}
		if tag := rapid.StringMatching(`|[a-c_][a-c_0-9é-]?|F0|[a-c],omit(zero|empty)`).Draw(t, "tag"); tag != "" {
			fields[i].Tag = reflect.StructTag(`json:"` + tag + `"`)
		}
	}
	pointer := reflect.New(reflect.StructOf(fields))
	for i, value := range values {
		pointer.Elem().Field(i).Set(reflect.ValueOf(value))
	}
	return pointer
}

func TestEncoderForEqualsMarshal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			pointer := drawFlat(t)
			want, wantErr := strictjson.Marshal(pointer.Interface())
			got, err := strictjson.EncoderFor(pointer.Type().Elem())(pointer.Interface())
			require.Equal(t, wantErr, err)
			require.Equal(t, string(want), string(got))
		}
	})
}

// mangle replaces a few bytes with what JSON's syntax turns on.
func mangle(t *rapid.T, data []byte) []byte {
	pieces := rapid.SampledFrom([]string{"", " ", "\n", "\x0b", "0", "9", "99999999999999999999", "-", ".5", "e1", `"`, `\`, ",", ":", "}", "null", "true", "\xff", "é"})
	for range rapid.IntRange(0, 2).Draw(t, "changes") {
		at := rapid.IntRange(0, len(data)).Draw(t, "at")
		data = slices.Replace(data, at, min(at+rapid.IntRange(0, 1).Draw(t, "removed"), len(data)), []byte(pieces.Draw(t, "piece"))...)
	}
	return data
}

func TestDecoderForEqualsUnmarshal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			pointer := drawFlat(t)
			flat := pointer.Type().Elem()
			decode := strictjson.DecoderFor(flat)
			encoded, _ := strictjson.Marshal(pointer.Interface())
			for range 20 {
				data, want, got := mangle(t, slices.Clone(encoded)), reflect.New(flat).Interface(), reflect.New(flat).Interface()
				require.Equal(t, strictjson.Unmarshal(data, want), decode(data, got), "%q", data)
				require.Equal(t, want, got, "%q", data)
			}
		}
	})
}

type everyFlatKind struct {
	Text   string `json:"text"`
	By     int64  `json:"by"`
	Small  int8   `json:"a-b"`
	Count  uint64
	Octet  uint8
	Urgent bool
}

func FuzzFlatDecoder(f *testing.F) {
	for _, good := range []string{
		`{"text":"a","by":-9223372036854775807,"a-b":-128,"Count":9999999999999999999,"Octet":255,"Urgent":true}`,
		"{ \"text\": \"eight or more\", \"by\": -0,\r\n\t\"a-b\": 127, \"Count\": 0, \"Octet\": 0, \"Urgent\": false }\n",
	} {
		f.Add(good)
	}
	for _, bad := range jsontest.Spoil(`{"by":1,"a-b":1,"Count":1,"Octet":1,"Urgent":true}`, "by") {
		f.Add(bad.Text)
	}
	flat := reflect.TypeFor[everyFlatKind]()
	decode, encode := strictjson.DecoderFor(flat), strictjson.EncoderFor(flat)
	f.Fuzz(func(t *testing.T, text string) {
		var want, got everyFlatKind
		require.Equal(t, strictjson.Unmarshal([]byte(text), &want), decode([]byte(text), &got))
		require.Equal(t, want, got)

		got.Text = text
		general, wantErr := strictjson.Marshal(&got)
		quick, err := encode(&got)
		require.Equal(t, wantErr, err)
		require.Equal(t, general, quick)
	})
}

func TestWrittenTextEqualsTheLibrarysForAnyByteAnywhere(t *testing.T) {
	for at := range 18 {
		for c := range 256 {
			text := []byte("plain text, twice over")
			text[at] = byte(c)
			want, _ := jsontext.AppendQuote(nil, text) // with replacements
			require.EqualValues(t, want, strictjson.Writer(nil).Text("", string(text)))
		}
	}
}

func TestFlatValueEqualsItsDecodedCopy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pointer := drawFlat(t)
		flat := pointer.Type().Elem()
		encoded, err := strictjson.EncoderFor(flat)(pointer.Interface())
		if err != nil || strictjson.CheckType(flat) != nil {
			t.Skip("it never reaches a handler")
		}
		decoded := reflect.New(flat).Interface()
		require.True(t, strictjson.IsFlat(flat))
		require.NoError(t, strictjson.Unmarshal(encoded, decoded))
		require.Equal(t, pointer.Interface(), decoded)
	})
}

type rounded int

func (r rounded) IsZero() bool { return r < 10 }

func TestWhatMayDifferFromItsDecodedCopyIsNotFlat(t *testing.T) {
	for _, value := range []any{
		struct{ Shared []int }{},
		struct{ Shared *int }{},
		map[string]int{},
		struct{ At time.Time }{},
		0.5, strictjson.Number("1"), colour(1), checked(""), rounded(0),
	} {
		assert.False(t, strictjson.IsFlat(reflect.TypeOf(value)), "%T", value)
	}
}
