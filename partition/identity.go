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
func Of(ref domain.Ref, partitions int) int {
	var buffer [192]byte
	return partitionOf(ref.AppendKey(buffer[:0]), partitions)
}

func partitionOf(name []byte, partitions int) int { return int(xxh3.Hash(name) % uint64(partitions)) }

// key stands for an aggregate within one host: a hash of 128 bits under a secret
// seed, so that two never collide. Comparing refs instead costs a cache miss.
type key = xxh3.Uint128

// locate returns an aggregate's owner and key.
func (h *Host) locate(ref domain.Ref) (*owner, key) {
	var buffer [192]byte
	name := ref.AppendKey(buffer[:0])
	return h.owners[partitionOf(name, len(h.owners))], xxh3.Hash128Seed(name, h.seed)
}

// PropagatedFacts returns those of facts that follow a chain of commands.
func PropagatedFacts(facts map[string]string) map[string]string {
	if app, ok := facts[domain.FactAppID]; ok {
		return map[string]string{domain.FactAppID: app}
	}
	return nil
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
