package model_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/model"
)

type (
	flat   struct{ Amount int }
	shared struct{ Lines []int }
)

func TestFlatSourceStandsInForItsCopy(t *testing.T) {
	codec, source := model.CodecFor[flat](), &flat{1}
	decoded, err := codec.Decode([]byte(`{"Amount":1}`), source)
	require.NoError(t, err)
	require.Same(t, source, decoded)
}

func TestSourceOfAnotherTypeIsIgnored(t *testing.T) {
	codec := model.CodecFor[flat]()
	for _, source := range []any{nil, (*flat)(nil), flat{2}, &shared{}} {
		require.False(t, codec.Holds(source))
		decoded, err := codec.Decode([]byte(`{"Amount":1}`), source)
		require.NoError(t, err)
		require.Equal(t, &flat{1}, decoded)
	}
}

func TestDecodedValueSharesNoMemoryWithItsSource(t *testing.T) {
	codec, source := model.CodecFor[shared](), &shared{[]int{1}}
	encoded, err := codec.Encode(source)
	require.NoError(t, err)
	decoded, err := codec.Decode(encoded, source)
	require.NoError(t, err)

	source.Lines[0] = 2

	require.Equal(t, &shared{[]int{1}}, decoded)
}
