package partition

import (
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
)

// confine is [Guard] for an aggregate's functions, which must not call a node: they
// may run more than once for one commit, or for none, and they hold up their partition.
//
// It marks its goroutine with the one flag that Go keeps for each. That flag only turns a
// fault at a wild address from a crash into a panic, which suits users' code anyway.
//
//go:noinline
func confine(f func() error) error {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	return Guard(f)
}

// confining names the functions that set the flag.
var confining = []string{nameOf(confine), nameOf((*owner).attend)}

func nameOf(function any) string {
	return runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name()
}

// checkCaller panics within [confine]. An error could be ignored, and the decision would
// then commit as if its call had been made.
func checkCaller() {
	if debug.SetPanicOnFault(false) {
		debug.SetPanicOnFault(true)
		checkStack()
	}
}

// checkStack makes sure, since a program may set the flag for reasons of its own.
func checkStack() {
	var stack [256]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(1, stack[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); slices.Contains(confining, frame.Function) {
			panic("a decide or apply function called a node; emit an event, and let a saga make the call")
		}
	}
}
