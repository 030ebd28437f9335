package journal

import (
	"encoding/binary"
	"iter"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

// rewrittenBit is set in the first word of a page that an erasure has rewritten. No record is that long.
const rewrittenBit = 1 << 30

// page is the run of whole records between two offsets of the journal.
//
// As an append writes it, it is just the records, so an offset says where one is. An erasure
// changes their sizes, but not their offsets, which the indexes hold. So a rewritten page starts
// with the size that it had, and has before each record its former size.
type page struct {
	start, end uint64
	rewritten  bool
	data       []byte // without the first word, if it is rewritten
}

func decodePage(end uint64, value []byte) page {
	p := page{end: end, data: value}
	size := uint64(len(value))
	if size >= 4 && binary.LittleEndian.Uint32(value)&rewrittenBit != 0 {
		size, p.rewritten, p.data = uint64(binary.LittleEndian.Uint32(value)&^rewrittenBit), true, value[4:]
	}
	p.start = end - size
	return p
}

func (p *page) covers(offset uint64) bool { return p.start <= offset && offset < p.end }

// slot is a record, and the offsets that it took up when it was appended.
type slot struct {
	offset, size uint64
	record       []byte
}

// slots yields the page's records. It stops early if the page is damaged.
func (p *page) slots() iter.Seq[slot] {
	return func(yield func(slot) bool) {
		d := codec.Decoder{Data: p.data}
		for s := (slot{offset: p.start}); d.More(); s.offset += s.size {
			if p.rewritten {
				s.size = d.Uvarint()
			}
			if s.record = recordcodec.Skip(&d); !p.rewritten {
				s.size = uint64(len(s.record))
			}
			if d.Err != nil || !yield(s) {
				return
			}
		}
	}
}

// from returns bytes that start with the record at an offset which the page covers.
func (p *page) from(offset uint64) []byte {
	if !p.rewritten {
		return p.data[offset-p.start:]
	}
	for s := range p.slots() {
		if s.offset == offset {
			return s.record
		}
	}
	return nil
}

// rewrite returns the value of the page with the records at some offsets replaced.
func (p *page) rewrite(records map[uint64][]byte) (value []byte, ok bool) {
	value = binary.LittleEndian.AppendUint32(make([]byte, 0, len(p.data)+len(p.data)/8), uint32(p.end-p.start)|rewrittenBit)
	end := p.start
	for s := range p.slots() {
		if record, replaced := records[s.offset]; replaced {
			s.record = record
		}
		value, end = append(binary.AppendUvarint(value, s.size), s.record...), s.offset+s.size
	}
	return value, end == p.end
}
