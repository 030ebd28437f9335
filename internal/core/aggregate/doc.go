// Package aggregate folds an aggregate's records into its state, and decides commands on that.
// It is where a node runs users' decide and apply functions, and it does no I/O.
//
// A [Catalog] has what a service declares. A [Loader] makes an [Instance] from what a store
// returns, and [Instance.Decide] turns a command into a [Decision].
package aggregate

import (
	"fmt"

	"github.com/troupe/troupe/domain"
)

// Watch is told of each call into users' code, so that it can leave behind one that does not return.
type Watch interface {
	// Enter comes before the call. It refuses one that was left behind earlier and still runs.
	Enter(call Call) error
	// Leave comes right after the call. It does not return if that was left behind.
	Leave()
}

// Call names a call into users' code. With neither a command nor a version, it
// encodes, decodes or compares the aggregate's state.
type Call struct {
	Ref domain.Ref
	// Command is set if that is decided.
	Command string
	// Version is set if that commit is applied, and Event is then its first.
	Version int64
	Event   string
}

func (c Call) String() string {
	switch {
	case c.Command != "":
		return "the handler of " + c.Command
	case c.Version > 0:
		return fmt.Sprintf("applying version %d, with the event %q,", c.Version, c.Event)
	}
	return "encoding or decoding the state"
}
