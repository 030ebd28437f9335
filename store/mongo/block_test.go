package mongo

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// FuzzBlock checks that records which were changed fail the checksum, and that with a right one they are read or reported as damaged.
func FuzzBlock(f *testing.F) {
	ref := domain.Kind{Context: "bank", Name: "account"}.Ref("ann")
	blocks, err := new(Store).blocksOf(&store.Append{Partition: 3, Records: []store.Record{
		{Ref: ref, Version: 1, RequestID: "r1", Events: []store.Event{{Name: "opened", Data: []byte(`{"a":1}`)}}},
		{Ref: ref, Version: 1, RequestID: "r2", Rejection: []byte(`{}`)},
	}}, 7, 1)
	require.NoError(f, err)
	sound := *blocks[0]
	f.Add(sound.Records, uint8(0))
	f.Add(sound.Records[:len(sound.Records)-1], uint8(1))

	f.Fuzz(func(t *testing.T, records []byte, skipped uint8) {
		changed := sound
		changed.Records = records
		read := func() (*block, error) {
			document, err := bson.Marshal(&changed)
			require.NoError(t, err)
			return readBlock(document)
		}
		isSound := string(records) == string(sound.Records)
		if _, err := read(); !isSound {
			require.ErrorIs(t, err, store.ErrDamaged)
		}

		changed.seal()
		b, err := read()
		require.NoError(t, err)
		var requestIDs []string
		wanted := func(position uint64, _ int64) bool { return position > 7+uint64(skipped) }
		if err := b.each(wanted, func(r *store.Record) bool { requestIDs = append(requestIDs, r.RequestID); return true }); err != nil {
			require.ErrorIs(t, err, store.ErrDamaged)
		}
		if isSound && skipped < 2 {
			require.Equal(t, []string{"r1", "r2"}[skipped:], requestIDs)
		}
	})
}
