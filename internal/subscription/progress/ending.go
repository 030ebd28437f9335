package progress

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/store"
)

// maxEnding bounds the bytes of a stored [Ending].
const maxEnding = 256 << 10

// Ending is how a saga's handling of a commit has ended. It is stored only for a commit that a client
// has waited for, so that the wait of a repeat can end in the same way. No progress depends on it.
type Ending struct {
	// Calls are in the order in which they were decided.
	Calls []Call `json:"calls,omitempty"`
	// Rejection is set instead if one has parked the commit.
	Rejection *domain.Error `json:"rejection,omitzero"`
}

// Call is the outcome of a saga's call. Position is 0 unless the target is in the same service.
type Call struct {
	ID        string        `json:"id"`
	Ref       domain.Ref    `json:"ref"`
	Command   string        `json:"command"`
	Version   int64         `json:"version,omitzero"`
	Position  uint64        `json:"position,omitzero"`
	Rejection *domain.Error `json:"rejection,omitzero"`
}

// EndingKey names the ending of the handling with a seed, of one of an aggregate's commits.
func EndingKey(ref domain.Ref, seed string) string { return "ending/" + refPart(ref) + "/" + seed }

// Save stores the ending, in place of that of an earlier attempt.
func (e *Ending) Save(ctx context.Context, to store.Store, key string) error {
	data, err := strictjson.Marshal(e)
	if err != nil {
		return err
	}
	if len(data) > maxEnding {
		return fmt.Errorf("the outcomes of its calls take more than %d bytes", maxEnding)
	}
	return store.SwapOne(ctx, to, store.Swap{Cells: []store.Cell{Overwrite(key, data)}})
}

// ReadEnding returns nil if none is stored.
func ReadEnding(ctx context.Context, from store.Store, key string) (ending *Ending, _ error) {
	cells, err := from.Get(ctx, []string{key})
	if err == nil && cells[0].Value != nil {
		err = strictjson.UnmarshalKnown(cells[0].Value, &ending)
	}
	return ending, err
}

// Skipped reports whether an operator has dropped a commit. A skip of all that was held
// stores only how many those were, so it is taken to cover that many versions.
func Skipped(ctx context.Context, from store.Store, name Name, commit *store.Record) (bool, error) {
	for cells, err := range store.CellPages(ctx, from, store.Range{Prefix: skipsOf(commit.Ref), Limit: page}) {
		if err != nil {
			return false, err
		}
		for _, cell := range cells {
			skip, err := decode[storedSkip](cell)
			if err != nil || skip.Version > commit.Version {
				return false, err
			}
			if skip.Subscription == name.String() && commit.Version < skip.Version+skip.Commits {
				return true, nil
			}
		}
	}
	return false, nil
}
