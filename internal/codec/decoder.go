package codec

import (
	"encoding/binary"
	"slices"
)

// Decoder reads from Data. After its first error it returns zeros.
type Decoder struct {
	Data []byte
	Err  error
}

// More reports whether anything is left.
func (d *Decoder) More() bool { return len(d.Data) > 0 }

func (d *Decoder) take(n uint64) []byte {
	if n > uint64(len(d.Data)) {
		d.Data, d.Err = nil, ErrDamaged
		return nil
	}
	taken := d.Data[:n]
	d.Data = d.Data[n:]
	return taken
}

// padded is take for a number of fixed size.
func (d *Decoder) padded(n uint64) []byte {
	if taken := d.take(n); taken != nil {
		return taken
	}
	return make([]byte, n)
}

// Fixed32 reads four bytes.
func (d *Decoder) Fixed32() uint32 { return binary.LittleEndian.Uint32(d.padded(4)) }

// Fixed64 reads eight bytes.
func (d *Decoder) Fixed64() uint64 { return binary.LittleEndian.Uint64(d.padded(8)) }

// Uvarint reads a number of any size.
func (d *Decoder) Uvarint() uint64 {
	value, n := binary.Uvarint(d.Data)
	if n <= 0 {
		d.Data, d.Err = nil, ErrDamaged
		return 0
	}
	d.Data = d.Data[n:]
	return value
}

// Field reads what [AppendField] wrote, as a part of Data. It is nil if that is empty.
func (d *Decoder) Field() []byte {
	if field := d.take(d.Uvarint()); len(field) > 0 {
		return slices.Clip(field)
	}
	return nil
}
