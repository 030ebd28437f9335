package mongo

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

const (
	positionBits = 51
	maxPosition  = 1<<positionBits - 1
	// A load fetches whole blocks, so they are kept small. One takes no record after these limits.
	blockRecords, blockBytes = 256, 1 << 20
)

// address joins a partition and a position, so that one number sorts by both.
func address(partition int, position uint64) int64 {
	return int64(partition)<<positionBits | int64(min(position, maxPosition))
}

func positionOf(address int64) uint64 { return uint64(address & maxPosition) }

// aggregateKey and requestKey are what the index of keys holds. Two may be equal by chance, so readers compare the names too.
func (s *Store) aggregateKey(partition int, ref domain.Ref) int64 {
	var buffer [192]byte
	return address(partition, xxh3.HashSeed(ref.AppendKey(buffer[:0]), s.seed)&maxPosition)
}

func requestKey(partition int, aggregateKey int64, requestID string) int64 {
	return address(partition, xxh3.HashStringSeed(requestID, uint64(aggregateKey))&maxPosition)
}

// block is the document of an append, or of a part of a large one.
type block struct {
	First     int64 `bson:"_id"`
	Partition int   `bson:"p"`
	// Last, Number and Token are those of the last record.
	Last   int64 `bson:"e"`
	Number int64 `bson:"o"`
	Token  int64 `bson:"t"`
	// Keys are those of the records' aggregates and request ids. Reads leave them out.
	Keys     []int64 `bson:"k"`
	Checksum int64   `bson:"x"`
	// Records has, for each, its aggregate's key and its encoding.
	Records []byte `bson:"r"`
}

// blocksOf encodes an append that follows a position.
func (s *Store) blocksOf(a *store.Append, after, drawn uint64) (blocks []*block, _ error) {
	var b *block
	for i := range a.Records {
		record, position := &a.Records[i], after+uint64(i)+1
		if b == nil || i%blockRecords == 0 || len(b.Records)+record.Size() > blockBytes {
			b = &block{First: address(a.Partition, position), Partition: a.Partition}
			blocks = append(blocks, b)
		}
		token, number := a.Stamp(i, drawn)
		key := s.aggregateKey(a.Partition, record.Ref)
		b.Last, b.Number, b.Token = address(a.Partition, position), int64(number), int64(token)
		b.Keys = append(b.Keys, key, requestKey(a.Partition, key, record.RequestID))
		b.add(key, store.Head{Position: position, Token: token}, number, record)
	}
	for _, b := range blocks {
		slices.Sort(b.Keys)
		if b.Keys = slices.Compact(b.Keys); !b.seal() {
			return nil, fmt.Errorf("a record has over %d MiB", documentBytes>>20)
		}
	}
	return blocks, nil
}

func (b *block) add(key int64, head store.Head, number uint64, record *store.Record) {
	b.Records = recordcodec.Append(binary.LittleEndian.AppendUint64(b.Records, uint64(key)), b.Partition, head, number, record)
}

// seal sets the checksum, and reports whether the block fits into a document.
func (b *block) seal() bool {
	b.Checksum = b.sum()
	return len(b.Records) <= documentBytes
}

func (b *block) sum() int64 { return int64(xxh3.HashSeed(b.Records, uint64(b.First))) }

func (b *block) size() int { return len(b.Records) + 16*len(b.Keys) }

func (b *block) end() end {
	return end{store.Head{Position: positionOf(b.Last), Token: uint64(b.Token)}, uint64(b.Number)}
}

// readBlock shares the document's bytes.
func readBlock(document bson.Raw) (*block, error) {
	number := func(name string) int64 {
		n, _ := document.Lookup(name).AsInt64OK() // a wrong one fails the checksum, or the reader's count of positions
		return n
	}
	b := &block{First: number("_id"), Partition: int(number("p")), Last: number("e"), Number: number("o"), Token: number("t"), Checksum: number("x")}
	if _, b.Records, _ = document.Lookup("r").BinaryOK(); b.Checksum != b.sum() {
		return nil, fmt.Errorf("%w: partition %d: the block at position %d fails its checksum", store.ErrDamaged, b.Partition, positionOf(b.First))
	}
	return b, nil
}

// each decodes the records that are wanted, until take returns false.
func (b *block) each(wanted func(position uint64, key int64) bool, take func(*store.Record) bool) error {
	records := codec.Decoder{Data: b.Records}
	for position := positionOf(b.First); records.More(); position++ {
		if !wanted(position, int64(records.Fixed64())) {
			recordcodec.Skip(&records)
			continue
		}
		_, record, err := recordcodec.Decode(&records, true)
		if err != nil {
			return fmt.Errorf("partition %d, position %d: %w", b.Partition, position, err)
		}
		if !take(&record) {
			break
		}
	}
	return nil
}
