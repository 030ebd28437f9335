package mongo

import (
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// fenceKey is the cell that every swap of progress checks. Each partition has a copy of it.
const fenceKey = "declarations/revision"

func fenceIn(partition int) location { return location{partition, address(partition, 0)} }

// homeOf returns the partition of a cell, such that what is swapped together lives together. For a prefix
// of keys, fixed says that all of them have that home. This is part of the stored format.
func homeOf(key string, partitions int) (partition int, fixed bool) {
	hash := func(text string) int { return int(xxh3.HashString(text) % uint64(partitions)) }
	numbered := func(text string) int {
		n, _ := strconv.ParseUint(text, 10, 32) // any other text counts as 0
		return int(n % uint64(partitions))
	}
	parts := strings.SplitN(key, "/", 5)
	space := parts[0]
	switch {
	case len(parts) >= 2 && (space == "checkpoint" || space == "timer"):
		return numbered(parts[1]), len(parts) > 2
	case len(parts) < 3:
		return hash(key), false
	case space == "journal" || space == "ending" || space == "skip" || space == "skip-read": // by aggregate
		return hash(strings.Join(parts[1:min(len(parts), 4)], "/")), len(parts) > 4
	}
	name, _, isEdition := strings.Cut(parts[2], "@")
	if !isEdition && len(parts) >= 4 && (space == "backlog" || space == "parked") { // of a saga, beside its checkpoint
		return numbered(parts[3]), len(parts) > 4
	}
	return hash(parts[1] + "/" + name), isEdition // all that belongs to a projection
}

func (s *Store) cellAt(key string) location {
	partition, _ := homeOf(key, s.info.Partitions)
	return location{partition, key}
}
