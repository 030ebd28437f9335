package mongo

import (
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"
)

// The servers' error codes.
const (
	codeUnauthorized = 13
	codeDuplicateKey = 11000
)

func hasCode(err error, code int) bool {
	answer, ok := errors.AsType[mongo.ServerError](err)
	return ok && answer.HasErrorCode(code)
}

// command makes an ordered document of names and values in turn. The store sends plain
// commands, to which the driver adds no concern of the URL's and which it never repeats.
func command(pairs ...any) bson.D {
	document := make(bson.D, 0, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		document = append(document, bson.E{Key: pair[0].(string), Value: pair[1]}) //nolint:forcetypeassert // names are literals
	}
	return document
}

// durable is the write concern of a journaled majority.
func durable() bson.D { return command("w", "majority", "j", true) }

// widest is how many commands one step of a call has under way.
const widest = 32

// inParallel calls a function for each item, and returns the first error once all have returned.
func inParallel[T any](items []T, each func(T) error) error {
	if len(items) == 1 {
		return each(items[0])
	}
	var group errgroup.Group
	group.SetLimit(widest)
	for _, item := range items {
		group.Go(func() error { return each(item) })
	}
	return group.Wait()
}

// groupBy splits items by a key, and keeps their order.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}

// partitionsOf lists the partitions of items, each once and in order.
func partitionsOf[T any](items []T, partitionOf func(T) int) []int {
	partitions := make([]int, len(items))
	for i, item := range items {
		partitions[i] = partitionOf(item)
	}
	slices.Sort(partitions)
	return slices.Compact(partitions)
}

// upTo lists the numbers below n.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
