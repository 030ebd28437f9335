package pebble

import (
	"encoding/binary"

	"github.com/troupe/troupe/domain"
)

// The key spaces. Numbers in keys are big-endian, so that they sort.
//
//	'l' partition, last position        → a chunk of one append's records
//	'a' partition, ref, last position   → the ref's positions in one append
//	'r' partition, ref, request id      → the position that decided it
//	'c' key                             → a cell's revision and value
//
// Keys are what a write costs, so the records of one append share a log key,
// and those of one aggregate in it share an index key. Naming both for their
// last position lets one seek find what holds a given position.
const (
	logSpace       = 'l'
	aggregateSpace = 'a'
	requestSpace   = 'r'
	cellSpace      = 'c'

	positionSize = 8
)

func partitionKey(key []byte, space byte, partition int) []byte {
	return binary.BigEndian.AppendUint16(append(key[:0], space), uint16(partition))
}

func logKey(key []byte, partition int, position uint64) []byte {
	return binary.BigEndian.AppendUint64(partitionKey(key, logSpace, partition), position)
}

func aggregateKey(key []byte, partition int, ref domain.Ref, position uint64) []byte {
	return binary.BigEndian.AppendUint64(ref.AppendKey(partitionKey(key, aggregateSpace, partition)), position)
}

func requestKey(key []byte, partition int, ref domain.Ref, requestID string) []byte {
	return append(ref.AppendKey(partitionKey(key, requestSpace, partition)), requestID...)
}

func cellKey(key string) []byte { return append([]byte{cellSpace}, key...) }

// positionIn returns the position that key ends with, if the rest of it is the same as in like.
func positionIn(key, like []byte) (position uint64, ok bool) {
	stem := len(like) - positionSize
	if len(key) != len(like) || string(key[:stem]) != string(like[:stem]) {
		return 0, false
	}
	return binary.BigEndian.Uint64(key[stem:]), true
}
