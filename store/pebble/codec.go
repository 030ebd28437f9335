package pebble

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/troupe/troupe/store"
)

// A chunk is the token of its append, the position of its first record, and
// its records, each behind a four-byte length. Within a record, numbers and the
// lengths of fields are varints.

// chunkBytes is the size at which a chunk is full. It bounds what must be read
// to reach one record.
const chunkBytes = 4 << 10

var errDamaged = errors.New("a stored value is damaged")

func startChunk(chunk []byte, token, first uint64) []byte {
	return binary.AppendUvarint(binary.LittleEndian.AppendUint64(chunk[:0], token), first)
}

func appendRecord(chunk []byte, r *store.Record) []byte {
	start := len(chunk)
	chunk = binary.LittleEndian.AppendUint32(chunk, 0)
	for _, text := range [...]string{r.Ref.Kind.Context, r.Ref.Kind.Name, r.Ref.Tenant, r.Ref.ID, r.Command, r.CommandID, r.RequestID} {
		chunk = appendField(chunk, text)
	}
	chunk = binary.AppendUvarint(chunk, uint64(r.Version))
	chunk = binary.AppendUvarint(chunk, uint64(r.Time))
	chunk = binary.LittleEndian.AppendUint64(chunk, r.Digest)
	chunk = appendField(appendField(chunk, r.Origin), r.Rejection)
	for _, event := range r.Events {
		chunk = appendField(appendField(chunk, event.Name), event.Data)
	}
	binary.LittleEndian.PutUint32(chunk[start:], uint32(len(chunk)-start-4))
	return chunk
}

func appendField[T string | []byte](to []byte, field T) []byte {
	return append(binary.AppendUvarint(to, uint64(len(field))), field...)
}

// chunk walks the records of a stored chunk. It aliases Pebble's memory.
type chunk struct {
	next store.Head // of the record that comes next
	rest decoder
}

func openChunk(value []byte) (chunk, error) {
	c := chunk{rest: decoder{data: value}}
	c.next.Token = c.rest.fixed64()
	c.next.Position = c.rest.uvarint()
	return c, c.rest.err
}

func (c *chunk) skip() []byte {
	c.next.Position++
	return c.rest.take(uint64(binary.LittleEndian.Uint32(c.rest.padded(4))))
}

// record copies out the next record.
func (c *chunk) record(withEvents bool) (store.Record, error) {
	r := store.Record{Head: c.next}
	d := decoder{data: c.skip(), err: c.rest.err}
	for _, text := range [...]*string{&r.Ref.Kind.Context, &r.Ref.Kind.Name, &r.Ref.Tenant, &r.Ref.ID, &r.Command, &r.CommandID, &r.RequestID} {
		*text = string(d.field())
	}
	r.Version, r.Time, r.Digest = int64(d.uvarint()), int64(d.uvarint()), d.fixed64()
	r.Origin, r.Rejection = d.copyField(), d.copyField()
	for withEvents && d.more() {
		r.Events = append(r.Events, store.Event{Name: string(d.field()), Data: d.copyField()})
	}
	return r, d.err
}

// decoder reads from data. After its first error it returns zeros.
type decoder struct {
	data []byte
	err  error
}

func (d *decoder) more() bool { return len(d.data) > 0 }

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.data)) {
		d.data, d.err = nil, errDamaged
		return nil
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

// padded is take for a number of fixed size.
func (d *decoder) padded(n uint64) []byte {
	if taken := d.take(n); taken != nil {
		return taken
	}
	return make([]byte, n)
}

func (d *decoder) fixed64() uint64 { return binary.LittleEndian.Uint64(d.padded(8)) }

func (d *decoder) uvarint() uint64 {
	value, n := binary.Uvarint(d.data)
	if n <= 0 {
		d.data, d.err = nil, errDamaged
		return 0
	}
	d.data = d.data[n:]
	return value
}

func (d *decoder) field() []byte { return d.take(d.uvarint()) }

func (d *decoder) copyField() []byte {
	if field := d.field(); len(field) > 0 {
		return bytes.Clone(field)
	}
	return nil
}
