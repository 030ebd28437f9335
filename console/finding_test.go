package console_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

func TestAChainIsFoundAtAnyAgeAndSize(t *testing.T) {
	began := time.Now().Add(-72 * time.Hour).Truncate(time.Second)
	_, b := startBilling(t, "", func(c *troupe.Config) {
		// One more than a search takes at once, each caused by the first.
		records := []store.Record{{
			Ref: bill.Ref("old"), Version: 1, Time: began.UnixMilli(), Command: "amend", CommandID: "chain", RequestID: "first",
			Events: []store.Event{{Name: "amended", Data: []byte(`{"status":"","note":"","serial":0}`)}},
		}}
		for i := range 1000 {
			records = append(records, store.Record{
				Ref: bill.Ref("old"), Version: 1, Time: began.UnixMilli(), Command: "settle", CommandID: fmt.Sprint(i), RequestID: fmt.Sprint(i),
				Origin: []byte(`{"correlationId":"chain","causationId":"billing.bill/(0)/old@1"}`),
			})
		}
		plant(t, c.Store, records...)
		plant(t, c.Store, store.Record{
			Ref: bill.Ref("called"), Time: began.UnixMilli(), Command: "settle", CommandID: "call", RequestID: "call",
			Origin: []byte(`{"correlationId":"from-sales","causationId":"sales.order/(0)/17@1"}`),
		})
	})
	_, err := chromedp.Call(b.tab, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "America/St_Johns"})
	require.NoError(t, err)
	searchedFrom := `new URL(performance.getEntriesByType("resource").findLast((r) => r.name.includes("caused")).name).searchParams.get("since")`

	var printed string
	b.step("by its id alone", func(t *testing.T) {
		b.open("request")
		b.typeInto("correlationId", "from-sales"+kb.Enter)
		b.sees(".card", "1 command", "called")
		assert.NotContains(t, evaluate[string](b, `document.body.textContent`), domain.DefaultTenant)
	})

	b.step("by the value that the page gives", func(t *testing.T) {
		b.open("request?aggregate=billing/bill&id=called&requestId=call")
		b.sees(".card", "1 command")
		reference := b.text(".reference")
		printed = b.text(".card > footer div:nth-child(2) dd")
		b.click(`nav a[href="#/request"]`)
		b.typeInto("correlationId", reference+kb.Enter)
		b.sees(".card", "1 command", "called")
		assert.Equal(t, began.UTC().Format(time.RFC3339), evaluate[string](b, searchedFrom))
	})

	b.step("since a time that the page prints", func(t *testing.T) {
		b.click(`nav a[href="#/request"]`)
		b.typeInto("correlationId", "another")
		b.typeInto("since", printed+kb.Enter)
		b.sees(".card", "Nothing was found")
		assert.Equal(t, began.UTC().Format("2006-01-02T15:04:05.000Z"), evaluate[string](b, searchedFrom))

		got := evaluate[[]string](b, `Promise.all([import("./lib/format.js"), import("./lib/times.js")]).then(([{clock, relative}, {parseTime}]) => {
			const at = (minutes) => new Date(Date.now() + 60_000 * minutes);
			const age = (text) => String(Math.round((Date.now() - Date.parse(parseTime(text))) / 60_000));
			return [relative(at(119.5)), relative(at(-120.5)), age(clock(at(-90))), age(relative(at(-90.5)))];
		})`, chromedp.EvalAwaitPromise)
		assert.Equal(t, []string{"in 1 h 59 min", "2 h ago", "90", "92"}, got)
	})

	b.step("in two parts", func(t *testing.T) {
		evaluate[any](b, `delays = {}, location.hash = "#/request?correlationId=chain"`) // each poll draws the whole tree again
		b.click(".notice.info button")
		b.sees(".card h2", "1,001 commands")
		assert.Equal(t, 1000, evaluate[int](b, `document.querySelectorAll(".decision .decision").length`), "the parts make one tree")
		assert.Zero(t, evaluate[int](b, `document.querySelectorAll(".notice").length`))
	})
}

type noted struct {
	Note   string `json:"note"`
	Serial uint64 `json:"serial"`
}

func TestThingsAreFoundWithoutTheirIDs(t *testing.T) {
	serial := domain.NewField("serial", func(row noted) uint64 { return row.Serial })
	register := saga.NewProjection("billing", "register", saga.Project(issued, func(rows *saga.Rows[noted], e Bill) error {
		rows.Put(rows.Source.ID, noted{e.Note, e.Serial})
		return nil
	})).WithIndexes(domain.NewIndex("by-serial", serial))
	s, b := startBilling(t, "", func(c *troupe.Config) { c.Projections = []saga.AnyProjection{register} })
	b.mayLog = regexp.MustCompile(`status of 40[04]`)
	for id, serial := range map[string]uint64{"B-1": 30, "B-2": 4, "B-3": 200} {
		s.issue(issue.To(id, Bill{Note: "<b>rent</b>", Serial: serial}))
	}
	s.issue(issue.To("A-1", Bill{}).ForTenant("acme"))
	for i := range 248 {
		s.send(amend.To("B-1", Bill{Note: fmt.Sprint("note ", i+3)}))
	}
	names := func(selector string) string {
		return strings.Join(evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.innerText)`, selector)), " ")
	}

	b.step("aggregates by kind", func(t *testing.T) {
		b.open("aggregate")
		b.sees("tbody", "B-2", "B-3", "A-1", "in acme")
		b.sees("tbody tr", "B-1", "amend, version 250")
		assert.NotContains(t, b.text("main"), domain.DefaultTenant)
	})

	b.step("the newest commit is first", func(*testing.T) {
		b.click("tbody .ref a")
		b.sees(".decision", "version 250")
		b.click(".pager a")
		b.sees(".decision", "version 150")
	})

	b.step("a link opens its version", func(*testing.T) {
		b.open("aggregate?aggregate=billing/bill&id=B-1&version=17")
		b.sees(".decision", "version 17", `"note": "note 17"`)
	})
	b.open("aggregate?aggregate=billing/bill&id=nobody")
	b.sees(".empty", `there is no billing/bill "nobody"`)
	assert.NotContains(t, b.text("main"), domain.DefaultTenant)

	b.step("rows by index", func(t *testing.T) {
		b.open("projections")
		b.click(`tbody a[href^="#/rows"]`)
		b.sees("tbody", "B-1", "B-2", "B-3", "<b>rent</b>")
		b.click(".tabs a:last-child")
		b.typeInto(`"serial.gte"`, "5"+kb.Enter)
		b.await(`location.hash.includes("gte=5") && document.querySelectorAll("tbody tr").length === 2`)
		assert.Equal(t, "B-1 B-3", names("tbody strong"))
		b.click(".card > header a")
		b.sees(".card h2", "Descending")
		assert.Equal(t, "B-3 B-1", names("tbody strong"))
	})
	b.open("rows?projection=billing/register&tenant=acme")
	b.sees("tbody", "A-1")
	b.open("rows?projection=billing/register&index=by-serial&serial.eq=many")
	b.sees(".empty", `"many" is not a number`)
}
