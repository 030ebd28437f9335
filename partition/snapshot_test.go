package partition

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const testFilterBytes = 8 << 10

// sampleImages returns images from the emptiest to one whose filter is left out of its snapshot.
func sampleImages(tb testing.TB) (images []*image) {
	tb.Helper()
	name := domain.Kind{Context: "bank", Name: "tally"}
	counted := domain.NewEvent[string](name, "counted")
	catalog, err := NewCatalog([]domain.Definition{domain.NewAggregate(name,
		domain.Apply(counted, func(tally *map[string]int, word string) { *tally = map[string]int{word: len(*tally)} }))})
	require.NoError(tb, err)
	for _, records := range []int{0, 1, 30, 1000} {
		m := newImage(catalog.kinds[name], testFilterBytes)
		for i := range records {
			require.NoError(tb, m.fold(&store.Record{
				Head: store.Head{Position: uint64(i + 1)}, Version: int64(i + 1), Time: int64(1e12 - i), RequestID: strconv.Itoa(i),
				Origin: []byte(`{"owner":"ann"}`),
				Events: []store.Event{
					{Name: "counted", Data: []byte(`"tea"`)},
					{Name: TimerEvent, Data: []byte(`{"slot":"due/` + strconv.Itoa(i%3) + `","timer":"due","due":5}`)},
				},
			}))
		}
		images = append(images, &m)
	}
	return images
}

func requireSameImage(t *testing.T, want, got *image) {
	t.Helper()
	summary := func(m *image) []any {
		return []any{m.state, m.version, m.position, m.owner, m.firstTime, m.lastTime, string(m.firstOrigin), string(m.lastOrigin), m.timers, m.unsaved}
	}
	require.Equal(t, summary(want), summary(got))
	for _, mark := range want.requests.slots {
		require.True(t, mark == 0 || !got.requests.complete() || *got.requests.slot(mark) == mark, "a request id is lost")
	}
}

func TestSnapshotComesBackWholeOrNotAtAll(t *testing.T) {
	for _, m := range sampleImages(t) {
		snapshot, err := m.snapshot()
		require.NoError(t, err)
		restored := func(data []byte) (*image, error) {
			back := newImage(m.kind, testFilterBytes)
			return &back, back.fromSnapshot(data, m.position)
		}
		back, err := restored(snapshot.Data)
		require.NoError(t, err)
		requireSameImage(t, m, back)

		for i := range snapshot.Data {
			_, err := restored(snapshot.Data[:i])
			require.Error(t, err, "cut at %d", i)
			flipped := bytes.Clone(snapshot.Data)
			flipped[i] ^= 1
			_, err = restored(flipped)
			require.Error(t, err, "changed at %d", i)
		}
	}
}

// FuzzImage reads the shelved form, which is a snapshot's with a position and without
// the checksum that would turn every input away.
func FuzzImage(f *testing.F) {
	images := sampleImages(f)
	for _, m := range images {
		data, err := m.encode([]byte{7})
		require.NoError(f, err)
		f.Add(data)
		f.Add(data[:len(data)/2])
	}
	f.Add([]byte("\x01\x01\x01\x01\x01\xff\xff\xff\xff\xff\xff\xff\xff\x7f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, back := newImage(images[0].kind, testFilterBytes), newImage(images[0].kind, testFilterBytes)
		if m.unshelve(data) != nil {
			return
		}
		m.note("", "fresh")
		require.True(t, m.requests.mayHold("fresh"))
		snapshot, err := m.snapshot()
		require.NoError(t, err)
		require.NoError(t, back.fromSnapshot(snapshot.Data, m.position))
		requireSameImage(t, &m, &back)
	})
}

func TestShelfReturnsWhatWasPutOrNothing(t *testing.T) {
	s, put, random := shelf{count: 7}, map[key][]byte{}, rand.New(rand.NewPCG(1, 2))
	hits := 0
	for i := range 5000 {
		k := key{Lo: random.Uint64N(20), Hi: random.Uint64N(3)}
		var taken []byte
		s.take(k, func(image []byte) { taken = bytes.Clone(image); hits++ })
		require.Equal(t, put[k], taken)
		delete(put, k)
		if random.IntN(4) > 0 {
			put[k] = bytes.Repeat([]byte{byte(i)}, 1+random.IntN(maxShelved))
			s.put(k, put[k])
		}
		if random.IntN(50) == 0 {
			s.thin()
			maps.DeleteFunc(put, func(k key, _ []byte) bool { return int(k.Lo)%s.count == s.hand })
		}
	}
	assert.Greater(t, hits, 1000)
	for range s.count {
		s.thin()
	}
	assert.Zero(t, s.size)
}
