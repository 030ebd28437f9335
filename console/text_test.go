package console_test

import (
	"math"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMarkupInAnIDOrAnErrorShowsAsText(t *testing.T) {
	const id, note = `<img src=x class=injected> "é" ?&#%20+`, `<b class=injected>declined</b> &amp; <script>document.body.remove()</script>`
	s, b := startBilling(t, "")
	s.park(issue.To(id, Bill{Note: note}))
	showsAsText := func(selector string, texts ...string) {
		t.Helper()
		b.sees(selector, texts...)
		assert.Zero(t, evaluate[int](b, `document.querySelectorAll(".injected").length`))
	}

	b.open("timers")
	showsAsText("tbody", id)
	b.open("parked")
	showsAsText("tbody", id, note)
	b.click("tbody button.quiet")
	showsAsText("dialog", id)
	b.click("dialog button")

	b.click("tbody .ref a")
	showsAsText("h1", id)
	showsAsText(".notice", note)
	showsAsText(".card > .json", note)
	b.click(".notice .primary")
	b.sees("main", "version 2")
	_, err := s.node.Send(t.Context(), settle.To(id, none{}).WithRequestID("again"))
	require.ErrorIs(t, err, errSettled)
	showsAsText(".decision.bad", note)
	b.click(".decision:last-child .aside a")
	showsAsText(".decisions .decisions", id)

	b.mayLog = regexp.MustCompile("TrustedHTML")
	refusal := evaluate[string](b, `try { document.body.innerHTML = "<b>"; "none" } catch (error) { error.name }`)
	assert.Equal(t, "TypeError", refusal, "the page's policy forbids making markup of a string")
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	s, b := startBilling(t, "")
	s.issue(issue.To("B-1", Bill{Serial: math.MaxUint64, Amount: []byte("0.12345678901234567890120")}))

	b.open("aggregate?aggregate=billing/bill&id=B-1")
	b.click(".decision:last-child summary")
	for _, place := range []string{".card > .json", ".decision:last-child .json"} {
		b.sees(place, `"serial": 18446744073709551615`, `"amount": 0.12345678901234567890120`)
	}
}
