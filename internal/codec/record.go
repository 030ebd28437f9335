// Package codec is the binary form of records, which the Pebble store keeps on disk
// and the memory store out of the collector's sight.
package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/troupe/troupe/store"
)

// ErrDamaged is the error of data that cannot be decoded.
var ErrDamaged = fmt.Errorf("%w: a stored value makes no sense", store.ErrDamaged)

const (
	// numbered is set in the length of a record that starts with flags and a number.
	// Those of format 1 have neither.
	numbered = 1 << 31
	// legacyFlag stands for [store.Record.Legacy].
	legacyFlag = 1
)

// AppendRecord encodes a record, with the given head and number, behind a four-byte
// length. Within it, numbers and the lengths of fields are varints, and hashes have eight bytes.
func AppendRecord(page []byte, partition int, head store.Head, number uint64, r *store.Record) []byte {
	var flags uint64
	if r.Legacy {
		flags = legacyFlag
	}
	start := len(page)
	page = binary.LittleEndian.AppendUint32(page, 0)
	for _, n := range [...]uint64{flags, number, uint64(partition), head.Position, uint64(r.Version), uint64(r.Time)} {
		page = binary.AppendUvarint(page, n)
	}
	page = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(page, head.Token), r.Digest)
	for _, text := range texts(r) {
		page = AppendField(page, *text)
	}
	page = AppendField(AppendField(page, r.Origin), r.Rejection)
	for _, event := range r.Events {
		page = AppendField(AppendField(page, event.Name), event.Data)
	}
	binary.LittleEndian.PutUint32(page[start:], uint32(len(page)-start-4)|numbered)
	return page
}

const textCount = 7

func texts(r *store.Record) [textCount]*string {
	return [...]*string{&r.Ref.Kind.Context, &r.Ref.Kind.Name, &r.Ref.Tenant, &r.Ref.ID, &r.Command, &r.CommandID, &r.RequestID}
}

// AppendField encodes text or bytes behind their length.
func AppendField[T string | []byte](to []byte, field T) []byte {
	return append(binary.AppendUvarint(to, uint64(len(field))), field...)
}

// Record copies out the next record. Its texts share one allocation, and its JSON another.
// One that was written in format 1 comes with the number 0.
func (d *Decoder) Record(withEvents bool) (partition int, r store.Record, err error) {
	length := d.Fixed32()
	fields, flags := Decoder{Data: d.take(uint64(length &^ numbered))}, uint64(legacyFlag)
	if length&numbered != 0 {
		flags, r.Number = fields.Uvarint(), fields.Uvarint()
	}
	if r.Legacy = flags&legacyFlag != 0; flags&^legacyFlag != 0 {
		return 0, r, ErrDamaged
	}
	partition, r.Head.Position = int(fields.Uvarint()), fields.Uvarint()
	r.Version, r.Time = int64(fields.Uvarint()), int64(fields.Uvarint())
	r.Head.Token, r.Digest = fields.Fixed64(), fields.Fixed64()

	var spans [textCount][2]int
	start := fields.Data
	for i := range spans {
		size := len(fields.Field())
		end := len(start) - len(fields.Data)
		spans[i] = [2]int{end - size, end}
	}
	all := string(start[:len(start)-len(fields.Data)])
	for i, text := range texts(&r) {
		*text = all[spans[i][0]:spans[i][1]]
	}

	if !withEvents {
		r.Origin, r.Rejection = bytes.Clone(fields.Field()), bytes.Clone(fields.Field())
		return partition, r, fields.Err
	}
	fields.Data = bytes.Clone(fields.Data)
	r.Origin, r.Rejection = fields.Field(), fields.Field()
	for fields.More() {
		r.Events = append(r.Events, store.Event{Name: string(fields.Field()), Data: fields.Field()})
	}
	return partition, r, fields.Err
}
