// Package codec reads and writes the parts of troupe's binary formats: varints,
// little-endian numbers and length-prefixed fields.
package codec

import (
	"encoding/binary"
	"errors"
	"slices"
)

// ErrMalformed says that the data ends too early or holds an invalid varint.
var ErrMalformed = errors.New("the binary data is malformed")

// AppendField appends the field's length as a varint, and then the field.
func AppendField[T string | []byte](to []byte, field T) []byte {
	return append(binary.AppendUvarint(to, uint64(len(field))), field...)
}

// Decoder consumes Data from the front, without copying it. A read that fails sets
// Err to [ErrMalformed], and it and all later reads return zero values.
type Decoder struct {
	Data []byte
	Err  error
}

// More reports whether any data is left.
func (d *Decoder) More() bool { return len(d.Data) > 0 }

// Bytes reads n bytes.
func (d *Decoder) Bytes(n uint64) []byte {
	if n > uint64(len(d.Data)) {
		d.Data, d.Err = nil, ErrMalformed
		return nil
	}
	read := d.Data[:n]
	d.Data = d.Data[n:]
	return read
}

func (d *Decoder) bytesOrZeros(n uint64) []byte {
	if read := d.Bytes(n); read != nil {
		return read
	}
	return make([]byte, n)
}

// Fixed32 reads a little-endian number of four bytes.
func (d *Decoder) Fixed32() uint32 { return binary.LittleEndian.Uint32(d.bytesOrZeros(4)) }

// Fixed64 reads a little-endian number of eight bytes.
func (d *Decoder) Fixed64() uint64 { return binary.LittleEndian.Uint64(d.bytesOrZeros(8)) }

// Uvarint reads an unsigned varint.
func (d *Decoder) Uvarint() uint64 {
	value, n := binary.Uvarint(d.Data)
	if n <= 0 {
		d.Data, d.Err = nil, ErrMalformed
		return 0
	}
	d.Data = d.Data[n:]
	return value
}

// Field reads what [AppendField] wrote. An empty field is nil.
func (d *Decoder) Field() []byte {
	if field := d.Bytes(d.Uvarint()); len(field) > 0 {
		return slices.Clip(field)
	}
	return nil
}
