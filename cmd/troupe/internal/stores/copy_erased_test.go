package stores

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/residue"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble"
)

func TestResumedCopyErasesWhatTheSourceHas(t *testing.T) {
	const marker = "eve@example.org"
	ctx, from, dir := t.Context(), source(t), t.TempDir()
	eve := commit("eve", 1)
	eve.Events = []store.Event{{Name: "named", Data: []byte(`"` + marker + `"`)}}
	put(t, from, eve)
	setCell(t, from, "index/"+marker, []byte{})
	to, err := pebble.Open(dir, pebble.Options{})
	require.NoError(t, err)
	defer to.Close()
	require.ErrorIs(t, killedAt(t, from, to, 3, true), errKilled)

	was := rig.New(t).Records(from, eve.Ref)[0]
	now := store.Record{Erased: true, Events: []store.Event{{Name: "named", Data: []byte("null")}}}
	require.NoError(t, store.EraseOne(ctx, from, store.Erasure{
		Partition: store.PartitionOf(eve.Ref, from.Info().Partitions), Ref: eve.Ref, Records: []store.Replacement{{Was: was, Now: now}},
	}))
	setCell(t, from, "index/"+marker, nil)
	unpurged := rig.New(t).Wrap(to)
	unpurged.Intercept(func(_ context.Context, method string, call func() error) error {
		if method == "Purge" {
			return errKilled
		}
		return call()
	})
	_, err = Copy(ctx, from, unpurged, unwatched)
	require.ErrorIs(t, err, errKilled)
	found, err := residue.InDir(dir, marker)
	require.NoError(t, err)
	require.NotEmpty(t, found)

	_, err = Copy(ctx, from, to, unwatched)

	require.NoError(t, err)
	require.Equal(t, content(t, from), content(t, to))
	found, err = residue.InDir(dir, marker)
	require.NoError(t, err)
	require.Empty(t, found)
}

func TestFingerprintCoversTheMarkOfAnErasure(t *testing.T) {
	require.NotEqual(t, fingerprint(&store.Record{}), fingerprint(&store.Record{Erased: true}))
}
