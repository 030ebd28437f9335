package troupe_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/ops/openapi"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/saga"
)

type (
	serial struct {
		Number int    `json:"number"`
		Note   string `json:"note,omitzero"`
	}
	serialOrder struct {
		How string `json:"how"`
	}
)

var (
	serialKind  = domain.Kind{Context: "till", Name: "series"}
	serialReply = domain.NewReply[serial]()
	drawSerial  = domain.NewCommand[serialOrder](serialKind, "draw", domain.MayCreate, domain.Replies(serialReply))
	serialDrawn = domain.NewEvent[serial](serialKind, "drawn")
	applySerial = domain.Apply(serialDrawn, func(s *serial, e serial) { *s = e })
	serials     = domain.NewAggregate(serialKind, applySerial, domain.Handle(drawSerial, decideSerial))
)

func decideSerial(last serial, c serialOrder) (domain.Events, error) {
	next := serial{Number: last.Number + 1}
	drawn := serialDrawn.Of(next)
	switch c.How {
	case "peek":
		return serialReply.Of(last), nil
	case "silent":
		return drawn, nil
	case "reject":
		return serialReply.Of(next), domain.ErrRefused
	case "twice":
		drawn = drawn.And(serialReply.Of(next))
	case "undeclared":
		return drawn.And(domain.NewReply[int]().Of(1)), nil
	case "large":
		next.Note = strings.Repeat("x", 32<<10)
	case "nul":
		next.Note = "\x00"
	}
	return serialReply.Of(next).And(drawn), nil
}

func withSerials(config *troupe.Config) { config.Aggregates = append(config.Aggregates, serials) }

func serialIn(t *testing.T, result domain.Result) int {
	t.Helper()
	reply, err := serialReply.In(result)
	require.NoError(t, err)
	return reply.Number
}

func TestAReplyIsTheSameForARepeatByAnyWay(t *testing.T) {
	s := rig.New(t).Service("till", 2, withSerials)
	first := drawSerial.To("a", serialOrder{}).WithRequestID("first")
	peek := drawSerial.To("a", serialOrder{"peek"})
	s.Nodes[0].Must(first)
	s.Nodes[0].Must(peek.WithRequestID("peek"))
	for i, n := range s.Nodes { // one of the two forwards
		assert.Equal(t, i+2, serialIn(t, n.Must(drawSerial.To("a", serialOrder{}))))
		assert.Equal(t, i+2, serialIn(t, n.Must(peek)))
		assert.Equal(t, 1, serialIn(t, n.Must(first)))
		noOp := n.Must(peek.WithRequestID("peek"))
		assert.Equal(t, 1, serialIn(t, noOp))
		assert.EqualValues(t, 1, noOp.Version)
	}

	c, err := client.New(client.Config{URLs: []string{"http://" + s.Nodes[0].Addresses().Public}})
	require.NoError(t, err)
	defer c.Close()
	result, err := c.Send(t.Context(), first)
	require.NoError(t, err)
	assert.Equal(t, 1, serialIn(t, result))
	_, answer, err := s.Nodes[1].Post(t.Context(), "/till/series/a/draw", `{}`, http.Header{"Wow-Request-Id": {"first"}})
	require.NoError(t, err)
	assert.Contains(t, answer, `"results":{"reply":{"number":1}}`)

	history, err := s.Nodes[0].History(t.Context(), serialKind.Ref("a"), 0, 10)
	require.NoError(t, err)
	require.Len(t, history.Commits, 3)
	assert.Equal(t, []domain.StoredEvent{{Name: "drawn", Data: []byte(`{"number":1}`)}}, history.Commits[0].Events)
}

func TestABuildWithNoReplyReadsTheRecordsOfOneWithIt(t *testing.T) {
	s := rig.New(t).Service("till", 0, rig.Portless)
	request := drawSerial.To("a", serialOrder{}).WithRequestID("first")
	newer := s.Start(withSerials)
	newer.Must(request)
	newer.Leave()
	older := s.Start(func(config *troupe.Config) {
		config.Aggregates = append(config.Aggregates, domain.NewAggregate(serialKind, applySerial,
			domain.Handle(domain.NewCommand[serialOrder](serialKind, "draw", domain.MayCreate), decideSerial)))
	})
	assert.Equal(t, 1, serialIn(t, older.Must(request)))
	assert.EqualValues(t, 2, older.Must(drawSerial.To("a", serialOrder{"silent"})).Version)
}

func TestAFaultyReplyFailsItsCommandAndStoresNothing(t *testing.T) {
	s := rig.New(t).Service("till", 0, rig.Portless)
	n := s.Start(withSerials)
	for how, want := range map[string]string{"twice": "more than one", "undeclared": "does not declare", "large": "32768 bytes", "nul": "failed"} {
		result, err := n.Send(t.Context(), drawSerial.To("a", serialOrder{how}).WithRequestID(how))
		require.ErrorIs(t, err, domain.ErrFailed, how)
		require.ErrorContains(t, err, want)
		assert.Empty(t, result.Reply, how)
	}
	assert.Empty(t, s.Records(s.Store, serialKind.Ref("a")))
	for _, how := range []string{"reject", "silent"} {
		result, _ := n.Send(t.Context(), drawSerial.To("a", serialOrder{how}))
		_, err := serialReply.In(result)
		require.ErrorIs(t, err, domain.ErrNoReply, how)
	}
	_, err := domain.NewReply[string]().In(n.Must(drawSerial.To("a", serialOrder{})))
	require.ErrorContains(t, err, "the reply is no string")

	unfit := domain.NewCommand[serialOrder](serialKind, "draw", domain.Replies(domain.NewReply[func()]()))
	_, err = domain.NewAggregate(serialKind, domain.Handle(unfit, decideSerial)).Model()
	require.ErrorContains(t, err, "its reply")
}

func TestASagaGetsTheReplyOfItsOwnServiceOrAnother(t *testing.T) {
	for _, name := range []string{"till", "shop"} {
		t.Run(name, func(t *testing.T) {
			r, numbers := rig.New(t), make(chan int, 2)
			s := r.Service(name, 0, nil)
			n := s.Start(func(config *troupe.Config) {
				config.Sagas = []*saga.Saga{saga.New(name, "number", saga.Calls(drawSerial),
					saga.On(s.Added, func(ctx context.Context, run *saga.Run, _ rig.Step) error {
						result, err := run.Call(ctx, drawSerial.To("a", serialOrder{}))
						if err != nil {
							return err
						}
						reply, err := serialReply.In(result)
						numbers <- reply.Number
						return err
					}))}
				if name == "till" {
					withSerials(config)
					return
				}
				config.Peers = map[string][]string{"till": r.Service("till", 1, withSerials).InternalURLs()}
			})
			result := n.Must(s.Tagged("c", "one").WaitFor(domain.Handled(name, "number"), domain.Committed("till")))
			assert.Equal(t, 1, rig.Receive(t, numbers, "the reply"))
			assert.Equal(t, "draw", result.Command)
			assert.Empty(t, result.Reply, "the reply to the saga's call is not for the client")
		})
	}
}

func TestAWaitForALaterHopKeepsTheSendersReply(t *testing.T) {
	n := rig.New(t).Service("till", 0, withSerials).Start(func(config *troupe.Config) {
		config.Sagas = []*saga.Saga{saga.New("till", "note", saga.On(serialDrawn, func(context.Context, *saga.Run, serial) error { return nil }))}
	})
	for range 2 {
		assert.Equal(t, 1, serialIn(t, n.Must(drawSerial.To("a", serialOrder{}).WithRequestID("r").WaitFor(domain.Handled("till", "note")))))
	}
}

// memberAt follows names through the objects of a JSON document, and returns what it finds as JSON.
func memberAt(t *testing.T, document []byte, names ...string) string {
	t.Helper()
	for _, name := range names {
		var members map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(document, &members), name)
		document = members[name]
	}
	return string(document)
}

func TestOpenAPIAndTheManifestDescribeAReply(t *testing.T) {
	document, err := openapi.Document("till", []domain.Definition{serials}, nil)
	require.NoError(t, err)
	assert.JSONEq(t, `{"$ref":"#/components/schemas/till.series.draw.result"}`,
		memberAt(t, document, "paths", "/till/series/{id}/draw", "post", "responses", "200", "content", "application/json", "schema"))
	assert.JSONEq(t, `{"$ref":"#/components/schemas/till.serial"}`,
		memberAt(t, document, "components", "schemas", "till.series.draw.result", "properties", "results", "properties", "reply"))
	manifest, err := json.Marshal(domain.NewManifest("till", []domain.Definition{serials}))
	require.NoError(t, err)
	assert.Contains(t, string(manifest), `"reply":"#/$defs/till.serial"`)
}
