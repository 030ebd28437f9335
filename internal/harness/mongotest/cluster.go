// Package mongotest runs throwaway MongoDB servers from the programs on the path, for tests
// and benchmarks: a replica set, or shards behind a router. They listen on loopback only.
package mongotest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/errgroup"
)

// Layout says which servers a cluster has. The zero value is a replica set of one.
type Layout struct {
	// Shards is the number of replica sets behind a router. With 0 there is one, and no router.
	Shards int
	// Members is the size of each of them: 1 by default.
	Members int
	// ElectionTimeout is the servers' own default if 0.
	ElectionTimeout time.Duration
	// CacheGB bounds the cache of each, and with it the size of a transaction: 0.25 by default.
	CacheGB float64
	// Standalone makes it one server that is in no replica set.
	Standalone bool
	// Auth has the servers check rights. Only the first user can be made without any.
	Auth bool
}

// Cluster is some running servers.
type Cluster struct {
	// Sets are the shards, or the one replica set.
	Sets []*ReplicaSet
	// Router and Config are nil unless there are shards.
	Router, Config *Process

	layout     Layout
	dir, hosts string
	// The janitor ends the servers and removes their files when its input is closed,
	// which happens however this process ends.
	janitor  *exec.Cmd
	lifeline io.Closer

	mu        sync.Mutex
	processes []*Process
}

const (
	janitorScript = `read -r _; for file in "$1"/*/pid; do [ -f "$file" ] && kill -KILL "$(cat "$file")" && sleep 0.1; done; rm -rf "$1"`
	keyFile       = "key"
)

// Start makes a new cluster, and returns once it takes writes.
func Start(ctx context.Context, layout Layout) (_ *Cluster, err error) {
	c := &Cluster{layout: layout}
	if c.dir, err = os.MkdirTemp("", "troupe-mongo-"); err != nil {
		return nil, err
	}
	if err := c.hireJanitor(context.WithoutCancel(ctx)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(c.dir))
	}
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) hireJanitor(ctx context.Context) (err error) {
	c.janitor = exec.CommandContext(ctx, "sh", "-c", janitorScript, "janitor", c.dir) //nolint:gosec // the directory is ours
	c.janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}                       // so that it outlives a signal to our group
	if c.lifeline, err = c.janitor.StdinPipe(); err != nil {
		return err
	}
	return c.janitor.Start()
}

func (c *Cluster) start(ctx context.Context) error {
	if err := os.WriteFile(filepath.Join(c.dir, keyFile), []byte(rand.Text()), 0o600); err != nil {
		return err
	}
	switch {
	case c.layout.Shards > 0:
		return c.startShards(ctx)
	case c.layout.Standalone:
		server, err := c.launch(ctx, "mongod")
		if err == nil {
			c.hosts = server.Address()
		}
		return err
	}
	set, err := c.startSet(ctx, "set", cmp.Or(c.layout.Members, 1))
	if err == nil {
		c.Sets, c.hosts = []*ReplicaSet{set}, set.hosts()
	}
	return err
}

func (c *Cluster) startShards(ctx context.Context) error {
	var starts errgroup.Group
	c.Sets = make([]*ReplicaSet, c.layout.Shards)
	for i := range c.Sets {
		starts.Go(func() (err error) {
			// A range cannot move back to a shard before its former copy there is gone.
			c.Sets[i], err = c.startSet(ctx, "shard"+strconv.Itoa(i), cmp.Or(c.layout.Members, 1), "--shardsvr", "--setParameter", "orphanCleanupDelaySecs=1")
			return err
		})
	}
	starts.Go(func() error {
		config, err := c.startSet(ctx, "config", 1, "--configsvr")
		if err == nil {
			c.Config = config.Members[0]
			c.Router, err = c.launch(ctx, "mongos", "--configdb", "config/"+config.hosts())
		}
		return err
	})
	if err := starts.Wait(); err != nil {
		return err
	}
	c.hosts = c.Router.Address()
	for _, set := range c.Sets {
		if err := c.Router.Run(ctx, bson.D{{Key: "addShard", Value: set.Name + "/" + set.hosts()}, {Key: "name", Value: set.Name}}, nil); err != nil {
			return err
		}
	}
	return nil
}

// URL names a database of the cluster.
func (c *Cluster) URL(database string) string { return "mongodb://" + c.hosts + "/" + database }

// Move has a shard take over one partition of the store in a database.
func (c *Cluster) Move(ctx context.Context, database string, partition int, to *ReplicaSet) error {
	return c.Router.Run(ctx, bson.D{
		{Key: "moveRange", Value: database + ".data"},
		{Key: "toShard", Value: to.Name},
		{Key: "min", Value: bson.M{"p": partition}},
		{Key: "max", Value: bson.M{"p": partition + 1}},
	}, nil)
}

// Close ends the servers and removes their files.
func (c *Cluster) Close() error {
	for _, p := range c.processes {
		p.Kill()
	}
	return errors.Join(c.lifeline.Close(), c.janitor.Wait())
}
