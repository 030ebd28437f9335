package webtest

import (
	"runtime"
	"testing"
	"testing/synctest"
)

// Bubble is [synctest.Test] for a bubble that holds a whole node. The test must
// not be parallel, since the process runs on one core meanwhile.
//
// In Go 1.26, a bubble's timers that are due when they are set all run under one
// context of the race detector, which crashes if two threads do that at once.
func Bubble(t *testing.T, test func(*testing.T)) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, test)
}
