package postgres

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
)

// Each record and cell has a checksum, since the server's own are off unless it was made with them.
// A record's has a half for its events and one for the rest, which is also read alone.

func sumOutcome(r *store.Record, token uint64) uint32 {
	var numbers [32]byte
	for i, number := range [...]uint64{token, uint64(r.Version), uint64(r.Time), r.Digest} {
		binary.LittleEndian.PutUint64(numbers[8*i:], number)
	}
	sum := xxh3.Hash(numbers[:])
	for _, name := range [...]string{r.Ref.Kind.Context, r.Ref.Kind.Name, r.Ref.Tenant, r.Ref.ID, r.Command, r.CommandID, r.RequestID} {
		sum = xxh3.HashStringSeed(name, sum)
	}
	return uint32(xxh3.HashSeed(r.Rejection, xxh3.HashSeed(r.Origin, sum)))
}

func sumEvents(names string, data []byte) uint32 { return uint32(sumNamed(names, data)) }

// sumNamed is the checksum of a cell. A snapshot's data has one of its own.
func sumNamed(name string, data []byte) uint64 { return xxh3.HashSeed(data, xxh3.HashString(name)) }
