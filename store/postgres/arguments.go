package postgres

import (
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgtype"
)

// Arguments go to the server in its binary format. Pgx could encode them, but it allocates for each element of an
// array, and must first ask the server for the types.

func bigint(value uint64) []byte { return binary.BigEndian.AppendUint64(nil, value) }
func integer(value int) []byte   { return binary.BigEndian.AppendUint32(nil, uint32(value)) }

// text never returns nil, which would be sent as NULL.
func text(value string) []byte { return append([]byte{}, value...) }

// array is a one-dimensional array that is being encoded. The zero value is empty.
type array struct {
	encoded []byte // starts with room for the header, once there is an element
	count   int
}

const arrayHeader = 20

// next starts an element of the given size, or a NULL if that is -1.
func (a *array) next(size int) []byte {
	if a.count++; a.count == 1 {
		a.encoded = append(a.encoded[:0], make([]byte, arrayHeader)...)
	}
	return binary.BigEndian.AppendUint32(a.encoded, uint32(size))
}

func (a *array) addNull() { a.encoded = a.next(-1) }

// pad adds NULLs up to a count, for an array that is left empty while it has nothing else.
func (a *array) pad(count int) {
	for a.count < count {
		a.addNull()
	}
}

// take returns the encoded array and resets it. The result is valid until the next element is added.
func (a *array) take(elementType uint32) []byte {
	if a.count == 0 {
		a.encoded = append(a.encoded[:0], make([]byte, arrayHeader)...)
	}
	const dimensions, flags, lowerBound = 1, 0, 1
	for i, field := range [...]uint32{dimensions, flags, elementType, uint32(a.count), lowerBound} {
		binary.BigEndian.PutUint32(a.encoded[4*i:], field)
	}
	a.count = 0
	return a.encoded
}

type (
	smallints struct{ array }
	integers  struct{ array }
	bigints   struct{ array }
	texts     struct{ array }
	byteas    struct{ array }
)

func (a *smallints) add(value int) {
	a.encoded = binary.BigEndian.AppendUint16(a.next(2), uint16(value))
}

func (a *integers) add(value int) {
	a.encoded = binary.BigEndian.AppendUint32(a.next(4), uint32(value))
}

func (a *bigints) add(value uint64)   { a.encoded = binary.BigEndian.AppendUint64(a.next(8), value) }
func (a *texts) add(value string)     { a.encoded = append(a.next(len(value)), value...) }
func (a *texts) addBytes(data []byte) { a.encoded = append(a.next(len(data)), data...) }

// add adds NULL for nil.
func (a *byteas) add(value []byte) {
	if value == nil {
		a.addNull()
	} else {
		a.encoded = append(a.next(len(value)), value...)
	}
}

func (a *smallints) take() []byte { return a.array.take(pgtype.Int2OID) }
func (a *integers) take() []byte  { return a.array.take(pgtype.Int4OID) }
func (a *bigints) take() []byte   { return a.array.take(pgtype.Int8OID) }
func (a *texts) take() []byte     { return a.array.take(pgtype.TextOID) }
func (a *byteas) take() []byte    { return a.array.take(pgtype.ByteaOID) }
