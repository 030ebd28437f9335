package postgres

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
)

// Each record and cell has a checksum, since the server's own are off unless it was made with them.
// A record's has a half for its events and one for the rest, which is also read alone.
// The server mixes the order number into it, with an exclusive or, once it has drawn that.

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

// sumNamed is the checksum of a cell. A snapshot's data has one of its own.
func sumNamed(name string, data []byte) uint64 { return xxh3.HashSeed(data, xxh3.HashString(name)) }
