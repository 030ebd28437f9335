package strictjson

import (
	"reflect"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/internal/base/panics"
)

// DigesterFor returns the hash of decoded values of t, which it takes as pointers. It is like
// [Digest] of their JSON, but a field that is zero does not count, nor does a number's spelling.
// So a value keeps its hash when its type gains a field. The hash is stored: see docs/format.md.
func DigesterFor(t reflect.Type) func(pointer any) uint64 {
	l := layoutOf(reflect.New(t).Interface()).parts[0].layout
	return func(pointer any) uint64 {
		digest, _ := l.digest(reflect.ValueOf(pointer).Elem())
		return digest
	}
}

var nullDigest = digestLiteral([]byte("null"))

// digest hashes an addressable value, and reports whether that is its type's zero.
func (l *layout) digest(v reflect.Value) (digest uint64, zero bool) {
	var text [32]byte
	switch kind := v.Kind(); {
	case l.zeroDigest != nil:
		if !v.IsZero() {
			digest = l.digestEncoding(v)
		}
		if digest == 0 || digest == l.zeroDigest() {
			return 0, true
		}
		return digest, false
	case kind == reflect.String && l.Type != numberType:
		return xxh3.HashString(v.String()), v.Len() == 0
	case kind == reflect.String:
		number := appendCanonical(text[:0], []byte(v.String()))
		return digestLiteral(number), string(number) == "0"
	case v.CanInt():
		return digestLiteral(strconv.AppendInt(text[:0], v.Int(), 10)), v.Int() == 0
	case v.CanUint():
		return digestLiteral(strconv.AppendUint(text[:0], v.Uint(), 10)), v.Uint() == 0
	case v.CanFloat():
		return digestNumber(strconv.AppendFloat(text[:0], v.Float(), 'e', -1, l.Bits())), v.Float() == 0
	case kind == reflect.Bool:
		return digestLiteral(strconv.AppendBool(text[:0], v.Bool())), !v.Bool()
	case kind == reflect.Struct:
		digest, zero = l.sumFields(v)
		return pair('{', digest), zero
	case kind != reflect.Array && v.IsNil():
		return nullDigest, true
	case kind == reflect.Pointer:
		digest, _ = l.parts[0].digest(v.Elem())
		return digest, false
	case kind == reflect.Map:
		return l.digestEntries(v), false
	default:
		return l.digestElements(v)
	}
}

func (l *layout) sumFields(v reflect.Value) (sum uint64, zero bool) {
	zero = true
	for i := range l.parts {
		p, field := &l.parts[i], v.Field(i)
		switch {
		case p.hidden, p.omitEmpty && (field.Kind() == reflect.Slice || field.Kind() == reflect.Map) && field.Len() == 0:
		case p.inlined && field.Kind() == reflect.Struct:
			members, none := p.sumFields(field)
			sum, zero = sum+members, zero && none
		default:
			if digest, isZero := p.digest(field); !isZero {
				sum, zero = sum+pair(p.nameDigest, digest), false
			}
		}
	}
	return sum, zero
}

func (l *layout) digestEntries(v reflect.Value) uint64 {
	var sum uint64
	for key, value := range entries(v) {
		name, _ := l.parts[0].digest(key)
		member, _ := l.parts[1].digest(value)
		sum += pair(name, member)
	}
	return pair('{', sum)
}

func (l *layout) digestElements(v reflect.Value) (digest uint64, zero bool) {
	zero = v.Kind() == reflect.Array
	if l.Elem() == reflect.TypeFor[byte]() {
		return xxh3.Hash(v.Bytes()), zero && v.IsZero()
	}
	for i := range v.Len() {
		element, isZero := l.parts[0].digest(v.Index(i))
		digest, zero = pair(digest, element), zero && isZero
	}
	return pair('[', digest), zero
}

// digestEncoding hashes the JSON of a type that encodes itself. A command need not be
// encodable once it is decoded, so one that is not counts as zero.
func (l *layout) digestEncoding(v reflect.Value) uint64 {
	data, err := writing.marshal(v.Addr().Interface())
	if err != nil {
		return 0
	}
	return (&digester{rest: data, canonical: true, unordered: l.holds&mapping != 0}).value()
}

func (l *layout) digestOfZero() (digest uint64) {
	_ = panics.Catch(func() error { // an encoder need not expect a zero value
		digest = l.digestEncoding(reflect.New(l.Type).Elem())
		return nil
	})
	return digest
}
