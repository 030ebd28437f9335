// Package schema describes Go types in JSON Schema, as package strictjson reads
// and writes them.
//
// The inference of jsonschema-go is not used: it follows encoding/json, takes no
// notice of a type's own encoding, and fails on a type that holds itself.
package schema

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is a JSON Schema of draft 2020-12.
type Schema = jsonschema.Schema

// Set is the named schemas of one document.
type Set struct {
	Schemas map[string]*Schema

	prefix  string
	defined map[use]string
	taken   map[string]bool
}

// use is a type in one direction. The two differ: a reader takes an object with
// members missing but none unknown, and a writer leaves none out but may gain some.
type use struct {
	t     reflect.Type
	input bool
}

// NewSet returns a set whose references are prefix and a name.
func NewSet(prefix string) *Set {
	return &Set{Schemas: map[string]*Schema{}, prefix: prefix, defined: map[use]string{}, taken: map[string]bool{}}
}

// Input describes what a client may send for t: all that it admits is decoded.
// The named types in it are added to the set, as "qualifier.Name.input".
func (s *Set) Input(qualifier string, t reflect.Type) *Schema {
	return walker{set: s, qualifier: qualifier, input: true}.describe(t)
}

// Output describes what t is encoded as: it admits every value's JSON. The named
// types in it are added to the set, as "qualifier.Name".
func (s *Set) Output(qualifier string, t reflect.Type) *Schema {
	return walker{set: s, qualifier: qualifier}.place(t)
}

// Message is [Set.Output] for a message of the wire contract, which has no nil slices
// or maps. The schemas of some types are given.
func (s *Set) Message(qualifier string, t reflect.Type, given map[reflect.Type]Schema) *Schema {
	return walker{set: s, qualifier: qualifier, message: true, given: given}.describe(t)
}

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
	notInWord = regexp.MustCompile(`[^a-z0-9]+`)
)

// Add names a schema, and returns a reference to it. A name gets a number if it
// is taken, or would be once a generator has made an identifier of it.
func (s *Set) Add(name string, schema *Schema) (reference string) {
	base := strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	word := func() string { return notInWord.ReplaceAllString(strings.ToLower(name), "") }
	name = base
	for number := 2; s.taken[word()]; number++ {
		name = base + strconv.Itoa(number)
	}
	s.taken[word()], s.Schemas[name] = true, schema
	return s.prefix + name
}

// Resolve returns what a schema refers to, or else the schema itself.
func (s *Set) Resolve(schema *Schema) *Schema {
	if schema.Ref == "" {
		return schema
	}
	return s.Schemas[strings.TrimPrefix(schema.Ref, s.prefix)]
}
