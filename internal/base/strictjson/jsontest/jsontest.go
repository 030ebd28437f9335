// Package jsontest has the shared table of bad JSON texts that every reader of outside input must refuse.
package jsontest

import (
	"regexp"
	"strings"
)

// Bad is a text with one fault.
type Bad struct {
	Name, Text string
	// Cause is a part of what the refusal must say.
	Cause string
}

// Spoil returns variants of a good object, each with one kind of fault. The argument integer names a member of the
// object that holds an integer. The object must have no member "text".
func Spoil(good, integer string) []Bad {
	withText := func(value string) string { return `{"text":` + value + "," + good[1:] }
	member := regexp.MustCompile(`"` + integer + `":[0-9]+`)
	withInteger := func(value string) string { return member.ReplaceAllLiteralString(good, `"`+integer+`":`+value) }
	const syntax, surrogate, repeated, noObject = "invalid JSON", "surrogate", "duplicate object member name", "not a JSON object"
	return []Bad{
		{"cut off", good[:len(good)-1], syntax},
		{"trailing comma", good[:len(good)-1] + ",}", syntax},
		{"trailing value", good + "{}", syntax},
		{"trailing text", good + " x", syntax},
		{"two points", withText("1.0.1"), syntax},
		{"plus", withText("+1"), syntax},
		{"leading zero", withText("01"), syntax},
		{"NaN", withText("NaN"), syntax},
		{"unknown escape", withText(`"a\c"`), syntax},
		{"raw control character", withText("\"a\x01\""), syntax},
		{"raw tab", withText("\"a\tb\""), syntax},
		{"repeated key", withText(`"a","text":"a"`), repeated},
		{"repeated key, escaped", withText(`"a","\u0074ext":"b"`), repeated},
		{"repeated key, nested", withText(`[{"a":1,"a":1}]`), repeated},
		{"invalid UTF-8", withText("\"\xff\""), "UTF-8"},
		{"surrogate in UTF-8", withText("\"\xed\xa0\x80\""), "UTF-8"},
		{"lone high surrogate", withText(`"\ud800 and more"`), surrogate},
		{"lone low surrogate", withText(`"\udc00 and more"`), surrogate},
		{"NUL", withText(`"\\\u0000"`), `\u0000`},
		{"NUL in a key", withText(`{"\u0000":1}`), `\u0000`},
		{"deep", withText(strings.Repeat("[", 200) + strings.Repeat("]", 200)), "nested deeper"},
		{"array", "[[]]", noObject},
		{"string", `"{}"`, noObject},
		{"null", "null", noObject},
		{"integer too large", withInteger("18446744073709551616"), "out of range"},
		{"fraction for an integer", withInteger("1.5"), "not an integer"},
		{"string for an integer", withInteger(`"1"`), "wrong type"},
	}
}
