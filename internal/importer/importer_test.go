package importer_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/pebble"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	counter = rig.NewCounter("bank")
	epoch   = time.Date(2019, time.March, 1, 0, 0, 0, 0, time.UTC)
)

func added(id string, day int, by int64) domain.Entry {
	return counter.Added.Entry(id, epoch.AddDate(0, 0, day), rig.Step{By: by})
}

func each(entries ...domain.Entry) iter.Seq2[domain.Entry, error] {
	return func(yield func(domain.Entry, error) bool) {
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

// numbered returns entries that all have one time, add 1, and are tagged with their places.
func numbered(count, aggregates int) (entries []domain.Entry) {
	for i := range count {
		entries = append(entries, counter.Added.Entry(strconv.Itoa(i%aggregates), epoch, rig.Step{By: 1, Tag: strconv.Itoa(i)}))
	}
	return entries
}

func mustImport(t *testing.T, node *rig.Node, stored, duplicates int, entries ...domain.Entry) {
	t.Helper()
	counts, err := node.Import(t.Context(), each(entries...))
	require.NoError(t, err)
	require.Equal(t, domain.Imported{Stored: int64(stored), Duplicates: int64(duplicates)}, counts)
}

func mustStop(t *testing.T, node *rig.Node, number int64, reason string, entries ...domain.Entry) {
	t.Helper()
	counts, err := node.Import(t.Context(), each(entries...))
	var bad *domain.EntryError
	require.ErrorAs(t, err, &bad)
	require.Equal(t, number, bad.Number, bad.Reason)
	require.Equal(t, number-1, counts.Stored+counts.Duplicates)
	require.Contains(t, bad.Reason, reason)
}

func start(t *testing.T, configure func(*troupe.Config)) (*rig.Service, *rig.Node) {
	t.Helper()
	s := rig.New(t).Service("bank", 1, configure)
	return s, s.Nodes[0]
}

// sequence counts the numbered entries, and those that came out of turn.
type sequence struct{ Seen, Misplaced int }

var order = saga.NewProjection("bank", "order", saga.Project(counter.Added, func(rows *saga.Rows[sequence], step rig.Step) error {
	rows.Update("all", func(s *sequence) {
		if step.Tag == "" {
			return
		}
		if step.Tag != strconv.Itoa(s.Seen) {
			s.Misplaced++
		}
		s.Seen++
	})
	return nil
}))

func withOrder(c *troupe.Config) { c.Projections = []saga.AnyProjection{order} }

func awaitOrder(t *testing.T, s *rig.Service, node *rig.Node, projection *saga.Projection[sequence], count int) {
	t.Helper()
	var row sequence
	s.Await("the projection", func() bool {
		row, _, _ = troupe.View(node.Node, projection).Get(t.Context(), "all") // it is stale during a rebuild
		return row.Seen >= count
	})
	require.Equal(t, sequence{Seen: count}, row)
}

// beforeAppend runs f once, before the node's next append. That may append itself.
func beforeAppend(node *rig.Node, f func()) {
	var ran atomic.Bool
	node.Store.Intercept(func(_ context.Context, method string, call func() error) error {
		if method == "Append" && !ran.Swap(true) {
			f()
		}
		return call()
	})
}

func TestProjectionsSeeTheInputsOrderLiveAndInARebuild(t *testing.T) {
	disk, err := pebble.Open(t.TempDir(), pebble.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, disk.Close()) })
	r := rig.New(t)
	s := r.Service("bank", 2, func(c *troupe.Config) { withOrder(c); c.Store = r.Wrap(disk) })
	entries := numbered(2*message.MaxEntries+100, 301)
	mustImport(t, s.Nodes[0], len(entries), 0, entries...)
	awaitOrder(t, s, s.Nodes[1], order, len(entries))

	s.Nodes[0].Leave()
	s.Nodes[1].Leave()
	revised := order.WithRevision(2)
	awaitOrder(t, s, s.Start(func(c *troupe.Config) { c.Projections = []saga.AnyProjection{revised} }), revised, len(entries))
}

func TestAConflictInOnePartitionKeepsTheOrder(t *testing.T) {
	s, node := start(t, withOrder)
	beforeAppend(node, func() { // the rejection is stored, and so is in the batch's way
		_, err := node.Send(t.Context(), counter.Bump.To("7", rig.Step{By: 1}).WithRequestID("early"))
		require.ErrorIs(t, err, domain.ErrNotFound)
	})
	mustImport(t, node, 500, 0, numbered(500, 100)...)
	awaitOrder(t, s, node, order, 500)
}

func TestSagasDoNotSeeImportedEvents(t *testing.T) {
	seen := make(chan int64, 10)
	watcher := saga.New("bank", "watcher", saga.FromStart, saga.On(counter.Added, func(_ context.Context, _ *saga.Run, step rig.Step) error {
		seen <- step.By
		return nil
	}))
	s, node := start(t, func(c *troupe.Config) { withOrder(c); c.Sagas = []*saga.Saga{watcher} })
	mustImport(t, node, 3, 0, numbered(3, 1)...)
	node.Must(counter.Add.To("0", rig.Step{By: 50}))
	require.EqualValues(t, 50, rig.Receive(t, seen, "the live event"), "an aggregate's events come in order")
	awaitOrder(t, s, node, order, 3)
}

func TestImportedCommitsHaveTheirTimesAndSenders(t *testing.T) {
	_, node := start(t, nil)
	first, elsewhere := added("ann", 0, 1), added("ann", -20_000, 100) // before 1970
	first.Owner, first.Space, first.Operator, elsewhere.Ref.Tenant = "ann", "north", "clerk", "other"
	mustImport(t, node, 4, 0, first, added("ann", 10, 2), elsewhere, added("ann", 20, 4))

	state, err := troupe.State(t.Context(), node.Node, node.Aggregate, "ann")
	require.NoError(t, err)
	require.Equal(t, domain.Lifetime{
		Version: 3, Owner: "ann", Space: "north", FirstTime: epoch, LastTime: epoch.AddDate(0, 0, 20),
		FirstOperator: &domain.Operator{ID: "clerk", Tenant: domain.DefaultTenant},
	}, state.Lifetime)
	state, err = troupe.TenantState(t.Context(), node.Node, node.Aggregate, "other", "ann")
	require.NoError(t, err)
	require.Equal(t, elsewhere.Time, state.FirstTime)
	require.EqualValues(t, 100, state.Value.Total)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+node.Addresses().Public+"/bank/counter/ann/state?at=2019-03-15T00:00:00Z", nil)
	require.NoError(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Contains(t, string(body), `"total":3`)
}

func TestABadEntryIsNamedAndStopsTheImport(t *testing.T) {
	for reason, spoil := range map[string]func(*domain.Entry){
		`unknown property "/amount"`: func(e *domain.Entry) { e.Body = []byte(`{"amount":1}`) },
		"is not an integer":          func(e *domain.Entry) { e.Body = []byte(`{"by":1.5}`) },
		"invalid JSON":               func(e *domain.Entry) { e.Body = []byte(`{"by":`) },
		"cannot be applied: panic":   func(e *domain.Entry) { e.Body = []byte(`{"fault":"panic-in-apply"}`) },
		"cannot be encoded": func(e *domain.Entry) {
			*e = domain.NewEvent[float64](counter.Kind, "added").Entry("a", epoch, math.NaN())
		},
		`no event or revision "added@2"`:       func(e *domain.Entry) { e.Event = "added@2" },
		`no event or revision "wow.timer"`:     func(e *domain.Entry) { e.Event = "wow.timer" },
		`no aggregate "bank/vault"`:            func(e *domain.Entry) { e.Ref.Kind.Name = "vault" },
		"the aggregate id contains":            func(e *domain.Entry) { e.Ref.ID = "a/b" },
		"has no time":                          func(e *domain.Entry) { e.Time = time.Time{} },
		"is in the future":                     func(e *domain.Entry) { e.Time = time.Now().Add(time.Hour) },
		"before that of the aggregate's":       func(e *domain.Entry) { e.Time = epoch.Add(-time.Millisecond) },
		`its owner is "bob"`:                   func(e *domain.Entry) { e.Owner = "bob" },
		"no control character":                 func(e *domain.Entry) { e.Operator = "a\x00" },
		"either all entries have a version, o": func(e *domain.Entry) { e.Version = 2 },
	} {
		t.Run(reason, func(t *testing.T) {
			s, node := start(t, rig.Portless)
			entries := []domain.Entry{added("a", 0, 1), added("b", -1, 1), added("a", 1, 2), added("c", 2, 1)}
			spoil(&entries[2])
			mustStop(t, node, 3, reason, entries...)
			require.Equal(t, 2, s.Stored(s.Store))

			entries[2] = added("a", 1, 2)
			mustImport(t, node, 2, 2, entries...)
			require.EqualValues(t, 3, node.Total("a"))
		})
	}
}

func TestAnApplyFunctionThatEndsItsGoroutineFailsOneEntry(t *testing.T) {
	s, node := start(t, func(c *troupe.Config) {
		c.Aggregates = []domain.Definition{domain.NewAggregate(counter.Kind, domain.Apply(counter.Added, func(_ *rig.Count, step rig.Step) {
			if step.By == 2 {
				runtime.Goexit()
			}
		}))}
	})
	mustStop(t, node, 2, "ended its goroutine", added("a", 0, 1), added("a", 1, 2))
	require.Equal(t, 1, s.Stored(s.Store))
}

func TestAnErrorOfTheSourceEndsTheImportAfterWhatCameBefore(t *testing.T) {
	_, node := start(t, nil)
	broken := errors.New("the cable is cut")
	counts, err := node.Import(t.Context(), func(yield func(domain.Entry, error) bool) {
		_ = yield(added("a", 0, 1), nil) && yield(domain.Entry{}, broken) && yield(added("a", 1, 1), nil)
	})
	require.ErrorIs(t, err, broken)
	require.Equal(t, domain.Imported{Stored: 1}, counts)
}

func TestARunThatBrokeOffIsFinishedByTheNext(t *testing.T) {
	s, node := start(t, withOrder)
	entries, appends := numbered(3*message.MaxEntries, 7), 0
	node.Store.Intercept(func(_ context.Context, method string, call func() error) error {
		err := call()
		if method == "Append" {
			if appends++; appends == 2 {
				return errors.New("the answer was lost")
			}
		}
		return err
	})
	counts, err := node.Import(t.Context(), each(entries...))
	require.ErrorIs(t, err, domain.ErrUnknown)
	require.Equal(t, domain.Imported{Stored: message.MaxEntries}, counts)
	node.Crash()
	_, err = node.Import(t.Context(), each(entries...))
	require.ErrorIs(t, err, domain.ErrClosing)

	node = s.Start(nil)
	mustImport(t, node, message.MaxEntries, 2*message.MaxEntries, entries...)
	mustImport(t, node, 0, len(entries), entries...)
	require.Equal(t, len(entries), s.Stored(s.Store))
	awaitOrder(t, s, node, order, len(entries))
}

func TestTwoNodesMayImportTheSameInputAtOnce(t *testing.T) {
	s := rig.New(t).Service("bank", 2, withOrder)
	entries := numbered(2*message.MaxEntries, 200)
	beforeAppend(s.Nodes[0], func() { mustImport(t, s.Nodes[1], 3000, 0, entries[:3000]...) })
	mustImport(t, s.Nodes[0], len(entries)-3000, 3000, entries...)
	require.Equal(t, len(entries), s.Stored(s.Store))
	awaitOrder(t, s, s.Nodes[0], order, len(entries))
}

func TestAnEditedInputIsRefusedWhereItDiffers(t *testing.T) {
	s, node := start(t, nil)
	one, two, three := added("a", 0, 1), added("a", 1, 2), added("a", 2, 4)
	mustImport(t, node, 3, 0, one, two, three)
	owned, respelt := two, two
	owned.Operator, respelt.Event, respelt.Body = "clerk", "added", []byte(`{ "text": "", "by": 2.0 }`)
	for _, second := range []domain.Entry{added("a", 1, 9), added("a", 0, 2), owned, three, one} {
		mustStop(t, node, 2, "version 2 was imported with another", one, second, three)
	}
	require.Equal(t, 3, s.Stored(s.Store))
	mustImport(t, node, 2, 3, added("new", 0, 1), one, respelt, three, added("a", 3, 8))
	require.EqualValues(t, 15, node.Total("a"))
}

func withVersion(version int64, e domain.Entry) domain.Entry {
	e.Version = version
	return e
}

func TestVersionsLetAnInputGoOnFromAnother(t *testing.T) {
	s, node := start(t, nil)
	second := withVersion(2, added("a", 1, 2))
	mustImport(t, node, 1, 0, added("a", 0, 1))
	mustStop(t, node, 1, "the aggregate's next is 2", withVersion(3, added("a", 2, 4)))
	mustImport(t, s.Start(nil), 1, 1, second, second)
	mustImport(t, node, 1, 0, withVersion(3, added("a", 2, 4)))
	require.EqualValues(t, 7, node.Total("a"))
}

func TestHistoryIsNotAddedAfterALiveCommit(t *testing.T) {
	const reason = "a commit that was not imported"
	s, node := start(t, nil)
	node.Must(counter.Add.To("live", rig.Step{By: 1}))
	mustStop(t, node, 1, reason, added("live", 0, 1))
	mustStop(t, node, 1, reason, withVersion(2, added("live", 0, 1)))

	mustImport(t, node, 1, 0, added("a", 0, 1))
	node.Must(counter.Add.To("a", rig.Step{By: 10}))
	mustImport(t, node, 0, 1, added("a", 0, 1))
	mustStop(t, node, 2, reason, added("a", 0, 1), added("a", 1, 1))

	beforeAppend(node, func() { node.Must(counter.Add.To("meanwhile", rig.Step{By: 10})) })
	mustStop(t, node, 2, reason, added("b", 0, 1), added("meanwhile", 0, 1))
	require.Len(t, s.Log("meanwhile"), 1)
	require.Len(t, s.Log("b"), 1)
}

func TestACommitThatABatchWentPastIsNotMissed(t *testing.T) {
	s, node := start(t, nil)
	ids := s.IDs(2, func(id string) bool { return s.Partition(id) == 0 })
	mustImport(t, node, 1, 0, added(ids[0], 0, 1))
	beforeAppend(node, func() { node.Must(counter.Add.To(ids[0], rig.Step{By: 10})) })
	mustImport(t, node, 1, 0, added(ids[1], 0, 1))
	mustStop(t, node, 1, "not imported", withVersion(2, added(ids[0], 1, 1)))
}

func TestOwnersNoticeWhatWasImportedPastThem(t *testing.T) {
	s := rig.New(t).Service("bank", 2, func(c *troupe.Config) { c.Timeouts.Poll = time.Hour })
	id, nodes := s.Roles()
	owner, other := nodes[0], nodes[1]
	mustImport(t, other, 1, 0, added(id, 0, 1))
	require.EqualValues(t, 1, owner.Total(id))
	mustImport(t, other, 1, 1, added(id, 0, 1), added(id, 1, 2))
	require.EqualValues(t, 3, owner.Must(counter.Add.To(id, rig.Step{By: -3})).Version)
}

func TestAnImportGoesOnFromSnapshotsWhenItsCacheIsTooSmall(t *testing.T) {
	s, node := start(t, func(c *troupe.Config) { c.Limits.CacheBytes, c.SnapshotInterval = 16<<10, 10 })
	entries := numbered(3*message.MaxEntries, 64)
	mustImport(t, node, len(entries), 0, entries...)
	mustImport(t, node, 0, len(entries), entries...)
	require.EqualValues(t, len(entries)/64, node.Total("63"))
	require.Equal(t, len(entries), s.Stored(s.Store))
}

func TestAnImportStopsIfTheStoreLosesABatch(t *testing.T) {
	forgetful := lossy.New(4)
	s, node := start(t, func(c *troupe.Config) { c.Store = forgetful })
	before := forgetful.Writes()
	mustImport(t, node, 1, 0, added("a", 0, 1))
	forgetful.LoseAfter(before)
	_, err := node.Import(t.Context(), each(withVersion(2, added("a", 1, 2))))
	require.ErrorContains(t, err, "has lost records")
	require.Zero(t, s.Stored(forgetful))
	mustImport(t, node, 2, 0, added("a", 0, 1), added("a", 1, 2))
}

func TestEntriesMayUseAnyNameAndRevision(t *testing.T) {
	type money struct {
		Amount int64 `json:"amount"`
	}
	add := func(sum *money, e money) { sum.Amount += e.Amount }
	till, register := domain.Kind{Context: "bank", Name: "till"}, domain.Kind{Context: "bank", Name: "register"}
	paid := domain.NewEvent[money](till, "paid")
	s := rig.New(t).Service("bank", 0, rig.Portless)
	s.Accept(func(c *troupe.Config) {
		c.Aggregates = []domain.Definition{domain.NewAggregate(till, domain.Apply(paid, add))}
	})

	inPounds := domain.Rename(domain.NewEvent[money](register, "paid"), "taken")
	inPence := domain.Evolve(inPounds, 2, func(e money) money { return money{100 * e.Amount} })
	registers := domain.NewAggregate(register, domain.Apply(inPence, add))
	node := s.Start(func(c *troupe.Config) {
		c.Aggregates, c.Changes = []domain.Definition{registers}, []deploy.Change{deploy.Rename(deploy.Aggregate, "bank.till", "bank.register")}
	})
	entries := []domain.Entry{
		withVersion(1, paid.Entry("a", epoch, money{1})), withVersion(2, inPounds.Entry("a", epoch, money{2})), withVersion(3, inPence.Entry("a", epoch, money{4})),
	}
	mustImport(t, node, 3, 0, entries...)
	state, err := troupe.State(t.Context(), node.Node, registers, "a")
	require.NoError(t, err)
	require.EqualValues(t, 304, state.Value.Amount)
	var names []string
	for _, record := range s.Records(s.Store, till.Ref("a")) {
		names = append(names, record.Events[0].Name)
	}
	require.Equal(t, []string{"paid", "paid", "taken@2"}, names)

	entries[2].Event = "taken"
	mustStop(t, node, 3, "taken@1 or taken@2", entries...)
}

func TestLagCountsFromTheImportAndNotFromTheEvent(t *testing.T) {
	s, node := start(t, nil)
	s.Accept(withOrder) // and no node runs it
	began := time.Now().Truncate(time.Millisecond)
	mustImport(t, node, 1, 0, added("a", 0, 1))
	lags, err := progress.ReadLags(t.Context(), s.Store, []progress.Name{{Base: "bank/order", Edition: progress.Edition{Revision: 1}}})
	require.NoError(t, err)
	require.EqualValues(t, 1, lags[0].Records)
	require.WithinRange(t, lags[0].Oldest, began, time.Now())
}

func TestSearchesByTimeFindALiveCommitBehindImportedOnes(t *testing.T) {
	s, node := start(t, func(c *troupe.Config) { c.Admin.Address = "127.0.0.1:0" })
	ids := s.IDs(2, func(id string) bool { return s.Partition(id) == 0 })
	since := time.Now().Add(-time.Minute)
	live := node.Must(counter.Add.To(ids[0], rig.Step{By: 1}))
	mustImport(t, node, 1000, 0, slices.Repeat([]domain.Entry{added(ids[1], 0, 1)}, 1000)...)

	starts, err := progress.Enrolment{Since: since}.EnrolSagas(t.Context(), s.Store, []progress.Saga{{Name: "bank/lost"}})
	require.NoError(t, err)
	require.Zero(t, starts[0][0], "a saga that the store has lost starts before the live commit")

	client, err := admin.NewClient(fmt.Sprint("http://", node.Addresses().Admin), admin.Options{})
	require.NoError(t, err)
	defer client.Close()
	tree, err := client.Caused(t.Context(), admin.Cause{CorrelationID: live.CommandID, Since: since})
	require.NoError(t, err)
	require.Len(t, tree.Roots, 1)
	tree, err = client.Caused(t.Context(), admin.Cause{Ref: counter.Kind.Ref(ids[1]), Version: 5})
	require.NoError(t, err)
	require.Len(t, tree.Roots, 1)
}

func TestLiveCommandsGoOnDuringAnImport(t *testing.T) {
	s, node := start(t, withOrder)
	var done atomic.Bool
	var sent [4]int64
	var senders sync.WaitGroup
	for i := range sent {
		senders.Go(func() {
			for ; !done.Load() || sent[i] == 0; sent[i]++ {
				node.Must(counter.Add.To(fmt.Sprint("live-", i), rig.Step{By: 1}))
			}
		})
	}
	entries := numbered(3*message.MaxEntries, 500)
	counts, err := node.Import(t.Context(), each(entries...))
	done.Store(true)
	senders.Wait()
	require.NoError(t, err)
	require.EqualValues(t, len(entries), counts.Stored)
	awaitOrder(t, s, node, order, len(entries))
	for i, count := range sent {
		require.Equal(t, count, node.Total(fmt.Sprint("live-", i)))
	}
}
