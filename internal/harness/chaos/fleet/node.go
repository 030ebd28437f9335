//go:build linux

package fleet

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/rpc"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/store/anystore"
)

// specVariable holds a spec as JSON, and makes the program a node.
const specVariable = "TROUPE_CHAOS_NODE"

// spec is what tells one node from another.
type spec struct {
	Database, Public            string
	Internal, AdvertiseInternal string
	Gossip, AdvertiseGossip     string
	Seeds                       []string
	Soak                        bool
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
	if s.Soak {
		runtime.MemProfileRate = 8 << 10 // the default is too coarse for a slow leak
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
			if !async.Sleep(ctx, 100*time.Millisecond) {
				return nil
			}
		}
	}
	close(remote.started)
	<-ctx.Done()
	return remote.node.Stop(context.Background())
}

func start(ctx context.Context, s spec) (*troupe.Node, error) {
	shared, err := anystore.Open(ctx, s.Database, anystore.Options{})
	if err != nil {
		return nil, err
	}
	config := bank.Service()
	if s.Soak {
		config = bank.Soaked()
	}
	config.Store, config.Seeds, config.Public = shared, s.Seeds, s.Public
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
