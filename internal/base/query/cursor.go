package query

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/zeebo/xxh3"
)

// A cursor is the identity of its read, the key of the last entry of its page, and a checksum of both, in base64url.
// It needs no secret. The key comes from a row that the reader has seen, is relative to what the reader may see, and can
// only narrow a range. It names no edition, so paging goes on across a rebuild.

// identity is a hash of all that selects and orders the rows of a read.
type identity [8]byte

func identify(descending bool, parts ...string) (id identity) {
	binary.BigEndian.PutUint64(id[:], xxh3.Hash(fmt.Appendf(nil, "%t%q", descending, parts)))
	return id
}

var (
	errNoCursor    = errors.New("the cursor is cut short or damaged, or is not the next of a page of an index")
	errOtherCursor = errors.New("the cursor is that of another query: its projection, index, conditions, order, tenant or owner differs")
)

// Cursor returns the cursor of a page that ends with the entry under a key.
func (s *Scan) Cursor(last string) string {
	data := slices.Concat(s.identity[:], []byte(last[len(s.Prefix):]))
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

// position returns the key that a cursor was made from, and "" for no cursor.
func (s *Scan) position(cursor string) (string, error) {
	if cursor == "" {
		return "", nil
	}
	if len(cursor) > maxBound {
		return "", errNoCursor
	}
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	start, end := len(s.identity), len(data)-crc32.Size
	switch {
	case err != nil || end < start || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) || !fitsKey(string(data[start:end])):
		return "", errNoCursor
	case identity(data) != s.identity:
		return "", errOtherCursor
	}
	return s.Prefix + string(data[start:end]), nil
}
