package strictjson

import (
	"encoding/base64"
	"strconv"
)

// Writer builds JSON whose layout is known in advance. Each method appends the
// syntax that it is given, such as `,"name":`, and then a value.
type Writer []byte

// Raw appends syntax alone.
func (w Writer) Raw(syntax string) Writer { return append(w, syntax...) }

// Value appends valid JSON.
func (w Writer) Value(syntax string, valid []byte) Writer { return append(w.Raw(syntax), valid...) }

// Text appends a string, with replacement characters for what is not UTF-8.
func (w Writer) Text(syntax, value string) Writer {
	w, _ = appendString(w.Raw(syntax), value)
	return w
}

// Bytes appends bytes as a string in base64, as the general encoder does.
func (w Writer) Bytes(syntax string, value []byte) Writer {
	return append(base64.StdEncoding.AppendEncode(w.Raw(syntax).Raw(`"`), value), '"')
}

// Nullable is [Writer.Text], but writes an empty string as null.
func (w Writer) Nullable(syntax, value string) Writer {
	if value == "" {
		return w.Raw(syntax).Raw("null")
	}
	return w.Text(syntax, value)
}

// Int appends an integer.
func (w Writer) Int(syntax string, value int64) Writer {
	return strconv.AppendInt(w.Raw(syntax), value, 10)
}

// Uint appends an integer without a sign.
func (w Writer) Uint(syntax string, value uint64) Writer {
	return strconv.AppendUint(w.Raw(syntax), value, 10)
}

// Bool appends a boolean.
func (w Writer) Bool(syntax string, value bool) Writer {
	return strconv.AppendBool(w.Raw(syntax), value)
}
