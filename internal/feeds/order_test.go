package feeds_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

func TestEachCursorResumesJustAfterItsEventOnAnyNode(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("desk", 3, desk())
	var want []string
	for i := range 40 {
		n, id := s.Nodes[i%3], fmt.Sprint("m", i%7)
		n.Must(memos.to(id, fmt.Sprintf("a%d draft b%[1]d sign%[1]d draft", i)))
		n.Must(letters.to(id, "draft"))
		_, err := n.Send(t.Context(), memos.to(id, "no").WithRequestID(fmt.Sprint(i)))
		require.ErrorIs(t, err, domain.ErrRefused)
		want = append(want, fmt.Sprint("a", i), fmt.Sprint("b", i), fmt.Sprint("sign", i))
	}
	all := mustRead(t, s.Nodes[0].Feed, domain.Feed{})
	require.Equal(t, want, all.texts)
	eachWay(t, s.Nodes[1], domain.Principal{}, func(t *testing.T, from source) {
		again := mustRead(t, from, domain.Feed{})
		require.Equal(t, want, again.texts)
		for i, event := range again.events {
			event.Cursor = all.events[i].Cursor // how far it is past other records depends on the reads
			require.Equal(t, all.events[i], event)
		}
		for i := 0; i < len(want); i += 7 {
			rest := mustRead(t, from, domain.Feed{After: all.events[i].Cursor})
			assert.Equal(t, want[i+1:], append([]string{}, rest.texts...))
			assert.Equal(t, all.cursor, rest.cursor)
		}
	})

	first := all.events[0]
	body, ok, err := memos.written.Match(first)
	assert.Equal(t, []any{note{Text: "a0"}, true, nil, memos.kind.Ref("m0"), int64(1)}, []any{body, ok, err, first.Ref, first.Version})
	assert.WithinDuration(t, time.Now(), first.Time, time.Minute)
	for _, other := range []domain.Event[note]{memos.signed, letters.written} {
		_, ok, err = other.Match(first)
		assert.Equal(t, []any{false, nil}, []any{ok, err})
	}
	ids := map[string]bool{}
	for _, event := range all.events {
		ids[event.ID] = true
	}
	assert.Len(t, ids, len(want))
}

func TestImportedEventsComeInTheOrderOfTheirInput(t *testing.T) {
	t.Parallel()
	n := start(t, nil)
	var want []string
	_, err := n.Import(t.Context(), func(yield func(domain.Entry, error) bool) {
		for i := range 20_000 { // so many that the client reads ahead
			want = append(want, fmt.Sprint("i", i))
			if !yield(memos.written.Entry(fmt.Sprint("m", i*i%97), time.Unix(1e9, 0), note{Text: want[i]}), nil) {
				return
			}
		}
	})
	require.NoError(t, err)
	eachWay(t, n, domain.Principal{}, func(t *testing.T, from source) { assert.True(t, slices.Equal(want, mustRead(t, from, domain.Feed{}).texts)) })
}

func TestFiltersSelectAndStillAdvance(t *testing.T) {
	t.Parallel()
	n := start(t, nil)
	n.Must(memos.to("m", "a sign1"))
	n.Must(letters.to("l", "b sign2"))
	eachWay(t, n, domain.Principal{}, func(t *testing.T, from source) {
		assert.Equal(t, []string{"b", "sign2"}, mustRead(t, from, domain.Feed{Aggregates: []domain.Kind{letters.kind}}).texts)
		assert.Equal(t, []string{"sign1"}, mustRead(t, from, domain.Feed{Events: []domain.AnyEvent{memos.signed}}).texts)
		both := domain.Feed{Aggregates: []domain.Kind{letters.kind}, Events: []domain.AnyEvent{memos.written}}
		assert.Equal(t, []string{"a", "b", "sign2"}, mustRead(t, from, both).texts)
		assert.ErrorIs(t, read(t, from, domain.Feed{Events: []domain.AnyEvent{memos.drafted}}).err, domain.ErrQueryInvalid)
		assert.ErrorIs(t, read(t, from, domain.Feed{Events: []domain.AnyEvent{nil}}).err, domain.ErrQueryInvalid)
		assert.ErrorIs(t, read(t, from, domain.Feed{After: "a\nb"}).err, domain.ErrQueryInvalid)
	})
	now := mustRead(t, n.Feed, domain.Feed{After: domain.FeedNow})
	assert.Empty(t, now.events)
	later := writeMany(n, "x", 50)
	eachWay(t, n, domain.Principal{}, func(t *testing.T, from source) {
		assert.Equal(t, later, mustRead(t, from, domain.Feed{After: now.cursor}).texts)
		none := mustRead(t, from, domain.Feed{After: now.cursor, Aggregates: []domain.Kind{letters.kind}})
		assert.Empty(t, none.events)
		assert.Equal(t, mustRead(t, from, domain.Feed{After: domain.FeedNow}).cursor, none.cursor)
	})
}

func TestCursorFromALostTailOrAnotherStoreIsRefused(t *testing.T) {
	t.Parallel()
	logs := lossy.New(4)
	n := start(t, logs)
	writeMany(n, "kept", 5)
	kept, writes := mustRead(t, n.Feed, domain.Feed{}).cursor, logs.Writes()
	n.Must(memos.to("m0", "half lost"))
	lost := mustRead(t, n.Feed, domain.Feed{After: kept}).events
	n.Leave()
	logs.LoseAfter(writes)

	refuses := func(n *rig.Node) {
		eachWay(t, n, domain.Principal{}, func(t *testing.T, from source) {
			for _, event := range lost {
				got := read(t, from, domain.Feed{After: event.Cursor})
				assert.ErrorIs(t, got.err, domain.ErrCursorLost)
				assert.Empty(t, got.events)
			}
		})
	}
	n = start(t, logs)
	refuses(n)
	regrown := writeMany(n, "regrown", 40)
	refuses(n)
	assert.Equal(t, regrown, mustRead(t, n.Feed, domain.Feed{After: kept}).texts)

	for _, other := range []store.Store{lossy.New(4), memory.New()} {
		n = start(t, other)
		writeMany(n, "other", 40)
		refuses(n)
	}
}

func TestFollowerHearsOfALostTail(t *testing.T) {
	t.Parallel()
	logs := lossy.New(4)
	n := start(t, logs)
	writes := logs.Writes()
	n.Must(memos.to("m", "lost"))
	var last error
	for event, err := range n.Feed(rig.New(t).Within(rig.Patience), domain.Feed{Follow: true}) {
		if last = err; event.Name != "" {
			logs.LoseAfter(writes)
		}
	}
	assert.ErrorIs(t, last, domain.ErrCursorLost)
}

func TestNothingIsPublishedByDefault(t *testing.T) {
	t.Parallel()
	n := rig.New(t).Service("bank", 1, rig.Alone).Nodes[0]
	assert.ErrorContains(t, read(t, n.Feed, domain.Feed{}).err, "publishes no event")
	get(t, n, "", nil).IsProblem(404)

	_, err := troupe.Start(t.Context(), troupe.Config{Store: memory.New(), Aggregates: []domain.Definition{memos.aggregate().Publishes(letters.signed, nil)}})
	assert.ErrorContains(t, err, "does not apply desk.letter.signed")
	assert.ErrorContains(t, err, "needs declared events")
}
