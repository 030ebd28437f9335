package model

// Verbatim returns a codec that only encodes, and always to the given JSON.
func Verbatim(data []byte) *Codec {
	return &Codec{encode: func(any) ([]byte, error) { return data, nil }}
}
