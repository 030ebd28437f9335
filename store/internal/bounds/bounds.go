// Package bounds refuses calls to a store that name partitions which it does not have, or are malformed.
package bounds

import (
	"fmt"

	"github.com/troupe/troupe/store"
)

func check(info store.Info, partition int) error {
	if partition < 0 || partition >= info.Partitions {
		return fmt.Errorf("the store has partitions 0 to %d, and not %d", info.Partitions-1, partition)
	}
	return nil
}

// Queries checks the partitions of a load.
func Queries(info store.Info, queries []store.Query) error {
	for i := range queries {
		if err := check(info, queries[i].Partition); err != nil {
			return err
		}
	}
	return nil
}

// Spans checks the partitions of a read of tails.
func Spans(info store.Info, spans []store.Span) error {
	for _, span := range spans {
		if err := check(info, span.Partition); err != nil {
			return err
		}
	}
	return nil
}

// Swaps checks the partitions of the marks that swaps rest on.
func Swaps(info store.Info, swaps []store.Swap) error {
	for i := range swaps {
		for _, mark := range swaps[i].RestsOn {
			if err := check(info, mark.Partition); err != nil {
				return err
			}
		}
	}
	return nil
}

// Appends checks that the partitions of a call's appends exist and are distinct.
func Appends(info store.Info, appends []store.Append) error {
	var seen [store.MaxPartitions / 64]uint64
	for i := range appends {
		partition := appends[i].Partition
		if err := check(info, partition); err != nil {
			return err
		}
		word, bit := &seen[partition/64], uint64(1)<<(partition%64)
		if *word&bit != 0 {
			return fmt.Errorf("one call has two appends to partition %d", partition)
		}
		*word |= bit
	}
	return nil
}

// Erasures checks the partitions of erasures, and the form of their replacements.
func Erasures(info store.Info, erasures []store.Erasure) error {
	for i := range erasures {
		e, seen := &erasures[i], map[uint64]bool{}
		if err := check(info, e.Partition); err != nil {
			return err
		}
		for j := range e.Records {
			was, now := &e.Records[j].Was, &e.Records[j].Now
			switch position := was.Head.Position; {
			case position == 0:
				return fmt.Errorf("an erasure of %v has a record without a position", e.Ref)
			case seen[position]:
				return fmt.Errorf("an erasure of %v names position %d twice", e.Ref, position)
			case (len(was.Events) == 0) != (len(now.Events) == 0):
				return fmt.Errorf("an erasure of %v would change whether position %d is a commit", e.Ref, position)
			}
			seen[was.Head.Position] = true
		}
	}
	return nil
}
