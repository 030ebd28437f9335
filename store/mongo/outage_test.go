package mongo_test

import (
	"errors"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/mongo"
)

var counter = rig.NewCounter("bank")

// It is not parallel, since the store's patience is the real one.
func TestOneShardsOutageFailsOnlyItsPartitionsCommands(t *testing.T) {
	cluster := mongotest.Own(t, mongotest.Layout{Shards: 2})
	run(t, cluster.URL("admin"), "enableSharding", "bank", "primaryShard", cluster.Sets[0].Name) // which gets the counter
	s, trap := openTrapped(t, cluster.URL("bank"), mongo.Options{Partitions: 2, Patience: 2 * time.Second})
	bank := rig.New(t).Service("bank", 0, rig.Alone)
	bank.Store = s
	node := bank.Start(nil)
	var ids [2][]string // by partition, and so by shard
	for i := range 60 {
		id := strconv.Itoa(i)
		partition := store.PartitionOf(node.Aggregate.Kind().Ref(id), 2)
		ids[partition] = append(ids[partition], id)
	}
	add := func(id, requestID string) (domain.Result, error) {
		return node.Send(t.Context(), counter.Add.To(id, rig.Step{By: 1, Tag: requestID}).WithRequestID(requestID))
	}
	warm, lost := ids[1][0], cluster.Sets[1].Members[0]
	_, err := add(warm, "before")
	require.NoError(t, err)

	trap.set("in-flight", func(bson.Raw) { require.NoError(t, lost.Freeze()) })
	_, err = add(warm, "in-flight")
	require.ErrorIs(t, err, domain.ErrUnknown, "it was sent")

	var commands errgroup.Group
	for partition, want := range []error{nil, domain.ErrStorageUnavailable} {
		for _, id := range ids[partition] { // all at once, so that they share loads and flushes
			commands.Go(func() error {
				if _, err := add(id, "during"); !errors.Is(err, want) {
					return errors.Join(errors.New("partition "+strconv.Itoa(partition)), err)
				}
				return nil
			})
		}
	}
	require.NoError(t, commands.Wait())
	began := time.Now()
	_, err = troupe.State(t.Context(), node.Node, node.Aggregate, warm)
	require.ErrorIs(t, err, domain.ErrStorageUnavailable)
	require.Less(t, time.Since(began), time.Second)
	time.Sleep(time.Second) // for some polls, which must not make the node unready
	require.Equal(t, http.StatusOK, readiness(t, node))

	require.NoError(t, lost.Thaw())
	require.Eventually(t, func() bool { _, err := add(warm, "in-flight"); return err == nil }, time.Minute, 20*time.Millisecond)
	require.EqualValues(t, 2, node.Total(warm))
}

func readiness(t *testing.T, node *rig.Node) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+node.Addresses().Public+wire.PathReady, nil)
	require.NoError(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}
