package channel

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"
	"unsafe"
	"weak"

	"github.com/troupe/troupe/internal/message"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson/jsontest"
	"github.com/troupe/troupe/partition"
)

// ownStart is a forward as a node lays it out, up to its body.
const ownStart = `{"id":1,"context":"a","aggregate":"b","tenant":"c","aggregateId":"d","command":"e","commandId":"f","requestId":"g","digest":-1,"nanosLeft":5`

const (
	ownForward = ownStart + `,"anonymous":true,"expected":3,"due":7,"origin":{"depth":1},"body":{"by":1}}`
	ownReply   = `{"id":1,"status":"done","version":2,"position":3,"duplicate":true}`
)

func TestBadJSONIsRefusedWithItsCauseInBothDirections(t *testing.T) {
	t.Parallel()
	refuse := func(bad jsontest.Bad, line string) {
		id, cmd, err := new(lineParser).decodeForward([]byte(line+"\n"), time.Now())
		require.ErrorContains(t, err, bad.Cause, bad.Name)
		assert.Nil(t, cmd, bad.Name)
		assert.True(t, id == 0 || json.Valid([]byte(line)), "only JSON can settle a forward: %s", bad.Name)
	}
	for _, bad := range jsontest.Spoil(ownForward, "expected") {
		refuse(bad, bad.Text)
	}
	for _, bad := range jsontest.Spoil(`{"depth":1}`, "depth") {
		refuse(bad, ownStart+`,"origin":`+bad.Text+"}")
	}
	for _, bad := range jsontest.Spoil(`{"by":1}`, "by") {
		if !strings.Contains(bad.Name, "integer") { // that takes the command's type
			refuse(bad, ownStart+`,"body":`+bad.Text+"}")
			refuse(bad, `{"body":`+bad.Text+`,"id":1}`)
		}
	}
	for _, good := range []string{ownReply, `{"id":1,"status":"refused","version":0}`} {
		for _, bad := range jsontest.Spoil(good, "version") {
			r := decodeReply([]byte(bad.Text + "\n"))
			require.ErrorContains(t, r.err, bad.Cause, bad.Name)
			require.NotErrorIs(t, r.err, partition.ErrUnsent, bad.Name)
		}
	}
}

func TestStateComesBackWhateverItHolds(t *testing.T) {
	t.Parallel()
	state := &message.State{Value: []byte(strings.Repeat("[", 200) + `"\u0000"` + strings.Repeat("]", 200))}
	line, err := encodeOutcome(nil, 1, message.Outcome{State: state})
	require.NoError(t, err)
	assert.Equal(t, reply{id: 1, outcome: message.Outcome{State: state}}, decodeReply(line))
}

func TestDeeplyNestedLineIsRefusedWithoutHoldingUpTheReader(t *testing.T) {
	t.Parallel()
	_, _, err := new(lineParser).decodeForward([]byte(ownStart+`,"body":`+strings.Repeat("[", maxLine-200)+"}"), time.Now())
	require.ErrorIs(t, err, errBadLine)
}

func TestBodySurvivesAsTheValueThatItIs(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		"{\n\t\"a\": \"x\\ny\"\r\n}\n":            "{ \t\"a\": \"x\\ny\"\r }",
		`{"a":1,"body":{"b":2,"body":"}"}}`:       "",
		`{"price":1.10,"huge":1e400,"":-0}`:       "",
		`{"":"\u0014\ud83d\ude00\/,\"body\":1}"}`: "",
	} {
		line, err := encodeForward(nil, 1, &message.Command{ID: "body", Body: []byte(body)}, time.Second)
		require.NoError(t, err)
		require.Equal(t, len(line)-1, bytes.IndexByte(line, '\n'), "one line")
		_, cmd, err := new(lineParser).decodeForward(line, time.Now())
		require.NoError(t, err)
		if want == "" {
			want = body
		}
		assert.Equal(t, want, string(cmd.Body))
	}
}

func TestBodyIsFoundWhereverItStands(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		`{"body":{"a":1},"id":1}`,
		`{"id":1, "body" : {"a":1} }`,
		`{"id":1,"body":{"a":1},"extra":{}}`,
		ownStart + `,"body":{"a":1},"extra":{}}`,
		`{"id":1,"extra":{"a":1,"body":2},"body":{"a":1}}`,
	} {
		id, cmd, err := new(lineParser).decodeForward([]byte(line), time.Now())
		require.NoError(t, err, line)
		assert.EqualValues(t, 1, id, line)
		assert.Equal(t, `{"a":1}`, string(cmd.Body), line)
	}
}

func TestDecodedValuesAliasNeitherTheParserNorTheLine(t *testing.T) {
	t.Parallel()
	var parser lineParser
	commandOf := func(text string) *message.Command {
		return &message.Command{
			Ref:  domain.Ref{Kind: domain.Kind{Context: text, Name: text}, Tenant: text, ID: text},
			Name: text, ID: text, RequestID: text, Body: []byte(`{"":"` + text + `"}`), Origin: &domain.Origin{Owner: text},
		}
	}
	outcomesOf := func(text string) []message.Outcome {
		return []message.Outcome{
			{Err: domain.ErrRefused.Withf("%s", text).WithDetails(map[string]string{text: text})},
			{State: &message.State{Value: []byte(`"` + text + `"`), Lifetime: domain.Lifetime{Owner: text}}},
		}
	}
	decode := func(text string) (cmd *message.Command, outcomes []message.Outcome) {
		line, err := encodeForward(nil, 1, commandOf(text), 0)
		require.NoError(t, err)
		_, cmd, err = parser.decodeForward(line, time.Time{})
		require.NoError(t, err)
		clear(line)
		for _, outcome := range outcomesOf(text) {
			line, err = encodeOutcome(nil, 1, outcome)
			require.NoError(t, err)
			outcomes = append(outcomes, decodeReply(line).outcome)
			clear(line)
		}
		return cmd, outcomes
	}
	cmd, outcomes := decode("first")
	decode("other")
	assert.Equal(t, commandOf("first"), cmd)
	assert.Equal(t, outcomesOf("first"), outcomes)
}

func TestLargeMessageIsNotKept(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("x", keepBufferBelow+1)
	buffer := []byte(large)
	encoded := weak.Make(unsafe.SliceData(buffer))
	recycle(new(buffer))

	box := newOutbox()
	box.put([]byte(large))
	queued := weak.Make(unsafe.SliceData(box.pending.Bytes()))
	box.end()
	_, err := io.Copy(io.Discard, box)
	require.NoError(t, err)

	runtime.GC() // one leaves a pool's contents alive
	assert.Nil(t, encoded.Value(), "by the pool")
	assert.Nil(t, queued.Value(), "by the outbox")
	runtime.KeepAlive(box)
}

func TestLongestLineThatIsWrittenCanBeRead(t *testing.T) {
	t.Parallel()
	withBody := func(size int) ([]byte, error) {
		return encodeForward(nil, 1, &message.Command{Body: bytes.Repeat([]byte("1"), size)}, 0)
	}
	shortest, _ := withBody(1)
	_, err := withBody(maxLine - len(shortest) + 2)
	require.Error(t, err)
	longest, err := withBody(maxLine - len(shortest) + 1)
	require.NoError(t, err)

	sent := bytes.Join([][]byte{shortest, longest, shortest}, nil)
	var got []byte
	err = readLines(iotest.HalfReader(strings.NewReader(string(sent)+`{"id":2}`)), func(lines []byte) { got = append(got, lines...) })
	require.ErrorIs(t, err, io.EOF)
	assert.True(t, bytes.Equal(sent, got), "all whole lines, and not the one that was cut off")
}

func FuzzTextComesThroughExactly(f *testing.F) {
	for _, seed := range []string{"", "\x00", "\x14\a\v\x7f", "\"\\\\\"\\", "a\nb\r", `,"body":{}}`, "é\u2028\ufffd😀\U000e0001", `\ud800`, "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		refusal := encodeRefusal(nil, 1, statusRefused, errors.New(text))
		require.ErrorIs(t, decodeReply(refusal).err, partition.ErrUnsent)

		sent := &message.Command{Ref: domain.Ref{Tenant: text, ID: text}, RequestID: text, Origin: &domain.Origin{Owner: text}}
		line, err := encodeForward(nil, 1, sent, 0)
		if !utf8.ValidString(text) || len(line) > maxLine {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		var independently struct{ RequestID string }
		require.NoError(t, json.Unmarshal(line, &independently))
		assert.Equal(t, text, independently.RequestID)
		_, got, err := new(lineParser).decodeForward(line, time.Time{})
		if strings.Contains(text, "\x00") {
			require.ErrorIs(t, err, errBadLine)
			return
		}
		require.NoError(t, err)
		assert.Equal(t, sent, got)
	})
}

func addLines(f *testing.F, lines ...string) {
	f.Helper()
	for _, bad := range jsontest.Spoil(`{"by":1}`, "by") {
		lines = append(lines, `{"id":1,"status":"done","body":`+bad.Text+`}`, ownStart+`,"body":`+bad.Text+`}`)
	}
	for _, line := range append(lines, ``, `}`, `null`, `{,"body":1}`, `{"id":1,"body":}`, `{"id":-1,"body":1,"body":2}`) {
		f.Add(line)
	}
}

func FuzzDecodeForward(f *testing.F) {
	addLines(f,
		`{"id":1,"context":"bank","aggregateId":"\u00e9","nanosLeft":5,"expected":0,"origin":{"depth":1},"body":{"a":1,"body":2}}`,
		ownForward,
		`{"body":{},"anonymous":true,"digest":-1,"id":2,"extra":{"a":1,"body":2}}`)
	f.Fuzz(func(t *testing.T, line string) {
		requireShortcutAgrees(t, line)
		id, cmd, err := new(lineParser).decodeForward([]byte(line), time.Time{})
		if err != nil {
			return
		}
		require.NotZero(t, id)
		require.True(t, json.Valid([]byte(line)))
		again, err := encodeForward(nil, id, cmd, 0)
		if err != nil {
			require.Greater(t, len(again), maxLine)
			return
		}
		sameID, same, err := new(lineParser).decodeForward(again, cmd.Deadline)
		require.NoError(t, err)
		assert.Equal(t, id, sameID)
		assert.Equal(t, bytes.ReplaceAll(cmd.Body, []byte("\n"), []byte(" ")), same.Body)
		assert.Equal(t, cmd.Ref, same.Ref)
		assert.Equal(t, cmd.Expected, same.Expected)
	})
}

// requireShortcutAgrees checks that a forward which the shortcut takes is the same to the general decoder.
func requireShortcutAgrees(t *testing.T, line string) {
	t.Helper()
	var quick, slow message.Command
	data := []byte(line)
	read, ok := new(lineParser).decodeOwnLayout(data, &quick)
	require.Equal(t, line, string(data), "the line is left as it is for the general decoder")
	if !ok || read.complete(&quick, time.Time{}) != nil {
		return
	}
	general, err := decodeAnyLayout(data, &slow)
	require.NoError(t, err)
	require.NoError(t, general.complete(&slow, time.Time{}))
	require.Equal(t, general.ID, read.ID)
	require.Equal(t, slow, quick)
}

func FuzzDecodeReply(f *testing.F) {
	addLines(f,
		ownReply,
		`{"id":1,"status":"done","body":{"lifetime":{"version":1},"value":{}}}`,
		`{"id":1,"status":"error","body":{"code":"wow.command.busy","status":429,"retryAfter":1000000000}}`,
		`{"id":1,"status":"refused","reason":"no"}`, `{"id":0,"status":"closed"}`)
	f.Fuzz(func(t *testing.T, line string) {
		r := decodeReply([]byte(line))
		if _, quick := decodeSuccess([]byte(line)); quick {
			require.Equal(t, decodeAnyReply([]byte(line)), r)
		}
		if r.err != nil {
			require.Zero(t, r.outcome)
		}
		if r.id != 0 && (r.err == nil || errors.Is(r.err, partition.ErrUnsent)) {
			require.True(t, json.Valid([]byte(line)), "only JSON can settle a forward")
		}
		if r.outcome.Err != nil {
			require.GreaterOrEqual(t, r.outcome.Err.Status, 400)
		}
	})
}
