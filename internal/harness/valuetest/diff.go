package valuetest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe/troupe/domain"
)

// Diff says where a value has not come back as it was sent. It allows what the manual does:
// nil for empty under omitempty, null for a nil raw message, and 0 for an empty number.
func Diff(sent, back any) error { return diff(reflect.ValueOf(sent), reflect.ValueOf(back), "") }

func diff(sent, back reflect.Value, path string) error {
	equal, known := equalLibraryValues(sent.Interface(), back.Interface())
	switch kind := sent.Kind(); {
	case known:
	case kind == reflect.Struct:
		return diffFields(sent, back, path)
	case kind == reflect.Pointer && !sent.IsNil() && !back.IsNil():
		return diff(sent.Elem(), back.Elem(), path)
	case (kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map) && sent.Len() > 0 && sent.Len() == back.Len():
		return diffElements(sent, back, path)
	default:
		equal = reflect.DeepEqual(sent.Interface(), back.Interface())
	}
	if !equal {
		return fmt.Errorf("%s was %#v, and came back as %#v", path, sent, back)
	}
	return nil
}

func diffFields(sent, back reflect.Value, path string) (err error) {
	for i := range sent.NumField() {
		field := sent.Type().Field(i)
		isList := field.Type.Kind() == reflect.Slice || field.Type.Kind() == reflect.Map
		if !isList || !strings.Contains(field.Tag.Get("json"), ",omitempty") || sent.Field(i).Len()+back.Field(i).Len() > 0 {
			err = errors.Join(err, diff(sent.Field(i), back.Field(i), path+"."+field.Name))
		}
	}
	return err
}

func diffElements(sent, back reflect.Value, path string) (err error) {
	for key, element := range sent.Seq2() {
		var other reflect.Value
		if sent.Kind() == reflect.Map {
			other = back.MapIndex(key)
		} else {
			other = back.Index(int(key.Int()))
		}
		if !other.IsValid() {
			return fmt.Errorf("%s has lost the key %v", path, key)
		}
		err = errors.Join(err, diff(element, other, fmt.Sprintf("%s[%v]", path, key)))
	}
	return err
}

func equalLibraryValues(sent, back any) (equal, known bool) {
	switch sent := sent.(type) {
	case time.Time:
		back := back.(time.Time)
		return sent.Format(time.RFC3339Nano) == back.Format(time.RFC3339Nano) && back.Location() != time.Local, true
	case json.Number:
		return sent == back || cmp.Or(sent, "0") == back, true
	case json.RawMessage:
		return reflect.DeepEqual(sent, back) || sent == nil && string(back.(json.RawMessage)) == "null", true
	case big.Int:
		return sent.Cmp(new(back.(big.Int))) == 0, true
	case decimal.Decimal:
		return sent.Equal(back.(decimal.Decimal)), true
	case netip.Addr, domain.ZonedTime:
		return sent == back, true
	default:
		return false, false
	}
}
