package mongo_test

import (
	"context"
	"crypto/rand"
	"flag"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.uber.org/goleak"

	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/mongo"
	"github.com/troupe/troupe/store/storetest"
)

func TestMain(m *testing.M) {
	// A random history takes seconds on real servers. For more of them, use -rapid.checks.
	if err := flag.Set("rapid.checks", "6"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

const (
	// hostile are the worst options for the store, which must not follow them.
	hostile = "?w=0&readConcernLevel=local&readPreference=secondary&retryWrites=true"
	// patient suits a machine that is busy with other tests.
	patient = time.Minute
)

func TestConformanceOnReplicaSet(t *testing.T) {
	t.Parallel()
	storetest.Run(t, subject(mongotest.Own(t, mongotest.Layout{})))
}

func TestConformanceThroughMongos(t *testing.T) {
	t.Parallel()
	storetest.Run(t, subject(twoShards(t)))
}

// sharded lives as long as the test binary. Its tests do not stop its servers.
var sharded = sync.OnceValues(func() (*mongotest.Cluster, error) {
	return mongotest.Start(context.Background(), mongotest.Layout{Shards: 2})
})

func twoShards(t *testing.T) *mongotest.Cluster {
	t.Helper()
	c, err := sharded()
	mongotest.Need(t, err)
	return c
}

// replicated is for the checks that hold a sync open, which they do by freezing the secondary.
var replicated = sync.OnceValues(func() (*mongotest.Cluster, error) {
	return mongotest.Start(context.Background(), mongotest.Layout{Members: 2, ElectionTimeout: patient})
})

// subject empties the databases of former stores and uses them again, since it takes long to lay one out.
func subject(cluster *mongotest.Cluster) storetest.Open {
	var databases []string
	var inUse []*closing
	return func(t *testing.T, partitions int) storetest.Subject {
		if cluster.Router == nil && (strings.Contains(t.Name(), "sync") || strings.Contains(t.Name(), "close_waits")) {
			return holdingSubject(t, partitions)
		}
		slot := 0
		for slot < len(inUse) && !inUse[slot].closed {
			slot++
		}
		if slot == len(inUse) {
			databases, inUse = append(databases, "conformance_"+rand.Text()), append(inUse, nil)
		}
		for _, collection := range []string{"data", "label"} {
			run(t, cluster.URL(databases[slot]), "delete", collection, "deletes", bson.A{bson.M{"q": bson.M{}, "limit": 0}}, "writeConcern", bson.M{"w": "majority"})
		}
		open := func() store.Store {
			s, err := mongo.Open(t.Context(), cluster.URL(databases[slot])+hostile, mongo.Options{Partitions: partitions, Patience: patient})
			require.NoError(t, err)
			inUse[slot] = &closing{Store: s}
			return inUse[slot]
		}
		subject := storetest.Subject{Store: open(), Reopen: open}
		if cluster.Router == nil && strings.Contains(t.Name(), "crash") { // a crash is too slow for each run of a property
			subject.Crash = func() store.Store {
				server := cluster.Sets[0].Members[0]
				server.Kill()
				require.NoError(t, server.Resume(t.Context()))
				return open()
			}
		}
		return subject
	}
}

// closing is a store that says whether it has been closed.
type closing struct {
	store.Store
	closed bool
}

func (c *closing) Close() error {
	c.closed = true
	return c.Store.Close()
}

// holdingSubject freezes the secondary just before the store sends its next write of records or cells.
func holdingSubject(t *testing.T, partitions int) storetest.Subject {
	t.Helper()
	cluster, err := replicated()
	mongotest.Need(t, err)
	secondary := cluster.Sets[0].Members[1]
	var hold atomic.Pointer[chan struct{}]
	s := openWatched(t, cluster.URL("held_"+rand.Text()), mongo.Options{Partitions: partitions}, func(name string, _ bson.Raw) {
		if name != "insert" && name != "update" {
			return
		}
		if held := hold.Swap(nil); held != nil && secondary.Freeze() == nil {
			close(*held)
		}
	})
	return storetest.Subject{Store: s, HoldSync: func() (<-chan struct{}, func()) {
		held := make(chan struct{})
		hold.Store(&held)
		return held, func() {
			hold.Store(nil)
			require.NoError(t, secondary.Thaw())
		}
	}}
}

// openWatched opens a store that calls a function before it sends each command. It is closed with the test.
func openWatched(t *testing.T, url string, o mongo.Options, before func(name string, command bson.Raw)) *mongo.Store {
	t.Helper()
	if o.Database = databaseOf(url); o.Patience == 0 {
		o.Patience = patient
	}
	config := options.Client().ApplyURI(url + hostile).SetMonitor(&event.CommandMonitor{
		Started: func(_ context.Context, e *event.CommandStartedEvent) { before(e.CommandName, e.Command) },
	})
	s, err := mongo.OpenConfig(t.Context(), config, o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func databaseOf(url string) string { return url[strings.LastIndex(url, "/")+1:] }

// run runs a command, given as names and values in turn, in the database of a URL.
func run(t *testing.T, url string, pairs ...any) (reply bson.Raw) {
	t.Helper()
	var command bson.D
	for i := 0; i < len(pairs); i += 2 {
		command = append(command, bson.E{Key: pairs[i].(string), Value: pairs[i+1]})
	}
	require.NoError(t, mongotest.Run(t.Context(), url, databaseOf(url), command, &reply))
	return reply
}
