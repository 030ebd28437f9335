package wire_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"iter"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/http/httpguts"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/remote/wire"
)

// Whatever a parser takes must come back the same from its writer.

func seed(f *testing.F, values ...string) {
	f.Helper()
	for _, value := range values {
		f.Add(value)
	}
}

func FuzzIfMatch(f *testing.F) {
	seed(f, `"3"`, `"3-00ff", "3"`, "*", `W/"3"`, `"03"`, `"9223372036854775807"`, "")
	f.Fuzz(func(t *testing.T, value string) {
		version, wildcard, err := wire.ParseIfMatch([]string{value})
		if err != nil || wildcard {
			require.Nil(t, version)
			return
		}
		assert.GreaterOrEqual(t, *version, int64(0))
		again, _, err := wire.ParseIfMatch([]string{wire.FormatIfMatch(*version)})
		require.NoError(t, err)
		assert.Equal(t, version, again)
	})
}

func FuzzWaitTimeout(f *testing.F) {
	seed(f, "10s", "1500ms", "999999999m", "PT0.5S", "P59Y59M59W", "-PT1S", "P", "PT1e9S")
	f.Fuzz(func(t *testing.T, value string) {
		timeout, err := wire.ParseWaitTimeout(value, time.Minute)
		if err != nil {
			return
		}
		require.True(t, timeout >= time.Millisecond && timeout <= time.Minute, timeout)
		again, err := wire.ParseWaitTimeout(wire.FormatWaitTimeout(timeout), time.Minute)
		require.NoError(t, err)
		assert.Equal(t, timeout.Truncate(time.Millisecond), again)
	})
}

func FuzzWait(f *testing.F) {
	seed(f, "committed", "snapshot(a)", "accepted > handled(a/b) > committed(c)", "queryable", "handled(/)", ">")
	f.Fuzz(func(t *testing.T, value string) {
		hops, err := wire.ParseWait(value)
		if err != nil || len(wire.FormatWait(hops)) > 4096 {
			return
		}
		again, err := wire.ParseWait(wire.FormatWait(hops))
		require.NoError(t, err)
		assert.Equal(t, hops, again)
	})
}

func FuzzScope(f *testing.F) {
	seed(f, `tenant="t", owner="a\"b", space="eu"`, `tenant=("a")`, `tenant=@`, `tenant=%"`, `tenant=%"%c3%a9"`, `tenant="t";a=:AA==:`, "")
	f.Fuzz(func(t *testing.T, value string) {
		scope, err := wire.ParseScope([]string{value})
		if err != nil || scope.Tenant == "" {
			return
		}
		written, err := wire.FormatScope(scope.Tenant)
		require.NoError(t, err)
		again, err := wire.ParseScope([]string{written})
		require.NoError(t, err)
		assert.Equal(t, wire.Scope{Tenant: scope.Tenant}, again)
	})
}

// A call reads the same with and without the shortcut.
func FuzzCall(f *testing.F) {
	for _, origin := range []domain.Origin{
		{},
		{Owner: "ann", Space: "eu", CorrelationID: "c1", CausationID: "a.b/t/x@1", Depth: 3, Operator: &domain.Operator{ID: "op", Tenant: "u", ActedElsewhere: true}},
	} {
		plain, err := base64.RawURLEncoding.DecodeString((&wire.Call{CommandID: "c2", Tenant: "t", Origin: origin}).Encode())
		require.NoError(f, err)
		require.True(f, wire.IsPlainCall(string(plain)), "%s", plain)
		f.Add(string(plain))
	}
	seed(f, fullCall, `{"format":1,"commandId":"c","tenantId":"t","causation":{"correlationId":"c","depth":3}}`, `{"format":2}`, "null")
	f.Fuzz(func(t *testing.T, text string) {
		call, err := decodeCall(text, "sales")
		if wire.IsPlainCall(text) {
			spaced := strings.Replace(text, "{", "{ ", 1)
			require.False(t, wire.IsPlainCall(spaced))
			general, generalErr := decodeCall(spaced, "sales")
			require.Equal(t, generalErr, err)
			require.Equal(t, general, call)
		}
		if err != nil {
			return
		}
		again, err := wire.DecodeCall(call.Encode(), "sales")
		require.NoError(t, err)
		assert.Equal(t, call, again)
	})
}

func FuzzTrace(f *testing.F) {
	f.Add(traceParent, "a=1")
	f.Add(traceParent+"\n", "\xff")
	f.Fuzz(func(t *testing.T, parent, baggage string) {
		trace, written := wire.ReadTrace(http.Header{"Traceparent": {parent}, "Baggage": {baggage}}), http.Header{}
		assert.True(t, httpguts.ValidHeaderFieldValue(trace.Parent))
		wire.WriteTrace(written, trace)
		assert.Equal(t, trace, wire.ReadTrace(written))
	})
}

// An answer that is no success never reads as one, and any answer can be passed on in a signal.
// The shortcut changes no outcome, whether the answer is to the command that it was given or to another.
func FuzzAnswer(f *testing.F) {
	cmd := &message.Command{ID: "c", RequestID: "r", Ref: domain.Ref{Kind: stock, Tenant: domain.DefaultTenant, ID: "w"}, Name: "add"}
	for _, result := range []domain.Result{
		{CommandID: "c", RequestID: "r", CorrelationID: "c", Ref: cmd.Ref, Command: "add", Version: 8, Hop: domain.Committed("warehouse")},
		{
			CommandID: "c2", RequestID: "r2", CorrelationID: "c1", Ref: domain.Ref{Kind: domain.Kind{Context: "a", Name: "b"}, Tenant: "t", ID: "x"},
			Command: "take", Version: math.MaxInt64, Duplicate: true, Hop: domain.Committed("a"),
		},
	} {
		plain := string(wire.EncodeResult(&message.Outcome{Result: result}))
		require.True(f, wire.IsPlainResult(plain), plain)
		f.Add(200, plain)
		f.Add(500, plain)
	}
	rejected := webtest.Result("rejected", "committed", `{"code":"a.b.c","extensions":{"a":2.50}}`)
	f.Add(200, webtest.Result("succeeded", "committed", "null"))
	f.Add(422, `{"code":"a.b.c","result":`+rejected+`}`)
	f.Add(503, strings.Repeat("[", 100))
	f.Fuzz(func(t *testing.T, status int, body string) {
		outcome := wire.ReadAnswer(status, nil, []byte(body))
		require.Equal(t, outcome, wire.ReadAnswerTo(cmd, status, nil, []byte(body)))
		if status/100 != 2 || outcome.CommandID == "" {
			require.NotNil(t, outcome.Err)
			require.NotEmpty(t, outcome.Err.Code)
		}
		if outcome.CommandID != "" {
			signals, err := wire.DecodeSignals((&wire.Signal{WaitID: "w", Outcome: outcome}).Encode())
			require.NoError(t, err)
			assert.Equal(t, outcome.Ref, signals[0].Outcome.Ref)
		}
	})
}

// A batch is read as the standard decoder would read it, and no line has a header that is not for one command.
func FuzzBatch(f *testing.F) {
	seed(f, `{"path":"/a","headers":{"wow-request-id":"r\u00e9","If-Match":"\"3\""},"body":{"a":1,"a":2}}`+"\r\n"+`{"body": null ,"path":"\/b"}`+"\n",
		`{"path":"/a"}`, `{"path":"/a","headers":{"Authorization":"x"}}`, `{"path":"/a","path":"/b"}`, `{"path":"/a"}{}`, "\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines, err := wire.ReadBatch([]byte(text))
		if err != nil {
			return
		}
		texts := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		require.Len(t, lines, len(texts))
		for i, line := range lines {
			var want struct {
				Path    string            `json:"path"`
				Headers map[string]string `json:"headers"`
				Body    json.RawMessage   `json:"body"`
			}
			require.NoError(t, json.Unmarshal([]byte(texts[i]), &want))
			header := http.Header{}
			for name, value := range want.Headers {
				require.True(t, wire.IsLineHeader(http.CanonicalHeaderKey(name)) && httpguts.ValidHeaderFieldValue(value), name)
				header.Add(name, value)
			}
			check := func(got wire.Line) {
				fields := http.Header{}
				for _, field := range got.Headers {
					fields[field.Name] = append(fields[field.Name], field.Value[0])
				}
				require.Equal(t, []any{want.Path, header, string(want.Body)}, []any{got.Path, fields, string(got.Body)})
			}
			check(line)

			written, fits := wire.AppendLine(nil, line.Path, header, line.Body)
			require.Equal(t, line.Body != nil, fits)
			if fits && len(written) <= wire.MaxBatchSize {
				again, err := wire.ReadBatch(written)
				require.NoError(t, err)
				check(again[0])
			}
		}
	})
}

func FuzzLineAnswer(f *testing.F) {
	seed(f, `{"line":1,"status":200,"body":{}}`+"\n", `{"line":256,"status":429,"retryAfter":1,"body":{"code":"a"}}`+"\n",
		`{"line":0,"status":200,"body":1}`+"\n", `{"line":18446744073709551617,"status":200,"body":1}`+"\n", `{"line":1,"status":200,"body":{}`,
		`{"line":1,"status":429,"retryAfter":9223372036854775808,"body":1}`+"\n")
	f.Fuzz(func(t *testing.T, text string) {
		answer, err := wire.ReadLineAnswer([]byte(text))
		if err != nil || strings.Count(text, "\n") > 1 { // its caller passes one line at a time
			return
		}
		require.True(t, answer.Line >= 1 && answer.Line <= wire.MaxBatchLines && answer.Status >= 200 && answer.Status <= 599, answer)
		again, err := wire.ReadLineAnswer(wire.AppendLineAnswer(nil, answer))
		require.NoError(t, err)
		if len(answer.Header.Get("Retry-After")) > 18 { // the writer caps a pause at 63 bits
			again.Header = answer.Header
		}
		assert.Equal(t, answer, again)
	})
}

func FuzzFeedQuery(f *testing.F) {
	seed(f, "aggregate=a/b&aggregate=a/c&event=e&limit=10&after=abc", "tenant=%00&follow=true&allTenants=false", "limit=0", "after=a&after=b", "%")
	f.Fuzz(func(t *testing.T, raw string) {
		query, err := wire.ParseFeedQuery(raw)
		if err != nil {
			return
		}
		query.After, query.Limit = "", cmp.Or(query.Limit, wire.DefaultFeedPage) // a client sends the cursor in a header, and always a limit
		again, err := wire.ParseFeedQuery(query.Encode())
		require.NoError(t, err)
		assert.Equal(t, query, again)
	})
}

func FuzzEvents(f *testing.F) {
	seed(f, "id: 1\nevent: state\ndata: {}\n\n", ": alive\r\n\r\ndata:[1,\r\ndata:  2]\r\n\r\n", "id:7\ndata\n\ndata: cut sh")
	oneLine := strings.NewReplacer("\n", " ", "\r", " ")
	f.Fuzz(func(t *testing.T, stream string) {
		for event, err := range wire.ReadEvents(strings.NewReader(stream)) {
			require.NoError(t, err)
			if strings.Contains(event.ID+event.Name, "\r") {
				continue // the writer takes no such id or name
			}
			var again []wire.Event
			for e, err := range wire.ReadEvents(bytes.NewReader(wire.AppendEvent(nil, event.ID, event.Name, event.Data))) {
				require.NoError(t, err)
				again = append(again, e)
			}
			event.Data = []byte(oneLine.Replace(string(event.Data)))
			require.Equal(t, []wire.Event{event}, again)
		}
	})
}

// FuzzPages reads an answer as a page of rows, and as one of the feed.
func FuzzPages(f *testing.F) {
	seed(f, `{"rows":[{"key":"a","value":{"n":1}}],"next":"b"}`, `{"rows":[]}`, "[]", `[{"specversion":"1.0","id":"0-1-0","type":"bank.account.opened",`+
		`"subject":"ann","time":"2040-03-24T09:00:00.5+01:00","tenant":"t","version":1,"revision":2,"erased":true,"cursor":"abc","data":{"n":[1]}}]`)
	f.Fuzz(func(t *testing.T, answer string) {
		if page, err := wire.DecodePage([]byte(answer)); err == nil {
			again, err := wire.DecodePage(wire.EncodePage(page))
			require.NoError(t, err)
			assert.Equal(t, page.Next, again.Next)
			assert.Equal(t, string(wire.EncodePage(page)), string(wire.EncodePage(again)))
		}
		events, err := wire.DecodeCloudEvents([]byte(answer))
		if err != nil {
			return
		}
		for _, event := range events {
			assert.NotEmpty(t, event.Cursor)
			assert.NotEmpty(t, event.Name)
			assert.True(t, len(event.Data) == 0 || json.Valid(event.Data), "%q", event.Data)
		}
	})
}

// FuzzWatch reads an event's data as each thing that a watch can bring: a problem, a row, a page and a state.
func FuzzWatch(f *testing.F) {
	seed(f, string(wire.EncodeProblem(domain.ErrClosing.Withf("the node stops"))), `{"status":422,"code":"a.b.c","violations":[{"path":"/a","code":"b"}],"left":2.50}`,
		`{"status":422,"result":`+webtest.Result("rejected", "committed", `{"code":"a.b.c"}`)+`}`, `{"status":200}`,
		`{"rows":[{"key":"a","value":{"n":1}}],"next":"b"}`, `{"rows":[]}`, "{}", "null", "",
		`{"version":2,"ownerId":"ann","firstEventTime":1,"lastEventTime":2,"operator":{"id":"op","tenantId":"t"},"state":{"n":[1]}}`,
		`{"version":1,"firstEventTime":-9223372036854775808,"lastEventTime":9223372036854775807,"state":[ "\u00e9<\/\u2028\u0000", 1e999, -0 ]}`)
	f.Fuzz(func(t *testing.T, text string) {
		data := append([]byte{}, text...) // not nil, which means absent

		problem := wire.DecodeProblem(data)
		require.True(t, problem.Code != "" && problem.Status >= 400 && problem.Status <= 599, "%#v", problem)
		again := wire.DecodeProblem(wire.EncodeProblem(problem))
		assert.Equal(t, []any{problem.Code, problem.Status, problem.Retry}, []any{again.Code, again.Status, again.Retry})

		row, err := watchOne(t, wire.Rows[jsontext.Value], data)
		require.Equal(t, jsontext.Value(data).IsValid(), err == nil, err)
		if err == nil {
			assert.Equal(t, strings.TrimSpace(text), string(*row))
		}

		page, err := watchOne(t, wire.Pages[jsontext.Value], data)
		read, readErr := wire.DecodePage(data)
		require.Equal(t, readErr == nil, err == nil, "a read fails with %v, and a watch with %v", readErr, err)
		require.Equal(t, read.Next, page.Next)
		require.Len(t, page.Rows, len(read.Rows))
		for i, row := range page.Rows {
			assert.Equal(t, read.Rows[i], domain.Row[[]byte]{Key: row.Key, Value: row.Value})
		}

		if state, err := watchOne(t, wire.States[jsontext.Value], data); err == nil {
			require.Positive(t, state.Version)
			written := wire.EncodeState(stock.Ref("w"), &message.State{Value: state.Value, Lifetime: state.Lifetime})
			again, err := watchOne(t, wire.States[jsontext.Value], written)
			require.NoError(t, err)
			require.NoError(t, state.Value.Compact(jsontext.PreserveRawStrings(false)))
			assert.Equal(t, state, again)
		}
	})
}

// watchOne decodes a watch that brings data and then an absence. That must follow a value, and never an error.
func watchOne[T any](t *testing.T, decode func(wire.Watch) iter.Seq2[T, error], data []byte) (first T, firstErr error) {
	t.Helper()
	count := 0
	for value, err := range decode(func(yield func([]byte, error) bool) { _ = yield(data, nil) && yield(nil, nil) }) {
		if count++; count == 1 {
			first, firstErr = value, err
			continue
		}
		require.NoError(t, err)
		require.Zero(t, value)
	}
	require.Equal(t, firstErr == nil, count == 2)
	return first, firstErr
}
