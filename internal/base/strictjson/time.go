package strictjson

import (
	"encoding"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var timeType = reflect.TypeFor[time.Time]()

// writeTime converts a time to UTC if its offset has seconds, as in most zones a century ago. RFC 3339 drops those
// seconds, which would change the instant.
func writeTime(encoder *jsontext.Encoder, t *time.Time) error {
	if _, offset := t.Zone(); offset%60 == 0 {
		return errors.ErrUnsupported
	}
	return json.MarshalEncode(encoder, t.UTC())
}

// zoned is a time that names its zone, and does not look that up when it is decoded.
type zoned interface {
	encoding.TextUnmarshaler
	Location() (*time.Location, error)
}

// checkZoneExists refuses a zone that this machine does not know.
func checkZoneExists(decoder *jsontext.Decoder, place zoned) error {
	if decoder.PeekKind() == '"' && place.UnmarshalText(peekText(decoder)) == nil {
		if _, err := place.Location(); err != nil {
			return err
		}
	}
	return errors.ErrUnsupported
}

// zonePinner gives each time in a decoded value a zone with a fixed offset.
//
// Go's parser picks the machine's zone if that has the written offset, and calendar
// arithmetic then depends on the machine. A hook on the decoder would miss the
// times that other types parse, so the value is corrected afterwards.
type zonePinner struct {
	// seen ends the cycles that a type's own decoder may have made.
	seen map[target]bool
	// inOpaque counts the opaque types that the walk is within.
	inOpaque int
}

type target struct {
	*layout
	address uintptr
}

// pin reports whether it has changed v, which must be addressable.
func (z *zonePinner) pin(v reflect.Value, l *layout) (changed bool) {
	switch {
	case l.holds&instant == 0 || l.is&reference != 0 && (v.IsNil() || z.hasSeen(v, l)):
		return false
	case l.is&instant != 0:
		return pinZone((*time.Time)(v.Addr().UnsafePointer()))
	case l.is&opaque != 0:
		z.inOpaque++
		defer func() { z.inOpaque-- }()
	}
	switch v.Kind() {
	case reflect.Struct:
		for i, p := range l.parts {
			changed = z.pin(exposed(v.Field(i)), p.layout) || changed
		}
	case reflect.Pointer:
		z.pin(v.Elem(), l.parts[0].layout)
	case reflect.Map:
		z.pinEntries(v, l)
	default:
		for i := range v.Len() {
			changed = z.pin(v.Index(i), l.parts[0].layout) || changed
		}
	}
	return changed
}

func (z *zonePinner) pinEntries(v reflect.Value, l *layout) {
	former := reflect.New(l.Key()).Elem()
	for key, value := range entries(v) {
		former.Set(key)
		moved := z.pin(key, l.parts[0].layout)
		if moved {
			v.SetMapIndex(former, reflect.Value{})
		}
		if z.pin(value, l.parts[1].layout) || moved {
			v.SetMapIndex(key, value)
		}
	}
}

func (z *zonePinner) hasSeen(v reflect.Value, l *layout) bool {
	if z.inOpaque == 0 {
		return false
	}
	if z.seen == nil {
		z.seen = map[target]bool{}
	}
	at := target{l, v.Pointer()}
	seen := z.seen[at]
	z.seen[at] = true
	return seen
}

// exposed returns an addressable field as one that can be used, even if it is unexported.
func exposed(field reflect.Value) reflect.Value {
	if field.CanSet() {
		return field
	}
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// fixedZones has one zone for each offset that is in use on earth, so that equal times are also equal under ==.
var fixedZones = sync.OnceValue(func() map[int]*time.Location {
	const quarterHour, day = 15 * 60, 24 * 60 * 60
	zones := map[int]*time.Location{}
	for offset := -day; offset <= day; offset += quarterHour {
		zones[offset] = time.FixedZone("", offset)
	}
	zones[0] = time.UTC
	return zones
})

func pinZone(t *time.Time) (changed bool) {
	had := t.Location()
	if fromClock := *t != t.Round(0); fromClock || had != time.Local && had.String() != "" {
		return false
	}
	_, offset := t.Zone()
	zone := fixedZones()[offset]
	if zone == nil && had == time.Local {
		zone = time.FixedZone("", offset)
	}
	if zone == nil || zone == had {
		return false
	}
	*t = t.In(zone)
	return true
}
