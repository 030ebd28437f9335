package channel

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/base/strictjson/jsontest"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
)

const (
	goodForward = `{"nanosLeft":5,"id":1,"kind":"a.b","command":"e","digest":1,"anonymous":true,"expected":3,"due":7,"origin":"eyJkZXB0aCI6MX0=","body":"eyJieSI6MX0="}`
	goodReply   = `{"id":1,"status":"done","version":2,"position":3,"duplicate":true}`
)

// lineOf returns a forward with no time left.
func lineOf(t *testing.T, cmd *message.Command) []byte {
	t.Helper()
	line, err := EncodeForward(nil, 1, cmd)
	require.NoError(t, err)
	return appendForward(nil, line, 0)
}

func parseForward(line string) (id uint64, cmd *message.Command, err error) {
	cmd = new(message.Command)
	id, err = new(Parser).Forward([]byte(line), time.Time{}, cmd)
	return id, cmd, err
}

func parseReplies(lines string) []Reply { return new(ReplyReader).Read(nil, []byte(lines)) }

// withMember returns a forward of a command, with JSON in one of the members that hold it in base64.
func withMember(name, text string) string {
	w := strictjson.Writer(`{"id":1,"command":"add"`).Bytes(`,"`+name+`":`, []byte(text))
	if name != "body" {
		w = w.Bytes(`,"body":`, []byte("{}"))
	}
	return string(w.Raw("}"))
}

func TestForwardComesThroughWholeAndSharesNoMemoryWithItsLineOrParser(t *testing.T) {
	t.Parallel()
	commandOf := func(text string) *message.Command {
		return &message.Command{
			Ref:  domain.Ref{Kind: domain.Kind{Context: text + "1", Name: text + "2"}, Tenant: text + "3", ID: text + "4"},
			Name: text + "5", ID: text + "6", RequestID: text + "7", Anonymous: true, Digest: math.MaxUint64, Expected: new(int64(0)), Due: 7,
			Body: []byte("{\n\t\"" + text + `": [1.10, 1e400, -0, "\u0014\ud83d\ude00\/,\"body\":1}\\"]` + "\r\n}\n"),
			Origin: &domain.Origin{
				Owner: text, Operator: &domain.Operator{ID: "bob"}, Depth: 2, Facts: map[string]string{"body": text},
				Trace: domain.Trace{Parent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", State: "k=v"},
				Wait:  &domain.Wait{ID: "w", Node: "n", Remaining: []domain.Hop{domain.Handled("bank", "audit")}, Deadline: 9},
			},
		}
	}
	var parser Parser
	var first, second message.Command
	for _, c := range []struct {
		text string
		into *message.Command
	}{{"first", &first}, {"other", &second}} {
		line := lineOf(t, commandOf(c.text))
		require.Equal(t, len(line)-1, bytes.IndexByte(line, '\n'), "it is one line")
		_, err := parser.Forward(line, time.Time{}, c.into)
		require.NoError(t, err)
		clear(line)
	}
	assert.Equal(t, commandOf("first"), &first)
}

func TestEveryKindOfOutcomeComesBackWholeAndSharesNoMemoryWithItsLineOrParser(t *testing.T) {
	t.Parallel()
	rejection := domain.ErrInvalid.Withf("no \"such\"\n\x14thing").WithDetails(map[string]int{"body": 1})
	rejection.Violations = []domain.Violation{{Path: "/by", Code: "min", Message: "too low"}}
	at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	var want []Reply
	var lines []byte
	for i, outcome := range []message.Outcome{
		{State: &message.State{Value: []byte(strings.Repeat("[", 400) + `"\u0000"` + strings.Repeat("]", 400))}},
		{State: &message.State{
			Value:    []byte(`{"total":1.50,"body":"<\u0014>"}`),
			Lifetime: domain.Lifetime{Version: 4, Owner: "ann", FirstTime: at, LastTime: at, LastOperator: &domain.Operator{ID: "bob"}},
		}},
		{Result: domain.Result{Version: 2, Duplicate: true}, Err: rejection},
		{Result: domain.Result{Version: 3}, Position: 1 << 40, Basis: message.Basis{Position: 1, Token: math.MaxUint64, Generation: 2}},
		{Err: domain.ErrBusy.Withf("full")},
		{Err: message.NotInTime()},
		{Err: message.Stopping()},
		{Err: domain.ErrFailed.Withf("panicked")},
	} {
		want, lines = append(want, Reply{uint64(i + 1), router.Answered, outcome}), AppendOutcome(lines, uint64(i+1), &outcome)
	}
	got := new(ReplyReader).Read(nil, lines)
	clear(lines)
	assert.Equal(t, want, got)
}

func TestMembersMayStandInAnyOrderAndUnknownOnesAreIgnored(t *testing.T) {
	t.Parallel()
	id, cmd, err := parseForward(`{"body":"e30=", "new":{"id":2,"body":3}, "command" : "add", "id":1, "newer":[]}`)
	require.NoError(t, err)
	assert.EqualValues(t, 1, id)
	assert.Equal(t, &message.Command{Ref: domain.Ref{Tenant: domain.DefaultTenant}, Name: "add", Body: []byte("{}")}, cmd)
	assert.Equal(t, parseReplies(goodReply), parseReplies(`{"new":{"id":2},"duplicate":true,"position":3,"version":2,"status":"done","id":1}`))
}

func TestTimeLeftBecomesADeadlineOnTheReadersClockAndIsCappedAtTheLongestWait(t *testing.T) {
	t.Parallel()
	for left, want := range map[time.Duration]time.Duration{-1: -1, time.Second: time.Second, math.MaxInt64: message.MaxWait} {
		_, cmd, err := parseForward(string(appendForward(nil, []byte(`,"id":1}`), left)))
		require.NoError(t, err)
		assert.Equal(t, want, cmd.Deadline.Sub(time.Time{}))
	}
}

func TestLineThatIsNoJSONObjectRunsNoCommandAndEndsNoForward(t *testing.T) {
	t.Parallel()
	forwards, replies := jsontest.Spoil(goodForward, "expected"), jsontest.Spoil(goodReply, "version")
	for i, bad := range forwards {
		id, _, err := parseForward(bad.Text)
		switch {
		case strictjson.Validate([]byte(bad.Text)) != nil || bad.Text[0] != '{':
			require.Error(t, err, bad.Name)
			assert.Zero(t, id, bad.Name)
			assert.Empty(t, parseReplies(replies[i].Text), bad.Name)
		case strings.Contains(bad.Name, "integer"):
			require.Error(t, err, bad.Name)
			assert.EqualValues(t, 1, id, "it can be refused: %s", bad.Name)
			assert.Equal(t, []Reply{{ID: 1, Fate: router.Unanswered}}, parseReplies(replies[i].Text), bad.Name)
		}
	}
	_, _, err := parseForward(`{"id":1,"deep":` + strings.Repeat("[", maxLine-100))
	require.Error(t, err)
}

func TestForwardWithABadOriginOrABodyThatNoStoreTakesIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	requireRefused := func(member, text, cause string) {
		id, _, err := parseForward(withMember(member, text))
		require.ErrorContains(t, err, cause, text)
		assert.EqualValues(t, 1, id)
	}
	for _, bad := range jsontest.Spoil(`{"depth":1}`, "depth") {
		requireRefused("origin", bad.Text, bad.Cause)
	}
	_, _, err := parseForward(`{"id":1,"command":"add","body":"{}"}`)
	require.ErrorContains(t, err, "base64")
	requireRefused("body", "", "not a JSON object")
	requireRefused("body", `{"a":"\u0000"}`, `\u0000`)
	requireRefused("body", strings.Repeat(`{"a":`, 200), "nested deeper")
}

func TestReplyWithNeitherAnOutcomeNorARefusalLeavesItsForwardUnanswered(t *testing.T) {
	t.Parallel()
	const done = `,"status":"done"`
	member := func(name, text string) string { return string(strictjson.Writer{}.Bytes(`,"`+name+`":`, []byte(text))) }
	for _, members := range []string{
		``, `,"status":"new"`, done + `,"error":null`, done + `,"error":"{}"`, done + member("error", ""), done + member("error", "{}"),
		done + member("error", `{"code":"a.b.c","status":200}`),
		done + member("state", "{}"), done + member("state", "{") + member("lifetime", "{}"),
	} {
		assert.Equal(t, []Reply{{ID: 1, Fate: router.Unanswered}}, parseReplies(`{"id":1`+members+`}`), members)
	}
}

func TestGoodbyeRefusesTheOpenForwardsUnlessALineWasUnreadable(t *testing.T) {
	t.Parallel()
	goodbye := string(AppendGoodbye(nil))
	for lines, want := range map[string]error{
		goodReply + "\n":                io.EOF,
		goodReply + "\n" + goodbye:      ErrGoodbye,
		goodReply[:20] + "\n" + goodbye: io.EOF,
	} {
		var reader ReplyReader
		reader.Read(nil, []byte(lines))
		require.ErrorIs(t, reader.Cause(io.EOF), want, lines)
	}
}

func TestWhatIsTooLargeForALineIsNeverWritten(t *testing.T) {
	t.Parallel()
	line, err := EncodeForward([]byte("before"), 1, &message.Command{Body: bodyOf(message.MaxSize)})
	require.ErrorIs(t, err, errTooLarge)
	assert.Equal(t, "before", string(line))

	read := message.Outcome{State: &message.State{Value: bodyOf(message.MaxSize + 1)}}
	ran := message.Outcome{Err: domain.ErrRefused.Withf("%s", bodyOf(maxLine))}
	assert.Equal(t, []Reply{{ID: 1, Fate: router.Unsent}, {ID: 2, Fate: router.Unanswered}},
		parseReplies(string(AppendOutcome(AppendOutcome(nil, 1, &read), 2, &ran))), "only a read may run again")
}

func TestLongestLineThatIsWrittenCanBeReadAndItsParserIsNotKept(t *testing.T) {
	t.Parallel()
	escapes := lineOf(t, &message.Command{Name: "add", Body: append([]byte("{}"), bytes.Repeat([]byte("\n"), message.MaxSize-200)...)})
	var parser Parser
	_, err := parser.Forward(escapes, time.Time{}, new(message.Command))
	require.NoError(t, err)
	assert.Zero(t, parser)

	longest := strictjson.Writer(bytes.Repeat([]byte(" "), maxLine))
	for _, err = endLine(longest, 0); err != nil; _, err = endLine(longest, 0) {
		longest = longest[:len(longest)-1]
	}
	sent := goodReply + "\n" + string(appendForward(nil, longest.Raw("}\n"), math.MinInt64)) + string(escapes)
	var got []byte
	require.ErrorIs(t, ReadLines(iotest.HalfReader(strings.NewReader(sent+goodReply)), func(lines []byte) { got = append(got, lines...) }), io.EOF)
	assert.True(t, sent == string(got), "all whole lines, and not the one that was cut off")
}

func FuzzTextComesThroughExactly(f *testing.F) {
	for _, seed := range []string{"", "\x00", "\x14\a\v\x7f", "\"\\\\\"\\", "a\nb\r", `,"body":{}}`, "é\u2028\ufffd😀\U000e0001", `\ud800`, "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, []Reply{{ID: 1, Fate: router.Unsent}}, parseReplies(string(AppendRefusal(nil, 1, errors.New(text)))))

		sent := &message.Command{Ref: domain.Ref{Tenant: text, ID: text}, RequestID: text, Origin: &domain.Origin{Owner: text}}
		line, err := EncodeForward(nil, 1, sent)
		if errors.Is(err, errTooLarge) || !utf8.ValidString(text) {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		line = appendForward(nil, line, 0)
		var independently struct{ RequestID string }
		require.NoError(t, json.Unmarshal(line, &independently))
		assert.Equal(t, text, independently.RequestID)
		_, got, err := parseForward(string(line))
		if strings.Contains(text, "\x00") {
			require.ErrorContains(t, err, `\u0000`)
			return
		}
		require.NoError(t, err)
		got.Body = nil // a read has an empty one
		assert.Equal(t, sent, got)
	})
}

func addLines(f *testing.F, good, integer string, lines ...string) {
	f.Helper()
	for _, bad := range jsontest.Spoil(good, integer) {
		f.Add(bad.Text)
	}
	for _, line := range append(lines, good, ``, `}`, `{,"id":1}`, "{\"id\":1,\"\":\"\x03\\b\"}", `{"id":-1,"id":2}`) {
		f.Add(line)
	}
}

func FuzzForward(f *testing.F) {
	addLines(f, goodForward, "expected", withMember("body", `{"a":"\u00e9\n"}`), withMember("origin", `{"owner":"ann"}`))
	f.Fuzz(func(t *testing.T, line string) {
		id, cmd, err := parseForward(line)
		require.True(t, id == 0 || json.Valid([]byte(line)), "only JSON is answered")
		if err != nil {
			return
		}
		require.NotZero(t, id)
		again, err := EncodeForward(nil, id, cmd)
		if errors.Is(err, errTooLarge) {
			return
		}
		require.NoError(t, err)
		sameID, same, err := parseForward(string(appendForward(nil, again, 0)))
		require.NoError(t, err)
		assert.Equal(t, []any{id, cmd.Ref, cmd.Name, cmd.Digest, cmd.Expected, string(cmd.Body)},
			[]any{sameID, same.Ref, same.Name, same.Digest, same.Expected, string(same.Body)})
	})
}

func FuzzReply(f *testing.F) {
	addLines(f, goodReply, "version", string(AppendGoodbye(nil)), string(AppendRefusal(nil, 1, io.EOF)),
		string(AppendOutcome(nil, 1, &message.Outcome{Err: message.Stopping()})),
		string(AppendOutcome(nil, 1, &message.Outcome{State: &message.State{Value: []byte("{}")}})))
	f.Fuzz(func(t *testing.T, lines string) {
		for line := range strings.Lines(lines) {
			for _, reply := range parseReplies(line) {
				require.True(t, reply.ID != 0 && json.Valid([]byte(line)), "only JSON can end a forward")
				require.True(t, reply.Fate == router.Answered || assert.ObjectsAreEqual(message.Outcome{}, reply.Outcome))
				require.True(t, reply.Outcome.Err == nil || reply.Outcome.Err.Status >= 400)
				require.True(t, reply.Outcome.State == nil || json.Valid(reply.Outcome.State.Value))
			}
		}
	})
}
