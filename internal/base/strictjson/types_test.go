package strictjson_test

import (
	"errors"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe/internal/base/strictjson"
)

type (
	tree struct {
		Children []tree
		Parent   *tree
	}
	Audit struct{ By string }
	// colour has no valid zero value.
	colour     int
	encodeOnly int
	decodeOnly int
	// checked is text that is validated as it is decoded.
	checked string
)

func (c colour) MarshalText() ([]byte, error) {
	if c == 0 {
		return nil, errors.New("no such colour")
	}
	return []byte("red"), nil
}
func (c *colour) UnmarshalText([]byte) error       { *c = 1; return nil }
func (encodeOnly) MarshalText() ([]byte, error)    { return nil, nil }
func (*decodeOnly) UnmarshalText([]byte) error     { return nil }
func (c *checked) UnmarshalText(text []byte) error { *c = checked(text); return nil }

func TestCheckTypeAcceptsWhatComesBack(t *testing.T) {
	type stamp struct{ time.Time }
	for _, value := range []any{
		struct{}{},
		tree{},
		map[int][]*float64{},
		map[netip.Addr][2][]byte{},
		struct{ Colour colour }{},
		struct{ Name checked }{},
		struct{ At stamp }{},
		struct {
			Audit
			_     struct{}
			At    time.Time     `json:"at,omitzero"`
			After time.Duration `json:"after"`
		}{},
	} {
		assert.NoError(t, strictjson.CheckType(reflect.TypeOf(value)), "%T", value)
	}
}

func TestCheckTypeNamesWhatWouldNotComeBack(t *testing.T) {
	for want, value := range map[string]any{
		".hidden is unexported":                    struct{ hidden int }{hidden: 1},
		".Inner.hidden is unexported":              struct{ Inner []*struct{ hidden int } }{},
		".Second has type interface {}":            struct{ First, Second any }{},
		".Call has type func()":                    struct{ Call func() }{},
		".Feed has type chan int":                  struct{ Feed map[string]chan int }{},
		".Wave has type complex128":                struct{ Wave complex128 }{},
		"has keys of type float64":                 map[float64]int{},
		".Level encodes itself but cannot decode":  struct{ Level encodeOnly }{},
		".Level decodes itself from text but":      struct{ Level decodeOnly }{},
		".Audit is embedded but no plain struct":   struct{ *Audit }{},
		"embeds *time.Time, which is nil when it ": struct{ *time.Time }{},
		"embeds time.Time, whose encoding would leave out the other fields": struct {
			time.Time
			Note string
		}{},
		".Cache is left out": struct {
			Cache int `json:"-"`
		}{},
		`share the JSON name "By"`: struct {
			Audit
			By string
		}{},
		"cannot be encoded": struct {
			Count int `json:"count,omitEmpty"` //nolint:staticcheck // the mistake under test
		}{},
	} {
		assert.ErrorContains(t, strictjson.CheckType(reflect.TypeOf(value)), want)
	}
}

func TestCheckTypeRefusesAStringTagThatCannotApply(t *testing.T) {
	for _, field := range []reflect.Type{reflect.TypeFor[**int](), reflect.TypeFor[*[]int](), reflect.TypeFor[Audit]()} {
		typ := reflect.StructOf([]reflect.StructField{{Name: "Count", Type: field, Tag: `json:",string"`}})
		assert.ErrorContains(t, strictjson.CheckType(typ), "Count is tagged string")
	}
}
