package mongo_test

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/mongo"
)

var account = domain.Kind{Context: "bank", Name: "account"}

func open(t *testing.T, url string, partitions int) *mongo.Store {
	t.Helper()
	return openWatched(t, url, mongo.Options{Partitions: partitions}, func(string, bson.Raw) {})
}

func commit(id string) store.Record {
	return store.Record{Ref: account.Ref(id), Version: 1, RequestID: rand.Text(), Events: []store.Event{{Name: "opened", Data: []byte(`{}`)}}}
}

func creation(partition int, id string) store.Append {
	return store.Append{Partition: partition, Token: mathrand.Uint64(), Records: []store.Record{commit(id)}}
}

func appendOne(t *testing.T, s store.Store, a store.Append) store.Appended {
	t.Helper()
	results, err := s.Append(t.Context(), []store.Append{a})
	if err != nil {
		return store.Appended{Err: err}
	}
	return results[0]
}

func heads(t *testing.T, s store.Store) []store.Head {
	t.Helper()
	found, err := s.Heads(t.Context())
	require.NoError(t, err)
	return found
}

// trap runs a function once, just before the store sends a command that has some text.
type trap struct {
	mu    sync.Mutex
	text  string
	catch func(command bson.Raw)
}

func (p *trap) set(text string, catch func(command bson.Raw)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text, p.catch = text, catch
}

func (p *trap) watch(_ string, command bson.Raw) {
	p.mu.Lock()
	catch := p.catch
	if catch == nil || !strings.Contains(string(command), p.text) {
		p.mu.Unlock()
		return
	}
	p.catch = nil
	p.mu.Unlock()
	catch(command)
}

func openTrapped(t *testing.T, url string, options mongo.Options) (*mongo.Store, *trap) {
	t.Helper()
	p := new(trap)
	t.Cleanup(func() { require.Nil(t, p.catch, "no command had %q", p.text) })
	return openWatched(t, url, options, p.watch), p
}

func TestAFlushMayBeLargerThanADocument(t *testing.T) {
	t.Parallel()
	s := open(t, mongotest.Own(t, mongotest.Layout{CacheGB: 1}).URL("large"), 8)
	large := func(id string) store.Record {
		record := commit(id)
		record.Events[0].Data = []byte(`"` + strings.Repeat("x", 3<<20) + `"`)
		return record
	}
	appends := []store.Append{{Token: 1}}
	for i := range 6 { // 18 MiB in one append, and as much in six others
		appends[0].Records = append(appends[0].Records, large(strconv.Itoa(i)))
		appends = append(appends, store.Append{Partition: i + 1, Token: 1, Records: []store.Record{large("a")}})
	}
	results, err := s.Append(t.Context(), appends)
	require.NoError(t, err)

	spans := make([]store.Span, len(appends))
	for i := range spans {
		spans[i] = store.Span{Partition: i, Limit: 100, Bytes: 1 << 30}
	}
	tails, err := s.Tails(t.Context(), spans)
	require.NoError(t, err)
	for i, tail := range tails {
		require.NoError(t, results[i].Err)
		require.Equal(t, len(appends[i].Records), len(tail.Records))
		require.True(t, tail.Records[len(tail.Records)-1].SameContent(&appends[i].Records[0]))
	}
}

func TestAnInsertThatArrivesTwiceIsNoConflict(t *testing.T) {
	t.Parallel()
	url := mongotest.Database(t)
	s, trap := openTrapped(t, url, mongo.Options{Partitions: 1})
	trap.set("documents", func(command bson.Raw) { run(t, url, "insert", "data", "documents", command.Lookup("documents")) })

	result := appendOne(t, s, creation(0, "a"))

	require.NoError(t, result.Err)
	require.Equal(t, []store.Head{result.Head}, heads(t, s))
	require.EqualValues(t, 1, result.Head.Position)
}

func TestALateSnapshotDoesNotUndoAnErasure(t *testing.T) {
	t.Parallel()
	url := mongotest.Database(t)
	s, trap := openTrapped(t, url, mongo.Options{Partitions: 1})
	a, scrubber := creation(0, "a"), open(t, url, 1)
	a.Records[0].Snapshot = &store.Snapshot{Shape: 1, Data: []byte("personal")}
	trap.set("personal", func(bson.Raw) {
		require.NoError(t, store.EraseOne(t.Context(), scrubber, store.Erasure{Ref: account.Ref("a")}))
	})

	require.NoError(t, appendOne(t, s, a).Err)

	require.NotContains(t, string(run(t, url, "find", "data")), "personal")
}

func TestAReadOfSeveralLogsEndsAtTheNumberThatItBeganWith(t *testing.T) {
	t.Parallel()
	url := twoShards(t).URL("order_" + rand.Text())
	reader, trap := openTrapped(t, url, mongo.Options{Partitions: 2})
	writer := open(t, url, 2)
	before := appendOne(t, writer, creation(0, "before"))
	trap.set("$in", func(bson.Raw) { require.NoError(t, appendOne(t, writer, creation(1, "during")).Err) })

	require.Equal(t, []store.Head{before.Head, {}}, heads(t, reader), "a snapshot might lack what came before the later one")
	require.EqualValues(t, 1, heads(t, reader)[1].Position)
}

func TestHeadsAreReadOneByOneIfTheirQueryTakesLong(t *testing.T) {
	t.Parallel()
	const patience = 4 * time.Second
	s, trap := openTrapped(t, mongotest.Database(t), mongo.Options{Partitions: 3, Patience: patience})
	appendOne(t, s, creation(0, "a"))
	want := []store.Head{appendOne(t, s, creation(0, "b")).Head, {}, appendOne(t, s, creation(2, "c")).Head}
	trap.set("$group", func(bson.Raw) { time.Sleep(patience / 4) })

	require.Equal(t, want, heads(t, s))
}

func TestAPrimaryThatNoMajorityFollowsConfirmsNothing(t *testing.T) {
	cluster, err := replicated() // not in parallel with the others that freeze it
	mongotest.Need(t, err)
	s := open(t, cluster.URL("deposed_"+rand.Text()), 1)
	head := appendOne(t, s, creation(0, "a")).Head
	secondary := cluster.Sets[0].Members[1]
	require.NoError(t, secondary.Freeze())
	defer func() { require.NoError(t, secondary.Thaw()) }()

	for name, call := range map[string]func(context.Context) error{
		"a check": func(ctx context.Context) error {
			results, _ := s.Append(ctx, []store.Append{{Base: head, Reads: []domain.Ref{account.Ref("a")}}})
			return results[0].Err
		},
		"a load": func(ctx context.Context) error { _, err := s.Load(ctx, []store.Query{{Limit: 1}}); return err },
		"a refusal": func(ctx context.Context) error {
			return store.SwapOne(ctx, s, store.Swap{Cells: []store.Cell{{Key: "absent", Revision: 1}}})
		},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		require.ErrorIs(t, call(ctx), store.ErrUnavailable, name)
		cancel()
	}
}

func TestAStoreDoesNotTakeItsOwnSlowTransactionForAbandoned(t *testing.T) {
	t.Parallel()
	var searches, kills atomic.Int64
	var slow atomic.Bool
	s := openWatched(t, mongotest.Database(t), mongo.Options{Partitions: 1}, func(name string, command bson.Raw) {
		switch {
		case name == "killSessions":
			kills.Add(1)
		case name == "aggregate" && strings.Contains(command.String(), "$currentOp"):
			searches.Add(1)
		case name == "commitTransaction" && slow.Swap(false):
			// They are at least half a second apart, so the last two begin when it has been idle for long enough.
			enough := searches.Load() + 5
			assert.Eventually(t, func() bool { return searches.Load() >= enough }, patient, 10*time.Millisecond)
		}
	})
	slow.Store(true)
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: "a", Value: []byte("1")}, {Key: "b", Value: []byte("1")}}}))
	require.False(t, slow.Load(), "it was a transaction")
	require.Zero(t, kills.Load())
}

func TestTheTransactionOfAFrozenNodeHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for name, url := range map[string]string{"replica set": mongotest.Database(t), "shards": twoShards(t).URL("frozen_" + rand.Text())} {
		frozen, trap := openTrapped(t, url, mongo.Options{Partitions: 1})
		other := open(t, url, 1)
		both := func(value string) store.Swap {
			return store.Swap{Cells: []store.Cell{{Key: "a", Value: []byte(value)}, {Key: "b", Value: []byte(value)}}}
		}
		trap.set("commitTransaction", func(bson.Raw) {
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second) // the server would wait for 60
			defer cancel()
			require.NoError(t, store.SwapOne(ctx, other, both("other")), name)
		})
		require.ErrorIs(t, store.SwapOne(t.Context(), frozen, both("frozen")), store.ErrConflict, name)
	}
}

func TestProgressIsFencedByDeclarationsThatChangeWhileItIsWritten(t *testing.T) {
	t.Parallel()
	url := twoShards(t).URL("fence_" + rand.Text())
	saver, trap := openTrapped(t, url, mongo.Options{Partitions: 2})
	deployer := open(t, url, 2)
	declare := func(revision string) {
		fence := store.Cell{Key: "declarations/revision", Value: []byte(revision), Revision: store.AnyRevision}
		require.NoError(t, store.SwapOne(t.Context(), deployer, store.Swap{Cells: []store.Cell{fence}}))
	}
	save := func(partition int) error {
		return store.SwapOne(t.Context(), saver, store.Swap{
			Cells:     []store.Cell{{Key: fmt.Sprintf("checkpoint/%04d", partition), Value: []byte{}, Revision: store.AnyRevision}},
			Unchanged: []store.Cell{{Key: "declarations/revision", Revision: store.AnyRevision, Was: []byte("old")}},
		})
	}
	for partition := range 2 {
		declare("old")
		require.NoError(t, save(partition))
		trap.set("updates", func(bson.Raw) { declare("new") })
		require.ErrorIs(t, save(partition), store.ErrConflict)
	}
}

func TestABusyOwnerDoesNotStarveAStandIn(t *testing.T) {
	t.Parallel()
	url := mongotest.Database(t)
	var inserts atomic.Int64
	owner, standIn := open(t, url, 1), openWatched(t, url, mongo.Options{}, func(name string, _ bson.Raw) {
		if time.Sleep(5 * time.Millisecond); name == "insert" { // it is further from the server
			inserts.Add(1)
		}
	})
	var done atomic.Bool
	var busy sync.WaitGroup
	defer busy.Wait()
	defer done.Store(true)
	busy.Go(func() {
		for head := (store.Head{}); !done.Load(); {
			a := creation(0, "busy")
			a.Base = head
			head = appendOne(t, owner, a).Head
		}
	})
	for i := range 10 {
		require.NoError(t, appendOne(t, standIn, creation(0, strconv.Itoa(i))).Err)
	}
	require.Less(t, inserts.Load(), int64(100))
}

func TestDamageFailsOnlyTheReadsThatMeetIt(t *testing.T) {
	t.Parallel()
	url := mongotest.Database(t)
	s := open(t, url, 1)
	for _, id := range []string{"altered", "sound", "removed", "last"} {
		require.NoError(t, appendOne(t, s, creation(0, id)).Err)
	}
	run(t, url, "findAndModify", "data", "query", bson.M{"_id": 1}, "update", bson.M{"$set": bson.M{"r": []byte("other")}})
	run(t, url, "findAndModify", "data", "query", bson.M{"_id": 3}, "remove", true)

	for id, want := range map[string]error{"altered": store.ErrDamaged, "sound": nil} {
		_, err := s.Load(t.Context(), []store.Query{{Ref: account.Ref(id), Limit: 10}})
		require.ErrorIs(t, err, want, id)
	}
	_, err := store.ReadTail(t.Context(), s, store.Span{After: 2, Limit: 10})
	require.ErrorIs(t, err, store.ErrDamaged)
}

// The server's profiler counts the index entries of each query.
func TestReadsDoNotGrowWithTheLog(t *testing.T) {
	t.Parallel()
	cluster, database := twoShards(t), "scale_"+rand.Text()
	s := open(t, cluster.URL(database), 4)
	const appends = 60
	var last store.Record
	for range appends {
		call := []store.Append{creation(0, "hot"), creation(1, "hot"), creation(2, "hot")}
		for i, head := range heads(t, s)[:3] {
			call[i].Base, last = head, call[0].Records[0]
		}
		_, err := s.Append(t.Context(), call)
		require.NoError(t, err)
	}
	shard := "mongodb://" + cluster.Sets[0].Members[0].Address() + "/" + database
	run(t, shard, "profile", 2)

	histories, err := s.Load(t.Context(), []store.Query{{Ref: last.Ref, After: 20, Limit: 2, Shape: 1, RequestIDs: []string{last.RequestID}}, {Partition: 1, Ref: account.Ref("new"), Limit: 2}})
	require.NoError(t, err)
	require.Len(t, histories[0].Decided, 1)
	_, err = s.Tails(t.Context(), []store.Span{{After: appends - 2, Limit: 10}, {Partition: 1, After: appends - 1, Limit: 10}, {Partition: 2}})
	require.NoError(t, err)
	require.NoError(t, appendOne(t, s, creation(0, "behind")).Err)

	most := run(t, shard, "find", "system.profile", "sort", bson.M{"keysExamined": -1}, "limit", 1).Lookup("cursor", "firstBatch", "0").Document()
	require.Positive(t, most.Lookup("keysExamined").AsInt64())
	require.Less(t, most.Lookup("keysExamined").AsInt64(), int64(appends/2), most.Lookup("command").String())
}
