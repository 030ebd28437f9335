package postgres

import "encoding/binary"

// row is a row of a result in the server's binary format, with nil for NULL. It is
// only lent. Pgx would decode it too, at several times the cost.
type row [][]byte

// number reads an integer of any size, and NULL as 0.
func (r row) number(column int) int64 {
	switch value := r[column]; len(value) {
	case 2:
		return int64(int16(binary.BigEndian.Uint16(value)))
	case 4:
		return int64(int32(binary.BigEndian.Uint32(value)))
	case 8:
		return int64(binary.BigEndian.Uint64(value))
	}
	return 0
}

func (r row) unsigned(column int) uint64 { return uint64(r.number(column)) }

// numbers reads an array of bigints that holds no NULL.
func (r row) numbers(column int) (all []int64) {
	const element = 4 + 8 // its length, then its value
	for at := arrayHeader; at+element <= len(r[column]); at += element {
		all = append(all, int64(binary.BigEndian.Uint64(r[column][at+4:])))
	}
	return all
}
