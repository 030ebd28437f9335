package strictjson

import "github.com/go-json-experiment/json/jsontext"

// appendString appends text as a JSON string, exactly as [jsontext.AppendQuote] does.
func appendString(to []byte, text string) ([]byte, error) {
	if plainPrefix(text) < len(text) {
		return jsontext.AppendQuote(to, text)
	}
	return append(append(append(to, '"'), text...), '"'), nil
}

// plainPrefix returns how many of the first bytes are ASCII that stands for itself
// in a JSON string. Most text is all that, and it looks at eight bytes at a time.
func plainPrefix[T string | []byte](text T) (n int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(text); n += 8 {
		b := text[n : n+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A subtraction sets the high bit of a byte that is below what is subtracted.
		if (word|(word-ones*' ')|((word^ones*'"')-ones)|((word^ones*'\\')-ones))&highs != 0 {
			break
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] < 0x80 && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}
