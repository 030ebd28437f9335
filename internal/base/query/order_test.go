package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// indexOf has a row for its one field.
func indexOf[V any](t testing.TB) *Index {
	t.Helper()
	kind, err := KindOf(reflect.TypeFor[V]())
	require.NoError(t, err)
	format := FormatterFor[V]()
	return &Index{Name: "x", Fields: []Field{{"f", kind, func(row any) (string, bool, error) { return format(row.(V)) }}}}
}

func (s *Scan) holds(key string) bool {
	return strings.HasPrefix(key, s.Prefix) && key > s.After && (s.Before == "" || key < s.Before)
}

// checkOrder draws pairs of values. Their entries must sort as they do, and each operator must select just what it says.
func checkOrder[V any](t *testing.T, draw func(*rand.Rand) V, compare func(a, b V) int) {
	t.Helper()
	x, random := indexOf[V](t), rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		a, b := draw(random), draw(random)
		keyA, errA := x.SortKey(a)
		keyB, errB := x.SortKey(b)
		require.NoError(t, cmp.Or(errA, errB))
		require.True(t, fitsKey(keyA), "%q", keyA)
		order := compare(a, b)
		entry := keyA + drawText(random) + "k"
		require.Equal(t, order == 0, keyA == keyB, "%v and %v", a, b)
		require.Equal(t, entry[len(keyA):], x.RowKey(entry))
		if order != 0 {
			require.Equal(t, order, strings.Compare(entry, keyB+drawText(random)), "%v and %v", a, b)
		}
		bound, _, _ := x.Fields[0].Value(b)
		for operator, want := range map[Operator]bool{Equal: order == 0, Above: order > 0, AtLeast: order >= 0, Below: order < 0, AtMost: order <= 0} {
			scan, err := x.Scan(&Read{Where: []Condition{{"f", operator, bound}}}, "")
			require.NoError(t, err)
			require.Equal(t, want, scan.holds(entry), "%v %s %v", a, operator, b)
		}
	}
}

func pick[V any](r *rand.Rand, values ...V) V { return values[r.IntN(len(values))] }

func drawText(r *rand.Rand) (text string) {
	for range r.IntN(4) {
		text += pick(r, "\x00", "\x01", "\x02", "\x03", "0", "1", "a", "/", "é", "\U0010FFFF")
	}
	return text
}

func drawInt(r *rand.Rand) int64 {
	return pick(r, int64(r.Uint64())>>r.IntN(64), r.Int64N(25)-12, (r.Int64N(25)-12)*10, math.MinInt64, math.MaxInt64)
}

func TestEntriesSortAsTheirValuesDo(t *testing.T) {
	t.Parallel()
	checkOrder(t, drawText, strings.Compare)
	checkOrder(t, drawInt, cmp.Compare)
	checkOrder(t, func(r *rand.Rand) uint64 { return uint64(drawInt(r)) }, cmp.Compare)
	checkOrder(t, func(r *rand.Rand) float64 {
		return pick(r, math.Ldexp(r.NormFloat64(), r.IntN(2080)-1070), float64(drawInt(r))/8, math.Copysign(0, -1), math.MaxFloat64, -math.SmallestNonzeroFloat64)
	}, cmp.Compare)
	checkOrder(t, func(r *rand.Rand) decimal.Decimal {
		return decimal.New(drawInt(r), pick[int32](r, -1, 0, r.Int32N(80)-40))
	}, decimal.Decimal.Cmp)
	checkOrder(t, func(r *rand.Rand) *big.Int { return new(big.Int).Lsh(big.NewInt(drawInt(r)), r.UintN(3)*100) }, (*big.Int).Cmp)
	checkOrder(t, func(r *rand.Rand) json.Number {
		return json.Number(fmt.Sprint(r.IntN(23)-11, pick(r, "", ".0", ".10", ".01", ".099"), pick(r, "", "e0", "E+1", "e-1", "e-02", "e300")))
	}, func(a, b json.Number) int {
		return decimal.RequireFromString(string(a)).Cmp(decimal.RequireFromString(string(b)))
	})
	checkOrder(t, func(r *rand.Rand) time.Time {
		at := time.Unix(pick(r, r.Int64N(3)-1, r.Int64N(310e9)-62e9), pick[int64](r, 0, 1, 5e8, 999_999_999))
		return at.In(time.FixedZone("", (r.IntN(25)-12)*1800))
	}, time.Time.Compare)
	checkOrder(t, func(r *rand.Rand) bool { return r.IntN(2) == 0 }, func(a, b bool) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

func TestALongTextKeepsItsEqualityAndItsPlaceAmongShortOnes(t *testing.T) {
	t.Parallel()
	x, random := indexOf[string](t), rand.New(rand.NewPCG(3, 4))
	draw := func() string {
		return strings.Repeat("a", maxSorted-4) + drawText(random) + drawText(random) + strings.Repeat("z", random.IntN(2)*3000)
	}
	refused := 0
	for range 3000 {
		a, b := draw(), draw()
		if random.IntN(4) == 0 {
			b = a
		}
		entry, err := x.SortKey(a)
		require.NoError(t, err)
		require.True(t, fitsKey(entry) && len(entry) <= 126, "%q", entry)
		for operator, want := range map[Operator]bool{Equal: a == b, Above: a > b, AtMost: a <= b, Below: a < b, HasPrefix: strings.HasPrefix(a, b)} {
			scan, err := x.Scan(&Read{Where: []Condition{{"f", operator, b}}}, "")
			if err != nil && operator != Equal {
				require.ErrorContains(t, err, "only the first 100 bytes")
				refused++
				continue
			}
			require.NoError(t, err)
			require.Equal(t, want, scan.holds(entry+"k"), "%q %s %q", a, operator, b)
		}
	}
	assert.Less(t, refused, 10_000, "some bounds were short enough")
}

// pence writes itself as a decimal does, and colour as an enumeration that has no zero.
type (
	pence  struct{ count int64 }
	colour int
)

func (p *pence) MarshalText() ([]byte, error) {
	return []byte(decimal.New(p.count, -2).StringFixed(2)), nil
}
func (*pence) UnmarshalText([]byte) error     { return nil }
func (c colour) MarshalText() ([]byte, error) { return []byte([]string{"red", "blue"}[c-1]), nil }
func (*colour) UnmarshalText([]byte) error    { return nil }

func TestATypeSortsByWhatItWrites(t *testing.T) {
	t.Parallel()
	type code string
	for want, values := range map[Kind][]any{
		Number:  {int8(0), float32(0), time.Second, decimal.Zero, &decimal.Zero, big.NewFloat(0), pence{}},
		Text:    {code(""), new(""), uuid.Nil, colour(1)},
		Time:    {time.Time{}, &time.Time{}},
		Boolean: {true},
		"":      {struct{}{}, []string{}, map[string]int{}, decimal.NullDecimal{}, big.NewRat(1, 3), new(new(0)), func() {}},
	} {
		for _, value := range values {
			kind, err := KindOf(reflect.TypeOf(value))
			assert.Equal(t, want, kind, "%T", value)
			assert.Equal(t, want == "", err != nil, "%T", value)
		}
	}
	key, err := indexOf[*time.Time](t).SortKey((*time.Time)(nil))
	require.NoError(t, err)
	assert.Empty(t, key, "a nil pointer is left out")
	_, err = indexOf[float64](t).SortKey(math.NaN())
	assert.ErrorContains(t, err, "the field f of the index x")
}

func TestTheEncodingIsThatOfTheStoredFormat(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kind       Kind
		text, want string
	}{
		{Number, "-0.0", "o"}, {Number, "12.50", "p80000002125"}, {Number, "-0.05", "n800000004~"},
		{Time, "1970-01-01T01:00:01.000000016+01:00[Europe/Berlin]", "800000000100000010"},
		{Boolean, "true", "t"}, {Text, "a\x00", "a\x020"},
	} {
		got, err := c.kind.encode(c.text)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}
