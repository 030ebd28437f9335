// Package recordcodec is the binary form of records in the Pebble and memory stores.
// docs/format.md gives the layout.
package recordcodec

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
)

const (
	// hasNumber is set in the length of a record that starts with flags and a number.
	// Records of format 1 have neither.
	hasNumber  = 1 << 31
	legacyFlag = 1 // stands for [store.Record.Legacy]
	erasedFlag = 2 // stands for [store.Record.Erased]
	textCount  = 7
)

// replyFlag says that a reply follows the rejection, so that other records spend no byte on one.
const replyFlag = 4

var errDamaged = fmt.Errorf("%w: a record cannot be decoded", store.ErrDamaged)

func texts(r *store.Record) [textCount]*string {
	return [...]*string{&r.Ref.Kind.Context, &r.Ref.Kind.Name, &r.Ref.Tenant, &r.Ref.ID, &r.Command, &r.CommandID, &r.RequestID}
}

// Append appends a record, with the given head and number in place of its own.
func Append(to []byte, partition int, head store.Head, number uint64, r *store.Record) []byte {
	var flags uint64
	if r.Legacy {
		flags = legacyFlag
	}
	if r.Erased {
		flags |= erasedFlag
	}
	if len(r.Reply) > 0 {
		flags |= replyFlag
	}
	start := len(to)
	to = binary.LittleEndian.AppendUint32(to, 0)
	for _, n := range [...]uint64{flags, number, uint64(partition), head.Position, uint64(r.Version), uint64(r.Time)} {
		to = binary.AppendUvarint(to, n)
	}
	to = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(to, head.Token), r.Digest)
	for _, text := range texts(r) {
		to = codec.AppendField(to, *text)
	}
	to = codec.AppendField(codec.AppendField(to, r.Origin), r.Rejection)
	if len(r.Reply) > 0 {
		to = codec.AppendField(to, r.Reply)
	}
	for _, event := range r.Events {
		to = codec.AppendField(codec.AppendField(to, event.Name), event.Data)
	}
	binary.LittleEndian.PutUint32(to[start:], uint32(len(to)-start-4)|hasNumber)
	return to
}

// Skip returns the bytes of the next record, as they are.
func Skip(d *codec.Decoder) []byte {
	start := d.Data
	d.Bytes(uint64(d.Fixed32() &^ hasNumber))
	return start[:len(start)-len(d.Data)]
}

// Decode returns a copy of the next record, whose texts share one allocation and whose
// JSON shares another. A record of format 1 has the number 0. Errors match [store.ErrDamaged].
func Decode(d *codec.Decoder, withEvents bool) (partition int, r store.Record, err error) {
	length := d.Fixed32()
	fields, flags := codec.Decoder{Data: d.Bytes(uint64(length &^ hasNumber))}, uint64(legacyFlag)
	if length&hasNumber != 0 {
		flags, r.Number = fields.Uvarint(), fields.Uvarint()
	}
	r.Legacy, r.Erased = flags&legacyFlag != 0, flags&erasedFlag != 0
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

	if withEvents {
		fields.Data = bytes.Clone(fields.Data)
		r.Origin, r.Rejection = fields.Field(), fields.Field()
		if flags&replyFlag != 0 {
			r.Reply = fields.Field()
		}
		for fields.More() {
			r.Events = append(r.Events, store.Event{Name: string(fields.Field()), Data: fields.Field()})
		}
	} else {
		r.Origin, r.Rejection = bytes.Clone(fields.Field()), bytes.Clone(fields.Field())
		if flags&replyFlag != 0 {
			r.Reply = bytes.Clone(fields.Field())
		}
	}
	if fields.Err != nil || flags&^(legacyFlag|erasedFlag|replyFlag) != 0 {
		err = errDamaged
	}
	return partition, r, err
}
