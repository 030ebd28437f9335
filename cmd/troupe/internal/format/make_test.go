package format_test

import (
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/anystore"
)

var makeSamples = flag.Bool("make-samples", false, "write the samples of this build's format, unless they exist")

const (
	partitions = 4
	// longHistory is beyond a snapshot, and beyond the version from which each store keys request ids.
	longHistory = 300
	// The crowd's records share the long history's partition, and make Pebble seal it into a segment.
	crowd, crowdHistory = 32, 250

	unusualID   = "Zoë 100% 'ü'"
	unusualMemo = "<\"é\\\n\u001e😀>"
	aboveDouble = 1<<53 + 1
	traceParent = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"
	hour        = 60 * 60
	centuries   = 250 * 365 * 24 * hour
)

// decisions are requests in the samples, in order, and what came of each.
var decisions = []struct {
	request   domain.Request
	version   int64
	rejection error
}{
	{open.To("ann", Entry{Pence: 1000, Memo: "salary"}), 1, nil},
	{open.To("bob", Entry{Pence: 5}), 1, nil},
	{open.To("ann", Entry{Pence: 7, Memo: "salary"}).ForTenant("acme"), 1, nil},
	{open.To(unusualID, Entry{Pence: aboveDouble, Memo: unusualMemo}), 1, nil},
	{open.With(Entry{Pence: 3}), 1, nil},
	{credit.To("ann", Entry{}), 1, nil},
	{send.To("ann", Entry{Pence: 5000, To: "bob"}), 1, errOverdrawn},
	{credit.To("ann", Entry{Pence: 1}).Expecting(9), 1, domain.ErrVersionMismatch},
	{open.To("ann", Entry{Pence: 1}), 1, domain.ErrExists},
	{credit.To("nobody", Entry{Pence: 1}), 0, domain.ErrNotFound},
	{send.To("ann", Entry{Pence: 100, To: "bob"}).WaitFor(domain.Handled("bank", "transfers")), 2, nil},
	{send.To("ann", Entry{Pence: 200, To: "nobody"}).WaitFor(domain.Handled("bank", "transfers")), 3, nil},
	{remind.To("bob", Reminder{"fired", 1}), 3, nil},
	{remind.To("ann", Reminder{"cancelled", hour}), 5, nil},
	{remind.To("ann", Reminder{"cancelled", 0}), 6, nil},
	{remind.To("ann", Reminder{"overdue", 2 * hour}), 7, nil},
	{remind.To("ann", Reminder{"overdue", hour}), 8, nil},
	{remind.To("ann", Reminder{"pending", centuries}), 9, nil},
}

// decide sends the decisions, for the first time or again.
func (n *node) decide(again bool) {
	for i, d := range decisions {
		result, err := n.Send(n.t.Context(), d.request.WithRequestID(fmt.Sprint("decision-", i)))
		require.ErrorIs(n.t, err, d.rejection, "decision %d", i)
		require.Equal(n.t, d.version, result.Version, "decision %d", i)
		require.Equal(n.t, again, result.Duplicate, "decision %d", i)
	}
}

// openOwned sends a request with all that an origin can hold of its sender, and returns the answer.
func (n *node) openOwned() string {
	request := httptest.NewRequestWithContext(n.t.Context(), http.MethodPost, "/bank/account/owned/open", strings.NewReader(`{"pence": 9}`))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Wow-Request-Id": {"owned"}, "Traceparent": {traceParent}}
	answer := httptest.NewRecorder()
	n.Handler().ServeHTTP(answer, request)
	return answer.Body.String()
}

// step is the request that makes a version of a history.
func step(id string, version int) domain.Request {
	command := credit
	if version == 1 {
		command = open
	}
	return command.To(id, Entry{Pence: 1}).WithRequestID(fmt.Sprint(version))
}

func crowdIDs() (ids []string) {
	for i := 0; len(ids) < crowd; i++ {
		if id := fmt.Sprint("c", i); store.PartitionOf(account.Ref(id), partitions) == store.PartitionOf(account.Ref("long"), partitions) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Each sample is made on the clock of a bubble, which starts in the year 2000. So what
// was due later is overdue wherever it is opened, and a sleep lets all else finish.
func TestMakeSamples(t *testing.T) {
	if !*makeSamples {
		t.Skip("it needs -make-samples")
	}
	samples := filepath.Join("testdata", fmt.Sprint(store.Format))
	require.NoError(t, os.Mkdir(samples, 0o755), "a sample is never replaced")
	save := func(name string, content []byte) {
		require.NoError(t, os.WriteFile(filepath.Join(samples, name), content, 0o644))
	}

	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s := openStore(t, dir)
		writeHistories(t, s, crowdIDs())
		require.NoError(t, s.Close()) // which leaves all that in tables
		cursor := writeTheRest(t, openStore(t, dir))
		require.NoError(t, os.CopyFS(filepath.Join(samples, "pebble"), os.DirFS(dir))) // as a crash leaves it
		save("pebble.cursor", []byte(cursor))
	})

	dir = t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s := openStore(t, dir)
		writeHistories(t, s, nil)
		save("mongo.cursor", []byte(writeTheRest(t, s)))
	})
	save("mongo.jsonl", mongoSampleOf(t, dir))

	url := pgtest.Database(t)
	require.NoError(t, pgtest.Exec(t.Context(), url, ledgerTable))
	synctest.Test(t, func(t *testing.T) {
		s := openStore(t, url)
		writeHistories(t, s, nil)
		save("postgres.cursor", []byte(writeTheRest(t, s)))
	})
	dump, err := pgtest.Dump(t.Context(), url)
	require.NoError(t, err)
	save("postgres.sql", []byte(dump))
}

func openStore(t *testing.T, location string) store.Store {
	s, err := anystore.Open(t.Context(), location, anystore.Options{Partitions: partitions, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func settle() { time.Sleep(3 * time.Second) }

func writeHistories(t *testing.T, s store.Store, crowd []string) {
	n := start(t, s, true)
	for version := 1; version <= longHistory; version++ {
		n.must(step("long", version))
	}
	var senders errgroup.Group
	for _, id := range crowd {
		senders.Go(func() (err error) {
			for version := 1; version <= crowdHistory && err == nil; version++ {
				_, err = n.Send(t.Context(), step(id, version))
			}
			return err
		})
	}
	require.NoError(t, senders.Wait())
	require.NoError(t, n.Rebuild(t.Context(), "bank/memos"))
	settle()
	n.stop()
}

// writeTheRest leaves work of every kind unfinished, and returns a cursor of the feed.
func writeTheRest(t *testing.T, s store.Store) domain.FeedCursor {
	n := start(t, s, true)
	cursor := n.writeTheClub()
	n.decide(false)
	require.Contains(t, n.openOwned(), `"status":"succeeded"`)
	for _, id := range []string{"payer", "refunded", "hanging", "sleeper"} {
		n.must(open.To(id, Entry{Pence: 100}))
	}
	for _, request := range []domain.Request{
		send.To("payer", Entry{Pence: 10, To: "bob", Memo: fails}),
		send.To("payer", Entry{Pence: 20, To: "bob"}), // which is held behind it
		send.To("refunded", Entry{Pence: 30, To: "nobody", Memo: fails}),
		remind.To("sleeper", Reminder{fails, 1}),
		open.To("poisoner", Entry{Pence: 50, Memo: poisons}),
		open.To("giver", Entry{Pence: 1, To: "latecomer"}),
	} {
		n.must(request)
	}
	settle()
	require.NoError(t, n.Resume(t.Context(), "bank/gifts", account.Ref("giver"))) // to be rejected again, under a new id
	require.NoError(t, n.Rebuild(t.Context(), "bank/memos"))                      // which cannot end while one is parked
	n.must(send.To("hanging", Entry{Pence: 40, To: "bob", Memo: hangs}))
	n.must(send.To("poisoner", Entry{To: "bob", Memo: fails})) // which is parked beyond the checkpoint that the other holds back
	settle()
	n.stop()
	settle()
	return cursor
}
