// Package async has the few concurrency tools that troupe's packages share.
package async

import (
	"context"
	"time"
)

// Receive waits for a value until ctx ends. If ctx can never end, it skips the select, which costs more than a
// plain receive.
func Receive[T any](ctx context.Context, from <-chan T) (value T, received bool) {
	done := ctx.Done()
	if done == nil {
		return <-from, true
	}
	select {
	case value = <-from:
		return value, true
	case <-done:
		return value, false
	}
}

// Await waits until done is closed or ctx ends. If both hold, done wins.
func Await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
	case <-ctx.Done():
	}
	select {
	case <-done:
		return nil
	default:
		return ctx.Err()
	}
}

// Sleep waits for d, and reports whether ctx is still live afterwards. It returns early if ctx ends.
func Sleep(ctx context.Context, d time.Duration) bool {
	// Never set a timer that is already due. In a synctest bubble, two such timers at once crash Go 1.26's race
	// detector.
	if d <= 0 {
		return ctx.Err() == nil
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
