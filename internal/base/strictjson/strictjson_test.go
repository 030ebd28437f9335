package strictjson_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/strictjson"
)

func TestBodyMayComeUpToItsLimits(t *testing.T) {
	nested := func(levels int, core string) []byte {
		return []byte(`{"":` + strings.Repeat("[", levels-1) + core + strings.Repeat("]", levels-1) + "}")
	}
	require.NoError(t, strictjson.CheckBody(nested(strictjson.MaxDepth, `"[{\"[\\u0000\\"`)))
	require.NoError(t, strictjson.CheckBody(nested(2, strings.Repeat("{},", 200)+"1")))
	require.ErrorContains(t, strictjson.CheckBody(nested(strictjson.MaxDepth, `"]\\",[]`)), "nested deeper than 128")
}

func TestReplaceNULLeavesAllElse(t *testing.T) {
	assert.Equal(t, `["\ufffd\ufffd","\\u0000\\\ufffd\n"]`, string(strictjson.ReplaceNUL([]byte(`["\u0000\u0000","\\u0000\\\u0000\n"]`))))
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

func TestEmptyValuesKeepTheirMeaning(t *testing.T) {
	type edit struct {
		Nickname *string   `json:"nickname,omitempty"`
		Cash     *struct{} `json:"cash,omitempty"`
		Count    int       `json:"count,omitempty"`
		Tags     []string  `json:"tags"`
	}
	for text, value := range map[string]edit{`{"nickname":"","cash":{},"tags":[]}`: {new(""), &struct{}{}, 0, []string{}}, `{"tags":null}`: {}} {
		data, err := strictjson.Marshal(&value)
		require.NoError(t, err)
		assert.Equal(t, text, string(data))
	}
	var stored edit
	require.NoError(t, strictjson.Unmarshal([]byte(`{"count":0,"tags":[]}`), &stored), "the first release wrote this for a zero edit")
	assert.Equal(t, edit{Tags: []string{}}, stored)
}

func TestPointerThatWouldComeBackNilIsRefusedExceptInAState(t *testing.T) {
	value := &struct{ Tags *[]string }{new([]string)}
	_, err := strictjson.Marshal(value)
	require.EqualError(t, err, "Tags points to a value that is written as null, so it would come back nil")
	data, err := strictjson.MarshalState(value)
	require.NoError(t, err)
	assert.JSONEq(t, `{"Tags":null}`, string(data))
}
