package live

import (
	"hash/maphash"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var someKey = rapid.StringMatching(`[a-c]{1,3}`)

// reader is a topic as a test knows it: what it reads, and whether a write has changed that since it last did.
type reader struct {
	topic
	keys         []string
	spans        []span
	stale, woken bool
}

func (r *reader) reads(key string) bool {
	return slices.Contains(r.keys, key) || slices.ContainsFunc(r.spans, func(s span) bool { return s.first <= key && key <= s.last })
}

// world is one source with its readers.
type world struct {
	index   index
	readers []*reader
	head    Head
	writes  Head
}

func newWorld(t *rapid.T) *world {
	w := &world{}
	w.index = index{sources: map[Source]*source{}, seed: maphash.MakeSeed(), wake: func(woken *topic) {
		w.readers[woken.key.(int)].woken = true
	}}
	for i := range rapid.IntRange(1, 30).Draw(t, "readers") {
		w.readers = append(w.readers, &reader{topic: topic{key: i}})
		w.read(t, w.readers[i])
	}
	return w
}

func (w *world) read(t *rapid.T, r *reader) {
	w.index.remove(&r.topic)
	r.keys, r.spans, r.stale, r.woken = rapid.SliceOfN(someKey, 1, 2).Draw(t, "keys"), nil, false, false
	for _, key := range r.keys {
		w.index.addKey(&r.topic, Source{}, key)
	}
	for range rapid.IntRange(0, 2).Draw(t, "spans") {
		wide := span{someKey.Draw(t, "first"), "d"}
		r.spans = append(r.spans, span{wide.first, someKey.Draw(t, "last")})
		w.index.addSpan(&r.topic, Source{}, wide)
		w.index.narrow(&r.topic, Source{}, wide, r.spans[len(r.spans)-1])
	}
}

func (w *world) write(t *rapid.T) Change {
	w.writes++
	change := Change{From: w.head, To: w.writes, Keys: rapid.SliceOfN(someKey, 1, 2).Draw(t, "written")}
	w.head = change.To
	for _, r := range w.readers {
		r.stale = r.stale || slices.ContainsFunc(change.Keys, r.reads)
	}
	return change
}

func (w *world) readWoken(t *rapid.T) {
	for _, r := range w.readers {
		if r.woken {
			w.read(t, r)
		}
	}
}

func TestChangesThatAllArriveWakeJustTheirReaders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		for range 20 {
			before, change := w.head, w.write(t)
			w.index.changed(&change)
			w.index.polled(Source{}, rapid.SampledFrom([]Head{before, w.head}).Draw(t, "polled"))
			for _, r := range w.readers {
				require.Equal(t, r.stale, r.woken, "keys %v and spans %v, after a write of %v", r.keys, r.spans, change.Keys)
			}
			w.readWoken(t)
		}
		for _, r := range w.readers {
			w.index.remove(&r.topic)
		}
		s := w.index.sources[Source{}]
		require.Zero(t, len(s.topics)+len(s.byKey))
		require.Nil(t, s.bySpan)
	})
}

func TestTwoPollsMakeUpForChangesThatAreLostLateOrRepeated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		var sent []Change
		t.Repeat(map[string]func(*rapid.T){
			"write": func(t *rapid.T) { sent = append(sent, w.write(t)) },
			"deliver": func(t *rapid.T) {
				if len(sent) > 0 {
					w.index.changed(&sent[len(sent)-1-rapid.IntRange(0, len(sent)-1).Draw(t, "age")])
				}
			},
			"poll": func(*rapid.T) { w.index.polled(Source{}, w.head) },
			"read": w.readWoken,
		})
		w.index.polled(Source{}, w.head)
		w.index.polled(Source{}, w.head)
		for _, r := range w.readers {
			require.False(t, r.stale && !r.woken, "a reader has missed a write")
		}
	})
}
