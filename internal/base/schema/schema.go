// Package schema describes Go types in JSON Schema, as package strictjson reads
// and writes them.
//
// It does not use the inference of jsonschema-go, which follows encoding/json, ignores a type's own encoding, and
// fails on recursive types.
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

// Set holds the named schemas of one document.
type Set struct {
	Schemas map[string]*Schema

	prefix  string
	defined map[use]string
	taken   map[string]bool
}

// use is a type as either input or output, which have different schemas. An input may lack members but may not have
// unknown ones. An output has all members, and may gain more in later builds.
type use struct {
	t     reflect.Type
	input bool
}

// NewSet returns a set whose references are prefix and a name.
func NewSet(prefix string) *Set {
	return &Set{Schemas: map[string]*Schema{}, prefix: prefix, defined: map[use]string{}, taken: map[string]bool{}}
}

// Input describes what a client may send for t: every value that the schema accepts can be decoded. The named types
// in it are added to the set, as "qualifier.Name.input".
func (s *Set) Input(qualifier string, t reflect.Type) *Schema {
	return walker{set: s, qualifier: qualifier, input: true}.describe(t)
}

// Output describes how t is encoded: the schema accepts the JSON of every value. The named types in it are added to
// the set, as "qualifier.Name".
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

// Add names a schema, and returns a reference to it. The name gets a number if it is taken, or if a code generator
// would turn it into the same identifier as another name.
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
