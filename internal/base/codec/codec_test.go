package codec_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/codec"
)

func TestDecoderReadsWholeDataAndFailsOnAnyPrefix(t *testing.T) {
	data := binary.AppendUvarint(nil, 300)
	data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(data, 4), 8)
	data = codec.AppendField(codec.AppendField(data, ""), "text")
	readAll := func(d *codec.Decoder) []any {
		return []any{d.Uvarint(), d.Fixed32(), d.Fixed64(), d.Field(), d.Field()}
	}

	d := codec.Decoder{Data: data}
	require.Equal(t, []any{uint64(300), uint32(4), uint64(8), []byte(nil), []byte("text")}, readAll(&d))
	require.NoError(t, d.Err)
	require.False(t, d.More())

	for size := range data {
		d := codec.Decoder{Data: data[:size]}
		readAll(&d)
		require.ErrorIs(t, d.Err, codec.ErrMalformed, size)
		require.Zero(t, d.Fixed64())
	}
}
