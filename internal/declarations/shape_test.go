package declarations

import (
	"reflect"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/strictjson"
)

func shapeFor[T any]() *Shape { return ShapeOf(reflect.TypeFor[T]()) }

type one[T any] struct {
	V T `json:"v"`
}

func TestAShapeReadsOnlyWhatFitsIt(t *testing.T) {
	type (
		renamed int32
		quoted  struct {
			V int32 `json:"v,string"`
		}
		embedded struct{ one[int32] }
	)
	written := shapeFor[one[int32]]()
	for name, reader := range map[string]*Shape{
		"another Go name": shapeFor[one[renamed]](), "wider": shapeFor[one[int]](), "a pointer": shapeFor[one[*int32]](),
		"any number": shapeFor[one[strictjson.Number]](), "embedded": shapeFor[embedded](),
	} {
		assert.Empty(t, reader.cannotRead(written, ""), name)
	}
	for name, reader := range map[string]*Shape{
		"narrower": shapeFor[one[int16]](), "unsigned": shapeFor[one[uint64]](), "rounding": shapeFor[one[float64]](), "quoted": shapeFor[quoted](),
		"a decimal": shapeFor[one[decimal.Decimal]](), "a list": shapeFor[one[[]int32]](), "lacking": shapeFor[struct{}](),
	} {
		assert.Len(t, reader.cannotRead(written, ""), 1, name)
	}
	assert.NotEmpty(t, shapeFor[float64]().cannotRead(shapeFor[float32](), ""), "a rollback would round")
	assert.Empty(t, shapeFor[[]int]().cannotRead(shapeFor[[2]int](), ""))
	assert.NotEmpty(t, shapeFor[[2]int]().cannotRead(shapeFor[[]int](), ""))
	assert.NotEmpty(t, shapeFor[map[int]int]().cannotRead(shapeFor[map[string]int](), ""))
}

type (
	oldTree struct {
		Name     string             `json:"name"`
		Children []oldTree          `json:"children"`
		ByName   map[string]oldTree `json:"byName,omitempty"`
	}
	newTree struct {
		Name     string             `json:"name"`
		Children []newTree          `json:"children"`
		ByName   map[string]newTree `json:"byName,omitempty"`

		Count  int             `json:"count"`
		Quoted int             `json:"quoted,string"`
		Limit  *int            `json:"limit"`
		Price  decimal.Decimal `json:"price"`
		At     time.Time       `json:"at"`
		Tags   []string        `json:"tags"`
		Inner  one[one[bool]]  `json:"inner"`
		Option *one[int]       `json:"option"`
		Note   string          `json:"note"`
	}
)

func TestTrimDropsOnlyFieldsThatAreZeroOrIgnored(t *testing.T) {
	all := shapeFor[newTree]().joined(shapeFor[oldTree]())
	all.field("note").Ignored = true
	trim := func(leaf newTree) (tree oldTree, err error) {
		data, err := strictjson.Marshal(&newTree{Name: "root", Children: []newTree{{ByName: map[string]newTree{"leaf": leaf}}}})
		require.NoError(t, err)
		if data, err = (&place{own: shapeFor[oldTree](), all: all}).trim(data); err == nil {
			require.NoError(t, strictjson.Unmarshal(data, &tree))
		}
		return tree, err
	}

	tree, err := trim(newTree{Name: "leaf", Note: "ignored", Tags: []string{}})
	require.NoError(t, err)
	assert.Equal(t, "leaf", tree.Children[0].ByName["leaf"].Name)
	for field, leaf := range map[string]newTree{
		"count": {Count: 1}, "quoted": {Quoted: 1}, "limit": {Limit: new(0)}, "price": {Price: decimal.New(1, -2)}, "at": {At: time.Unix(0, 0)},
		"tags": {Tags: []string{""}}, "inner": {Inner: one[one[bool]]{one[bool]{true}}}, "option": {Option: &one[int]{}},
	} {
		_, err := trim(leaf)
		require.ErrorIs(t, err, ErrOutdated, field)
		require.ErrorContains(t, err, "children.byName."+field)
	}
}

func TestAZeroIsSetOnceItsFieldHasBeenAPointer(t *testing.T) {
	all := shapeFor[one[*int]]().joined(shapeFor[one[int]]())
	_, err := (&place{own: shapeFor[struct{}](), all: shapeFor[one[int]]().joined(all)}).trim([]byte(`{"v":0}`))
	require.ErrorIs(t, err, ErrOutdated)
}
