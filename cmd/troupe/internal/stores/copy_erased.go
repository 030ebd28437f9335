package stores

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/store"
)

// eraseAlike gives records of the target the content that they have in the source,
// if that has erased them since they were copied.
func (c *copier) eraseAlike(ctx context.Context, partition int, differing []store.Replacement) error {
	var erasures []store.Erasure
	for i, r := range differing {
		if !r.Now.Erased || fingerprint(new(r.Result())) != fingerprint(&r.Now) {
			return refuseDiffering(ctx, partition, differing[i:])
		}
		erasures = append(erasures, store.Erasure{Partition: partition, Ref: r.Was.Ref, Records: differing[i : i+1]})
	}
	// With the mark still there, no node had erased more of them when they were read.
	if err := c.swapIfMarked(ctx, nil); err != nil {
		return err
	}
	refusals, err := c.to.Erase(ctx, erasures)
	if slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(refusal, store.ErrConflict) }) {
		return errWritten
	}
	if err := errors.Join(append(refusals, err)...); err != nil {
		return fmt.Errorf("the target: %w", err)
	}
	return nil
}
