package strictjson_test

import (
	"encoding/json"
	"math/big"
	"reflect"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/strictjson"
)

func TestStateWithNumbersComesBackExactly(t *testing.T) {
	_, err := strictjson.MarshalExact(&struct{ Unset, Zero, Price json.Number }{"", "0", "2.50"})
	require.NoError(t, err)
	assert.NotEqual(t, strictjson.Shape(reflect.TypeFor[string]()), strictjson.Shape(reflect.TypeFor[json.Number]()))
}

func TestStateWithDecimalsAndUUIDsComesBackExactly(t *testing.T) {
	price := decimal.RequireFromString("25.00")
	_, err := strictjson.MarshalExact(&struct {
		Unset, Price, Same decimal.Decimal
		Omitted            decimal.Decimal `json:",omitzero"`
		Maybe              decimal.NullDecimal
		ByID               map[uuid.UUID][]decimal.Decimal
		Count              big.Int
	}{
		Price: price, Same: price, Omitted: price.Sub(price), Maybe: decimal.NewNullDecimal(price),
		ByID: map[uuid.UUID][]decimal.Decimal{uuid.NameSpaceURL: {{}, price}}, Count: *new(big.Int).Sub(big.NewInt(1), big.NewInt(1)),
	})
	require.NoError(t, err)
}

func TestStateThatWouldChangeIsRefusedByItsField(t *testing.T) {
	type line struct {
		Colour colour         `json:",omitzero"`
		Index  map[string]int `json:",omitempty"`
		At     time.Time
		Tags   *[]string
		A, B   []int
	}
	shared := []int{1}
	for cause, bad := range map[string]line{
		"Lines[1].Colour differs from its decoded copy":      {Colour: 2},
		"Lines[1].Index is an empty map":                     {Index: map[string]int{}},
		`Lines[1].At is a time in the zone "CET"`:            {At: time.Unix(0, 0).In(time.FixedZone("CET", 3600))},
		"Lines[1].Tags points to a value that is written as": {Tags: new([]string)},
		"Lines[1].A and Lines[1].B share":                    {A: shared, B: shared},
	} {
		_, err := strictjson.MarshalExact(&struct{ Lines []line }{[]line{{}, bad}})
		assert.ErrorContains(t, err, cause)
	}
}
