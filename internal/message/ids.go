package message

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"sync/atomic"
)

// DeriveID returns an id that depends only on parts, and is unique to that list of parts. It is part of the stored
// format.
func DeriveID(parts ...string) string {
	text := make([]byte, 0, 256)
	for _, part := range parts {
		text = append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// IDs makes command ids, from a prefix that no other process has and a counter. It is safe for concurrent use.
type IDs struct {
	Prefix string
	count  atomic.Uint64
}

func (s *IDs) next() string {
	var buffer [32]byte
	return string(strconv.AppendUint(append(buffer[:0], s.Prefix...), s.count.Add(1), 36))
}
