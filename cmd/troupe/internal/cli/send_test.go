package cli_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/cmd/troupe/internal/send"
	"github.com/troupe/troupe/internal/base/strictjson/jsontest"
	"github.com/troupe/troupe/internal/harness/rig"
)

func sendText(ctx context.Context, url, text string, flags ...string) ran {
	return runWith(ctx, strings.NewReader(text), append([]string{"send", "-", "--url", url}, flags...)...)
}

// results sends lines, and returns what became of each.
func results(t *testing.T, url string, code int, lines []string, flags ...string) []send.Result {
	t.Helper()
	all := decode[send.Result](t, sendText(t.Context(), url, strings.Join(lines, "\n"), append(flags, "--json")...).ended(t, code).out)
	return all[:len(all)-1] // without the summary
}

func outcomes(results []send.Result) string {
	var names []string
	for _, r := range results {
		names = append(names, string(r.Outcome))
	}
	return strings.Join(names, ", ")
}

func oneNode(t *testing.T) *rig.Node {
	t.Helper()
	b := newBank(t)
	return b.start(b.Store, rig.Alone)
}

func TestSendSumsUpAndChangesNothingASecondTime(t *testing.T) {
	node := oneNode(t)
	file := filepath.Join(t.TempDir(), "steps.jsonl")
	lines := []string{add("ann", "a", 5), add("bob", "a", 1), add("ann", "b", -9), "", add("ann", "a", 5), add("ann", "c", -2)}
	require.NoError(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o600))

	first := run(t, 3, "send", "--url", publicURL(node), file)
	require.Empty(t, first.notes)
	require.Equal(t, `line 3: rejected: bank/counter ann: bank.counter.negative: only 5 left
OUTCOME    COUNT  LINES
committed  3      1-2, 6
duplicate  1      5
rejected   1      3
failed     0      -
unsent     0      -
Lines: 5. Repeats of what was decided before: 1.
`, first.out)
	require.Contains(t, run(t, 3, "send", "--url", publicURL(node), file, "--json").out,
		`{"summary":{"committed":0,"complete":true,"duplicate":4,"failed":0,"lines":5,"rejected":1,"repeats":5,"unsent":0}}`)
	require.EqualValues(t, 3, node.Total("ann"))
}

func TestSendKeepsEachAggregatesOrderOnSeveralNodes(t *testing.T) {
	service := rig.New(t).Service("bank", 2, nil)
	var lines []string
	for i := range 600 {
		lines = append(lines, add(fmt.Sprint("c", i%7), fmt.Sprint(i), 1))
	}
	for i, r := range results(t, publicURL(service.Nodes[0])+","+publicURL(service.Nodes[1]), 0, lines) {
		require.Equal(t, []any{i + 1, send.Committed, int64(i/7 + 1)}, []any{r.Line, r.Outcome, r.Version})
	}
	require.Equal(t, len(lines), service.Stored(service.Store))
}

func TestSendReadsFilesAsTheyAreSaved(t *testing.T) {
	node := oneNode(t)
	line := `{"aggregate":"bank/counter","id":"zoë","command":"add","body":{"by":1,"text":"£"}}`
	clean := line + "\n" + line + "\n"
	encoded := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, mark).NewEncoder().String(clean)
		require.NoError(t, err)
		return text
	}
	require.Contains(t, sendText(t.Context(), publicURL(node), clean).ended(t, 1).out, "name a --batch")
	require.Contains(t, sendText(t.Context(), publicURL(node), clean, "--batch", "may").ended(t, 0).out, "committed  2 ")
	for _, text := range []string{
		clean, "\uFEFF" + clean, "\uFEFF" + line + "\n\uFEFF" + line, line + "\r\n" + line + "\r\n", "\n \t\n" + line + "\n\r\n" + line + "\n\n",
		encoded(unicode.LittleEndian, unicode.UseBOM), encoded(unicode.BigEndian, unicode.UseBOM),
		strings.ReplaceAll(clean, `{"by":1,"text":"£"}`, `{ "text": "\u00a3", "by": 1 }`),
	} {
		require.Contains(t, sendText(t.Context(), publicURL(node), text, "--batch", "may").ended(t, 0).out, "duplicate  2 ", "%q", text)
	}
	require.Contains(t, sendText(t.Context(), publicURL(node), encoded(unicode.LittleEndian, unicode.IgnoreBOM)).ended(t, 1).out, "UTF-16")
	require.EqualValues(t, 2, node.Total("zoë"))
	require.Contains(t, sendText(t.Context(), publicURL(node), clean, "--batch", "june").ended(t, 0).out, "committed  2 ")
}

//nolint:dupword // lines may have the same outcome
func TestBatchIDsOutlastAnEditOfOtherLines(t *testing.T) {
	node := oneNode(t)
	first := results(t, publicURL(node), 1, []string{"oops", add("ann", "", 1), add("bob", "", 1), add("ann", "", 1)}, "--batch", "may")
	require.Equal(t, "failed, committed, committed, committed", outcomes(first))
	require.Equal(t, "batch-5e5a7d5ce808d10151ddf6b6753ff5b9-2", first[3].RequestID, "if this changes, files that were sent are decided again")
	fixed := []string{add("ann", "", 7), add("ann", "", 1), add("ann", "", 1), add("bob", "", 1)}
	require.Equal(t, "committed, duplicate, duplicate, duplicate", outcomes(results(t, publicURL(node), 0, fixed, "--batch", "may")))
}

func TestSendNamesABadLineAndHoldsBackItsAggregate(t *testing.T) {
	node := oneNode(t)
	const start = `{"aggregate":"bank/counter","id":"ID",`
	i := 0
	for line, cause := range map[string]string{
		start + `"command":"add","requestId":"r","body":{"by":`:                                        "invalid JSON at byte",
		start + `"command":"add","requestID":"r"}`:                                                     `unknown property "/requestID"`,
		start + `"command":"add","requestId":7}`:                                                       `"/requestId" has the wrong type`,
		start + `"command":"add","requestId":"r","body":[]}`:                                           "not a JSON object",
		start + `"command":"add","requestId":"r","body":{"text":"` + "\xa3" + `"}}`:                    "not UTF-8",
		start + `"command":"add","requestId":"r","body":{"text":"` + strings.Repeat("x", 3e5) + `"}}`:  "the limit is 262144",
		start + `"command":"add","requestId":"r","body":{"text":"` + strings.Repeat("x", 25e5) + `"}}`: "longer than 1048576 bytes",
		start + `"requestId":"r"}`:                                                                     `needs a "command"`,
		start + `"command":"../add","requestId":"r"}`:                                                  "not kebab-case",
		start + `"command":"add","requestId":"r\n"}`:                                                   "no control character",
		start + `"command":"ad","requestId":"r"}`:                                                      `no public command "ad"`,
		start + `"command":"add","requestId":"r","body":{"bye":1}}`:                                    `unknown property "/bye"`,
		start + `"command":"add","requestId":"first","body":{"by":2}}`:                                 "request id",
		start + `"command":"add","requestId":"r","body":{"fault":"plain-error"}}`:                      "",
	} {
		i++
		id := fmt.Sprint("c", i)
		lines := []string{add(id, "first", 1), strings.Replace(line, `"ID"`, `"`+id+`"`, 1), add("other", id, 1), add(id, "last", 1)}
		got := results(t, publicURL(node), 1, lines)
		require.Equal(t, "committed, failed, committed, unsent", outcomes(got), cause)
		require.Contains(t, got[1].Reason, cause)
		require.Equal(t, "it must follow line 2, which failed", got[3].Reason)

		lines[1] = add(id, "r", 1)
		require.Equal(t, "duplicate, committed, duplicate, committed", outcomes(results(t, publicURL(node), 0, lines)))
	}
	for line, cause := range map[string]string{
		"7":                                   "one whole object on each line",
		`{"aggregate":"bank/counter"}`:        `needs an "aggregate" and an "id"`,
		`{"aggregate":"bank","id":"a"}`:       `not of the form "context/name"`,
		`{"aggregate":"bank/x","id":"a/b"}`:   "its id contains '/'",
		add("a", "a", 1) + "\r" + `{"id":""}`: "only a carriage return",
	} {
		require.Contains(t, results(t, publicURL(node), 1, []string{line})[0].Reason, cause)
	}
}

func TestSendSaysOnceThatAFileIsNotJSONLines(t *testing.T) {
	node := oneNode(t)
	first, second := add("ann", "a", 1), add("ann", "b", 1)
	for text, cause := range map[string]string{
		"[" + first + "," + second + "]":                    "is a JSON array",
		"\n[\n" + first + ",\n" + second + "\n]\n":          "is a JSON array",
		"{\r\n" + strings.ReplaceAll(first[1:], ",", ",\n"): "is indented JSON",
	} {
		got := sendText(t.Context(), publicURL(node), text).ended(t, 1)
		require.Equal(t, 1, strings.Count(got.out+got.notes, "one object on each line"))
		require.Contains(t, got.notes, cause)
	}
	require.Zero(t, rig.New(t).Stored(node.Store))
}

func TestSendTakesLinesAsPandasWritesThem(t *testing.T) {
	node := oneNode(t)
	const start = `{"aggregate":"bank\/counter","id":"ann","command":"add","requestId":null,`
	got := results(t, publicURL(node), 0, []string{start + `"body":{"by":100.0,"text":null}}`, start + `"body":null}`}, "--batch", "may")
	require.Equal(t, "committed, committed", outcomes(got))
	require.EqualValues(t, 100, node.Total("ann"))
}

func TestSendRefusesBadJSONWithItsCause(t *testing.T) {
	node := oneNode(t)
	var lines []string
	faults := slices.DeleteFunc(jsontest.Spoil(`{"by":1}`, "by"), func(bad jsontest.Bad) bool { return bad.Text == "null" }) // that is no body
	for i, bad := range faults {
		lines = append(lines, fmt.Sprintf(`{"aggregate":"bank/counter","id":"c%d","command":"add","requestId":"r","body":%s}`, i, bad.Text))
	}
	got := results(t, publicURL(node), 1, lines)
	require.Len(t, got, len(faults))
	for _, result := range got {
		require.Equal(t, send.Failed, result.Outcome)
		require.Contains(t, result.Reason, faults[result.Line-1].Cause)
	}
	require.Zero(t, rig.New(t).Stored(node.Store))
}

func TestSendReplacesNothingInUTF16(t *testing.T) {
	node := oneNode(t)
	withText := func(id string, units ...uint16) []uint16 {
		start := utf16.Encode([]rune(`{"aggregate":"bank/counter","id":"` + id + `","command":"add","requestId":"r","body":{"text":"`))
		return slices.Concat(start, units, []uint16{'"', '}', '}', '\n'})
	}
	units := slices.Concat([]uint16{0xFEFF}, withText("high", 0xD83D), withText("good", '\\', 'u', 'f', 'f', 'f', 'd', 0xD83D, 0xDE00), withText("low", 0xDE00, 'a'), withText("end", 'a'))
	file, err := binary.Append(nil, binary.LittleEndian, units)
	require.NoError(t, err)
	got := results(t, publicURL(node), 1, []string{string(file) + "{"})
	slices.SortFunc(got, func(a, b send.Result) int { return a.Line - b.Line })
	require.Equal(t, "failed, committed, failed, committed, failed", outcomes(got))
	require.Equal(t, 2, rig.New(t).Stored(node.Store))
	state, err := troupe.State(t.Context(), node.Node, node.Aggregate, "good")
	require.NoError(t, err)
	require.Equal(t, "\uFFFD\U0001F600", state.Value.Text)
}

func TestSendHoldsBackAnAggregateBeyondItsWindow(t *testing.T) {
	lines := []string{`{"aggregate":"bank/counter","id":"ann"}`}
	for range 10_000 {
		lines = append(lines, "oops")
	}
	got := results(t, publicURL(oneNode(t)), 1, append(lines, add("ann", "a", 1), add("bob", "a", 1)))
	require.Equal(t, "failed, unsent, committed", outcomes(got[10_000:]))
}

func TestSendFindsTheRouteOfACommandThatNamesItsAggregate(t *testing.T) {
	const line = `{"aggregate":"bank/clock","id":"hall","command":"wind","requestId":"a","body":{"name":"%s","after":3600000000000}}`
	require.Equal(t, "committed, failed", outcomes(results(t, publicURL(oneNode(t)), 1, []string{fmt.Sprintf(line, "hall"), fmt.Sprintf(line, "attic")})))
}
