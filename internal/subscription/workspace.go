package subscription

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

const (
	rowSpace = "row/"
	// maxRowKey and maxRow are sizes in bytes.
	maxRowKey, maxRow = 512, 1 << 20
	// maxRowsPerCommit bounds those that one commit reads or writes.
	maxRowsPerCommit = 100_000
	// maxGuesses is how often a batch is run on guesses before it is run carefully.
	maxGuesses = 3
)

var errTooManyRows = fmt.Errorf("a projection uses at most %d rows for one commit", maxRowsPerCommit)

// rowsKey starts the key of each row of a projection's revision in a tenant.
func rowsKey(s *subscription, tenant string) string { return rowSpace + s.key() + "/" + tenant + "/" }

func checkRowKey(key string) error {
	if key == "" || len(key) > maxRowKey || !utf8.ValidString(key) || strings.IndexByte(key, 0) >= 0 {
		return fmt.Errorf("a row's key is 1 to %d bytes of UTF-8 without NUL, not %.80q", maxRowKey, key)
	}
	return nil
}

// workspace is a projection's rows during one batch.
//
// Which rows a batch needs shows only as it runs. To read them all in one round
// trip, it is first run as if those that are not known were absent; then they are
// read, and it is run again if one was not. A careful run reads each row when it
// is asked for, and can undo each commit by itself.
type workspace struct {
	*projector
	ctx   context.Context //nolint:containedctx // for reads from within users' functions
	guard *sentry
	store store.Store
	// stored is what was read, by the key of its cell. It lasts from run to run.
	stored map[string]store.Cell

	careful bool
	commit  *store.Record
	opened  int // rows, by that commit
	guessed []string
	open    map[rowID]*openRow
	written map[string][]byte // nil for a row that is absent
	// fault fails the commit; storeErr fails the batch.
	fault, storeErr error
}

type rowID struct{ tenant, key string }

type openRow struct {
	cell  string
	value any // nil if absent
}

// draftRows is the [drafter] of a projection whose rows are cells.
func (pr *projector) draftRows(ctx context.Context, guard *sentry, batch []*work, _ bool) (draft, error) {
	config := &pr.engine.config
	w := &workspace{projector: pr, ctx: ctx, guard: guard, store: config.Store, stored: map[string]store.Cell{}}
	for range maxGuesses {
		w.begin(false)
		clean := w.applyAll(config.Catalog, batch) && w.close() == nil
		if guessedRight := w.read(w.guessed); guessedRight && clean {
			return w, w.storeErr
		} else if guessedRight {
			break
		}
	}
	w.begin(true)
	w.applyAll(config.Catalog, batch)
	return w, w.storeErr
}

func (w *workspace) applyAll(catalog *partition.Catalog, batch []*work) (clean bool) {
	clean = true
	for _, work := range batch {
		for work.applied, work.failed = 0, nil; work.applied < len(work.commits); work.applied++ {
			if err := w.apply(catalog, work.commits[work.applied]); err != nil {
				work.failed, clean = classify(err), false
				break
			}
		}
	}
	return clean
}

func (w *workspace) begin(careful bool) {
	w.careful, w.guessed, w.fault = careful, nil, nil
	w.open, w.written = map[rowID]*openRow{}, map[string][]byte{}
}

// Open implements [spec.Rows].
func (w *workspace) Open(key string) *any { return &w.row(key).value }

// row opens a row of the current commit's tenant.
func (w *workspace) row(key string) *openRow {
	id := rowID{w.commit.Ref.Tenant, key}
	if row := w.open[id]; row != nil {
		return row
	}
	row := &openRow{cell: rowsKey(w.subscription, id.tenant) + key}
	err := checkRowKey(key)
	if w.opened++; w.opened > maxRowsPerCommit {
		err = errTooManyRows
	}
	if err != nil {
		w.fault = cmp.Or(w.fault, saga.Unrecoverable(err))
		return row
	}
	w.open[id] = row
	if data := w.current(row.cell); data != nil {
		if row.value, err = w.rows.Decode(data, nil); err != nil {
			w.fault = cmp.Or(w.fault, saga.Unrecoverable(fmt.Errorf("the row %q does not fit the row's type, which needs a new revision: %w", key, err)))
		}
	}
	return row
}

func (w *workspace) current(key string) []byte {
	if data, written := w.written[key]; written {
		return data
	}
	if _, known := w.stored[key]; !known && w.careful {
		w.read([]string{key})
	} else if !known {
		w.guessed = append(w.guessed, key)
	}
	return w.stored[key].Value
}

// read reports whether all of the rows are absent.
func (w *workspace) read(keys []string) (absent bool) {
	if len(keys) == 0 || w.storeErr != nil {
		return true
	}
	ctx, cancel := context.WithTimeout(w.ctx, storeTimeout)
	defer cancel()
	var cells []store.Cell
	cells, w.storeErr = w.store.Get(ctx, keys)
	absent = true
	for _, cell := range cells {
		w.stored[cell.Key], absent = cell, absent && cell.Value == nil
	}
	return absent
}

// apply runs the handlers of one commit.
func (w *workspace) apply(catalog *partition.Catalog, commit *store.Record) error {
	w.commit, w.fault, w.opened = commit, nil, 0
	err := w.guard.Lend(commit, func() error { return w.react(w.ctx, catalog, commit, w) })
	err = cmp.Or(w.fault, err)
	// Rows that can share memory pass through their JSON after each commit, or
	// the result would depend on how commits are batched.
	if w.careful || !w.rows.Flat() {
		if err == nil {
			err = w.close()
		}
		clear(w.open)
	}
	return err
}

// close encodes the open rows, all or none.
func (w *workspace) close() error {
	encoded := make(map[string][]byte, len(w.open))
	err := partition.Guard(func() (err error) {
		for id, row := range w.open {
			var data []byte
			if row.value != nil {
				data, err = w.rows.Encode(row.value)
			}
			if err == nil && len(data) > maxRow {
				err = fmt.Errorf("it is larger than %d bytes", maxRow)
			}
			if encoded[row.cell] = data; err != nil {
				return saga.Unrecoverable(fmt.Errorf("the row %q cannot be stored: %w", id.key, err))
			}
		}
		return nil
	})
	if err == nil {
		maps.Copy(w.written, encoded)
	}
	return err
}

// Commit swaps all rows that the run has touched. Those that it only read are
// swapped too, so that it fails if another node has changed one.
func (w *workspace) Commit(ctx context.Context, swap store.Swap) error {
	cells := swap.Cells
	for key, data := range w.written {
		cells = append(cells, store.Cell{Key: key, Value: data, Revision: w.stored[key].Revision, Was: w.stored[key].Value})
	}
	return store.SwapOne(ctx, w.store, store.Swap{Cells: cells})
}

// Rollback has nothing to undo.
func (w *workspace) Rollback() {}
