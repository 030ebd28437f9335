package store

import "fmt"

// OutageError is the [ErrUnavailable] of a store that is spread over several servers, and cannot
// reach some of them. A call that names none of Partitions may well succeed.
type OutageError struct {
	// Partitions are those that are out of reach, in ascending order.
	Partitions []int
	Cause      error
}

func (e *OutageError) Error() string {
	return fmt.Sprintf("%v: %d partitions are out of reach: %v", ErrUnavailable, len(e.Partitions), e.Cause)
}

// Unwrap returns [ErrUnavailable] and the cause.
func (e *OutageError) Unwrap() []error { return []error{ErrUnavailable, e.Cause} }
