package core

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// Which commits a subscription wants depends on what other builds have declared. So every save checks that
// the declarations are still those of the filter, and when they change, all progress is loaded again.

var errRedeclared = fmt.Errorf("%w: the stored declarations have changed", store.ErrConflict)

// fence is the condition that the store has the filter's declarations.
func (f *Filter) fence() store.Cell {
	return progress.Unchanged(store.Cell{Key: declarations.RevisionKey, Value: f.binding.Revision})
}

// Runner returns the node that is to run a projection, or "" if none can.
func (f *Filter) Runner(projection string, in Assignment) string {
	if f.binding.IsRetired(deploy.Projection, projection) {
		return ""
	}
	return f.binding.Runner(projection, in.Candidates(projection), in.Build)
}

// Redeclare reads the declarations, unless they are those of a binding. If the
// store has lost this build's, as in a restore, it has them accepted again.
type Redeclare struct {
	call
	binding *declarations.Binding
	now     time.Time
}

// Perform implements [Call].
func (r *Redeclare) Perform(ctx context.Context, in store.Store) {
	var cells []store.Cell
	if cells, r.err = in.Get(ctx, []string{declarations.RevisionKey}); r.err == nil && !bytes.Equal(cells[0].Value, r.binding.Revision) {
		r.binding, r.err = r.binding.Refresh(ctx, in, r.now)
	}
}

type redeclaring struct{ reading, again bool }

// redeclare looks whether the declarations have changed, and follows them if so.
func (c *Core) redeclare() {
	r := &c.redeclaring
	if r.again = r.reading; r.reading {
		return
	}
	call := &Redeclare{binding: c.config.Filter.binding, now: c.now}
	r.reading = true
	c.call(call, func() {
		switch r.reading = false; {
		case call.err != nil: // the next poll tries again
			c.log(slog.LevelWarn, "the stored declarations cannot be followed", "", "error", call.err)
		case !bytes.Equal(call.binding.Revision, c.config.Filter.binding.Revision):
			c.follow(call.binding)
		case r.again:
			c.redeclare()
		}
	})
}

func (c *Core) follow(binding *declarations.Binding) {
	c.config.Filter = c.config.Filter.under(binding)
	c.forgetLogs()
	for session := range c.sagas.sessions {
		session.fail(errRedeclared)
	}
	// Whoever pauses after lost races has probably lost them to this change, and can go on now.
	for _, o := range c.sagas.partitions {
		o.reopen.ringEarly(c.now)
	}
	for _, p := range c.projections.all {
		p.close()
		p.reopen.ringEarly(c.now)
	}
	if c.sagas.addPartitions(); c.assignment != nil {
		c.sagas.assign()
		c.projections.assign()
	}
}

// forgetLogs empties the caches of all logs.
func (c *Core) forgetLogs() {
	for partition := range c.logs {
		c.logs[partition].dropThrough(math.MaxUint64)
	}
}
