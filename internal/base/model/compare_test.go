package model_test

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/model"
)

// set encodes itself in the order of its map.
type set map[string]bool

func (s set) MarshalText() ([]byte, error) {
	return []byte(strings.Join(slices.Collect(maps.Keys(s)), ",")), nil
}

func (s *set) UnmarshalText(text []byte) error {
	*s = set{}
	for word := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' }) {
		(*s)[word] = true
	}
	return nil
}

type tree struct {
	Leaves map[string][]byte
	Times  []time.Time
	Pairs  [][2]float64
	Flags  []bool
	Counts map[uint8]uint
	Tags   set
	Next   []*tree
}

func newTree() *tree {
	return &tree{
		Leaves: map[string][]byte{"a": {1}, "b": {2}, "c": nil}, Times: []time.Time{time.Unix(1, 0).UTC()},
		Pairs: [][2]float64{{1, 2}}, Flags: []bool{true}, Counts: map[uint8]uint{1: 2, 2: 1},
		Tags: set{"x": true, "y": true, "z": true}, Next: []*tree{{Tags: set{}}, nil},
	}
}

func equal[T any](a, b *T) bool {
	codec := model.CodecFor[T]()
	equal, _ := codec.Compare(a, b)
	return equal
}

func TestValuesDifferJustWhenOneIsChanged(t *testing.T) {
	require.True(t, equal(newTree(), newTree()))
	for name, change := range map[string]func(*tree){
		"a byte":         func(v *tree) { v.Leaves["a"][0]++ },
		"a key":          func(v *tree) { delete(v.Leaves, "c"); v.Leaves["d"] = nil },
		"swapped values": func(v *tree) { v.Counts[1], v.Counts[2] = 1, 2 },
		"an instant":     func(v *tree) { v.Times[0] = v.Times[0].Add(1) },
		"a zone":         func(v *tree) { v.Times[0] = v.Times[0].In(time.FixedZone("", 3600)) },
		"an order":       func(v *tree) { v.Pairs[0] = [2]float64{2, 1} },
		"a flag":         func(v *tree) { v.Flags[0] = false },
		"a set":          func(v *tree) { delete(v.Tags, "x") },
		"a branch":       func(v *tree) { v.Next[0].Flags = []bool{false} },
		"a nil":          func(v *tree) { v.Next[1] = new(tree) },
	} {
		changed := newTree()
		change(changed)
		assert.False(t, equal(newTree(), changed), name)
		assert.False(t, equal(changed, newTree()), name)
	}
}

func TestValuesThatHoldThemselvesAreCompared(t *testing.T) {
	a, b := newTree(), newTree()
	a.Next, b.Next = []*tree{a, a}, []*tree{b, b}
	assert.True(t, equal(a, b))
	b.Flags[0] = false
	assert.False(t, equal(a, b))
}

// lazy works out its text when it is first read.
type lazy struct {
	number *big.Int
	cache  *string
}

func (l lazy) MarshalText() ([]byte, error) {
	*l.cache = l.number.String()
	return []byte(*l.cache), nil
}

func (*lazy) UnmarshalText([]byte) error { return nil }

func TestATypeThatEncodesItselfDiffersOnlyIfItsEncodingDoes(t *testing.T) {
	one := func() *[]lazy { return &[]lazy{{big.NewInt(1), new(string)}} }
	read, changed := one(), one()
	_, _ = (*read)[0].MarshalText()
	assert.True(t, equal(one(), read))
	(*changed)[0].number.SetInt64(2)
	assert.False(t, equal(one(), changed))
}

func TestKeysThatHoldPointersAreComparedAsText(t *testing.T) {
	at := func(second int64) *map[time.Time]bool {
		return &map[time.Time]bool{time.Unix(second, 0).In(time.FixedZone("", 1800)): true}
	}
	assert.True(t, equal(at(1), at(1)))
	assert.False(t, equal(at(1), at(2)))
}

func TestValueThatSharesMemoryHasNoExactEncoding(t *testing.T) {
	codec := model.CodecFor[tree]()
	_, err := codec.EncodeExact(newTree())
	require.NoError(t, err)
	for name, share := range map[string]func(*tree){
		"a pointer":      func(v *tree) { v.Next[1] = v.Next[0] },
		"a map":          func(v *tree) { v.Next[0].Counts = v.Counts },
		"a slice":        func(v *tree) { v.Leaves["b"] = v.Leaves["a"] },
		"spare capacity": func(v *tree) { both := []byte{1, 2}; v.Leaves["a"], v.Leaves["b"] = both[:1], both[1:] },
	} {
		sharing := newTree()
		share(sharing)
		_, err := codec.EncodeExact(sharing)
		assert.ErrorContains(t, err, "share a pointer", name)
	}
}
