package valuetest

import (
	"encoding/json"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/troupe/troupe/domain"
)

// Fill sets the zero value that pointer points to. It favours values that are zero, empty or extreme.
func (g *Generator) Fill(pointer any) { g.fill(reflect.ValueOf(pointer).Elem(), 6) }

func (g *Generator) fill(v reflect.Value, depth int) {
	if leaf := g.libraryValue(v.Interface()); leaf != nil {
		v.Set(reflect.ValueOf(leaf))
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			g.maybeFill(field, depth)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		g.maybeFill(v.Elem(), depth)
	case reflect.Slice:
		length := g.random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			g.maybeFill(v.Index(i), depth)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range g.random.IntN(3) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			g.maybeFill(key, depth)
			g.maybeFill(value, depth)
			v.SetMapIndex(key, value)
		}
	default:
		g.fillScalar(v)
	}
}

func (g *Generator) maybeFill(v reflect.Value, depth int) {
	if depth > 0 && g.random.IntN(3) > 0 {
		g.fill(v, depth-1)
	}
}

func (g *Generator) fillScalar(v reflect.Value) {
	bits := pick(g, 1, math.MaxUint64, math.MaxInt64, 1<<63, 1<<53+1, g.random.Uint64())
	switch {
	case v.CanInt():
		v.SetInt(int64(bits))
	case v.CanUint():
		v.SetUint(bits)
	case v.CanFloat():
		v.SetFloat(pick(g, 100, 0.1, -1e21, 1e-7, math.MaxFloat32, math.SmallestNonzeroFloat32, g.random.NormFloat64()))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.SetString(pick(g, "a", "null", "0", " ", `"\`, "é😀\n", `\u0000`))
	}
}

// libraryValue returns a value of the same type as like, or nil if that is none of the types with rules of their own.
func (g *Generator) libraryValue(like any) any {
	switch like.(type) {
	case time.Time:
		return g.instant().In(pick(g, time.UTC, time.UTC, time.Local, time.FixedZone("", 20700), time.FixedZone("", -60), time.FixedZone("CET", 3600)))
	case domain.ZonedTime:
		zoned, err := domain.NewZonedTime(g.instant(), pick(g, "UTC", "Europe/Berlin", "Europe/London", "America/Argentina/Salta"))
		if err != nil {
			panic(err)
		}
		return zoned
	case json.Number:
		return pick[json.Number](g, "0", "2.50", "-1e400", "9007199254740993")
	case json.RawMessage:
		return json.RawMessage(pick(g, `null`, `""`, `{}`, `[2.50,{"b":null,"a":1}]`))
	case big.Int:
		return *new(big.Int).Lsh(big.NewInt(g.random.Int64N(5)-2), 70)
	case netip.Addr:
		return netip.MustParseAddr(pick(g, "192.0.2.1", "2001:db8::1"))
	case uuid.UUID:
		return uuid.NewSHA1(uuid.Nil, []byte{byte(g.random.Uint32())})
	case decimal.Decimal:
		return g.amount()
	case decimal.NullDecimal:
		return decimal.NewNullDecimal(g.amount())
	default:
		return nil
	}
}

func (g *Generator) instant() time.Time {
	const year1980, year9000 = 315_532_800, 221_845_392_000
	return time.Unix(year1980+g.random.Int64N(year9000-year1980), pick(g, 0, 1, g.random.Int64N(1e9)))
}

func (g *Generator) amount() decimal.Decimal {
	return decimal.RequireFromString(pick(g, "0", "0.00", "25.00", "-0.1", "1e3", "12345678901234567890.123456789"))
}
