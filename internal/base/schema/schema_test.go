package schema_test

import (
	"encoding/json"
	"maps"
	"math/big"
	"net/netip"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe/troupe/internal/base/schema"
	"github.com/troupe/troupe/internal/base/strictjson"
)

type (
	octet       byte
	nest        []nest
	pair[T any] struct{ First, Second T }
	tree        struct {
		Children []tree `json:"children,omitempty"`
		Next     *tree  `json:"next"`
	}
	base struct {
		Name string `json:"name" jsonschema:"What it is called."`
	}
	extra struct{ Note string }
)

// plain has all that rapid can make values of.
type plain struct {
	base
	Extra   *extra `json:",embed"`
	Flag    bool   `json:"flag,omitzero"`
	Small   int8
	Count   uint16
	Large   uint64
	Ratio   float32
	Quoted  int64    `json:"quoted,string"`
	Maybe   *float64 `json:"maybe,string"`
	Spelt   bool     `json:"spelt,string"`
	Span    time.Duration
	Blob    []byte
	Hash    [4]byte
	Octets  []octet
	Corners [2]int
	ByID    map[uint8]*base
	Twice   **string
	Pair    pair[base]
}

type everything struct {
	plain
	Tree    tree
	Nest    nest
	At      time.Time
	Until   *time.Time
	Address netip.Addr
	Routes  map[netip.Addr]int
	Huge    *big.Int
	Price   json.Number
	Raw     json.RawMessage `json:",omitzero"`
	Open    struct {
		Known bool
		Rest  map[string]int `json:",embed"`
	}
}

// validator takes a schema through its JSON, as a reader of the document gets it.
func validator(t *testing.T, describe func(*schema.Set, string, reflect.Type) *schema.Schema) func(data []byte) error {
	t.Helper()
	require.NoError(t, strictjson.CheckType(reflect.TypeFor[everything]()))
	set := schema.NewSet("#/$defs/")
	root := describe(set, "test", reflect.TypeFor[everything]())
	root.Defs = set.Schemas
	text, err := json.Marshal(root)
	require.NoError(t, err)
	var read jsonschema.Schema
	require.NoError(t, json.Unmarshal(text, &read))
	resolved, err := read.Resolve(nil)
	require.NoError(t, err)
	return func(data []byte) error {
		var value any
		require.NoError(t, json.Unmarshal(data, &value))
		return resolved.Validate(value)
	}
}

func TestSchemasAdmitWhatIsEncoded(t *testing.T) {
	t.Parallel()
	output, input := validator(t, (*schema.Set).Output), validator(t, (*schema.Set).Input)
	rapid.Check(t, func(t *rapid.T) {
		value := everything{plain: rapid.Make[plain]().Draw(t, "plain")}
		if rapid.Bool().Draw(t, "filled") {
			value.Tree, value.Nest, value.Until = tree{[]tree{{}}, &tree{}}, nest{nest{nil}}, new(time.Unix(1, 0))
			value.Address, value.Routes = netip.IPv6Loopback(), map[netip.Addr]int{netip.IPv6Loopback(): 1}
			value.Huge, value.Raw, value.Open.Rest = big.NewInt(7), json.RawMessage(`[{}]`), map[string]int{"more": 1}
		}
		if value.Twice != nil && *value.Twice == nil {
			value.Twice = nil // which is all that JSON could make of it
		}
		data, err := strictjson.Marshal(&value)
		require.NoError(t, err)
		require.NoError(t, output(data), string(data))
		require.NoError(t, input(data), string(data))
	})
}

func TestOutputRequiresJustWhatIsAlwaysWritten(t *testing.T) {
	t.Parallel()
	set := schema.NewSet("#/")
	described := set.Resolve(set.Output("test", reflect.TypeFor[everything]()))
	zero, err := strictjson.Marshal(&everything{})
	require.NoError(t, err)
	var written map[string]any
	require.NoError(t, json.Unmarshal(zero, &written))
	assert.ElementsMatch(t, slices.Collect(maps.Keys(written)), described.Required)
	assert.Equal(t, "What it is called.", described.Properties["name"].Description)
	assert.Nil(t, described.AdditionalProperties, "a newer build may write more")
}

func TestInputAgreesWithTheDecoder(t *testing.T) {
	t.Parallel()
	input := validator(t, (*schema.Set).Input)
	for good, bodies := range map[bool][]string{
		true: {
			`{}`, `{"name":"a","Note":"b"}`, `{"Small":-128,"Count":65535}`, `{"quoted":"-12","maybe":"1.5e3"}`, `{"maybe":null}`,
			`{"spelt":"true"}`, `{"Blob":null,"ByID":null,"Nest":[null]}`,
			`{"Span":1000}`, `{"Blob":"AQI=","Hash":"AQIDBA==","Octets":[1,2]}`, `{"ByID":{"7":null,"8":{}}}`, `{"Twice":null}`,
			`{"Tree":{"next":{"children":[{"next":null}]}}}`, `{"Nest":[[[]]]}`, `{"At":"2027-01-02T03:04:05Z","Until":null}`,
			`{"Address":"::1","Routes":{"::1":2}}`, `{"Price":2.50}`, `{"Huge":123,"Raw":{"any":[]}}`, `{"Open":{"Known":true,"more":1}}`,
		},
		false: {
			`[]`, `{"unknown":1}`, `{"Name":"a"}`, `{"base":{}}`, `{"Extra":{}}`, `{"name":1}`, `{"flag":"true"}`,
			`{"Small":128}`, `{"Small":-129}`, `{"Count":65536}`, `{"Large":-1}`, `{"Count":1.5}`, `{"Ratio":"1"}`,
			`{"quoted":12}`, `{"quoted":"1.5"}`, `{"maybe":"x"}`, `{"spelt":true}`, `{"Span":"1s"}`, `{"Blob":[1]}`, `{"Hash":"AQI="}`, `{"Octets":"AQI="}`,
			`{"Corners":[1]}`, `{"Corners":[1,2,3]}`, `{"ByID":{"x":{}}}`, `{"ByID":{"-1":{}}}`, `{"Pair":{"First":{"other":1}}}`,
			`{"Tree":{"next":{"next":{"other":1}}}}`, `{"Nest":[[1]]}`, `{"At":0}`, `{"Price":"1"}`, `{"Address":{}}`, `{"Open":{"more":"1"}}`,
		},
	} {
		for _, body := range bodies {
			assert.Equal(t, good, strictjson.Unmarshal([]byte(body), new(everything)) == nil, "the decoder on %s", body)
			assert.Equal(t, good, input([]byte(body)) == nil, "the schema on %s", body)
		}
	}
}

func TestNamesAreFitForADocumentAndDistinctForAGenerator(t *testing.T) {
	t.Parallel()
	type (
		Base  struct{}
		Größe struct{} //nolint:asciicheck // users' names may be so
	)
	set := schema.NewSet("#/")
	for _, each := range []any{pair[*base]{}, Base{}, base{}, Größe{}} {
		set.Output("shop", reflect.TypeOf(each))
	}
	set.Input("shop", reflect.TypeFor[base]())
	assert.ElementsMatch(t, []string{"shop.pair_base", "shop.base", "shop.Base2", "shop.Gr_e", "shop.base.input"}, slices.Collect(maps.Keys(set.Schemas)))
}

func TestWhatCannotBeDescribedMayBeAnything(t *testing.T) {
	t.Parallel()
	type loop struct {
		Again *loop `json:",embed"`
		Any   any
		Pipe  chan func()
	}
	set := schema.NewSet("#/")
	text, err := json.Marshal(set.Resolve(set.Input("test", reflect.TypeFor[loop]())).Properties)
	require.NoError(t, err)
	assert.JSONEq(t, `{"Any":{"description":"Any JSON value."},"Pipe":{"description":"Any JSON value."}}`, string(text))
}
