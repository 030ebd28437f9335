package wire

import (
	"fmt"
	"iter"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
)

const (
	// EventValue names the server-sent event with what a watch has read.
	EventValue = "value"
	// EventAbsent names the one that says that it does not exist.
	EventAbsent = "absent"
	// PathChanges is where a node asks a peer which keys that has written.
	PathChanges = "/wow/internal/changes"
)

// Watch yields the JSON of each value of a watch, or nil for one that is absent. The
// functions below make the typed watches of it that a node and a client both offer.
type Watch = iter.Seq2[[]byte, error]

// States decodes the values of a state's watch.
func States[S any](watch Watch) iter.Seq2[*domain.State[S], error] {
	return decodeEach(watch, func(data []byte) (*domain.State[S], error) {
		encoded, err := DecodeState(data)
		if err != nil {
			return nil, err
		}
		state := &domain.State[S]{Lifetime: encoded.Lifetime}
		return state, strictjson.UnmarshalKnown(encoded.Value, &state.Value)
	})
}

// Rows decodes the values of a row's watch.
func Rows[R any](watch Watch) iter.Seq2[*R, error] {
	return decodeEach(watch, func(data []byte) (*R, error) {
		row := new(R)
		return row, strictjson.UnmarshalKnown(data, row)
	})
}

// Pages decodes the values of a page's watch.
func Pages[R any](watch Watch) iter.Seq2[domain.Page[R], error] {
	return decodeEach(watch, func(data []byte) (domain.Page[R], error) {
		var page domain.Page[R]
		err := strictjson.UnmarshalKnown(data, &page)
		if err == nil && page.Rows == nil {
			err = errNoRows
		}
		return page, err
	})
}

// decodeEach ends the watch at a value that it cannot decode.
func decodeEach[T any](watch Watch, decode func([]byte) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		for data, err := range watch {
			value := none
			if data != nil {
				if value, err = decode(data); err != nil {
					yield(none, fmt.Errorf("the watched value: %w", err))
					return
				}
			}
			if !yield(value, err) {
				return
			}
		}
	}
}
