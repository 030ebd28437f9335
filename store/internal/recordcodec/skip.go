package recordcodec

import "github.com/troupe/troupe/internal/base/codec"

// Skip passes over the next record.
func Skip(d *codec.Decoder) { d.Bytes(uint64(d.Fixed32() &^ hasNumber)) }
