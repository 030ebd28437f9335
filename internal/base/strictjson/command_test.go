package strictjson_test

import (
	"encoding/json"
	"math/big"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe/troupe/internal/base/strictjson"
)

// optional is a type with a null of its own.
type optional struct{ Text *string }

func (o optional) MarshalJSON() ([]byte, error)     { return json.Marshal(o.Text) }
func (o *optional) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &o.Text) }

type (
	celsius float32
	sample  struct {
		Int      int                    `json:",omitzero"`
		Text     string                 `json:",omitzero"`
		Flag     bool                   `json:",omitzero"`
		Inner    Audit                  `json:",omitzero"`
		Pair     [2]int                 `json:",omitzero"`
		List     []int                  `json:",omitzero"`
		Map      map[string]float64     `json:",omitzero"`
		Maybe    *int                   `json:",omitzero"`
		Optional optional               `json:",omitzero"`
		Raw      json.RawMessage        `json:",omitzero"`
		Blob     []byte                 `json:",omitzero"`
		Huge     big.Int                `json:",omitzero"`
		Address  netip.Addr             `json:",omitzero"`
		At       time.Time              `json:",omitzero"`
		Double   float64                `json:",omitzero"`
		Single   celsius                `json:",omitzero"`
		Quoted   float64                `json:",omitzero,string"`
		Number   json.Number            `json:",omitzero"`
		Digits   json.Number            `json:",omitzero,string"`
		ByNumber map[json.Number]string `json:",omitzero"`
	}
)

var decodeSample = strictjson.CommandDecoderFor(reflect.TypeFor[sample]())

func TestCommandComesBackWithTheValuesThatItWasSent(t *testing.T) {
	require.NoError(t, strictjson.CheckType(reflect.TypeFor[sample]()))
	for sent, spelling := range map[string]string{
		`{"Int":9007199254740993,"Text":"null"}`:                 "",
		`{"Huge":123456789012345678901234567890}`:                "",
		`{"Number":0.10000000000000000001e999}`:                  "",
		`{"Digits":"2.50","ByNumber":{"2.5":"a","2.50":"b"}}`:    "",
		`{"Raw":{"a":[2.50,9007199254740993,null]}}`:             "",
		`{"Raw":null,"Blob":"AP8="}`:                             "",
		`{"At":"2027-01-02T03:04:05.123456789+05:45"}`:           "",
		`{"Double":0.30000000000000004,"Single":16777216}`:       "",
		`{"Double":5e-324,"Single":0.1,"Quoted":"-1.5"}`:         "",
		`{"Double" : 2.50, "Single":1E2}`:                        `{"Double":2.5,"Single":100}`,
		`{"At":"2027-01-02T03:04:05.500000000000Z"}`:             `{"At":"2027-01-02T03:04:05.5Z"}`,
		`{"Maybe":null,"Optional":null,"List":null,"Map":null}`:  `{}`,
		`{"Double":0.000e-999,"Map":{"a":100000000000000000e4}}`: `{"Map":{"a":1e+21}}`,
	} {
		var decoded sample
		require.NoError(t, decodeSample([]byte(sent), &decoded), sent)
		again, err := strictjson.Marshal(&decoded)
		require.NoError(t, err)
		if spelling == "" {
			spelling = sent
		}
		assert.Equal(t, spelling, string(again))
	}
}

func TestFloatIsTakenAsOtherLanguagesPrintIt(t *testing.T) {
	for sent, want := range map[string]sample{
		`{"Double":1.0,"Single":1e3}`:                            {Double: 1, Single: 1000},
		`{"Double":0.10,"Single":1e-07}`:                         {Double: 0.1, Single: 1e-7},
		`{"Double":0.10000000000000001,"Single":0.100000001}`:    {Double: 0.1, Single: 0.1},      // %.17g and %.9g
		`{"Double":1.9999999999999998E23,"Single":2.14748365E9}`: {Double: 2e23, Single: 1 << 31}, // Java before 19
		`{"Double":1.15292150460684698E18}`:                      {Double: 1 << 60},               // likewise
		`{"Double":4.9E-324,"Single":1.4E-45}`:                   {Double: 5e-324, Single: 1e-45}, // any Java
		`{"Single":0.10000000149011612}`:                         {Single: 0.1},                   // a float32 in Python or JavaScript
	} {
		var decoded sample
		require.NoError(t, decodeSample([]byte(sent), &decoded), sent)
		assert.Equal(t, want, decoded)
	}
}

func TestNullFieldIsAbsent(t *testing.T) {
	for field := range reflect.TypeFor[sample]().Fields() {
		var decoded sample
		require.NoError(t, decodeSample([]byte(`{"`+field.Name+`":null}`), &decoded))
		assert.True(t, reflect.ValueOf(decoded).IsZero() || field.Name == "Raw" && string(decoded.Raw) == "null", field.Name)
	}
	var nested sample
	require.NoError(t, decodeSample([]byte(`{"Int":1,"Inner":{"By":null}}`), &nested))
	assert.Equal(t, sample{Int: 1}, nested)

	type simple struct {
		At      time.Time
		Count   float64
		Digits  json.Number
		Address netip.Addr
		List    []int
	}
	var decoded simple
	decodeSimple := strictjson.CommandDecoderFor(reflect.TypeFor[simple]())
	require.NoError(t, decodeSimple([]byte(`{"At":null,"Count":null,"Digits":null,"Address":null,"List":null}`), &decoded))
	assert.Zero(t, decoded)
	require.ErrorContains(t, decodeSimple([]byte(`{"At":null,"List":[null]}`), &decoded), "it cannot be null")

	var flat Audit
	require.NoError(t, strictjson.CommandDecoderFor(reflect.TypeFor[Audit]())([]byte(`{"By":null}`), &flat))
	assert.Zero(t, flat)
}

func TestNumberThatIsExactlyAnIntegerIsOne(t *testing.T) {
	for sent, want := range map[string]sample{
		`{"Int":100.0}`:                      {Int: 100},
		`{"Int":-1.50E2}`:                    {Int: -150},
		`{"Int":-0.0}`:                       {},
		`{"Int":9007199254740993.0}`:         {Int: 9007199254740993},
		`{"List":[1,2.0,300e-2]}`:            {List: []int{1, 2, 3}},
		`{"Maybe":0.0}`:                      {Maybe: new(0)},
		`{"Huge":1e3}`:                       {Huge: *big.NewInt(1000)},
		`{"Int":1.0,"Number":1.0,"Raw":1.0}`: {Int: 1, Number: "1.0", Raw: json.RawMessage("1.0")},
	} {
		var decoded sample
		require.NoError(t, decodeSample([]byte(sent), &decoded), sent)
		assert.Equal(t, want, decoded)
	}
}

func TestCommandThatItsTypeWouldChangeIsRefused(t *testing.T) {
	for body, cause := range map[string]string{
		`{"List":[1,null]}`:                        `"/List/1": it cannot be null`,
		`{"Map":{"a":1,"b":null}}`:                 `"/Map": its member "b" cannot be null`,
		`{"Int":100.5}`:                            `"/Int": 100.5 is not an integer`,
		`{"Int":1.0000000000000000001}`:            "is not an integer",
		`{"Int":1e19}`:                             `"/Int": value out of range`,
		`{"Int":1e999999999}`:                      "is not an integer in its range",
		`{"Int":1.}`:                               "invalid JSON",
		`{"Quoted":"NaN"}`:                         "is not a number",
		`{"Double":9007199254740993}`:              `"/Double": it would round 9007199254740993 to 9.007199254740992e+15`,
		`{"Double":1152921504606846976}`:           "it would round",
		`{"Double":0.10000000000000000001}`:        "it would round",
		`{"Single":0.30000000000000004}`:           "it would round",
		`{"Double":70368744177664.09}`:             "it would round",
		`{"Double":9007199254740993.0}`:            "it would round",
		`{"Double":1e-400}`:                        "it would round 1e-400 to 0",
		`{"Double":1e400}`:                         "out of range",
		`{"Single":16777217}`:                      "it would round",
		`{"Map":{"a":1, "b" : 9007199254740993}}`:  `"/Map/b": it would round`,
		`{"Quoted":"900719925474099\u0033"}`:       "it would round",
		`{"At":"2027-01-02T03:04:05.1234567891Z"}`: "only to the nanosecond",
		`{"At":"2027-01-02T03:04:05`:               "invalid JSON",
		`{"Number":"1"}`:                           "it takes a number, not a string",
		`{"Blob":"AP\n8="}`:                        `"/Blob": illegal character`,
		`{"Pair":[1,2,3]}`:                         "/Pair",
		`{"int":1}`:                                `unknown property "/int"`,
	} {
		require.ErrorContains(t, decodeSample([]byte(body), new(sample)), cause)
	}
}

func TestEveryFloatThatGoSendsIsTaken(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := sample{Double: rapid.Float64().Draw(t, "double"), Single: celsius(rapid.Float32().Draw(t, "single")), Quoted: rapid.Float64().Draw(t, "quoted")}
		data, err := strictjson.Marshal(&sent)
		require.NoError(t, err)
		var decoded sample
		require.NoError(t, decodeSample(data, &decoded))
		require.Equal(t, sent, decoded)
	})
}

func FuzzCommandDecoder(f *testing.F) {
	f.Add(`{"Int":1,"Maybe":null,"List":[1],"Map":{"a":2.50},"At":"2027-01-02T03:04:05.123456789+05:45","Number":1e999}`)
	f.Add(`{"Double" : 0.30000000000000004,"Single":1E2,"Quoted":"-1.5","Digits":"2.50","Optional":null,"Raw":[null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var command, stored sample
		if decodeSample([]byte(text), &command) != nil {
			return
		}
		if strictjson.Unmarshal([]byte(text), &stored) == nil { // it takes no 1.0 for an integer
			require.Equal(t, stored, command, "the checks change nothing")
		}
		again, err := strictjson.Marshal(&command)
		require.NoError(t, err)
		require.NoError(t, decodeSample(again, new(sample)), "it can be passed on")
	})
}

func TestPlaceOfAnyTypeKeepsANumbersDigits(t *testing.T) {
	const text = `{"a":[9007199254740993,{"b":2.50}],"c":null}`
	var read any
	require.NoError(t, strictjson.UnmarshalKnown([]byte(text), &read))
	again, err := strictjson.Marshal(read)
	require.NoError(t, err)
	assert.Equal(t, text, string(again))
	assert.ErrorContains(t, strictjson.UnmarshalKnown([]byte(`[9007199254740993]`), new([]float64)), "it would round")
}
