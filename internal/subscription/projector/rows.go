package projector

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

const (
	// rowsTimeout is how long the functions may take for one commit, by default.
	rowsTimeout = 25 * time.Second
	// maxRowKey and maxRow are sizes in bytes.
	maxRowKey, maxRow = 512, 1 << 20
	// What one commit may read or write.
	maxRowsPerCommit, maxBytesPerCommit = 100_000, 64 << 20
	// A batch takes no further commit once it has used that many rows, or bytes of them.
	batchRows, batchBytes = 16384, 16 << 20
	// cacheBytes bounds the rows that an edition keeps between batches, each counted with an overhead.
	cacheBytes, rowOverhead = 16 << 20, 64
	// maxGuesses is how often a batch is run on guesses before each row is read when it is asked for.
	maxGuesses = 3
)

var (
	errTooManyRows  = fmt.Errorf("a projection uses at most %d rows for one commit", maxRowsPerCommit)
	errTooManyBytes = fmt.Errorf("a projection writes at most %d bytes of rows for one commit", maxBytesPerCommit)
)

// CheckKey refuses what cannot be a row's key.
func CheckKey(key string) error {
	if key == "" || len(key) > maxRowKey || !utf8.ValidString(key) || strings.IndexByte(key, 0) >= 0 {
		return fmt.Errorf("a row's key is 1 to %d bytes of UTF-8 without NUL, not %.80q", maxRowKey, key)
	}
	return nil
}

// rows prepares the batches of a projection whose rows are cells.
type rows struct {
	store store.Store
	codec *model.Codec
	react React
	// perOwner gives each owner rows of its own.
	perOwner bool
	indexes  []*query.Index
}

// prepare finds out which rows a batch needs by running it. The first run guesses that uncached rows are
// absent. It then reads them all in one round trip, and runs again if any of them exists.
func (r *rows) prepare(ctx context.Context, guard *watch, batch *core.Project, commits []*store.Record, whole bool) (d draft, _ error) {
	if cache := batch.Rows; cache.Values == nil || cache.Bytes > cacheBytes {
		*cache = core.RowCache{Values: map[string][]byte{}, Largest: cache.Largest}
	}
	w := &workspace{rows: r, ctx: ctx, guard: guard, batch: batch, prefix: batch.Name.Rows(), cache: *batch.Rows}
	w.kept = keptIndexes(r.indexes, batch.Name.Edition)
	if r.perOwner {
		if err := w.readOwners(commits); err != nil {
			return draft{}, err
		}
	}
	// Rows that can share memory are encoded after each commit. Otherwise the result would depend on where batches end.
	// So are those of an index, whose functions must run under the watchdog.
	w.closesEach = !r.codec.Flat() || len(w.kept) > 0
	for runs := 1; ; runs++ {
		w.guesses = runs <= maxGuesses
		var reached int
		d.applied, reached, d.failed = w.run(commits, startClock(whole))
		commits = commits[:reached]
		switch guessedRight := w.read(w.guessed); {
		case w.storeErr != nil:
			return draft{}, w.storeErr
		case !guessedRight:
		case w.closesEach && reached > d.applied+1: // it ran on past a failure, and those commits' changes must not be stored
		case w.closesEach || d.failed == nil && w.close() == nil:
			d.changes = w
			return d, nil
		default: // encode after each commit, so that the one at fault can be found and undone
			w.closesEach = true
		}
	}
}

// workspace is a projection's rows during one batch.
type workspace struct {
	*rows
	ctx    context.Context //nolint:containedctx // for reads from within users' functions
	guard  *watch
	batch  *core.Project
	prefix string
	kept   []*query.Index
	// cache holds the stored rows that are known. It lasts from run to run.
	cache core.RowCache

	guesses, closesEach bool
	guessed             []string
	open                map[rowID]*openRow
	written             map[string][]byte // nil for a row that is absent
	writtenBytes        int

	commit *store.Record
	owner  string // what the keys of its rows start with
	opened int    // rows, by that commit
	// fault fails the commit, and storeErr the batch.
	fault, storeErr error
}

type rowID struct{ tenant, owner, key string }

type openRow struct {
	cell  string
	value any // nil if absent
}

// run applies commits up to the first that fails. If it has guessed at a row, the guess may be the cause, so
// it goes on to learn which rows the later commits need. Reached counts all the commits that it has run.
func (w *workspace) run(commits []*store.Record, clock clock) (applied, reached int, failed error) {
	w.guessed, w.open, w.written, w.writtenBytes = nil, map[rowID]*openRow{}, map[string][]byte{}, 0
	for ; reached < len(commits) && clock.allows(reached) && (clock.whole || !w.isFull()) && w.storeErr == nil; reached++ {
		if failed != nil && len(w.guessed) == 0 {
			break
		}
		if err := w.apply(commits[reached]); failed == nil && err == nil {
			applied++
		} else if failed == nil {
			failed = err
		}
	}
	return applied, reached, failed
}

func (w *workspace) isFull() bool {
	return len(w.open)+len(w.written)*(1+len(w.kept)) >= batchRows || w.writtenBytes+len(w.guessed)*w.cache.Largest >= batchBytes
}

func (w *workspace) apply(commit *store.Record) error {
	w.commit, w.fault, w.opened = commit, nil, 0
	if w.perOwner {
		w.owner = string(w.cache.Values[ownerKey(commit)])
	}
	return watched(w.guard, commit, func() error {
		err := w.react(w.ctx, w.batch.Filter, commit, w)
		if err = cmp.Or(w.fault, err); w.closesEach {
			if err == nil {
				err = w.close()
			}
			clear(w.open)
		}
		return err
	})
}

// Open implements [spec.Rows].
func (w *workspace) Open(key string, replace bool) *any {
	id := rowID{w.commit.Ref.Tenant, w.owner, key}
	if row := w.open[id]; row != nil {
		return &row.value
	}
	row := &openRow{cell: w.prefix + id.tenant + "/" + id.owner + key}
	err := CheckKey(key)
	if w.opened++; w.opened > maxRowsPerCommit {
		err = errTooManyRows
	}
	if err != nil {
		w.fault = cmp.Or[error](w.fault, spec.UnrecoverableError{Err: err})
		return &row.value
	}
	if w.open[id] = row; replace && !w.hasEntries() { // otherwise the stored row says which entries to remove
		return &row.value
	}
	if data := w.current(row.cell); data != nil && !replace {
		if row.value, err = w.codec.Decode(progress.RowJSON(data), nil); err != nil {
			err = fmt.Errorf("the row %q does not fit the row's type, which needs a new revision: %w", key, err)
			w.fault = cmp.Or[error](w.fault, spec.UnrecoverableError{Err: err})
		}
	}
	return &row.value
}

func (w *workspace) current(key string) []byte {
	if data, written := w.written[key]; written {
		return data
	}
	switch _, known := w.cache.Values[key]; {
	case known:
	case w.guesses:
		w.guessed = append(w.guessed, key)
	default:
		w.guard.Leave() // the store's time is not the function's
		w.read([]string{key})
		w.fault = cmp.Or(w.fault, w.guard.Enter(w.commit))
	}
	return w.cache.Values[key]
}

// read caches some rows, and reports whether all of them are absent. It reads the edition's progress in
// the same call, and fails if that has changed, since the rows may then be another node's.
func (w *workspace) read(keys []string) (absent bool) {
	if len(keys) == 0 || w.storeErr != nil {
		return true
	}
	ctx, cancel := context.WithTimeout(w.ctx, storeTimeout)
	defer cancel()
	cells, err := w.store.Get(ctx, append(keys, w.batch.Progress.Key))
	if err == nil && !progress.Same(cells[len(keys)], w.batch.Progress) {
		err = fmt.Errorf("%w: another node has written the rows", store.ErrConflict)
	}
	if w.storeErr = err; err != nil {
		return true
	}
	absent = true
	for _, cell := range cells[:len(keys)] {
		w.remember(cell.Key, cell.Value)
		absent = absent && cell.Value == nil
	}
	return absent
}

func (w *workspace) remember(key string, value []byte) {
	former, known := w.cache.Values[key]
	if w.cache.Bytes += len(value) - len(former); !known {
		w.cache.Bytes += len(key) + rowOverhead
	}
	w.cache.Values[key], w.cache.Largest = value, max(w.cache.Largest, len(value))
}

// close encodes the open rows, all or none.
func (w *workspace) close() error {
	encoded, size := make(map[string][]byte, len(w.open)), 0
	err := panics.Catch(func() error {
		for id, row := range w.open {
			data, written, err := w.encode(id, row.value)
			if encoded[row.cell], size = data, size+written; err == nil && size > maxBytesPerCommit {
				err = errTooManyBytes
			}
			if err != nil {
				return spec.UnrecoverableError{Err: fmt.Errorf("the row %q cannot be stored: %w", id.key, err)}
			}
		}
		return nil
	})
	if err == nil {
		maps.Copy(w.written, encoded)
		w.writtenBytes += size
	}
	return err
}

// encode returns the value of a row's cell, which is nil for no row, and how many bytes it takes with its entries.
func (w *workspace) encode(id rowID, row any) (value []byte, size int, _ error) {
	if row == nil {
		return nil, 0, nil
	}
	data, err := w.codec.Encode(row)
	if err != nil {
		return nil, 0, err
	}
	if len(data) > maxRow {
		return nil, 0, fmt.Errorf("it is larger than %d bytes", maxRow)
	}
	entries, err := w.entriesOf(id, row)
	value = progress.JoinRow(data, entries)
	return value, len(value) + len(entries)*len(data), err
}

// Commit writes the rows that have changed, and their entries. They need no condition of their own: whoever writes one swaps the progress too.
func (w *workspace) Commit(ctx context.Context, swap store.Swap) error {
	entries, space := entryWrites{}, w.batch.Name.Entries()
	for key, data := range w.written {
		if former, known := w.cache.Values[key]; !known || !bytes.Equal(former, data) {
			swap.Cells = append(swap.Cells, progress.Overwrite(key, data))
			if w.hasEntries() {
				tenant, _, _ := strings.Cut(key[len(w.prefix):], "/")
				entries.replace(space+tenant+"/", former, data)
			}
			w.remember(key, data) // the core drops the cache unless this write succeeds
		}
	}
	*w.batch.Rows, swap.Cells = w.cache, entries.appendTo(swap.Cells)
	return store.SwapOne(ctx, w.store, swap)
}

// Rollback has nothing to undo.
func (w *workspace) Rollback() {}
