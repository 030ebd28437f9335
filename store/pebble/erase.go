package pebble

import (
	"context"
	"errors"

	"github.com/troupe/troupe/store"
)

// Erase implements [store.Store].
func (s *Store) Erase(context.Context, []store.Erasure) ([]error, error) {
	return nil, errors.ErrUnsupported
}

// Purge implements [store.Store].
func (s *Store) Purge(context.Context) error { return errors.ErrUnsupported }
