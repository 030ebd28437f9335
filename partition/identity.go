package partition

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
)

// Of returns the partition of an aggregate. It is part of the stored format.
func Of(ref domain.Ref, partitions int) int { return int(hashOf(ref) % uint64(partitions)) }

func hashOf(ref domain.Ref) uint64 {
	var buffer [192]byte
	return xxh3.Hash(ref.AppendKey(buffer[:0]))
}

// DeriveID returns an id that depends on nothing but parts, and that no other
// list of parts gives. It is part of the stored format.
func DeriveID(parts ...string) string {
	text := make([]byte, 0, 256)
	for _, part := range parts {
		text = append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// idSource makes command ids: 80 random bits per host, and a counter.
type idSource struct {
	prefix string
	count  atomic.Uint64
}

func newIDSource() *idSource { return &idSource{prefix: strings.ToLower(rand.Text()[:16]) + "-"} }

func (s *idSource) next() string {
	var buffer [32]byte
	return string(strconv.AppendUint(append(buffer[:0], s.prefix...), s.count.Add(1), 36))
}
