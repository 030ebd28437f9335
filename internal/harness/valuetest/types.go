// Package valuetest generates Go types and values from a seed, and says whether a value has come back from its JSON.
package valuetest

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/troupe/troupe/domain"
)

// Generator makes the same types and values for the same seed.
type Generator struct{ random *rand.Rand }

// New returns the generator of a seed.
func New(seed uint64) *Generator {
	return &Generator{rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // a seed must replay
}

func pick[T any](g *Generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

var (
	// quotable are the leaves that may be tagged string.
	quotable = []any{false, "", 0, int8(0), int64(0), uint16(0), uint64(0), float32(0), 0.0, time.Second, json.Number("")}
	leaves   = append([]any{
		struct{}{},
		[]byte{},
		json.RawMessage{},
		time.Time{},
		domain.ZonedTime{},
		new(big.Int), // encoding/json would miss the methods of a big.Int in a map
		netip.Addr{},
		uuid.UUID{},
		decimal.Decimal{},
		decimal.NullDecimal{},
	}, quotable...)
	keys = []any{"", 0, uint64(0), uuid.UUID{}, netip.Addr{}, domain.ZonedTime{}}
)

// Struct returns a struct type that nests others up to the given depth.
func (g *Generator) Struct(depth int) reflect.Type {
	fields := make([]reflect.StructField, 1+g.random.IntN(4))
	for i := range fields {
		t := g.anyType(depth)
		tag := pick(g, "", fmt.Sprint("f", i)) + pick(g, "", "", ",omitempty", ",omitzero", ",omitempty,omitzero")
		if g.random.IntN(8) == 0 {
			t, tag = reflect.TypeOf(pick(g, quotable...)), tag+",string"
			t = pick(g, t, reflect.PointerTo(t))
		}
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: t, Tag: reflect.StructTag(`json:"` + tag + `"`)}
	}
	return reflect.StructOf(fields)
}

func (g *Generator) anyType(depth int) reflect.Type {
	if depth == 0 {
		return reflect.TypeOf(pick(g, leaves...))
	}
	switch g.random.IntN(8) {
	case 0, 1:
		return reflect.PointerTo(g.anyType(depth - 1))
	case 2:
		return reflect.SliceOf(g.anyType(depth - 1))
	case 3:
		return reflect.ArrayOf(g.random.IntN(3), g.anyType(depth-1))
	case 4:
		return reflect.MapOf(reflect.TypeOf(pick(g, keys...)), g.anyType(depth-1))
	case 5:
		return g.Struct(depth - 1)
	default:
		return g.anyType(0)
	}
}
