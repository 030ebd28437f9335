//go:build linux

// Package fleet runs the bank's nodes as processes, and talks to them through
// pipes, which no fault of the network touches.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/level"
)

// patience is how long a node gets to start, to stop, or to find the others.
const patience = time.Minute

// Fleet is the nodes of one service. Its methods are safe for concurrent use,
// but only one at a time may start or end a given node.
type Fleet struct {
	nodes []node

	mu         sync.Mutex
	violations []error
}

type node struct {
	spec    spec
	log     *os.File
	process atomic.Pointer[process] // the latest; nil before the first
}

// Size is the number of nodes.
func (f *Fleet) Size() int { return len(f.nodes) }

// Violations lists the nodes that died, or that did not stop cleanly.
func (f *Fleet) Violations() []error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.violations
}

func (f *Fleet) violate(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.violations = append(f.violations, fmt.Errorf(format, args...))
}

// Start starts a node that is not running, and waits until it takes commands.
func (f *Fleet) Start(ctx context.Context, i int) error {
	n := &f.nodes[i]
	p, err := spawn(n.spec, n.log, func(exit error) { f.violate("node %d died by itself: %v", i, exit) })
	if err == nil {
		n.process.Store(p)
		_, err = call[int](ctx, p, "Members", struct{}{})
		p.up.Store(err == nil)
	}
	if err != nil {
		return fmt.Errorf("start node %d: %w", i, err)
	}
	return nil
}

// Up reports whether a node has started and not ended. It may be frozen, or stopping.
func (f *Fleet) Up(i int) bool {
	p := f.nodes[i].process.Load()
	return p != nil && p.up.Load() && !p.hasEnded()
}

// Kill ends a node with SIGKILL.
func (f *Fleet) Kill(i int) { f.nodes[i].process.Load().kill() }

// Stop ends a node with SIGTERM, after which it must exit with status 0.
func (f *Fleet) Stop(i int) {
	p := f.nodes[i].process.Load()
	p.doomed.Store(true)
	if p.Signal(syscall.SIGTERM) != nil {
		return // its death is reported
	}
	select {
	case <-p.ended:
		if p.exit != nil {
			f.violate("node %d answered SIGTERM with %v", i, p.exit)
		}
	case <-time.After(patience):
		f.violate("node %d still ran %s after SIGTERM", i, patience)
		_ = p.Signal(syscall.SIGQUIT) // which puts its stacks in the log
		<-p.ended
	}
}

// Freeze stops a node with SIGSTOP until thaw is called.
func (f *Fleet) Freeze(i int) (thaw func()) {
	p := f.nodes[i].process.Load()
	_ = p.Signal(syscall.SIGSTOP) // it fails only if the node has died, which is reported
	return func() { _ = p.Signal(syscall.SIGCONT) }
}

// Close kills the nodes that still run.
func (f *Fleet) Close() {
	for i := range f.nodes {
		if f.nodes[i].process.Load() != nil {
			f.Kill(i)
		}
		_ = f.nodes[i].log.Close()
	}
}

// Ask makes one attempt on a node, and waits for as long as that lives.
func (f *Fleet) Ask(i int, account string, request bank.Request, timeout time.Duration) (answer bank.Answer) {
	if f.nodes[i].process.Load().client.Call("Remote.Ask", Call{account, request, timeout}, &answer) != nil {
		return bank.Failure(domain.ErrUnknown)
	}
	return answer
}

// Public returns the address of a node's public port, which passes no proxy.
func (f *Fleet) Public(i int) string { return f.nodes[i].spec.Public }

// Read measures a node.
func (f *Fleet) Read(ctx context.Context, i int) (level.Reading, error) {
	return call[level.Reading](ctx, f.nodes[i].process.Load(), "Read", struct{}{})
}

// Profile has a node write the profiles of its heap and goroutines, to files whose paths start with prefix.
func (f *Fleet) Profile(ctx context.Context, i int, prefix string) error {
	_, err := call[struct{}](ctx, f.nodes[i].process.Load(), "Profile", prefix)
	return err
}

// CatchUp runs [bank.CatchUp] on the first node.
func (f *Fleet) CatchUp(ctx context.Context) (bank.Progress, error) {
	return call[bank.Progress](ctx, f.nodes[0].process.Load(), "CatchUp", patience/2)
}

// Views runs [bank.ReadViews] on the first node.
func (f *Fleet) Views(ctx context.Context) (bank.Views, error) {
	return call[bank.Views](ctx, f.nodes[0].process.Load(), "Views", f.nodes[0].spec.Soak)
}

// Rebuild runs [bank.Rebuild] on the first node.
func (f *Fleet) Rebuild(ctx context.Context) error {
	_, err := call[struct{}](ctx, f.nodes[0].process.Load(), "Rebuild", struct{}{})
	return err
}

// AwaitMembers waits until each node but those excepted sees just as many members as that makes.
func (f *Fleet) AwaitMembers(ctx context.Context, except ...int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for i := range f.nodes {
		for due := len(f.nodes) - len(except); !slices.Contains(except, i); {
			count, err := call[int](ctx, f.nodes[i].process.Load(), "Members", struct{}{})
			if count == due {
				break
			}
			if err != nil || !async.Sleep(ctx, 20*time.Millisecond) {
				return fmt.Errorf("node %d does not come to see %d members: %w", i, due, errors.Join(err, ctx.Err()))
			}
		}
	}
	return nil
}

// identify implements [proxy.Identify] by asking all nodes.
func (f *Fleet) identify(ctx context.Context, dialler, dialled netip.AddrPort) (int, bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	const nobody = -1
	claims := make(chan int, len(f.nodes))
	for i := range f.nodes {
		go func() {
			claim := nobody
			if p := f.nodes[i].process.Load(); p != nil {
				if holds, _ := call[bool](ctx, p, "Holds", [2]netip.AddrPort{dialler, dialled}); holds {
					claim = i
				}
			}
			claims <- claim
		}()
	}
	for range f.nodes {
		if claim := <-claims; claim != nobody {
			return claim, true
		}
	}
	return 0, false
}

// call calls a method of a node's [Remote].
func call[Reply any](ctx context.Context, p *process, method string, argument any) (none Reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply := new(Reply)
	select {
	case done := <-p.client.Go("Remote."+method, argument, reply, nil).Done:
		return *reply, done.Error
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
