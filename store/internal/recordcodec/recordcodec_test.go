package recordcodec_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

var full = store.Record{
	Head:   store.Head{Position: 300, Token: 1 << 63},
	Ref:    domain.Ref{Kind: domain.Kind{Context: "bank", Name: "account"}, Tenant: "acme", ID: "änn"},
	Number: 1 << 40, Legacy: true,
	Version: 7, Time: -1, Command: "deposit", CommandID: "c", RequestID: "r", Digest: 9,
	Origin: []byte(`{}`), Rejection: []byte(`{"code":"no"}`),
	Events: []store.Event{{Name: "deposited", Data: []byte(`{"pence":1}`)}, {Name: "noted"}},
}

func TestRecordComesBackWholeOrNotAtAll(t *testing.T) {
	encoded := recordcodec.Append(nil, 4095, full.Head, full.Number, &full)

	partition, found, err := recordcodec.Decode(&codec.Decoder{Data: encoded}, true)

	require.NoError(t, err)
	require.Equal(t, 4095, partition)
	require.Equal(t, full, found)
	for size := range encoded {
		_, _, err := recordcodec.Decode(&codec.Decoder{Data: encoded[:size]}, true)
		require.ErrorIs(t, err, store.ErrDamaged, size)
	}
}

func TestRecordWithAFlagOfALaterFormatIsRefused(t *testing.T) {
	encoded := recordcodec.Append(nil, 0, full.Head, full.Number, &full)
	encoded[4] |= 64

	_, _, err := recordcodec.Decode(&codec.Decoder{Data: encoded}, true)

	require.ErrorIs(t, err, store.ErrDamaged)
}

func FuzzRecord(f *testing.F) {
	f.Add(recordcodec.Append(nil, 4095, full.Head, full.Number, &full))
	f.Add(recordcodec.Append(nil, 0, store.Head{}, 0, &store.Record{}))
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		partition, record, err := recordcodec.Decode(&codec.Decoder{Data: data}, true)
		_, bare, bareErr := recordcodec.Decode(&codec.Decoder{Data: data}, false)
		if err != nil {
			require.ErrorIs(t, err, store.ErrDamaged)
			return
		}
		// A record of format 1 gains a byte each for its flags and its number.
		encoded := recordcodec.Append(nil, partition, record.Head, record.Number, &record)
		require.LessOrEqual(t, len(encoded), len(data)+2, "the record holds more than its bytes did")

		samePartition, same, err := recordcodec.Decode(&codec.Decoder{Data: encoded}, true)
		require.NoError(t, errors.Join(err, bareErr))
		require.Equal(t, partition, samePartition)
		require.Equal(t, record, same)
		record.Events = nil
		require.Equal(t, record, bare)
	})
}
