package remote_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
	"github.com/troupe/troupe/store/pebble"
	"github.com/troupe/troupe/store/postgres"
)

// values is the command, the event, the state, the row and the details of a rejection.
type values struct {
	Least   int64             `json:"least"`
	Most    uint64            `json:"most"`
	Odd     int64             `json:"odd"`
	Decimal []json.Number     `json:"decimal"`
	Double  []float64         `json:"double"`
	Single  float32           `json:"single"`
	Text    map[string]string `json:"text"`
	At      time.Time         `json:"at"`
	Bytes   []byte            `json:"bytes"`
	Raw     json.RawMessage   `json:"raw"`
}

const exact = `{"least":-9223372036854775808,"most":18446744073709551615,"odd":9007199254740993,` +
	`"decimal":[2.50,0.10000000000000000001,-0,1E+300],"double":[0.30000000000000004,5e-324,-0],"single":0.1,` +
	`"text":{"":"\u0001\n\"\\u0000","A":"<&>'%","a":"` + "\u2028\ufeff\ufffd\U0001F600\x7f\",\"e\u0301\":\"\",\"\u00e9\":\" \"}," +
	`"at":"2027-01-02T03:04:05.123456789+05:45","bytes":"AP8=","raw":{"z":1.0,"a":[123456789012345678901234567890]}}`

// alike are names that a careless comparison, or one unescaping too many, takes for one.
var alike = []string{"a", "A", "%61", "\u00e9", "e\u0301", "%C3%A9", "a b", "a+b", "a%20b"}

// keeper is an aggregate that keeps what it is given, and rejects it on request.
type keeper struct {
	keep, refuse domain.Command[values]
	kept         domain.Event[values]
	aggregate    *domain.Aggregate[values]
}

func newKeeper(context string) keeper {
	kind := domain.Kind{Context: context, Name: "keeper"}
	k := keeper{keep: domain.NewCommand[values](kind, "keep", domain.Creates), refuse: domain.NewCommand[values](kind, "refuse"), kept: domain.NewEvent[values](kind, "kept")}
	refused := domain.NewRejection(kind, "refused")
	k.aggregate = domain.NewAggregate(kind,
		domain.Handle(k.keep, func(_, c values) (domain.Events, error) { return k.kept.Of(c), nil }),
		domain.Handle(k.refuse, func(_, c values) (domain.Events, error) { return nil, refused.Withf("no").WithDetails(c) }),
		domain.Apply(k.kept, func(state *values, e values) { *state = e }),
	)
	return k
}

var (
	near, far = newKeeper("near"), newKeeper("far")
	relay     = saga.New("near", "relay", saga.Calls(far.keep), saga.On(near.kept, func(ctx context.Context, run *saga.Run, e values) error {
		_, err := run.Call(ctx, far.keep.To(run.Source.ID, e))
		return err
	}))
	copies = saga.NewProjection("far", "copies", saga.Project(far.kept, func(rows *saga.Rows[values], e values) error {
		rows.Put(rows.Source.ID, e)
		return nil
	})).Published()
)

func eachStore(t *testing.T, test func(t *testing.T, open func() store.Store)) {
	t.Helper()
	for name, open := range map[string]func(*testing.T) (store.Store, error){
		"memory": func(*testing.T) (store.Store, error) { return memory.New(), nil },
		"pebble": func(t *testing.T) (store.Store, error) { return pebble.Open(t.TempDir(), pebble.Options{}) },
		"postgres": func(t *testing.T) (store.Store, error) {
			return postgres.Open(t.Context(), pgtest.Database(t), postgres.Options{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func() store.Store {
				logs, err := open(t)
				require.NoError(t, err)
				t.Cleanup(func() { assert.NoError(t, logs.Close()) })
				return logs
			})
		})
	}
}

// serve starts nodes on a store, at which a request names its tenant in a header, in Go's quoting.
func serve(r *rig.Rig, name string, nodes int, logs store.Store, configure func(*troupe.Config)) *rig.Service {
	return r.Service(name, nodes, func(config *troupe.Config) {
		config.Store, config.Timeouts.CallConnect = logs, rig.Patience
		config.Authenticate = func(r *http.Request) (auth.Principal, error) {
			tenant, _ := strconv.Unquote(r.Header.Get("Tenant"))
			return auth.Principal{Tenant: tenant}, nil
		}
		configure(config)
	})
}

func TestValuesAndIDsComeBackExactlyThroughEveryStoreAndHop(t *testing.T) {
	t.Parallel()
	eachStore(t, func(t *testing.T, open func() store.Store) {
		r, farStore := rig.New(t), open()
		asFar := func(config *troupe.Config) {
			config.Aggregates, config.Projections = []domain.Definition{far.aggregate}, []saga.AnyProjection{copies}
		}
		target := serve(r, "far", 1, farStore, asFar)
		source := serve(r, "near", 2, open(), func(config *troupe.Config) {
			config.Aggregates, config.Sagas = []domain.Definition{near.aggregate}, []*saga.Saga{relay}
			config.Peers = map[string][]string{"far": target.InternalURLs()}
		})
		do := func(n *rig.Node, method, path, body, tenant string, header webtest.Header) webtest.Reply {
			return webtest.Do(t, method, "http://"+n.Addresses().Public+path, body, header.With("Tenant", strconv.QuoteToASCII(tenant)))
		}
		var refs []domain.Ref // each creates, so two that were taken for one would fail
		for _, name := range alike {
			refs = append(refs, domain.Ref{Tenant: "t", ID: name}, domain.Ref{Tenant: name, ID: "i"})
		}

		chain := webtest.Header{"Wow-Wait": "handled(relay) > committed(far) > handled(far/copies)", "Wow-Wait-Timeout": "30s"}
		for _, ref := range refs {
			path := "/near/keeper/" + url.PathEscape(ref.ID)
			do(source.Nodes[0], http.MethodPost, path+"/keep", exact, ref.Tenant, chain).Is(200, webtest.Members{"ref.id": ref.ID, "ref.tenantId": ref.Tenant})
			for _, n := range source.Nodes { // one of the two forwards
				assert.Contains(t, do(n, http.MethodGet, path+"/state", "", ref.Tenant, nil).Body, `"state":`+exact+"}")
			}
		}
		for _, requestID := range alike {
			for i, n := range source.Nodes {
				reply := do(n, http.MethodPost, "/near/keeper/i/refuse", exact, "a", webtest.Header{"Wow-Request-Id": requestID})
				assert.Contains(t, reply.Is(422, webtest.Members{"result.requestId": requestID, "result.duplicate": i > 0}).Body, `"extensions":`+exact)
			}
		}

		target.Nodes[0].Leave()
		loaded := serve(r, "far", 1, farStore, asFar).Nodes[0]
		for _, ref := range refs {
			id := url.PathEscape(ref.ID)
			assert.Contains(t, do(loaded, http.MethodGet, "/far/keeper/"+id+"/state", "", ref.Tenant, nil).Body, `"state":`+exact+"}")
			assert.Equal(t, exact+"\n", do(loaded, http.MethodGet, "/far/views/copies/"+id, "", ref.Tenant, nil).Body)
		}
		assert.Contains(t, do(loaded, http.MethodGet, "/far/views/copies", "", "a", nil).Body, `"value":`+exact)
		assert.Equal(t, len(refs), r.Stored(farStore))
	})
}

func TestValuesComeBackExactlyToGo(t *testing.T) {
	t.Parallel()
	n := serve(rig.New(t), "near", 1, memory.New(), func(config *troupe.Config) { config.Aggregates = []domain.Definition{near.aggregate} }).Nodes[0]
	c := newClient(t, "http://"+n.Addresses().Public)
	var sent values
	require.NoError(t, json.Unmarshal([]byte(exact), &sent))
	for _, id := range alike {
		result, err := c.Send(t.Context(), near.keep.To(id, sent))
		require.NoError(t, err)
		inNode, err := troupe.State(t.Context(), n.Node, near.aggregate, id)
		require.NoError(t, err)
		assert.Equal(t, sent, inNode.Value)
		untyped, err := client.State[map[string]any](t.Context(), c, result.Ref)
		require.NoError(t, err)
		assert.Equal(t, json.Number("9007199254740993"), untyped.Value["odd"])
	}
}
