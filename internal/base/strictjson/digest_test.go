package strictjson_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe/troupe/internal/base/strictjson"
)

func digest(t require.TestingT, text string) uint64 {
	require.NoError(t, strictjson.Validate([]byte(text)), text)
	sum, err := strictjson.Digest([]byte(text))
	require.NoError(t, err, text)
	return sum
}

func TestDigestNeverChanges(t *testing.T) {
	for text, want := range map[string]uint64{
		`{}`:            0x7d98137ea1dbed08,
		`{"amount":10}`: 0x07f82251d113da55,
		`{"a":[1.50,true,null,{"é":"\n"}],"b":""}`:    0x87f82f48e9fbcdd8,
		`{"long":"` + strings.Repeat("x", 300) + `"}`: 0xa8136a2d34610049,
	} {
		assert.Equal(t, want, digest(t, text), text)
	}
}

var anyWord = rapid.StringOfN(rapid.RuneFrom([]rune("a1\"\\/,:]} \né😀")), 0, 3, -1)

func anyObject(depth int) *rapid.Generator[any] {
	return rapid.MapOfN(anyWord, anyValue(depth), 0, 3).AsAny()
}

func anyValue(depth int) *rapid.Generator[any] {
	leaf := rapid.OneOf(anyWord.AsAny(), rapid.SampledFrom([]any{nil, true, false, 0, 1, -1.5}))
	if depth == 0 {
		return leaf
	}
	return rapid.OneOf(leaf, anyObject(depth-1), rapid.SliceOfN(anyValue(depth-1), 0, 3).AsAny())
}

// spell writes a value with random spacing, order of members and escapes.
func spell(t *rapid.T, value any) string {
	text, parts := fmt.Sprint(value), []string{}
	switch value := value.(type) {
	case nil:
		text = "null"
	case string:
		for _, r := range value {
			if r >= ' ' && rapid.Bool().Draw(t, "short") {
				parts = append(parts, strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(string(r)))
				continue
			}
			for _, unit := range utf16.AppendRune(nil, r) {
				parts = append(parts, fmt.Sprintf(`\u%04x`, unit))
			}
		}
		text = `"` + strings.Join(parts, "") + `"`
	case []any:
		for _, element := range value {
			parts = append(parts, spell(t, element))
		}
		text = "[" + strings.Join(parts, ",") + "]"
	case map[string]any:
		for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(value))).Draw(t, "order") {
			parts = append(parts, spell(t, name)+":"+spell(t, value[name]))
		}
		text = "{" + strings.Join(parts, ",") + "}"
	}
	space := rapid.SampledFrom([]string{"", " ", "\r\n\t"})
	return space.Draw(t, "before") + text + space.Draw(t, "after")
}

func TestDigestDependsOnTheValueAlone(t *testing.T) {
	objects, canonicalOf := anyObject(2), map[uint64]string{}
	rapid.Check(t, func(t *rapid.T) {
		value := objects.Draw(t, "value")
		canonical, err := strictjson.Marshal(value)
		require.NoError(t, err)
		sum := digest(t, string(canonical))
		require.Equal(t, sum, digest(t, spell(t, value)))
		if other, taken := canonicalOf[sum]; taken {
			require.Equal(t, other, string(canonical))
		}
		canonicalOf[sum] = string(canonical)
	})
}

func TestDigestTellsNearValuesApart(t *testing.T) {
	seen := map[uint64]string{}
	for value := range strings.FieldsSeq(`1 1.0 "1" null "null" "" [] {} [[]] [{}] [1,2] [2,1] [12] [[1],2] [1,[2]] [[1,2]]
		["a","b"] ["ab"] {"a":"b"} {"b":"a"} {"a":"a"} {"b":"b"} {"a":1,"b":2} {"a":2,"b":1} {"a":{"b":1}} {"a":{},"b":1} "\n" "\\n"`) {
		sum := digest(t, `{"v":`+value+`}`)
		assert.NotContains(t, seen, sum, "%s and %s", value, seen[sum])
		seen[sum] = value
	}
}

func nested(depth int) string {
	return `{"v":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

func TestDigestRefusesWhatNoCommandMayHold(t *testing.T) {
	digest(t, nested(strictjson.MaxDepth))
	digest(t, `{"v":"\\u0000"}`)
	for text, want := range map[string]string{
		`[]`:                            "not a JSON object",
		`{"v":["\u0000"],"w":1}`:        `\u0000`,
		`{"\u0000":1}`:                  `\u0000`,
		nested(strictjson.MaxDepth + 1): "nested deeper than 128",
	} {
		_, err := strictjson.Digest([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzDigestOfValidJSON(f *testing.F) {
	for _, seed := range []string{
		``, `{`, `{"`, `{"a\`, `7`, `"}"`, ` { } `, `{"":""}`, `{"\\":"\""}`, `{"\u0000":{"a":[1]}}`,
		`{"a":-0.1e+9,"b":[true,{"c":null}]}`, `{"a":"\ud83d\ude00"}`, nested(200), nested(20000),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if strictjson.Validate(data) != nil {
			return
		}
		sum, err := strictjson.Digest(data)
		padded, paddedErr := strictjson.Digest(slices.Concat([]byte(" "), data, []byte("\n")))
		require.Equal(t, err, paddedErr)
		require.Equal(t, sum, padded)
	})
}
