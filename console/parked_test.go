package console_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe/domain"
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
	b.sees("dialog[open]", "Skip all that are parked?")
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
	b.sees("main", "Nothing here is parked")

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
	b.typeInto("code", "half a wo")
	b.click(`[aria-label="Select B-1"]`)
	s.park(issue.To("A-1", Bill{}), issue.To("C-1", Bill{}))
	b.sees("tbody", "A-1", "B-1", "C-1")
	assert.Equal(t, "Select B-1", evaluate[string](b, `document.querySelector(":checked:focus").ariaLabel`))
	assert.Equal(t, "half a wo", evaluate[string](b, `document.querySelector("[name=code]").value`))
}
