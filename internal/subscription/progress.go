package subscription

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// cellPage is how many cells are read at a time.
const cellPage = 1024

const progressSpace = "subscription/"

// progressKey is the key of a checkpoint. With an aggregate's ref after it, it is
// that of a parking record.
func progressKey(s *subscription, partition int) string {
	return fmt.Sprintf("%s%s/%04d/", progressSpace, s.key(), partition)
}

// progress is the stored state of one subscription in one partition, with the
// changes to it that are not saved yet.
//
// Every commit up to the checkpoint, and each one in beyond, is handled or held
// by a parking record. Every write swaps the checkpoint's cell too, so that its
// revision fences all the rest: of two nodes that run the subscription at once,
// one finds out at its next save, and starts over from what the other stored.
type progress struct {
	key        string
	revision   uint64 // of the checkpoint's cell; 0 if there is none
	checkpoint uint64
	beyond     map[uint64]bool
	parked     map[domain.Ref]*parking
	// changed holds, by key, the cells to write with the next save. A nil one is to be removed.
	changed map[string]any
	dirty   bool // the fence is to be swapped even if nothing else is, as when beyond has grown
}

// storedCheckpoint is the value of a checkpoint's cell.
type storedCheckpoint struct {
	Position uint64   `json:"position"`
	Beyond   []uint64 `json:"beyond,omitempty"`
}

func newProgress(key string) *progress {
	return &progress{key: key, beyond: map[uint64]bool{}, parked: map[domain.Ref]*parking{}, changed: map[string]any{}}
}

// loadProgress reads the checkpoint first. If a later page is from after another
// save, the revision is stale, and the first save will say so.
func loadProgress(ctx context.Context, from store.Store, key string) (*progress, error) {
	p := newProgress(key)
	for page, err := range store.CellPages(ctx, from, store.Range{Prefix: key, Limit: cellPage}) {
		if err == nil {
			err = p.add(page)
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// peekProgress loads the checkpoint, and the parking records of some aggregates.
func peekProgress(ctx context.Context, from store.Store, key string, refs ...domain.Ref) (*progress, error) {
	p, keys := newProgress(key), []string{key}
	for _, ref := range refs {
		keys = append(keys, key+ref.String())
	}
	cells, err := from.Get(ctx, keys)
	if err == nil {
		err = p.add(cells)
	}
	return p, err
}

func (p *progress) add(cells []store.Cell) (err error) {
	for _, cell := range cells {
		switch {
		case cell.Value == nil:
		case cell.Key == p.key:
			var stored storedCheckpoint
			err = json.Unmarshal(cell.Value, &stored)
			p.revision, p.checkpoint = cell.Revision, stored.Position
			for _, position := range stored.Beyond {
				p.beyond[position] = true
			}
		default:
			record := new(parking)
			err = json.Unmarshal(cell.Value, record)
			p.parked[record.Ref] = record
		}
		if err != nil {
			return fmt.Errorf("cell %q: %w", cell.Key, err)
		}
	}
	return nil
}

// pass notes that a commit must not be taken again, wherever the checkpoint is.
func (p *progress) pass(position uint64) { p.beyond[position], p.dirty = true, true }

// keep has a parking record, which is new or has changed, saved.
func (p *progress) keep(record *parking) {
	p.parked[record.Ref], p.changed[p.key+record.Ref.String()] = record, record
}

func (p *progress) unpark(ref domain.Ref) {
	delete(p.parked, ref)
	p.changed[p.key+ref.String()] = nil
}

// changes returns the swap that stores all changes and a checkpoint, the fence
// first, or nil if they are stored. It counts on that swap succeeding; if it
// does not, the progress must be loaded again.
func (p *progress) changes(position uint64) []store.Cell {
	if position == p.checkpoint && len(p.changed) == 0 && !p.dirty {
		return nil
	}
	maps.DeleteFunc(p.beyond, func(passed uint64, _ bool) bool { return passed <= position })
	cells := []store.Cell{newCell(p.key, storedCheckpoint{position, slices.Sorted(maps.Keys(p.beyond))}, p.revision)}
	for key, value := range p.changed {
		cells = append(cells, newCell(key, value, store.AnyRevision))
	}
	p.checkpoint, p.dirty = position, false
	p.revision++
	clear(p.changed)
	return cells
}

func newCell(key string, value any, replaces uint64) store.Cell {
	cell := store.Cell{Key: key, Revision: replaces}
	if value != nil {
		// It cannot fail: these values hold only numbers, times, and text and JSON that were checked.
		cell.Value, _ = json.Marshal(value)
	}
	return cell
}

// enrol stores where a new subscription starts, for all partitions at once. One
// that is known, or that another node has just enrolled, keeps its checkpoints.
func enrol(ctx context.Context, in store.Store, s *subscription, fromStart bool) error {
	if known, err := in.Get(ctx, []string{progressKey(s, 0)}); err != nil || known[0].Value != nil {
		return err
	}
	heads, err := in.Heads(ctx)
	if err != nil {
		return err
	}
	cells := make([]store.Cell, len(heads))
	for partition, head := range heads {
		if fromStart {
			head.Position = 0
		}
		cells[partition] = newCell(progressKey(s, partition), storedCheckpoint{Position: head.Position}, 0)
	}
	if err := store.SwapOne(ctx, in, store.Swap{Cells: cells}); !errors.Is(err, store.ErrConflict) {
		return err
	}
	return nil
}
