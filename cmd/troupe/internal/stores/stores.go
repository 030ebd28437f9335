// Package stores checks and copies whole stores, through [store.Store] alone and
// in bounded memory.
package stores

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
)

const (
	recordPage = 4096
	cellPage   = 512
)

// Progress is told how many records of a step are done.
type Progress func(step string, done, total int64)

// meter adds up the progress of one step.
type meter struct {
	tell        Progress
	step        string
	done, total int64
}

func (m *meter) add(records int) {
	m.done += int64(records)
	m.tell(m.step, m.done, m.total)
}

func countRecords(heads []store.Head) (count int64) {
	for _, head := range heads {
		count += int64(head.Position)
	}
	return count
}

// readLog returns at least one record and at most a page, from those after position after and up to end. If there
// is a gap, the error is [store.ErrDamaged].
func readLog(ctx context.Context, s store.Store, partition int, after, end uint64) ([]store.Record, error) {
	tail, err := store.ReadTail(ctx, s, store.Span{Partition: partition, After: after, Limit: int(min(end-after, recordPage))})
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, fmt.Errorf("the log cannot be read from position %d on: %w", after+1, err)
	}
	records, found := tail.Records, 0
	for found < len(records) && records[found].Head.Position == after+1+uint64(found) {
		found++
	}
	if found < max(len(records), 1) {
		return nil, fmt.Errorf("the log lacks position %d: %w", after+1+uint64(found), store.ErrDamaged)
	}
	return records, nil
}

// fingerprint hashes all of a record that a copy must keep.
func fingerprint(r *store.Record) xxh3.Uint128 {
	var buffer [1024]byte
	data := r.Ref.AppendKey(buffer[:0])
	data = strconv.AppendBool(strconv.AppendBool(data, r.Legacy), r.Erased)
	for _, number := range [...]uint64{r.Head.Position, r.Head.Token, r.Number, uint64(r.Version), uint64(r.Time), r.Digest} {
		data = binary.LittleEndian.AppendUint64(data, number)
	}
	data = appendSized(appendSized(appendSized(data, r.Command), r.CommandID), r.RequestID)
	data = appendSized(appendSized(data, r.Origin), r.Rejection)
	data = appendSized(data, r.Reply)
	for _, event := range r.Events {
		data = appendSized(appendSized(data, event.Name), event.Data)
	}
	return xxh3.Hash128(data)
}

func appendSized[T string | []byte](data []byte, part T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(part))), part...)
}
