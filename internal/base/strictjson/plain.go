package strictjson

import "github.com/go-json-experiment/json/jsontext"

// appendString appends text as a JSON string, exactly as [jsontext.AppendQuote] does.
func appendString(to []byte, text string) ([]byte, error) {
	if plainPrefix(text) < len(text) {
		return jsontext.AppendQuote(to, text)
	}
	return append(append(append(to, '"'), text...), '"'), nil
}

// plainPrefix returns the length of the prefix of text that is ASCII and needs no escape in a JSON string. That is
// usually all of it, so it checks eight bytes at a time.
func plainPrefix[T string | []byte](text T) (n int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(text); n += 8 {
		b := text[n : n+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A byte that is less than the subtracted value wraps around, which sets its high bit.
		if (word|(word-ones*' ')|((word^ones*'"')-ones)|((word^ones*'\\')-ones))&highs != 0 {
			break
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] < 0x80 && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}
