//go:build linux

package fleet

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"syscall"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/level"
)

// openFiles is the directory that lists them by their numbers.
const openFiles = "/proc/self/fd"

// Remote is what a fleet can ask of a node. It and its arguments are exported for net/rpc.
type Remote struct {
	started chan struct{}
	node    *troupe.Node // set before started is closed
}

func (r *Remote) running() *troupe.Node {
	<-r.started
	return r.node
}

// Call is one attempt at a request. Its timeout runs from when the node reads it.
type Call struct {
	Account string
	Request bank.Request
	Timeout time.Duration
}

// Ask makes an attempt.
func (r *Remote) Ask(call Call, answer *bank.Answer) error {
	ctx, cancel := context.WithTimeout(context.Background(), call.Timeout)
	defer cancel()
	*answer = bank.Ask(ctx, r.running(), call.Account, call.Request)
	return nil
}

// Members counts the nodes that this one takes for alive, once it has started.
func (r *Remote) Members(_ struct{}, count *int) error {
	*count = len(r.running().Members())
	return nil
}

// CatchUp is [bank.CatchUp].
func (r *Remote) CatchUp(timeout time.Duration, progress *bank.Progress) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	*progress, err = bank.CatchUp(ctx, r.running())
	return err
}

// Views is [bank.ReadViews].
func (r *Remote) Views(unranked bool, views *bank.Views) (err error) {
	*views, err = bank.ReadViews(context.Background(), r.running(), unranked)
	return err
}

// Rebuild is [bank.Rebuild].
func (r *Remote) Rebuild(struct{}, *struct{}) error {
	return bank.Rebuild(context.Background(), r.running())
}

// Read measures the process, once its node has started.
func (r *Remote) Read(_ struct{}, reading *level.Reading) error {
	r.running()
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	files, err := os.ReadDir(openFiles)
	*reading = level.Reading{level.Heap: int64(stats.HeapAlloc >> 10), level.Goroutines: int64(runtime.NumGoroutine()), level.Files: int64(len(files))}
	return err
}

// Profile writes the profiles of the heap and the goroutines.
func (*Remote) Profile(prefix string, _ *struct{}) (err error) {
	runtime.GC()
	runtime.GC()
	for _, name := range []string{"heap", "goroutine"} {
		var profile bytes.Buffer
		err = errors.Join(err, pprof.Lookup(name).WriteTo(&profile, 0), os.WriteFile(prefix+"."+name, profile.Bytes(), 0o600))
	}
	return err
}

// Holds reports whether this process has the socket that connects the first address to the second.
func (*Remote) Holds(ends [2]netip.AddrPort, holds *bool) error {
	files, err := os.ReadDir(openFiles)
	if err != nil {
		return err
	}
	is := func(end netip.AddrPort, name func(int) (syscall.Sockaddr, error), fd int) bool {
		address, _ := name(fd) // nil unless it is a socket
		ip, ok := address.(*syscall.SockaddrInet4)
		return ok && netip.AddrPortFrom(netip.AddrFrom4(ip.Addr), uint16(ip.Port)) == end
	}
	for _, file := range files {
		fd, _ := strconv.Atoi(file.Name())
		*holds = *holds || is(ends[0], syscall.Getsockname, fd) && is(ends[1], syscall.Getpeername, fd)
	}
	return nil
}
