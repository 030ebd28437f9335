package aggregate

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

var testOptions = &Options{FilterBytes: 8 << 10}

type unwatched struct{}

func (unwatched) Enter(Call) error { return nil }
func (unwatched) Leave()           {}

// sampleInstances returns instances from the emptiest to one whose filter is left out of its snapshot.
func sampleInstances(tb testing.TB) (instances []*Instance) {
	tb.Helper()
	name := domain.Kind{Context: "bank", Name: "tally"}
	counted := domain.NewEvent[string](name, "counted")
	catalog, err := NewCatalog([]domain.Definition{domain.NewAggregate(name,
		domain.Apply(counted, func(tally *map[string]int, word string) { *tally = map[string]int{word: len(*tally)} }))})
	require.NoError(tb, err)
	for _, records := range []int{0, 1, 30, 1000} {
		a := catalog.types[name].New(testOptions)
		for i := range records {
			require.NoError(tb, a.Fold(&store.Record{
				Head: store.Head{Position: uint64(i + 1)}, Version: int64(i + 1), Time: int64(1e12 - i), RequestID: strconv.Itoa(i),
				Origin: []byte(`{"owner":"ann"}`),
				Events: []store.Event{
					{Name: "counted", Data: []byte(`"tea"`)},
					{Name: TimerEvent, Data: []byte(`{"slot":"due/` + strconv.Itoa(i%3) + `","timer":"due","due":5}`)},
				},
			}, unwatched{}))
		}
		instances = append(instances, &a)
	}
	return instances
}

func requireSameInstance(t *testing.T, want, got *Instance) {
	t.Helper()
	summary := func(a *Instance) []any {
		return []any{a.state, a.working, a.version, a.owner, a.firstTime, a.lastTime, string(a.firstOrigin), string(a.lastOrigin), a.timers, a.unsaved}
	}
	require.Equal(t, summary(want), summary(got))
	for _, mark := range want.requests.slots {
		require.True(t, mark == 0 || !got.requests.complete() || *got.requests.slot(mark) == mark, "a request id is lost")
	}
}

func TestSnapshotComesBackWholeOrNotAtAll(t *testing.T) {
	for _, a := range sampleInstances(t) {
		snapshot, err := a.snapshot()
		require.NoError(t, err)
		restored := func(data []byte) (*Instance, error) {
			back := a.declared.New(testOptions)
			return &back, back.fromSnapshot(data, 1)
		}
		back, err := restored(snapshot.Data)
		require.NoError(t, err)
		requireSameInstance(t, a, back)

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

func TestOnlyARevisionLetsSnapshotsOutlastTheirExecutable(t *testing.T) {
	kind := domain.Kind{Context: "bank", Name: "tally"}
	tally := domain.NewAggregate(kind, domain.Apply(domain.NewEvent[int](kind, "counted"), func(*int, int) {}))
	page := &store.History{Records: make([]store.Record, slowReplay)}
	load := func(definition domain.Definition, executable uint64) (shape uint64, advice error) {
		catalog, err := NewCatalog([]domain.Definition{definition})
		require.NoError(t, err)
		catalog.Bind(catalog.Binding(), executable)
		loader := catalog.types[kind].Load(kind.Ref("a"), 0, testOptions)
		shape = loader.Query.Shape
		require.NoError(t, loader.SlowReplay())
		_, err = loader.Fold(page, unwatched{})
		require.NoError(t, err)
		return shape, loader.SlowReplay()
	}
	first, advice := load(tally, 1)
	second, _ := load(tally, 2)
	require.NotEqual(t, first, second)
	require.ErrorContains(t, advice, "WithRevision")

	first, advice = load(tally.WithRevision(1), 1)
	second, _ = load(tally.WithRevision(1), 2)
	require.Equal(t, first, second)
	require.NoError(t, advice)
}

// FuzzInstance reads the packed form, which is a snapshot's without
// the checksum that would turn every input away.
func FuzzInstance(f *testing.F) {
	instances := sampleInstances(f)
	for _, a := range instances {
		data, err := a.encode(nil)
		require.NoError(f, err)
		f.Add(data)
		f.Add(data[:len(data)/2])
	}
	f.Add([]byte("\x01\x01\x01\x01\x01\xff\xff\xff\xff\xff\xff\xff\xff\x7f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, back := instances[0].declared.New(testOptions), instances[0].declared.New(testOptions)
		if a.Unpack(data) != nil {
			return
		}
		a.noteRequest("", "fresh")
		require.True(t, a.requests.mayHold("fresh"))
		snapshot, err := a.snapshot()
		require.NoError(t, err)
		require.NoError(t, back.fromSnapshot(snapshot.Data, 1))
		requireSameInstance(t, &a, &back)
	})
}
