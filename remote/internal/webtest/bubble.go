package webtest

import (
	"runtime"
	"testing"
)

// OneCore runs the process on one core until the test, which must not be
// parallel, has ended. It is for a synctest bubble that holds a whole node.
//
// In Go 1.26, a bubble's timers that are due when they are set all run under one
// context of the race detector, which crashes if two threads do that at once.
func OneCore(tb testing.TB) {
	tb.Helper()
	cores := runtime.GOMAXPROCS(1)
	tb.Cleanup(func() { runtime.GOMAXPROCS(cores) })
}
