package storetest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
)

// personal returns a commit that has a value in each part of its content.
func personal(id string, version int64) store.Record {
	r := commit(id, version)
	r.Digest, r.Origin, r.Reply = 7, []byte(`{"who":"Ann"}`), []byte(`"Ann"`)
	r.Events = append(r.Events, store.Event{Name: "named", Data: []byte(`{"name":"Ann"}`)})
	return r
}

// scrubbed returns the record with no content, except that a commit has one event with the given data.
func scrubbed(r store.Record, data string) store.Record {
	r.Digest, r.Origin, r.Rejection, r.Reply, r.Erased = 0, nil, nil, nil, true
	if len(r.Events) > 0 {
		r.Events = []store.Event{{Name: "erased", Data: []byte(data)}}
	}
	return r
}

// erasure scrubs records of one aggregate in the first partition.
func erasure(data string, records ...store.Record) store.Erasure {
	e := store.Erasure{Ref: records[0].Ref}
	for _, was := range records {
		e.Records = append(e.Records, store.Replacement{Was: was, Now: scrubbed(was, data)})
	}
	return e
}

func (f *fixture) erase(e store.Erasure) error { return store.EraseOne(f.Context(), f.Store, e) }

// shows requires every kind of read to agree with the first partition's log.
func (f *fixture) shows(log []store.Record) {
	require.Equal(f, log, f.log(0))
	for _, record := range log {
		own := slices.DeleteFunc(slices.Clone(log), func(other store.Record) bool { return other.Ref != record.Ref })
		history := f.load(store.Query{Ref: record.Ref, Limit: all, RequestIDs: []string{record.RequestID}})
		require.Equal(f, own, history.Records)
		require.Equal(f, withoutEvents(record), history.Decided)
		require.Equal(f, []store.Record{record}, f.tail(record.Head.Position-1, 1))
	}
}

func erasureReplacesContent(f *fixture) {
	rejected, legacy := personal("a", 2), personal("a", 1)
	rejected.Events, rejected.Reply, rejected.Rejection, legacy.Legacy = nil, nil, []byte(`{"detail":"Ann"}`), true
	log := f.add(legacy, personal("b", 1), personal("a", 2), rejected, personal("b", 2), personal("a", 300))
	f.shows(log) // which fills any cache

	e := erasure("{}", log[5], log[0], log[3])
	e.Records[0].Now.Version, e.Records[0].Now.RequestID, e.Records[0].Now.Head = 9, "ignored", store.Head{}
	require.NoError(f, f.erase(e))
	log[0], log[3], log[5] = scrubbed(log[0], "{}"), scrubbed(log[3], "{}"), scrubbed(log[5], "{}")
	f.shows(log)

	// Each part can be given a value too.
	now := log[0]
	now.Digest, now.Origin, now.Reply, now.Events = 8, []byte("{\"who\":\"\x1f\x1b\"}"), []byte("1"), slices.Repeat(now.Events, 3)
	require.NoError(f, f.erase(store.Erasure{Ref: now.Ref, Records: []store.Replacement{{Was: log[0], Now: now}}}))
	log[0] = now
	require.NoError(f, f.Store.Purge(f.Context()))
	f.shows(log)

	// An append that was decided before the erasure still holds.
	f.shows(append(log, f.put(on(log[4].Head, commit("b", 3)))...))
}

func erasedContentMayGrowAndShrink(f *fixture) {
	log := f.add(personal("a", 1), personal("b", 1), personal("a", 2), personal("b", 2))
	for _, size := range []int{100, 1, 200, 201, 100_000, 1, 5000} {
		for i := range log {
			data := `"` + strings.Repeat("x", size+i) + `"`
			require.NoError(f, f.erase(erasure(data, log[i])))
			log[i] = scrubbed(log[i], data)
		}
		f.shows(log)
	}
}

func erasureRemovesSnapshot(f *fixture) {
	const shape = 7
	records := []store.Record{commit("a", 1), commit("b", 1), commit("c", 1)}
	for i := range records {
		records[i].Snapshot = &store.Snapshot{Shape: shape, Data: []byte("Ann")}
	}
	log := f.add(records...)
	snapshot := func(i int) []byte { return f.load(store.Query{Ref: log[i].Ref, Limit: all, Shape: shape}).Snapshot }

	require.NoError(f, f.erase(erasure("{}", log[0])))
	require.NoError(f, f.erase(store.Erasure{Ref: log[1].Ref}))
	require.NoError(f, f.erase(store.Erasure{Ref: account.Ref("absent")}))
	require.ErrorIs(f, f.erase(erasure("{}", scrubbed(log[2], "1"))), store.ErrConflict)

	require.Nil(f, snapshot(0))
	require.Nil(f, snapshot(1))
	require.Equal(f, []byte("Ann"), snapshot(2), "a refused erasure changes nothing")
}

func erasureIsAllOrNone(f *fixture) {
	log := f.add(personal("a", 1), personal("a", 2), personal("b", 1))
	for name, c := range map[string]struct {
		change func(was *store.Record)
		want   error
	}{
		"digest":    {func(r *store.Record) { r.Digest++ }, store.ErrConflict},
		"origin":    {func(r *store.Record) { r.Origin = nil }, store.ErrConflict},
		"events":    {func(r *store.Record) { r.Events = r.Events[:1] }, store.ErrConflict},
		"data":      {func(r *store.Record) { r.Events = []store.Event{r.Events[0], {Name: "named", Data: []byte("{}")}} }, store.ErrConflict},
		"rejection": {func(r *store.Record) { r.Rejection = []byte("{}") }, store.ErrConflict},
		"reply":     {func(r *store.Record) { r.Reply = nil }, store.ErrConflict},
		"flag":      {func(r *store.Record) { r.Erased = true }, store.ErrConflict},
		"aggregate": {func(r *store.Record) { *r = log[2] }, store.ErrConflict},
		"token":     {func(r *store.Record) { r.Head.Token++ }, store.ErrLost},
		"position":  {func(r *store.Record) { r.Head.Position = 4 }, store.ErrLost},
	} {
		e := erasure("{}", log[0], log[1])
		c.change(&e.Records[1].Was)
		require.ErrorIs(f, f.erase(e), c.want, name)
		require.Equal(f, log, f.log(0), name)
	}

	e := erasure("{}", log[0], log[1])
	e.Records[0].Was.Digest++
	e.Records[1].Was.Head.Token++
	require.ErrorIs(f, f.erase(e), store.ErrLost, "a lost record counts before a conflict")
}

func erasuresRunInTurn(f *fixture) {
	log := f.add(personal("a", 1), personal("b", 1))
	other := on(store.Head{}, personal("c", 1))
	other.Partition = 2
	far := erasure("4", f.put(other)...)
	far.Partition = 2

	refusals, err := f.Store.Erase(f.Context(), []store.Erasure{
		far, erasure("1", log[0]), erasure("2", log[0]), erasure("3", scrubbed(log[0], "1")), erasure("5", log[1]),
	})

	require.NoError(f, err)
	require.ErrorIs(f, refusals[2], store.ErrConflict)
	require.Equal(f, make([]error, 4), slices.Delete(refusals, 2, 3))
	f.shows([]store.Record{scrubbed(log[0], "3"), scrubbed(log[1], "5")})
	require.Equal(f, []store.Record{far.Records[0].Now}, f.log(2))
}

func malformedErasureFails(f *fixture) {
	rejected := commit("a", 1)
	rejected.Events = nil
	log := f.add(personal("a", 1), rejected)
	for name, bad := range map[string]store.Erasure{
		"a wrong partition":      {Partition: partitions},
		"a position twice":       erasure("{}", log[0], log[0]),
		"no position":            erasure("{}", personal("a", 1)),
		"a commit with no event": {Ref: log[0].Ref, Records: []store.Replacement{{Was: log[0]}}},
		"a rejection with one":   {Ref: log[0].Ref, Records: []store.Replacement{{Was: log[1], Now: log[0]}}},
	} {
		_, err := f.Store.Erase(f.Context(), []store.Erasure{erasure("{}", log[0]), bad})
		require.Error(f, err, name)
		require.Equal(f, log, f.log(0), name)
	}
}

func copyKeepsErased(f *fixture) {
	record := scrubbed(commit("a", 1), "{}")
	record.Head, record.Number = store.Head{Position: 1, Token: 5}, 9
	require.NoError(f, f.appendErr(store.Append{Copy: true, Records: []store.Record{record}}))
	f.shows([]store.Record{record})
}

// erasuresLoseNoUpdate counts in one record that all writers share, and in a neighbour of each writer's own.
func erasuresLoseNoUpdate(f *fixture) {
	var records []store.Record
	for i := range 1 + writers {
		records = append(records, scrubbed(commit(strconv.Itoa(i), 1), "0"))
	}
	f.add(records...)
	count := func(position int) error {
		for {
			tail, err := store.ReadTail(f.Context(), f.Store, store.Span{After: uint64(position), Limit: 1})
			if err != nil {
				return err
			}
			n, _ := strconv.Atoi(string(tail.Records[0].Events[0].Data)) // a wrong one shows in the total
			if err := f.erase(erasure(strconv.Itoa(n+1), tail.Records[0])); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	}
	f.concurrently(func(writer, round int) error {
		return errors.Join(count(0), count(1+writer), f.appendErr(on(store.Head{}, commit(fmt.Sprint(writer, "/", round), 1))))
	})
	for i, record := range f.tail(0, 1+writers) {
		want := rounds
		if i == 0 {
			want *= writers
		}
		require.Equal(f, strconv.Itoa(want), string(record.Events[0].Data))
	}
}

func unsyncedErasureIsHidden(f *fixture) {
	was := f.add(personal("a", 1))[0]
	f.hideUntilSynced(func() error { return f.erase(erasure("{}", was)) }, map[string]visibilityCheck{
		"Tails": func() (bool, error) {
			tail, err := store.ReadTail(f.Context(), f.Store, store.Span{Limit: 1})
			return err == nil && tail.Records[0].Erased, err
		},
		"Load": func() (bool, error) {
			found, err := f.Store.Load(f.Context(), []store.Query{{Ref: was.Ref, Limit: 1}})
			return err == nil && found[0].Records[0].Erased, err
		},
	})
}

func erasureSurvivesRestarts(f *fixture) {
	var restarts []func()
	if f.Crash != nil {
		restarts = append(restarts, f.crash)
	}
	if f.Reopen != nil {
		restarts = append(restarts, f.reopen)
	}
	if len(restarts) == 0 {
		f.Skip("the store can be neither reopened nor crashed")
	}
	var log []store.Record
	for i, data := range []string{"1", `"` + strings.Repeat("x", 9000) + `"`, "2", "3"} {
		record := personal("a", int64(i+1))
		record.Snapshot = &store.Snapshot{Shape: 7, Data: []byte("Ann")}
		log = append(log, f.add(record)...)
		require.NoError(f, f.erase(erasure(data, log...)))
		for j := range log {
			log[j] = scrubbed(log[j], data)
			log[j].Snapshot = nil
		}
		restarts[i%len(restarts)]()
		require.Nil(f, f.load(store.Query{Ref: record.Ref, Limit: all, Shape: 7}).Snapshot)
		f.shows(log)
	}
}
