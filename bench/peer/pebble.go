package peer

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/bench/load"
)

// The sizes of the peers' memtables. With many writers, a large one
// saves compactions. A lone writer would not fill it, and with a small one Pebble
// soon reuses its log files: a file that does not grow syncs sooner.
const (
	manyWriters = 32 << 20
	loneWriter  = 256 << 10
)

var (
	// ActorsOnPebble syncs one write for each command. Pebble joins the syncs of concurrent writes by itself.
	ActorsOnPebble = load.NewSide("an actor each, on Pebble", load.Directory, func(_ context.Context, site load.Site) (load.System, error) {
		memtable := uint64(manyWriters)
		if site.Accounts == 1 {
			memtable = loneWriter
		}
		j, err := openPebble(site.Location, memtable)
		return actorsOn(j), err
	})

	// SyncedWrite is the least that a durable command can cost: one write of bytes that are already encoded.
	SyncedWrite = load.NewSide("one synced Pebble write", load.Directory, func(_ context.Context, site load.Site) (load.System, error) {
		j, err := openPebble(site.Location, loneWriter)
		return &syncedWrite{pebbleJournal: j}, err
	})
)

type syncedWrite struct {
	pebbleJournal
	last atomic.Int64
}

func (s *syncedWrite) Send(ctx context.Context, command load.Command) error {
	return s.write(ctx, "", s.last.Add(1), command.Body.JSON)
}

type pebbleJournal struct{ db *pebble.DB }

type quietPebble struct{ pebble.Logger }

func (quietPebble) Infof(string, ...any) {}

func openPebble(dir string, memtable uint64) (pebbleJournal, error) {
	db, err := pebble.Open(dir, &pebble.Options{
		Logger: quietPebble{pebble.DefaultLogger}, FormatMajorVersion: pebble.FormatNewest,
		CacheSize: 128 << 20, MemTableSize: memtable, MemTableStopWritesThreshold: 4,
		L0CompactionThreshold: 24, L0StopWritesThreshold: 96, LBaseMaxBytes: 512 << 20,
	})
	return pebbleJournal{db}, err
}

func (j pebbleJournal) write(_ context.Context, key string, version int64, event []byte) error {
	prefix := append(append(make([]byte, 0, 32), key...), '/')
	return j.db.Set(binary.BigEndian.AppendUint64(prefix, uint64(version)), event, pebble.Sync)
}

func (j pebbleJournal) Total(context.Context) (sum int64, err error) {
	iter, err := j.db.NewIter(nil)
	if err != nil {
		return 0, err
	}
	for ok := iter.First(); ok && err == nil; ok = iter.Next() {
		var event struct{ Amount int64 }
		err = json.Unmarshal(iter.Value(), &event)
		sum += event.Amount
	}
	return sum, errors.Join(err, iter.Close(), j.db.Close())
}
