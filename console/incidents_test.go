package console_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/postgres"
)

// The charts of the overview.
const (
	throughputCard = ".thirds .card:nth-child(1)"
	latencyCard    = ".thirds .card:nth-child(2)"
	lagCard        = ".thirds .card:nth-child(3)"
)

// load sends commands until the test ends, whatever becomes of them.
func (s *billing) load() {
	var sending sync.WaitGroup
	s.t.Cleanup(sending.Wait)
	sending.Go(func() {
		for i, pace := 0, time.Tick(10*time.Millisecond); s.t.Context().Err() == nil; i++ {
			<-pace
			ctx, cancel := context.WithTimeout(s.t.Context(), 100*time.Millisecond)
			_, _ = s.node.Send(ctx, issue.To(fmt.Sprint("load-", i), Bill{}))
			cancel()
		}
	})
}

func TestOnPostgreSQL(t *testing.T) {
	server := pgtest.Own(t)
	ledger := saga.NewSQLProjection("billing", "ledger", saga.Write(issued, func(context.Context, pgx.Tx, saga.Cause, Bill) error { return nil }))
	s, b := startBilling(t, "", func(c *troupe.Config) {
		database, err := postgres.Open(t.Context(), server.URL(), postgres.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, database.Close()) })
		c.Store, c.Projections = database, append(c.Projections, ledger)
	})
	b.mayLog = regexp.MustCompile(`^Failed to load resource`)

	b.step("a SQL projection has no rebuild", func(t *testing.T) {
		b.open("projections")
		b.sees("tbody tr:nth-child(2)", "billing/notes", "Rebuild")
		b.sees("tbody tr", "billing/ledger")
		assert.NotContains(t, b.text("tbody tr"), "Rebuild")
	})

	b.step("a stopped database raises an alarm", func(t *testing.T) {
		s.load()
		b.open("")
		b.sees(".status", "Live")
		b.sees(latencyCard+" dd", "s")
		require.NoError(t, server.Crash())
		b.sees("main > :first-child [role=alert]", "This node cannot read its store")
		b.sees(".status.bad", "Store down")
		for _, card := range []string{latencyCard, lagCard, ".halves .card:last-child"} {
			b.sees(card, "Out of date: as of")
			assert.Equal(t, "0.5", evaluate[string](b, fmt.Sprintf(`getComputedStyle(document.querySelector(%q)).opacity`, card+" > :last-child")))
		}

		b.do(chromedp.EmulateViewport(360, 700))
		assert.True(t, evaluate[bool](b, `scrollTo(0, 9999), scrollY > 700 && document.querySelector(".outage").getBoundingClientRect().top >= 0`),
			"on a phone, the alarm stays in sight")
	})

	b.step("a page that is opened meanwhile has it too", func(t *testing.T) {
		b.open("parked")
		b.sees(".outage", "This node cannot read its store")
		require.NoError(t, server.Resume(t.Context()))
		b.sees(".status", "Live")
		b.await(`!document.querySelector(".outage, .stale")`)
	})
}

func TestWhenTheStoreMisbehaves(t *testing.T) {
	var faulty *rig.Store
	s, b := startBilling(t, "", func(c *troupe.Config) {
		faulty = rig.New(t).Wrap(c.Store)
		c.Store = faulty
	})
	s.load()
	b.open("")
	b.sees(latencyCard+" dd", "s")

	b.step("a chart forgets the pointer", func(t *testing.T) {
		evaluate[bool](b, `document.querySelector(".chart svg").dispatchEvent(new PointerEvent("pointermove", {clientX: 0}))`)
		b.await(`document.querySelector(".cursor")`)
		b.click(`nav a[href="#/timers"]`)
		b.sees("h1", "Timers")
		b.click(`nav a[href="#/"]`)
		b.sees("h1", "Overview")
		assert.Contains(t, b.text(throughputCard+" .aside"), "commands a second", "it has the time of an old sample")
	})

	b.step("failing writes have no latency", func(*testing.T) {
		faulty.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Append" {
				return store.ErrUnavailable
			}
			return call()
		})
		b.sees(".outage", "Most commands fail")
		b.sees(latencyCard+" dd", "–")
		faulty.Intercept(nil)
		b.sees(".status", "Live")
	})

	b.step("a store that hangs raises the alarm", func(*testing.T) {
		released := make(chan struct{})
		evaluate[int](b, `delays[4000] = 1500`)
		faulty.Intercept(func(ctx context.Context, _ string, call func() error) error {
			select {
			case <-released:
			case <-ctx.Done():
			}
			return call()
		})
		defer close(released)
		b.sees(".outage", "This node cannot read its store")
		b.sees(lagCard, "Out of date")
	})
}

func TestALostNodeIsRememberedAndOneThatLeftIsNot(t *testing.T) {
	s, b := startBilling(t, "", func(c *troupe.Config) { c.Timeouts.Probe = 100 * time.Millisecond })
	killed, err := troupe.Start(t.Context(), s.config)
	require.NoError(t, err)
	stopped := s.addNode()
	b.open("")
	b.sees(".halves", "64 on 3 nodes")

	b.step("lost node", func(t *testing.T) {
		require.NoError(t, stopped.Stop(t.Context()))
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		_ = killed.Stop(ended) // with no time for a word to its peers
		b.sees(".halves", "64 on 1 node")
		b.open("timers")
		b.sees("main", killed.Addresses().Internal+" was lost")
		assert.NotContains(t, b.text("main"), stopped.Addresses().Internal)
	})
	b.click(".notice.bad button")
	b.await(`!document.querySelector(".notice.bad")`)
}

func TestEachViewSaysWhatIsParked(t *testing.T) {
	var fails atomic.Bool
	var gate sync.RWMutex
	fragile := saga.NewProjection("billing", "fragile", saga.Project(issued, func(*saga.Rows[string], Bill) error {
		gate.RLock()
		defer gate.RUnlock()
		if fails.Load() {
			return saga.Unrecoverable(errors.New("no room"))
		}
		return nil
	}))
	s, b := startBilling(t, "", func(c *troupe.Config) {
		c.Projections, c.Subscriptions.Attempts = []saga.AnyProjection{fragile}, 1
		plant(t, c.Store, store.Record{
			Ref: bill.Ref("old"), Version: 1, Time: time.Now().Add(-72 * time.Hour).UnixMilli(), Command: "issue", CommandID: "old", RequestID: "old",
			Events: []store.Event{{Name: "issued", Data: []byte(`{"status":"","note":"","serial":0}`)}},
		})
	})

	b.step("a timer that fails", func(*testing.T) {
		s.send(amend.To("old", Bill{Note: remindNow}))
		b.open("timers")
		b.sees("main", "wow/timers has parked 1 aggregate", "No other timer is pending")
	})
	b.click(".notice.warn a")
	b.sees("tbody", "old", "1 timer held")

	b.step("a rebuild is no lag", func(t *testing.T) {
		b.open("projections")
		b.sees("tbody", "Serving", "2 of 2 records")
		gate.Lock()
		defer gate.Unlock()
		fails.Store(true)
		b.click("tbody button")
		b.click("dialog .danger")
		b.sees("tbody", "Rebuilding")
		assert.Equal(t, "Rebuild", evaluate[string](b, `document.activeElement.textContent`), "the button keeps the focus")
		b.open("")
		b.sees(".halves", "billing/fragile@1.1")
		assert.NotRegexp(t, `\d d`, b.text(lagCard)+b.text(".halves"), "the log's age shows as lag")
		b.sees(".halves", "Rebuilding")
	})

	b.step("a rebuild that has parked", func(*testing.T) {
		b.open("projections")
		b.sees("tbody", "Rebuild held up", "The rebuild has parked 1 aggregate")
	})
	b.click("tbody .muted a")
	b.sees("tbody", "billing/fragile@1.1", "no room")
	fails.Store(false)
	b.click(`[aria-label="Resume old"]`)
	b.sees("main", "Nothing that is parked matches")

	b.step("served rows that lack a commit", func(*testing.T) {
		b.open("projections")
		b.sees("tbody", "Out of order")
		fails.Store(true)
		s.send(issue.To("new", Bill{}))
		b.sees("tbody", "Incomplete", "The served rows lack the commits of 1 aggregate")
		b.click(`tbody a[href^="#/rows"]`)
		b.sees(".notice.warn", "The rows lack their commits")
	})
}

// plant appends records of one aggregate, as if they had been decided long ago.
func plant(t *testing.T, in store.Store, records ...store.Record) {
	t.Helper()
	results, err := in.Append(t.Context(), []store.Append{{Partition: store.PartitionOf(records[0].Ref, in.Info().Partitions), Token: 1, Records: records}})
	require.NoError(t, err)
	require.NoError(t, results[0].Err)
}
