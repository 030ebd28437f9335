package feed

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
)

const (
	cursorFormat = 1
	checksumSize = 4
	// maxCursor is above the length of any cursor that a node writes.
	maxCursor = 64 << 10
	// maxPosition keeps a position clear of overflow in a store's arithmetic.
	maxPosition = 1 << 60
)

var cursorText = base64.RawURLEncoding.Strict()

// cursor is a head for each partition, with all their tokens folded into one digest. That is a tenth of the
// size, and says as much: a reader asks the store for the heads at these positions, and compares the digests.
// A token is random, so a log that has lost a position and grown past it again does not match, and nor does
// another store. A copy keeps its tokens, and does. docs/format.md has the bytes.
type cursor struct {
	positions []uint64
	digest    uint64
	// resume, if not 0, is the index of the next event of a commit that is under way. That is the last one of partition.
	resume, partition int
}

// Digest folds the heads of all logs into what a cursor has of their tokens. That of empty logs is 0.
func Digest(heads []store.Head) (digest uint64) {
	for partition, head := range heads {
		digest ^= hashHead(partition, head)
	}
	return digest
}

func hashHead(partition int, head store.Head) uint64 {
	if head.Position == 0 {
		return 0
	}
	key := headKey(partition, head)
	return xxh3.Hash(key[:])
}

func headKey(partition int, head store.Head) (key [24]byte) {
	binary.LittleEndian.PutUint64(key[0:], uint64(partition))
	binary.LittleEndian.PutUint64(key[8:], head.Position)
	binary.LittleEndian.PutUint64(key[16:], head.Token)
	return key
}

// text is called for each event, so it allocates only its result.
func (c *cursor) text() domain.FeedCursor {
	var room [1024]byte
	// Logs grow at about the same pace, so most are within a byte or two of the shortest.
	least := slices.Min(c.positions)
	data := binary.LittleEndian.AppendUint64(append(room[:0:384], cursorFormat), c.digest)
	if data = binary.AppendUvarint(data, uint64(c.resume)); c.resume > 0 {
		data = binary.AppendUvarint(data, uint64(c.partition))
	}
	data = binary.AppendUvarint(data, least)
	for _, position := range c.positions {
		data = binary.AppendUvarint(data, position-least)
	}
	data = binary.LittleEndian.AppendUint32(data, uint32(xxh3.Hash(data)))
	return domain.FeedCursor(cursorText.AppendEncode(room[384:384], data))
}

// parseCursor reads a cursor for a store with that many partitions.
func parseCursor(text domain.FeedCursor, partitions int) (cursor, *domain.Error) {
	if len(text) > maxCursor {
		return cursor{}, badCursor("it is longer than any")
	}
	data, err := cursorText.DecodeString(string(text))
	end := len(data) - checksumSize
	switch {
	case err != nil:
		return cursor{}, badCursor("it is neither \"now\" nor in the letters of one")
	case end < 1 || binary.LittleEndian.Uint32(data[end:]) != uint32(xxh3.Hash(data[:end])):
		return cursor{}, badCursor("it has been cut short or changed")
	case data[0] != cursorFormat:
		return cursor{}, badCursor("it has a format that only another build reads")
	}
	c, ok := decodeCursor(&codec.Decoder{Data: data[1:end]})
	switch {
	case !ok:
		return cursor{}, badCursor("its content is unreadable")
	case len(c.positions) != partitions:
		return cursor{}, domain.ErrCursorLost.Withf("the cursor is from another store: that has %d partitions, and this one %d", len(c.positions), partitions)
	}
	return c, nil
}

func decodeCursor(d *codec.Decoder) (c cursor, ok bool) {
	c.digest = d.Fixed64()
	resume, partition := d.Uvarint(), uint64(0)
	if resume > 0 {
		partition = d.Uvarint()
	}
	for least := d.Uvarint(); d.More(); {
		ahead := d.Uvarint()
		if least > maxPosition || ahead > maxPosition-least {
			return c, false
		}
		c.positions = append(c.positions, least+ahead)
	}
	c.resume, c.partition = int(resume), int(partition)
	return c, d.Err == nil && resume <= math.MaxInt32 && partition < uint64(len(c.positions)) && (resume == 0 || c.positions[partition] > 0)
}

func badCursor(why string) *domain.Error {
	return domain.ErrQueryInvalid.Withf("that is no cursor of a feed: %s", why)
}

func errCursorLost() *domain.Error {
	return domain.ErrCursorLost.Withf("the cursor rests on commits that this store does not have: " +
		"it is from another store, or this one has lost the end of a log, as in a restore or a failover")
}
