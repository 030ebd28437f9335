package pebble

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/troupe/troupe/store"
)

var errDamaged = fmt.Errorf("%w: a stored value makes no sense", store.ErrDamaged)

// appendRecord encodes a record behind a four-byte length. Within it, numbers
// and the lengths of fields are varints, and hashes have eight bytes.
func appendRecord(page []byte, partition int, head store.Head, r *store.Record) []byte {
	start := len(page)
	page = binary.LittleEndian.AppendUint32(page, 0)
	for _, number := range [...]uint64{uint64(partition), head.Position, uint64(r.Version), uint64(r.Time)} {
		page = binary.AppendUvarint(page, number)
	}
	page = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(page, head.Token), r.Digest)
	for _, text := range texts(r) {
		page = appendField(page, *text)
	}
	page = appendField(appendField(page, r.Origin), r.Rejection)
	for _, event := range r.Events {
		page = appendField(appendField(page, event.Name), event.Data)
	}
	binary.LittleEndian.PutUint32(page[start:], uint32(len(page)-start-4))
	return page
}

func texts(r *store.Record) [7]*string {
	return [...]*string{&r.Ref.Kind.Context, &r.Ref.Kind.Name, &r.Ref.Tenant, &r.Ref.ID, &r.Command, &r.CommandID, &r.RequestID}
}

func appendField[T string | []byte](to []byte, field T) []byte {
	return append(binary.AppendUvarint(to, uint64(len(field))), field...)
}

// record copies out the next record.
func (d *decoder) record(withEvents bool) (partition int, r store.Record, err error) {
	fields := decoder{data: d.take(uint64(d.fixed32()))}
	partition, r.Head.Position = int(fields.uvarint()), fields.uvarint()
	r.Version, r.Time = int64(fields.uvarint()), int64(fields.uvarint())
	r.Head.Token, r.Digest = fields.fixed64(), fields.fixed64()
	for _, text := range texts(&r) {
		*text = string(fields.field())
	}
	r.Origin, r.Rejection = fields.copyField(), fields.copyField()
	for withEvents && fields.more() {
		r.Events = append(r.Events, store.Event{Name: string(fields.field()), Data: fields.copyField()})
	}
	return partition, r, fields.err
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

func (d *decoder) fixed32() uint32 { return binary.LittleEndian.Uint32(d.padded(4)) }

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
