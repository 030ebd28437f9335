package journal

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
)

// The first byte of a key says what it holds; the store uses 'c', 'd' and 'l'. Numbers in
// keys are big-endian, so that they sort. A page's key has its end offset and a segment's
// its last position, so one seek finds the one that covers an offset or a position.
const (
	pagePrefix      = 'J' // end offset → a page; these keys sort before all others
	aggregatePrefix = 'a' // partition, aggregate, position → the locations of its records in one segment
	notePrefix      = 'e' // a random text → the keys that an erasure wrote, until they are purged
	replayPrefix    = 'f' // → the offset below which all records are in segments
	positionPrefix  = 'p' // partition, position → the offsets of all records in one segment
	requestPrefix   = 'r' // partition, aggregate, request id → the location of the record that decided it
	snapshotPrefix  = 's' // partition, aggregate → a snapshot's shape, position and data
)

// tableWindow is the stretch of the journal that one table may cover.
const tableWindow = 32 << 20

// TableEnd returns the key before which a table that starts with the given one should end, or nil,
// and whether it is a table of pages. Pebble merges all tables that overlap. So one that had both
// pages and index keys, or both an erased page and new ones, would have all between them rewritten.
func TableEnd(start []byte) (end []byte, pages bool) {
	switch offset, isPage := keyNumber(start, pageKey(nil, 0)); {
	case isPage:
		return append(pageKey(nil, offset|(tableWindow-1)), 0), true
	case string(start) < string(rune(snapshotPrefix)):
		return []byte{snapshotPrefix}, false
	}
	return nil, false
}

// hash stands for an aggregate or a request id in keys and indexes.
type hash = xxh3.Uint128

// hasher is seeded with the store's id, so that a client cannot construct a collision.
type hasher struct{ seed uint64 }

func (h hasher) aggregate(ref domain.Ref) hash {
	var buffer [192]byte
	return xxh3.Hash128Seed(ref.AppendKey(buffer[:0]), h.seed)
}

func (h hasher) request(id string) hash { return xxh3.HashString128Seed(id, h.seed) }

func pageKey(buffer []byte, end uint64) []byte {
	return binary.BigEndian.AppendUint64(append(buffer[:0], pagePrefix), end)
}

func positionKey(buffer []byte, partition int, position uint64) []byte {
	return binary.BigEndian.AppendUint64(partitionKey(buffer, positionPrefix, partition), position)
}

func aggregateKey(buffer []byte, partition int, aggregate hash, position uint64) []byte {
	return binary.BigEndian.AppendUint64(appendHash(partitionKey(buffer, aggregatePrefix, partition), aggregate), position)
}

func requestKey(buffer []byte, partition int, aggregate, request hash) []byte {
	return appendHash(appendHash(partitionKey(buffer, requestPrefix, partition), aggregate), request)
}

func snapshotKey(buffer []byte, partition int, aggregate hash) []byte {
	return appendHash(partitionKey(buffer, snapshotPrefix, partition), aggregate)
}

func partitionKey(buffer []byte, prefix byte, partition int) []byte {
	return binary.BigEndian.AppendUint16(append(buffer[:0], prefix), uint16(partition))
}

func appendHash(key []byte, h hash) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(key, h.Hi), h.Lo)
}

// keyNumber returns the number that key ends with, if key differs from like in nothing else.
func keyNumber(key, like []byte) (number uint64, ok bool) {
	stem := len(like) - 8
	if len(key) != len(like) || string(key[:stem]) != string(like[:stem]) {
		return 0, false
	}
	return binary.BigEndian.Uint64(key[stem:]), true
}
