package operations

import (
	"container/heap"
	"context"
	"encoding/base64"
	"encoding/binary"
	"math"

	"github.com/troupe/troupe/store"
)

const (
	// A log is first read firstStep records at a time, since a short list needs few of each.
	firstStep = 8
	// stepBytes bounds one read, since a rewind holds one of each log.
	stepBytes = 256 << 10
)

// positions is a place in each log, by partition. It is the cursor of all that reads the logs.
type positions []uint64

func (p positions) encode() string {
	var data []byte
	for _, position := range p {
		data = binary.AppendUvarint(data, position)
	}
	return base64.RawURLEncoding.EncodeToString(data)
}

// decodePositions reads a cursor, and keeps it within the logs.
func decodePositions(cursor string, heads []store.Head) (positions, error) {
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	p := make(positions, len(heads))
	for partition, head := range heads {
		position, size := binary.Uvarint(data)
		if size <= 0 {
			return nil, errBadCursor()
		}
		p[partition], data = min(position, head.Position), data[size:]
	}
	if err != nil || len(data) > 0 {
		return nil, errBadCursor()
	}
	return p, nil
}

// rewind reads all logs backward as one, the newest record first. It is a heap of those that have records left.
type rewind struct {
	store store.Store
	logs  []*rewoundLog
	// left has the position of each log's newest record that was not returned yet.
	left positions
}

type rewoundLog struct {
	partition int
	step      uint64
	// read is in log order, and ends with the log's next record.
	read []store.Record
}

// time puts a log that must be read first before all others.
func (l *rewoundLog) time() int64 {
	if len(l.read) == 0 {
		return math.MaxInt64
	}
	return l.read[len(l.read)-1].LogTime()
}

// newRewind starts at a cursor, or at the ends of the logs if that is empty.
func newRewind(ctx context.Context, from store.Store, cursor string) (*rewind, error) {
	heads, err := from.Heads(ctx)
	r := &rewind{store: from, left: convert(heads, func(head store.Head) uint64 { return head.Position })}
	if err == nil && cursor != "" {
		r.left, err = decodePositions(cursor, heads)
	}
	for partition, position := range r.left {
		if position > 0 {
			r.logs = append(r.logs, &rewoundLog{partition: partition, step: firstStep})
		}
	}
	return r, err
}

// cursor says where to go on. It is empty if no record is left.
func (r *rewind) cursor() string {
	if len(r.logs) == 0 {
		return ""
	}
	return r.left.encode()
}

// next returns nil after the oldest record.
func (r *rewind) next(ctx context.Context) (*store.Record, error) {
	for len(r.logs) > 0 {
		var record *store.Record
		l := r.logs[0]
		if last := len(l.read) - 1; last >= 0 {
			record, l.read = &l.read[last], l.read[:last]
			r.left[l.partition]--
		} else if err := r.fill(ctx, l); err != nil {
			return nil, err
		}
		if r.left[l.partition] == 0 {
			heap.Pop(r)
		} else {
			heap.Fix(r, 0)
		}
		if record != nil {
			return record, nil
		}
	}
	return nil, ctx.Err()
}

// fill reads the records before those that a log has given. If they do not fit one read, it
// only shortens the step, since the store leaves out the newest ones.
func (r *rewind) fill(ctx context.Context, l *rewoundLog) error {
	left := r.left[l.partition]
	count := min(l.step, left)
	tail, err := store.ReadTail(ctx, r.store, store.Span{Partition: l.partition, After: left - count, Limit: int(count), Bytes: stepBytes})
	switch got := uint64(len(tail.Records)); {
	case err != nil:
		return err
	case got == count:
		l.read, l.step = tail.Records, min(2*l.step, searchPage)
	case got == 0: // the store has lost them
		r.left[l.partition] = min(tail.Head.Position, left-count)
	default:
		l.step = got
	}
	return ctx.Err()
}

// Len, Less, Swap, Push and Pop implement [heap.Interface].
func (r *rewind) Len() int           { return len(r.logs) }
func (r *rewind) Less(i, j int) bool { return r.logs[i].time() > r.logs[j].time() }
func (r *rewind) Swap(i, j int)      { r.logs[i], r.logs[j] = r.logs[j], r.logs[i] }
func (r *rewind) Push(l any)         { r.logs = append(r.logs, l.(*rewoundLog)) }
func (r *rewind) Pop() (l any) {
	l, r.logs = r.logs[len(r.logs)-1], r.logs[:len(r.logs)-1]
	return l
}
