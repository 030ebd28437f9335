package troupe

import (
	"context"
	"net/http"

	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// Telemetry says where a node's traces and metrics go.
type Telemetry struct{}

// instruments wraps the parts of a node that telemetry watches.
type instruments struct{}

type (
	routeFunc  = func(context.Context, *partition.Command) partition.Outcome
	acceptFunc = func(*partition.Command, func(partition.Outcome)) error
)

func (n *Node) instrument(context.Context) error { return nil }

func (instruments) store(s store.Store) store.Store     { return s }
func (instruments) route(next routeFunc) routeFunc      { return next }
func (instruments) accept(next acceptFunc) acceptFunc   { return next }
func (instruments) caller(next saga.Caller) saga.Caller { return next }
func (instruments) handler(h http.Handler) http.Handler { return h }
func (instruments) watch() saga.Watch                   { return nil }
func (instruments) close()                              {}
