package progress

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const journalSpace = "journal/"

// ErrFinished says that the saga's stored progress has passed the commit, so the attempt at it is a stale one.
var ErrFinished = errors.New("another node has finished the commit")

// Journal is the cells in which a saga keeps what all its attempts at one commit must agree on.
//
// [SweepJournals] removes them once the saga's stored progress has passed the commit. A node that was paused
// may still be running an attempt then, and would take a removed entry for one that was never made. So every
// read also reads the progress, as of the same moment, and a write counts only once a read has returned it.
type Journal struct {
	// Saga is the stored name. The rest is the commit's.
	Saga     string     `json:"saga"`
	Ref      domain.Ref `json:"ref"`
	Position uint64     `json:"position"`
	Version  int64      `json:"version"`
}

// Entry is one cell of a journal: a step's result, or how far an event is that the saga may give up on.
type Entry struct {
	// Step is a step's name. Result is its JSON, or that of a state, and then Lifetime is set too.
	// A state that was not found has neither.
	Step     string           `json:"step,omitzero"`
	Result   jsontext.Value   `json:"result,omitzero"`
	Lifetime *domain.Lifetime `json:"lifetime,omitzero"`

	// Open has the ids of the calls and steps that may have begun, and whose ends are not known.
	Open []string `json:"open,omitempty"`
	// At most one of these is ever set.
	Handled bool   `json:"handled,omitzero"`
	GaveUp  *Cause `json:"gaveUp,omitzero"`

	// Erased says that an erasure has removed all the rest, while the saga was retired.
	Erased bool `json:"erased,omitzero"`

	// cell is what it was read from.
	cell store.Cell
}

// Cause is why a saga gave up. It is the error that its give-up handler gets.
type Cause struct {
	Reason    string        `json:"reason"`
	Rejection *domain.Error `json:"rejection,omitzero"`
}

// IsStored reports whether the read has found the entry.
func (e *Entry) IsStored() bool { return e.cell.Value != nil }

type storedEntry struct {
	Journal
	Entry
}

// Read returns the entries with some ids, which derive from the handling's seed, or else [ErrFinished].
// Each is kept under the aggregate whose values it holds, where an erasure finds it: the commit's own, or the one whose state it has.
func (j *Journal) Read(ctx context.Context, from store.Store, under domain.Ref, ids ...string) ([]Entry, error) {
	keys := j.progressKeys(from)
	first := len(keys)
	for _, id := range ids {
		keys = append(keys, journalSpace+refPart(under)+"/"+id)
	}
	cells, err := from.Get(ctx, keys)
	if err != nil {
		return nil, err
	}
	if finished, err := j.isFinished(from, cells); err != nil {
		return nil, err
	} else if finished {
		return nil, ErrFinished
	}
	entries := make([]Entry, len(ids))
	for i, cell := range cells[first:] {
		if entries[i], err = decode[Entry](cell); err != nil {
			return nil, err
		}
		entries[i].cell = cell
	}
	return entries, nil
}

// Write stores an entry that was read and then changed, unless another attempt has written it since.
// Only the next read tells which it was.
func (j *Journal) Write(ctx context.Context, to store.Store, entry *Entry, restsOn ...store.Mark) error {
	value, err := json.Marshal(&storedEntry{*j, *entry})
	if err != nil {
		return errors.Join(store.ErrDamaged, err) // no other attempt would do better
	}
	err = store.SwapOne(ctx, to, store.Swap{Cells: []store.Cell{Replace(entry.cell, value)}, RestsOn: restsOn})
	if errors.Is(err, store.ErrConflict) {
		return nil
	}
	return err
}

func (j *Journal) progressKeys(in store.Store) []string {
	return passedKeys(Name{Base: j.Saga}, j.Ref, in.Info().Partitions)
}

// isFinished reports whether the commit was handled or skipped. A parked one will be attempted again.
func (j *Journal) isFinished(in store.Store, progress []store.Cell) (bool, error) {
	passed, parked, err := passedBy(progress, Name{Base: j.Saga}, j.Ref, j.Position, in.Info().Partitions)
	return passed && parked == nil && err == nil, err
}
