package console_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

func TestAnOperatorSeesWhyASagaIsParkedAndResumesIt(t *testing.T) {
	s, b := startBilling(t, "")
	s.park(issue.To("B-1", Bill{Note: "the bank refused our key"}))

	b.open("")
	b.sees(".notice.warn", "1 aggregate is parked")
	b.click(".notice.warn a")
	b.sees("tbody", "B-1", "billing/collect at version 1, 1 commit held", "the bank refused our key")
	b.click("tbody .ref a")
	b.sees("main", "Parked by billing/collect", "the bank refused our key", `"status": "open"`)
	b.click(`[aria-label="Resume B-1"]`)
	b.sees("main", `"status": "settled"`, "version 2")
	b.click(`nav a[href="#/parked"]`)
	b.sees("main", "Nothing is parked")
}

func TestSkipAsksFirstAndTakesOnlyWhatIsSelected(t *testing.T) {
	s, b := startBilling(t, "")
	s.park(issue.To("B-1", Bill{}), issue.To("B-2", Bill{}), issue.To("B-3", Bill{}), issue.To("B-1", Bill{}).ForTenant("acme"))

	b.open("parked")
	b.click(`[aria-label="Skip all that are parked"]`)
	b.sees("dialog[open]", "Skip 4 aggregates?", "There is no filter.")
	b.do(chromedp.KeyEvent(kb.Enter), chromedp.WaitNotPresent(chromedp.CSS("dialog"))) // Cancel has the focus

	b.click(`[aria-label="Select B-2"]`)
	b.click(`[aria-label="Select B-3"]`)
	b.click(`[aria-label="Skip 2 aggregates"]`)
	b.click("dialog .danger")
	b.sees("output", "Skipped 2 aggregates.")
	b.sees("main", "2 on this page", "billing/bill in acme")

	b.click(`[aria-label="Resume all that are parked"]`)
	b.sees("output", "Resuming 2 aggregates.")
	b.sees("main", "Nothing is parked")
	for query, status := range map[string]string{"id=B-1": "settled", "id=B-1&tenant=acme": "settled", "id=B-2": "open"} {
		b.open("aggregate?aggregate=billing/bill&" + query)
		b.sees("main", `"status": "`+status+`"`)
	}
	b.open("aggregate?aggregate=billing/bill&id=B-3")
	b.sees("li.decision", "Skipped billing/collect, by ", "127.0.0.1")
}

func TestResumingAllKeepsToTheFilterAndPassesThePage(t *testing.T) {
	s, b := startBilling(t, "")
	var requests []domain.Request
	for i := range 103 {
		requests = append(requests, issue.To(fmt.Sprint("B-", i), Bill{}))
	}
	s.park(requests...)

	b.open("parked")
	b.typeInto("id", " B-7 "+kb.Enter)
	b.click(`[aria-label="Resume all that match the filter"]`)
	b.sees("output", "Resuming 1 aggregate.")
	b.sees("main", "Nothing that is parked matches")

	b.open("parked")
	b.sees("main", "100 on this page")
	b.click(".pager a")
	b.sees("main", "2 on this page", "First page")
	b.click(`[aria-label="Resume all that are parked"]`)
	b.sees("output", "Resuming 102 aggregates.")
}

func TestARefreshKeepsFocusAndTypedText(t *testing.T) {
	s, b := startBilling(t, "")
	s.park(issue.To("B-1", Bill{}))

	b.open("parked")
	b.typeInto("search", "half a wo")
	b.click(`[aria-label="Select B-1"]`)
	s.park(issue.To("A-1", Bill{}), issue.To("C-1", Bill{}))
	b.sees("tbody", "A-1", "B-1", "C-1")
	assert.Equal(t, "Select B-1", evaluate[string](b, `document.querySelector(":checked:focus").ariaLabel`))
	assert.Equal(t, "half a wo", evaluate[string](b, `document.querySelector("[name=search]").value`))
}

func TestActionsTakeJustWhatTheOperatorSaw(t *testing.T) {
	s, b := startBilling(t, "")
	const refused = "the bank answered 403 Forbidden to sales.order/(0)/17@1"
	const shown = "the bank answered 403 Forbidden to sales.order/17@1" // without the default tenant
	s.park(issue.To("B-1", Bill{Note: refused}), issue.To("B-2", Bill{Note: refused}), issue.To("other", Bill{Note: "no funds"}))

	b.step("a search finds a word of the reason", func(t *testing.T) {
		for _, words := range []string{"403", "forbidden BANK"} {
			b.open("parked")
			b.typeInto("search", words+kb.Enter)
			b.sees("main", "2 on this page", shown)
			assert.NotContains(t, b.text("tbody"), "other")
		}
	})

	b.step("going back closes the dialog", func(t *testing.T) {
		b.click(`[aria-label="Skip all that match the filter"]`)
		b.sees("dialog[open]", "Skip")
		evaluate[int](b, `history.back(), 0`)
		b.sees("main", "3 on this page")
		assert.Zero(t, evaluate[int](b, `document.querySelectorAll("dialog").length`))
	})

	b.step("the dialog names its filter and count", func(*testing.T) {
		b.open("parked?search=403")
		b.click(`[aria-label="Skip all that match the filter"]`)
		b.sees("dialog[open]", "Skip 2 aggregates?", "The filter is search “403”.")
	})

	b.step("what parks meanwhile is not skipped", func(*testing.T) {
		for i := range 5 {
			s.park(issue.To(fmt.Sprint("late-", i), Bill{Note: refused}))
		}
		b.sees("main", "7 on this page")
		b.click("dialog .danger")
		b.sees("output", "Skipped 2 aggregates.")
		b.sees("main", "5 on this page")
	})

	b.step("the focus stays in the list", func(t *testing.T) {
		b.click(`[aria-label="Skip late-0"]`)
		b.click("dialog button")
		b.await(`!document.querySelector("dialog") && document.activeElement.ariaLabel === "Skip late-0"`)
		b.click(`[aria-label="Skip late-0"]`)
		b.click("dialog .danger")
		b.sees("main", "4 on this page")
		assert.Equal(t, "card", evaluate[string](b, `document.activeElement.className`))
	})

	b.step("a resume that fails shows its attempt", func(t *testing.T) {
		s.bankIsDown.Store(true)
		defer s.bankIsDown.Store(false)
		b.open("parked?id=other")
		for _, attempt := range []string{"Attempt 2, at ", "Attempt 3, at "} {
			b.click(`[aria-label="Resume other"]`)
			b.sees("tbody", "Failed again", attempt)
		}
		assert.Regexp(t, `at \d\d:\d\d:\d\d`, b.text("tbody"))
	})

	b.step("a double click is one request", func(t *testing.T) {
		b.open("parked")
		b.sees("main", "5 on this page")
		// The second half comes at once, or when the next row has moved under the pointer.
		const click = `document.querySelector("tbody .actions button").dispatchEvent(new MouseEvent("click", {detail: %d}));`
		evaluate[bool](b, `window.posts = 0; { const send = fetch; window.fetch = (url, init) => (posts += init.method === "POST", send(url, init)) };`+
			fmt.Sprintf(click+click, 1, 1))
		b.sees("main", "4 on this page")
		b.await(`!document.querySelector("[aria-disabled]")`)
		evaluate[bool](b, fmt.Sprintf(click, 2))
		b.sees(".toast.good", "Resuming 1 aggregate.")
		assert.Equal(t, 1, evaluate[int](b, `new Promise((done) => setTimeout(() => done(posts)))`, chromedp.EvalAwaitPromise))
	})

	b.step("skips are listed", func(*testing.T) {
		b.click(`nav a[href="#/skips"]`)
		b.sees("tbody", "B-1", "B-2", "late-0", "billing/collect at version 1", shown, "by anonymous at 127.0.0.1")
	})
	b.click("tbody a.version")
	b.sees(".decision[aria-current]", "Skipped billing/collect", shown)
}

func TestSkipIsRefusedIfMoreIsHeldThanWasShown(t *testing.T) {
	s, b := startBilling(t, "", func(c *troupe.Config) {
		c.Sagas = []*saga.Saga{saga.New("billing", "collect", saga.On(amended, func(context.Context, *saga.Run, Bill) error {
			return saga.Unrecoverable(errors.New("no"))
		}))}
	})
	_, err := s.node.Send(t.Context(), issue.To("B-1", Bill{}))
	require.NoError(t, err)
	s.park(amend.To("B-1", Bill{}))

	b.open("parked")
	b.click(`[aria-label="Skip B-1"]`)
	b.sees("dialog[open]", "Skip B-1?")
	s.park(amend.To("B-1", Bill{}))
	b.sees("tbody", "2 commits held")
	b.click("dialog .danger")
	b.sees("output", "Skipped 0 aggregates.", "B-1: it has changed since it was shown")
}
