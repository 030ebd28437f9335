package strictjson_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/strictjson"
)

func digestAs[T any](t *testing.T, body string) uint64 {
	t.Helper()
	typ := reflect.TypeFor[T]()
	require.NoError(t, strictjson.CheckType(typ))
	return strictjson.DigesterFor(typ)(decodeWith(t, strictjson.CommandDecoderFor(typ), typ, []byte(body)))
}

func TestDigestOfACommandNeverChanges(t *testing.T) {
	type payment struct {
		Amount int `json:"amount"`
	}
	assert.Equal(t, uint64(0x7d98137ea1dbed08), digestAs[payment](t, `{"amount":0}`))
	assert.Equal(t, uint64(0x07f82251d113da55), digestAs[payment](t, `{"amount":10.0}`))
	assert.Equal(t, uint64(0xd9b1ef39bf1e772b), digestAs[sample](t, `{"Text":"é","Flag":true,"Inner":{"By":"a"},"Pair":[0,1],"List":[],"Map":{"a":2.50},`+
		`"Maybe":0,"Raw":{"a":[1e2,null]},"Blob":"AP8=","At":"2027-01-02T03:04:05+05:45","Single":0.1,"Number":1e70}`))
}

// labels holds values that only its own methods can bring back.
type labels map[string]any

func (l labels) MarshalJSON() ([]byte, error)     { return json.Marshal(map[string]any(l)) }
func (l *labels) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, (*map[string]any)(l)) }

// set writes its members in the random order of a map.
type set map[string]bool

func (s set) MarshalText() ([]byte, error) {
	return []byte(strings.Join(slices.Collect(maps.Keys(s)), ",")), nil
}

func (s *set) UnmarshalText(text []byte) error {
	*s = set{}
	for member := range strings.SplitSeq(string(text), ",") {
		(*s)[member] = true
	}
	return nil
}

func TestDigestGoesByTheValueOfATypeThatEncodesItself(t *testing.T) {
	type order struct {
		Labels labels
		Set    set
		Price  decimal.Decimal
	}
	first := digestAs[order](t, `{"Labels":{"a":[1],"b":"x"},"Set":"a,b,c,d,e,f,g,h,i","Price":"25.00"}`)
	assert.Equal(t, first, digestAs[order](t, `{"Labels":{"b":"x","a":[1.0]},"Set":"i,h,g,f,e,d,c,b,a","Price":25}`))
	assert.NotEqual(t, first, digestAs[order](t, `{"Labels":{"a":[2],"b":"x"},"Set":"a,b,c,d,e,f,g,h,i","Price":"25.00"}`))
	assert.NotEqual(t, first, digestAs[order](t, `{"Labels":{"a":[1],"b":"x"},"Set":"a","Price":"25.00"}`))
	assert.Equal(t, digestAs[order](t, `{}`), digestAs[order](t, `{"Price":"0.00","Labels":null}`))
}
