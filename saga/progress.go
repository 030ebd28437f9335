package saga

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// A subscription's progress in a partition is stored in cells:
//
//	subscription/<context>/<name>/<partition>/        its checkpoint
//	subscription/<context>/<name>/<partition>/<ref>   a parked aggregate
//
// Every commit up to the checkpoint is handled, or held by a parking record.
// Every write swaps the checkpoint's cell too, so its revision fences the whole:
// of two nodes that run the subscription at once, one finds out at its next
// save, and starts over from what the other stored.

// cellPage is how many cells are read at a time.
const cellPage = 1024

func progressKey(s *Saga, partition int) string {
	return fmt.Sprintf("subscription/%s/%04d/", s, partition)
}

type checkpoint struct {
	Position uint64 `json:"position"`
}

// Parked describes an aggregate whose commits a saga holds back, because one kept failing.
type Parked struct {
	// Saga is "context/name".
	Saga string     `json:"saga"`
	Ref  domain.Ref `json:"ref"`
	// Version is the earliest one that is not handled.
	Version int64     `json:"version"`
	Code    string    `json:"code"`
	Reason  string    `json:"reason"`
	Since   time.Time `json:"since"`
	// Retries counts the slow retries so far. NextRetry is zero if there is no other.
	Retries   int       `json:"retries"`
	NextRetry time.Time `json:"nextRetry,omitzero"`
	// Awaits, if set, is a called context whose return resumes the aggregate.
	Awaits string `json:"awaits,omitzero"`
}

// parking is the stored record of a parked aggregate. It holds the aggregate's
// commits at the positions From to Through.
type parking struct {
	Parked
	From    uint64 `json:"from"`
	Through uint64 `json:"through"`
}

// waitError is what a client that waits for a held commit is told. The reason
// is left out: it is a handler's own words.
func (p *parking) waitError() *domain.Error {
	return domain.ErrParked.Withf("the saga %s has parked the aggregate at version %d, with %s", p.Saga, p.Version, p.Code)
}

// progress is the stored state of one subscription in one partition, with the
// changes to it that are not saved yet.
type progress struct {
	key        string
	checkpoint uint64
	parked     map[domain.Ref]*parking
	changed    map[domain.Ref]bool
	revisions  map[string]uint64 // of the stored cells
}

func newProgress(key string) *progress {
	return &progress{key: key, parked: map[domain.Ref]*parking{}, changed: map[domain.Ref]bool{}, revisions: map[string]uint64{}}
}

func loadProgress(ctx context.Context, from store.Store, key string) (*progress, error) {
	p := newProgress(key)
	for after := ""; ; {
		cells, err := from.Cells(ctx, key, after, cellPage)
		if err != nil {
			return nil, err
		}
		for _, cell := range cells {
			if err := p.add(cell); err != nil {
				return nil, fmt.Errorf("cell %q: %w", cell.Key, err)
			}
			after = cell.Key
		}
		if len(cells) < cellPage {
			return p, nil
		}
	}
}

func (p *progress) add(cell store.Cell) error {
	p.revisions[cell.Key] = cell.Revision
	if cell.Key == p.key {
		var stored checkpoint
		err := json.Unmarshal(cell.Value, &stored)
		p.checkpoint = stored.Position
		return err
	}
	record := new(parking)
	err := json.Unmarshal(cell.Value, record)
	p.parked[record.Ref] = record
	return err
}

// changes returns the swap that stores the parking records and a checkpoint, or
// nil if they are stored. It counts on that swap succeeding; if it does not,
// the progress must be loaded again.
func (p *progress) changes(position uint64) (cells []store.Cell) {
	if position == p.checkpoint && len(p.changed) == 0 {
		return nil
	}
	p.checkpoint = position
	cells = append(cells, p.replace(p.key, checkpoint{position}))
	for ref := range p.changed {
		key := p.key + ref.String()
		if record := p.parked[ref]; record != nil {
			cells = append(cells, p.replace(key, record))
		} else {
			cells = append(cells, store.Cell{Key: key, Revision: p.revisions[key]})
			delete(p.revisions, key)
		}
	}
	clear(p.changed)
	return cells
}

func (p *progress) replace(key string, value any) store.Cell {
	cell := newCell(key, value)
	cell.Revision = p.revisions[key]
	p.revisions[key]++
	return cell
}

func newCell(key string, value any) store.Cell {
	// A failed encoding would read as "remove", but these hold only numbers, times and checked text.
	encoded, _ := json.Marshal(value)
	return store.Cell{Key: key, Value: encoded}
}

// enrol stores where a new saga starts, for all partitions at once. A saga that
// is known, or that another node has just enrolled, keeps its checkpoints.
func enrol(ctx context.Context, in store.Store, s *Saga) error {
	if known, err := in.Cells(ctx, progressKey(s, 0), "", 1); err != nil || len(known) > 0 {
		return err
	}
	heads, err := in.Heads(ctx)
	if err != nil {
		return err
	}
	cells := make([]store.Cell, len(heads))
	for partition, head := range heads {
		if s.fromStart {
			head.Position = 0
		}
		cells[partition] = newCell(progressKey(s, partition), checkpoint{head.Position})
	}
	if err := in.Swap(ctx, cells); !errors.Is(err, store.ErrConflict) {
		return err
	}
	return nil
}

// peekProgress loads the checkpoint, and then the parking record of one aggregate.
func peekProgress(ctx context.Context, from store.Store, key string, ref domain.Ref) (*progress, error) {
	p := newProgress(key)
	for _, wanted := range []string{key, key + ref.String()} {
		cells, err := from.Cells(ctx, wanted, "", 1)
		if err == nil && len(cells) > 0 && cells[0].Key == wanted {
			err = p.add(cells[0])
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}
