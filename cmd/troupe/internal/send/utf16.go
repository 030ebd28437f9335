package send

import (
	"bufio"
	"encoding/binary"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// asUTF8 converts a text that starts with the byte order mark of UTF-16, and passes on any other.
func asUTF8(input io.Reader) io.Reader {
	buffered := bufio.NewReader(input)
	switch mark, err := buffered.Peek(2); {
	case string(mark) == "\xff\xfe":
		return transform.NewReader(buffered, fromUTF16{order: binary.LittleEndian})
	case string(mark) == "\xfe\xff":
		return transform.NewReader(buffered, fromUTF16{order: binary.BigEndian})
	case err != nil: // peeking has used it up
		return io.MultiReader(io.LimitReader(buffered, int64(len(mark))), failedReader{err})
	default:
		return buffered
	}
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

// fromUTF16 turns half a character into invalid UTF-8, so that its line is refused.
// The library's decoder makes it a replacement character, which would be stored.
type fromUTF16 struct {
	transform.NopResetter
	order binary.ByteOrder
}

// Transform implements [transform.Transformer].
func (f fromUTF16) Transform(to, from []byte, atEOF bool) (written, read int, _ error) {
	for read < len(from) {
		char, size := f.next(from[read:])
		switch {
		case len(to)-written < utf8.UTFMax:
			return written, read, transform.ErrShortDst
		case char >= 0:
			written += utf8.EncodeRune(to[written:], char)
		case len(from)-read < 4 && !atEOF:
			return written, read, transform.ErrShortSrc
		default:
			to[written] = 0xFF
			written++
		}
		read += size
	}
	return written, read, nil
}

// next returns the first character and its size in bytes. Half of one is negative.
func (f fromUTF16) next(text []byte) (char rune, size int) {
	if len(text) < 2 {
		return -1, len(text)
	}
	if char = rune(f.order.Uint16(text)); !utf16.IsSurrogate(char) {
		return char, 2
	}
	if len(text) >= 4 {
		if char = utf16.DecodeRune(char, rune(f.order.Uint16(text[2:]))); char != utf8.RuneError {
			return char, 4
		}
	}
	return -1, 2
}
