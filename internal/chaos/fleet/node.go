//go:build linux

package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"net/rpc"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/chaos/bank"
	"github.com/troupe/troupe/store/postgres"
)

// specVariable holds a spec as JSON, and makes the program a node.
const specVariable = "TROUPE_CHAOS_NODE"

// spec is what tells one node from another.
type spec struct {
	Database                    string
	Internal, AdvertiseInternal string
	Gossip, AdvertiseGossip     string
	Seeds                       []string
}

// BeNode runs a node and exits, if a fleet started this process. Otherwise it does nothing.
func BeNode() {
	encoded, isNode := os.LookupEnv(specVariable)
	if !isNode {
		return
	}
	status := 0
	if err := serve(encoded); err != nil {
		slog.Error("the node failed", "error", err)
		status = 1
	}
	os.Exit(status) //nolint:forbidigo // the process is the node's own
}

// serve runs a node until SIGTERM, and takes the fleet's calls on standard input.
func serve(encoded string) error {
	ctx, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer cancel()
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	var s spec
	if err := json.Unmarshal([]byte(encoded), &s); err != nil {
		return err
	}
	remote, server := &Remote{started: make(chan struct{})}, rpc.NewServer()
	if err := server.Register(remote); err != nil {
		return err
	}
	go server.ServeConn(pipes{os.Stdin, os.Stdout})

	// A start fails while the database is away, and is repeated as a supervisor would.
	for remote.node == nil {
		var err error
		if remote.node, err = start(ctx, s); err != nil {
			slog.Warn("the node did not start", "error", err)
			if !actor.Sleep(ctx, 100*time.Millisecond) {
				return nil
			}
		}
	}
	close(remote.started)
	<-ctx.Done()
	return remote.node.Stop(context.Background())
}

func start(ctx context.Context, s spec) (*troupe.Node, error) {
	shared, err := postgres.Open(ctx, s.Database, postgres.Options{})
	if err != nil {
		return nil, err
	}
	config := bank.Service()
	config.Store, config.Seeds = shared, s.Seeds
	config.Internal, config.AdvertiseInternal = s.Internal, s.AdvertiseInternal
	config.Gossip, config.AdvertiseGossip = s.Gossip, s.AdvertiseGossip
	node, err := troupe.Start(ctx, config)
	if err != nil {
		_ = shared.Close() // the start's error says more
	}
	return node, err
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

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

// Memory measures the live heap.
func (*Remote) Memory(_ struct{}, bytes *int64) error {
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	*bytes = int64(stats.HeapAlloc)
	return nil
}

// Holds reports whether this process has the socket that connects the first address to the second.
func (*Remote) Holds(ends [2]netip.AddrPort, holds *bool) error {
	files, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return fmt.Errorf("list the open files: %w", err)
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
