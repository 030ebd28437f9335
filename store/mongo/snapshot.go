package mongo

import (
	"bytes"
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// snapshot is the document of an aggregate's latest snapshot. One without data marks an erasure.
type snapshot struct {
	Position int64  `bson:"at"`
	Token    int64  `bson:"token"`
	Shape    int64  `bson:"shape"`
	Data     []byte `bson:"d"`
}

func (s *snapshot) head() store.Head {
	return store.Head{Position: uint64(s.Position), Token: uint64(s.Token)}
}

// snapshotAt gives each aggregate's key an _id below those of all blocks. Two aggregates that share a key
// push each other's snapshots out, and neither uses the other's, since that is of the other's record.
func snapshotAt(partition int, aggregateKey int64) location {
	return location{partition, aggregateKey | -1<<63}
}

func (v *view) readSnapshots(ctx context.Context, loads []*load) error {
	var locations []location
	for _, l := range loads {
		if l.Limit > 0 && l.Shape != 0 {
			locations = append(locations, snapshotAt(l.Partition, l.key))
		}
	}
	documents, err := v.fetch(ctx, locations)
	for _, l := range loads {
		var found snapshot
		document := documents[snapshotAt(l.Partition, l.key)]
		if l.Limit > 0 && document != nil && decode(document, &found) == nil &&
			len(found.Data) > 0 && uint64(found.Shape) == l.Shape && uint64(found.Position) > l.After {
			found.Data = bytes.Clone(found.Data) // the rest of the answer need not stay in memory
			l.snapshot = &found
		}
	}
	return err
}

// saveSnapshots writes those of appends that are stored. They are a cache, so it waits for no majority and
// ignores failures. None replaces a later one, nor the mark of a later erasure, however late it arrives.
func (s *Store) saveSnapshots(ctx context.Context, stored []*appending) {
	var updates []statement
	for _, a := range stored {
		var saved map[domain.Ref]bool
		for i := len(a.Records) - 1; i >= 0; i-- {
			r := &a.Records[i]
			if r.Snapshot == nil || len(r.Snapshot.Data) > documentBytes || saved[r.Ref] {
				continue
			}
			if saved == nil {
				saved = map[domain.Ref]bool{}
			}
			saved[r.Ref] = true
			token, _ := a.Stamp(i, 0)
			taken := snapshot{int64(a.result.Head.Position) - int64(len(a.Records)-1-i), int64(token), int64(r.Snapshot.Shape), r.Snapshot.Data}
			older := snapshotAt(a.Partition, s.aggregateKey(a.Partition, r.Ref)).filter("at", command("$lt", taken.Position))
			updates = append(updates, upsert(older, command("$set", taken), len(taken.Data)))
		}
	}
	for _, write := range batches(updates) {
		_ = s.db.RunCommand(ctx, write.command("ordered", false, "writeConcern", command("w", 1, "j", false))).Err()
	}
}

// removeSnapshot replaces an aggregate's snapshot with a mark, which keeps out any up to a position.
func removeSnapshot(at location, position uint64) statement {
	return upsert(at.filter(), command("$unset", command("d", 1), "$max", command("at", int64(position))), 0)
}
