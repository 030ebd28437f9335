package mongo_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/mongo"
)

func refusal(t *testing.T, url string, options mongo.Options) string {
	t.Helper()
	_, err := mongo.Open(t.Context(), url, options)
	require.Error(t, err)
	return err.Error()
}

func TestAStandaloneServerIsRefused(t *testing.T) {
	t.Parallel()
	server := mongotest.Own(t, mongotest.Layout{Standalone: true})
	require.Contains(t, refusal(t, server.URL("sales"), mongo.Options{}), "the server is standalone")
}

func TestMissingRightsAreNamedAndPasswordsAreNot(t *testing.T) {
	t.Parallel()
	cluster := mongotest.Own(t, mongotest.Layout{Auth: true})
	as := func(user, database string) string {
		return strings.Replace(cluster.URL(database), "//", "//"+user+"@", 1)
	}
	run(t, cluster.URL("admin"), "createUser", "root", "pwd", "hunter2", "roles", bson.A{"root"})
	for _, role := range []string{"read", "readWrite"} {
		run(t, as("root:hunter2", "admin"), "createUser", role, "pwd", "hunter2", "roles", bson.A{bson.M{"role": role, "db": "sales"}})
	}
	reader := as("read:hunter2", "sales?authSource=admin")
	require.Contains(t, refusal(t, reader, mongo.Options{}), "the store needs the role readWrite")

	s, err := mongo.Open(t.Context(), as("readWrite:hunter2", "sales?authSource=admin"), mongo.Options{})
	require.NoError(t, err)
	require.NoError(t, s.Close())

	for url, cause := range map[string]string{
		reader: "the store needs the role readWrite", as("read:hunter2x", "sales?authSource=admin"): "Authentication failed",
		as("read:%hunter2", "sales"): "percent-encoded", as("read:x@hunter2", "sales"): "percent-encoded", as("read:1/hunter2", "sales"): "percent-encoded",
		as("read:1?hunter2", "sales"): "percent-encoded", as("read:hunter2", "sales?maxPoolSize=many"): "maxPoolSize",
	} {
		text := refusal(t, url, mongo.Options{})
		require.Contains(t, text, cause)
		require.NotContains(t, text, "hunter2")
		require.NotContains(t, text, "%hu")
	}
}

func TestAStoreThatDoesNotFitIsRefused(t *testing.T) {
	t.Parallel()
	url := mongotest.Database(t)
	running := open(t, url, 3)
	require.NoError(t, appendOne(t, running, creation(0, "a")).Err)
	require.Contains(t, refusal(t, url, mongo.Options{Partitions: 4}), "it has 3 partitions, not 4")

	run(t, url, "findAndModify", "label", "update", bson.M{"$inc": bson.M{"format": 1}})
	require.Contains(t, refusal(t, url, mongo.Options{}), "use a newer build")
	err := appendOne(t, running, creation(1, "b")).Err
	require.ErrorIs(t, err, store.ErrUnavailable)
	require.ErrorContains(t, err, "no longer holds this store in this format")

	run(t, url, "drop", "label")
	require.Contains(t, refusal(t, url, mongo.Options{}), "not empty, and no label")
}

func TestNodesThatStartAtOnceMakeOneStoreSplitEvenly(t *testing.T) {
	t.Parallel()
	cluster, database := twoShards(t), "race_"+rand.Text()
	stores := make([]*mongo.Store, 3)
	var starts errgroup.Group
	for i := range stores {
		starts.Go(func() (err error) {
			stores[i], err = mongo.Open(t.Context(), cluster.URL(database), mongo.Options{Partitions: 8, Patience: patient})
			return err
		})
	}
	require.NoError(t, starts.Wait())
	for partition := range 8 {
		require.NoError(t, appendOne(t, stores[partition%3], creation(partition, "a")).Err)
	}
	for _, s := range stores {
		require.Equal(t, stores[0].Info(), s.Info())
		require.NoError(t, s.Close())
	}
	for _, shard := range cluster.Sets {
		count := run(t, "mongodb://"+shard.Members[0].Address()+"/"+database, "count", "data").Lookup("n").AsInt64()
		require.EqualValues(t, 4, count, shard.Name)
	}
}
