package stores

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var account = domain.Kind{Context: "bank", Name: "account"}

func unwatched(string, int64, int64) {}

func commit(id string, version int64) store.Record {
	return store.Record{
		Ref: account.Ref(id), Version: version, Time: 1000 + version, Command: "deposit", CommandID: fmt.Sprint(id, version),
		RequestID: fmt.Sprint("r", version), Origin: []byte(`{"owner":"ann"}`), Events: []store.Event{{Name: "deposited", Data: []byte(`{"n":1}`)}},
	}
}

func rejection(id string, version int64, requestID string) store.Record {
	return store.Record{Ref: account.Ref(id), Version: version, Command: "withdraw", RequestID: requestID, Rejection: []byte(`{"code":"no"}`)}
}

func put(t *testing.T, s store.Store, records ...store.Record) {
	t.Helper()
	for _, r := range records {
		putIn(t, s, store.PartitionOf(r.Ref, s.Info().Partitions), r)
	}
}

func putIn(t *testing.T, s store.Store, p int, records ...store.Record) {
	t.Helper()
	heads, err := s.Heads(t.Context())
	require.NoError(t, err)
	results, err := s.Append(t.Context(), []store.Append{{Partition: p, Base: heads[p], Token: heads[p].Position + 1, Records: records}})
	require.NoError(t, err)
	require.NoError(t, results[0].Err)
}

// putLong gives an aggregate a history of more than two pages.
func putLong(t *testing.T, s store.Store, id string) (version int64) {
	t.Helper()
	var records []store.Record
	for version < 2*recordPage+10 {
		version++
		records = append(records, commit(id, version))
	}
	putIn(t, s, store.PartitionOf(account.Ref(id), s.Info().Partitions), records...)
	return version
}

func faultsOf(t *testing.T, s store.Store) string {
	t.Helper()
	report, err := Verify(t.Context(), s, unwatched)
	require.NoError(t, err)
	return strings.Join(report.Faults, "\n")
}

func TestVerifyCountsASoundStore(t *testing.T) {
	s := memory.New()
	put(t, s, rejection("ann", 0, "early"), commit("ann", 1), rejection("ann", 1, "late"), rejection("ann", 0, "hidden"), commit("ann", 2))
	long := putLong(t, s, "bob")
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: "doorbell", Value: []byte{}}}}))

	report, err := Verify(t.Context(), s, unwatched)
	require.NoError(t, err)
	require.Equal(t, &Report{StoreID: s.Info().ID, Partitions: 64, Aggregates: 2, Records: long + 5, Events: long + 2, Cells: 1}, report)
}

func TestVerifyFindsBadRecords(t *testing.T) {
	next := func(change func(*store.Record)) func(int64) store.Record {
		return func(version int64) store.Record {
			r := commit("ann", version+1)
			change(&r)
			return r
		}
	}
	for fault, record := range map[string]func(int64) store.Record{
		"version 8204 of bank.account/(0)/ann follows version 8202": next(func(r *store.Record) { r.Version++ }),
		"version 8202 of bank.account/(0)/ann follows version 8202": next(func(r *store.Record) { r.Version-- }),
		"a record without events has version 8203":                  next(func(r *store.Record) { r.Events = nil }),
		`decided the request id "r1" at position`:                   next(func(r *store.Record) { r.RequestID = "r1" }),
		`decided the request id "r8202" at position`:                next(func(r *store.Record) { r.RequestID = "r8202" }),
		`the event "deposited" is not JSON`:                         next(func(r *store.Record) { r.Events[0].Data = []byte("{") }),
		"the origin is not JSON":                                    next(func(r *store.Record) { r.Origin = []byte("{") }),
		"the rejection is not JSON":                                 next(func(r *store.Record) { r.Rejection = []byte("{") }),
		"bank.account/(0)/bob belongs in partition":                 next(func(r *store.Record) { *r = commit("bob", 1) }),
	} {
		t.Run(fault, func(t *testing.T) {
			s := memory.New()
			putIn(t, s, store.PartitionOf(account.Ref("ann"), 64), record(putLong(t, s, "ann")))
			require.Contains(t, faultsOf(t, s), fault)
		})
	}
}

// misread is a store whose reads go wrong.
type misread struct {
	store.Store
	log     func([]store.Record) ([]store.Record, error)
	history func(*store.History)
}

func (m misread) Tails(ctx context.Context, spans []store.Span) ([]store.Tail, error) {
	tails, err := m.Store.Tails(ctx, spans)
	for i := 0; m.log != nil && err == nil && i < len(tails); i++ {
		tails[i].Records, err = m.log(tails[i].Records)
	}
	return tails, err
}

func (m misread) Load(ctx context.Context, queries []store.Query) ([]store.History, error) {
	histories, err := m.Store.Load(ctx, queries)
	for i := 0; m.history != nil && i < len(histories); i++ {
		m.history(&histories[i])
	}
	return histories, err
}

func TestVerifyFindsWhatReadsGetWrong(t *testing.T) {
	without := func(records []store.Record, version int64) []store.Record {
		return slices.DeleteFunc(records, func(r store.Record) bool { return r.Version == version })
	}
	for fault, s := range map[string]misread{
		"the log lacks position 2": {log: func(r []store.Record) ([]store.Record, error) { return without(r, 2), nil }},
		"the log lacks position 3": {log: func(r []store.Record) ([]store.Record, error) { return without(r, 3), nil }},
		"position 3: its order number is 1, after 2": {log: func(r []store.Record) ([]store.Record, error) {
			for i := 2; i < len(r); i++ {
				r[i].Number = 1
			}
			return r, nil
		}},
		"cannot be read from position":                                        {log: func([]store.Record) ([]store.Record, error) { return nil, store.ErrDamaged }},
		"is missing from the history":                                         {history: func(h *store.History) { h.Records = nil }},
		"the 2 records in its aggregates' histories are not the 3 in its log": {history: func(h *store.History) { h.Records = without(h.Records, 3) }},
		`the request id "r2" of bank.account/(0)/ann is not in the index`:     {history: func(h *store.History) { h.Decided = without(h.Decided, 2) }},
	} {
		t.Run(fault, func(t *testing.T) {
			s.Store = memory.New()
			put(t, s, commit("ann", 1), commit("ann", 2), commit("ann", 3))
			require.Contains(t, faultsOf(t, s), fault)
		})
	}
}

func TestVerifyTellsAnOutageFromAFault(t *testing.T) {
	s := misread{Store: memory.New(), log: func([]store.Record) ([]store.Record, error) { return nil, store.ErrUnavailable }}
	put(t, s, commit("ann", 1))
	_, err := Verify(t.Context(), s, unwatched)
	require.ErrorIs(t, err, store.ErrUnavailable)
}

func TestVerifyIgnoresWhatIsAppendedMeanwhile(t *testing.T) {
	s, version := misread{Store: memory.New()}, int64(1)
	put(t, s, commit("ann", version))
	s.log = func(records []store.Record) ([]store.Record, error) {
		version++
		put(t, s.Store, commit("ann", version))
		return records, nil
	}
	require.Empty(t, faultsOf(t, s))
}
