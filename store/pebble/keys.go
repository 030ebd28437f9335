package pebble

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// The key spaces. Numbers in keys are big-endian, so that they sort.
//
//	'J' end                               → a page of the journal
//	'a' partition, aggregate, position    → where that aggregate's records of one segment are
//	'c' key                               → a cell's revision and value
//	'f'                                   → the offset below which all records are in a segment
//	'l'                                   → a copy of the label
//	'p' partition, position               → where all records of one segment are
//	'r' partition, aggregate, request id  → where the record that decided it is
//	's' partition, aggregate              → a snapshot's shape, position and data
//
// Aggregates and request ids are 128-bit hashes. A page is named for the offset
// at which it ends, and a segment for its last position, so one seek finds what
// holds a given offset or position.
const (
	journalSpace   = 'J'
	aggregateSpace = 'a'
	cellSpace      = 'c'
	floorSpace     = 'f'
	labelSpace     = 'l'
	positionSpace  = 'p'
	requestSpace   = 'r'
	snapshotSpace  = 's'
)

type hash = xxh3.Uint128

func journalKey(key []byte, end uint64) []byte {
	return binary.BigEndian.AppendUint64(append(key[:0], journalSpace), end)
}

func positionKey(key []byte, partition int, position uint64) []byte {
	return binary.BigEndian.AppendUint64(partitionKey(key, positionSpace, partition), position)
}

func aggregateKey(key []byte, partition int, aggregate hash, position uint64) []byte {
	return binary.BigEndian.AppendUint64(appendHash(partitionKey(key, aggregateSpace, partition), aggregate), position)
}

func requestKey(key []byte, partition int, aggregate, request hash) []byte {
	return appendHash(appendHash(partitionKey(key, requestSpace, partition), aggregate), request)
}

func snapshotKey(key []byte, partition int, aggregate hash) []byte {
	return appendHash(partitionKey(key, snapshotSpace, partition), aggregate)
}

func cellKey(key string) []byte { return append([]byte{cellSpace}, key...) }

func partitionKey(key []byte, space byte, partition int) []byte {
	return binary.BigEndian.AppendUint16(append(key[:0], space), uint16(partition))
}

func appendHash(key []byte, h hash) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(key, h.Hi), h.Lo)
}

// numberIn returns the number that key ends with, if the rest of it is the same as in like.
func numberIn(key, like []byte) (number uint64, ok bool) {
	stem := len(like) - 8
	if len(key) != len(like) || string(key[:stem]) != string(like[:stem]) {
		return 0, false
	}
	return binary.BigEndian.Uint64(key[stem:]), true
}
