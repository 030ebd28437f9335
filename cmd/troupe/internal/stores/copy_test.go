package stores

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

var errKilled = errors.New("killed")

func setCell(t *testing.T, s store.Store, key string, value []byte) {
	t.Helper()
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: key, Value: value, Revision: store.AnyRevision}}}))
}

func source(t *testing.T) store.Store {
	t.Helper()
	s := memory.New()
	put(t, s, commit("ann", 1), rejection("ann", 1, "refused"), rejection("cat", 0, "early"), commit("cat", 1))
	setCell(t, s, "doorbell", []byte{})
	for i := range cellPage + 1 {
		setCell(t, s, fmt.Sprint("row/", i), fmt.Append(nil, i))
	}
	return s
}

// content is all that a copy must keep.
func content(t *testing.T, s store.Store) (all []any) {
	t.Helper()
	for p := range s.Info().Partitions {
		tail, err := store.ReadTail(t.Context(), s, store.Span{Partition: p, Limit: 1 << 20})
		require.NoError(t, err)
		require.Len(t, tail.Records, int(tail.Head.Position))
		for _, r := range tail.Records {
			all = append(all, r)
		}
	}
	cells, err := s.Cells(t.Context(), []store.Range{{Limit: 1 << 20}})
	require.NoError(t, err)
	for _, cell := range cells[0] {
		all = append(all, cell.Key, cell.Value)
	}
	return all
}

// killedAt copies, and fails at the target's nth write, before or after it has effect.
func killedAt(t *testing.T, from, to store.Store, n int, stored bool) error {
	t.Helper()
	target := rig.New(t).Wrap(to)
	target.Intercept(func(_ context.Context, method string, call func() error) error {
		if method != "Append" && method != "Swap" {
			return call()
		}
		if n--; n != 0 {
			return call()
		}
		if stored {
			require.NoError(t, call())
		}
		return errKilled
	})
	_, err := Copy(t.Context(), from, target, unwatched)
	return err
}

func TestCopyGoesOnAfterAKillAtAnyWrite(t *testing.T) {
	from := source(t)
	putLong(t, from, "bob")
	want := content(t, from)
	const writes = 7 // the mark, three appends, two pages of cells, and the mark again
	for n := 1; n <= writes; n++ {
		for _, stored := range []bool{false, true} {
			to := memory.New()
			require.ErrorIs(t, killedAt(t, from, to, n, stored), errKilled)
			if untouched, whole := n == 1 && !stored, n == writes && stored; !untouched && !whole {
				require.Error(t, store.CheckComplete(t.Context(), to))
				require.Contains(t, faultsOf(t, to), "unfinished copy")
			}
			copied, err := Copy(t.Context(), from, to, unwatched)
			require.NoError(t, err)
			require.EqualValues(t, cellPage+2, copied.Cells)
			require.Equal(t, n > 2 || n == 2 && stored, copied.Found > 0)
			require.Equal(t, want, content(t, to))
		}
	}
}

func TestCopyFollowsASourceThatRanMeanwhile(t *testing.T) {
	from, to := source(t), memory.New()
	require.ErrorIs(t, killedAt(t, from, to, 4, true), errKilled)
	put(t, from, commit("ann", 2), commit("dan", 1))
	setCell(t, from, "row/1", nil)
	setCell(t, from, "row/2", []byte("changed"))
	setCell(t, from, "timer/new", []byte("{}"))

	_, err := Copy(t.Context(), from, to, unwatched)
	require.NoError(t, err)
	require.Equal(t, content(t, from), content(t, to))
}

// restored is a store with the id of another, as one from its backup has.
type restored struct {
	store.Store
	info store.Info
}

func (r restored) Info() store.Info { return r.info }

func TestCopyRefusesAndWritesNothing(t *testing.T) {
	begun := func(t *testing.T, from, to store.Store) {
		require.ErrorIs(t, killedAt(t, from, to, 2, true), errKilled)
	}
	for name, c := range map[string]struct {
		refusal string
		prepare func(t *testing.T, from, to store.Store) (source store.Store)
	}{
		"records": {"holds other data", func(t *testing.T, from, to store.Store) store.Store { put(t, to, commit("ann", 1)); return from }},
		"a cell":  {"holds other data", func(t *testing.T, from, to store.Store) store.Store { setCell(t, to, "x", []byte("1")); return from }},
		"a copy that has run since": {"holds other data", func(t *testing.T, from, to store.Store) store.Store {
			require.NoError(t, killedAt(t, from, to, 0, false))
			setCell(t, to, "row/1", []byte("newer"))
			return from
		}},
		"another's copy": {"unfinished copy of another store", func(t *testing.T, from, to store.Store) store.Store { begun(t, source(t), to); return from }},
		"itself":         {"the same store", func(_ *testing.T, _, to store.Store) store.Store { return to }},
		"from half a copy": {"the source: the store is an unfinished copy", func(t *testing.T, from, _ store.Store) store.Store {
			half := memory.New()
			begun(t, from, half)
			return half
		}},
		"a source that went back": {"no longer has what was copied", func(t *testing.T, from, to store.Store) store.Store {
			begun(t, from, to)
			return restored{memory.New(), from.Info()}
		}},
		"a source that went another way": {"no longer has what was copied", func(t *testing.T, from, to store.Store) store.Store {
			begun(t, from, to)
			other := restored{memory.New(), from.Info()}
			put(t, other, commit("ann", 1), rejection("ann", 1, "another"), commit("ann", 2), rejection("cat", 0, "early"), commit("cat", 1))
			return other
		}},
	} {
		t.Run(name, func(t *testing.T) {
			to := memory.New()
			from := c.prepare(t, source(t), to)
			before := content(t, to)
			_, err := Copy(t.Context(), from, to, unwatched)
			require.ErrorContains(t, err, c.refusal)
			require.Equal(t, before, content(t, to))
		})
	}
}

func TestCopyKeepsTheMarkUnlessTheResultIsRight(t *testing.T) {
	during := func(step string, do func()) Progress {
		do = sync.OnceFunc(do)
		return func(at string, _, _ int64) {
			if at == step {
				do()
			}
		}
	}
	refused := func(from, to store.Store, progress Progress, refusal string) {
		t.Helper()
		_, err := Copy(t.Context(), from, to, progress)
		require.ErrorContains(t, err, refusal)
		require.Error(t, store.CheckComplete(t.Context(), to))
	}
	from := source(t)
	refused(from, memory.New(), during("copying", func() { put(t, from, commit("ann", 2)) }), "the source has changed")
	to := memory.New()
	refused(from, to, during("comparing", func() { put(t, to, commit("eve", 1)) }), "something else is writing")
	for _, change := range []func(*store.Record){
		func(r *store.Record) { r.Digest++ },
		func(r *store.Record) { r.Head.Token++ },
		func(r *store.Record) { r.Number++ },
		func(r *store.Record) { r.Legacy = true },
	} {
		refused(from, misread{Store: memory.New(), log: func(records []store.Record) ([]store.Record, error) {
			change(&records[0])
			return records, nil
		}}, unwatched, "the stores differ in partition")
	}
	refused(from, misread{Store: memory.New(), history: func(h *store.History) { h.Decided = nil }}, unwatched, "is not in the index")
}

func TestCopyLeavesCellsAloneOnceAnotherRunHasFinished(t *testing.T) {
	from, to := source(t), memory.New()
	overtake := sync.OnceFunc(func() {
		require.NoError(t, killedAt(t, from, to, 0, false))
		setCell(t, to, "row/1", []byte("newer"))
	})
	_, err := Copy(t.Context(), from, to, func(string, int64, int64) { overtake() })
	require.ErrorIs(t, err, errWritten)
	require.Contains(t, content(t, to), []byte("newer"))
}
