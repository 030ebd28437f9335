package strictjson

import (
	"math"
)

// Cursor reads JSON whose layout is known in advance and whose strings are ASCII without escapes. It is a fast
// path, not a full parser. It never accepts invalid JSON, and when it fails, the caller falls back on a parser.
type Cursor struct {
	rest []byte
	lost bool
}

// NewCursor returns a cursor at the start of data.
func NewCursor(data []byte) Cursor { return Cursor{rest: data} }

// Done reports whether everything was as expected, and no input is left.
func (c *Cursor) Done() bool {
	c.skipSpace()
	return !c.lost && len(c.rest) == 0
}

// Rest passes all that is left, and returns it unchecked.
func (c *Cursor) Rest() []byte {
	rest := c.rest
	c.rest = nil
	return rest
}

func (c *Cursor) skipSpace() {
	for len(c.rest) > 0 && c.rest[0] <= ' ' && (c.rest[0] == ' ' || c.rest[0] == '\n' || c.rest[0] == '\r' || c.rest[0] == '\t') {
		c.rest = c.rest[1:]
	}
}

// Accept consumes the given text if it comes next, and reports whether it did.
func (c *Cursor) Accept(text string) bool {
	c.skipSpace()
	found := len(c.rest) >= len(text) && string(c.rest[:len(text)]) == text
	if found {
		c.rest = c.rest[len(text):]
	}
	return found
}

// Expect consumes the given text, which must come next.
func (c *Cursor) Expect(text string) { c.lost = !c.Accept(text) || c.lost }

// Text returns the content of a string, as a subslice of the data.
func (c *Cursor) Text() []byte {
	if c.skipSpace(); len(c.rest) > 0 && c.rest[0] == '"' {
		if end := 1 + plainPrefix(c.rest[1:]); end < len(c.rest) && c.rest[end] == '"' {
			text := c.rest[1:end]
			c.rest = c.rest[end+1:]
			return text
		}
	}
	c.lost = true
	return nil
}

// Bool reads a boolean.
func (c *Cursor) Bool() bool {
	if c.Accept("true") {
		return true
	}
	c.Expect("false")
	return false
}

// Uint reads an integer without a sign.
func (c *Cursor) Uint() uint64 {
	c.skipSpace()
	return c.digits()
}

// Int reads an integer.
func (c *Cursor) Int() int64 {
	negative := c.Accept("-")
	magnitude := c.digits()
	if c.lost = c.lost || magnitude > math.MaxInt64; negative {
		return -int64(magnitude)
	}
	return int64(magnitude)
}

// digits reads decimal digits. It leaves a fraction or an exponent unread, so that the next step fails.
func (c *Cursor) digits() (value uint64) {
	n := 0
	for ; n < len(c.rest) && c.rest[n]-'0' <= 9; n++ {
		digit := uint64(c.rest[n] - '0')
		c.lost = c.lost || value > (math.MaxUint64-digit)/10
		value = value*10 + digit
	}
	c.lost = c.lost || n == 0 || n > 1 && c.rest[0] == '0'
	c.rest = c.rest[n:]
	return value
}
