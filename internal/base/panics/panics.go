// Package panics turns a panic of users' code into an error.
package panics

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Catch runs f, and returns its error or its panic.
func Catch(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &panicError{value: value, stack: debug.Stack()}
		}
	}()
	return f()
}

// panicError is a recovered panic. Its stack is for the log, and is left out of its text.
type panicError struct {
	value any
	stack []byte
}

func (p *panicError) Error() string { return fmt.Sprintf("panic: %v", p.value) }

// Explain formats an error for the log. It adds the stack if a panic caused the error.
func Explain(err error) string {
	if p, ok := errors.AsType[*panicError](err); ok {
		return fmt.Sprintf("%v\n%s", err, p.stack)
	}
	return fmt.Sprint(err)
}

// Caused reports whether a panic is the cause of err.
func Caused(err error) bool {
	_, ok := errors.AsType[*panicError](err)
	return ok
}
