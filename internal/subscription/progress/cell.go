package progress

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/store"
)

// page is how many cells are listed at a time.
const page = 1024

// DoorbellKey names the doorbell: a cell that every operator's change also writes. A node learns
// of such changes by polling this one cell, however many subscriptions it runs.
const DoorbellKey = "doorbell"

// ring returns a write that gives the doorbell a new value. Nodes compare values, because
// revisions repeat after a restore.
func ring(stamp uint64) store.Cell {
	return store.Cell{Key: DoorbellKey, Value: strconv.AppendUint(nil, stamp, 10), Revision: store.AnyRevision}
}

// Replace returns the write that gives a cell a value, or removes it if that is nil,
// provided that it is still as it was read.
func Replace(read store.Cell, value []byte) store.Cell {
	if read.Value == nil {
		return store.Cell{Key: read.Key, Value: value}
	}
	return store.Cell{Key: read.Key, Value: value, Revision: store.AnyRevision, Was: read.Value}
}

// Unchanged returns the condition that a cell is still as it was read.
func Unchanged(read store.Cell) store.Cell { return Replace(read, nil) }

// Overwrite returns a write with no condition. A nil value removes the cell.
func Overwrite(key string, value []byte) store.Cell {
	return store.Cell{Key: key, Value: value, Revision: store.AnyRevision}
}

// Same reports whether two reads of a cell agree.
func Same(a, b store.Cell) bool { return bytes.Equal(a.Value, b.Value) }

func encode(value any) []byte {
	// It cannot fail: these values hold only numbers, times, and text and JSON that were checked.
	data, _ := json.Marshal(value, json.Deterministic(true))
	return data
}

// decode returns the zero value for a cell that does not exist.
func decode[T any](cell store.Cell) (value T, err error) {
	if cell.Value != nil {
		if err = json.Unmarshal(cell.Value, &value); err != nil {
			err = fmt.Errorf("%w: the cell %q: %w", store.ErrDamaged, cell.Key, err)
		}
	}
	return value, err
}

// head is the stored form of a [store.Head].
type head [2]uint64

func headOf(h store.Head) head { return head{h.Position, h.Token} }

func (h head) value() store.Head { return store.Head{Position: h[0], Token: h[1]} }

// appendPadded appends a number with leading zeros, so that keys sort by it.
func appendPadded(key []byte, number uint64, digits int) []byte {
	var buffer [20]byte
	text := strconv.AppendUint(buffer[:0], number, 10)
	for range digits - len(text) {
		key = append(key, '0')
	}
	return append(key, text...)
}

func partitionPart(partition int) string { return string(appendPadded(nil, uint64(partition), 4)) }
