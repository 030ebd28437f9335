package postgres

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
)

// Each record and cell has a checksum, since the server's own checksums are off unless they were enabled for it.
// Half of a record's checksum covers its events, and half covers the rest, which can be read without them. Once the
// server has drawn the order number, it mixes that in with an exclusive or.

// sumOutcome is the high half.
func sumOutcome(r *store.Record, token uint64, flags int) uint64 {
	var numbers [32]byte
	for i, number := range [...]uint64{token, uint64(r.Version), uint64(r.Time), r.Digest} {
		binary.LittleEndian.PutUint64(numbers[8*i:], number)
	}
	sum := xxh3.Hash(numbers[:])
	for _, name := range [...]string{r.Ref.Kind.Context, r.Ref.Kind.Name, r.Ref.Tenant, r.Ref.ID, r.Command, r.CommandID, r.RequestID} {
		sum = xxh3.HashStringSeed(name, sum)
	}
	if len(r.Reply) > 0 {
		sum = xxh3.HashSeed(r.Reply, sum)
	}
	return xxh3.HashSeed(r.Rejection, xxh3.HashSeed(r.Origin, sum))<<32 ^ uint64(flags)<<48
}

// sumEvents is the low half.
func sumEvents(names string, data []byte) uint64 { return uint64(uint32(sumNamed(names, data))) }

// sumNamed returns the checksum of a cell. Snapshots do not need it, because their data includes a checksum.
func sumNamed(name string, data []byte) uint64 { return xxh3.HashSeed(data, xxh3.HashString(name)) }
