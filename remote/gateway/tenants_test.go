package gateway_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// Some tenants start with another's name, or differ from it only in case or escaping.
// "@" parts the names in stored keys, and "." and "0" sort on either side of "/", which does too.
var tenants = []string{"t", "T", "t.", "t0", "t@1", "t%2Fo", "t%252Fo", "t:o", "(0)"}

// market is two services of two nodes each, whose users name their tenant in Authorization.
// A step of a counter in sales is kept as a row under its tag, and is added to the warehouse's
// counter of the same id. With the text "tenant:x" it is taken from that tenant's counter instead.
type market struct {
	sales, warehouse *rig.Service
	proceed          chan struct{} // closing it lets the saga handle the text "stall"
}

func startMarket(t *testing.T) market {
	t.Helper()
	r, order, proceed := rig.New(t), rig.NewCounter("sales"), make(chan struct{})
	byTenant := func(config *troupe.Config) {
		config.PublishManifest = true
		config.Authenticate = func(r *http.Request) (auth.Principal, error) {
			tenant := r.Header.Get("Authorization")
			return auth.Principal{Tenant: tenant, Privileged: tenant == "ops"}, nil
		}
	}
	warehouse := r.Service("warehouse", 2, byTenant)

	alarm := domain.Kind{Context: "sales", Name: "alarm"}
	set, rang := domain.NewCommand[rig.Step](alarm, "set", domain.MayCreate), domain.NewEvent[rig.Step](alarm, "rang")
	bell := domain.NewTimer[rig.Step](alarm, "bell")
	alarms := domain.NewAggregate(alarm,
		domain.Handle(set, func(_ rig.Count, step rig.Step) (domain.Events, error) { return bell.SetAt(time.Unix(1, 0), step), nil }),
		domain.OnTimer(bell, func(_ rig.Count, step rig.Step) (domain.Events, error) { return rang.Of(step), nil }),
		domain.Apply(rang, func(c *rig.Count, step rig.Step) { c.Total, c.Text = c.Total+step.By, step.Text }))
	relay := saga.New("sales", "relay", saga.Calls(warehouse.Add), saga.On(order.Added, func(ctx context.Context, run *saga.Run, step rig.Step) error {
		if step.Text == stall {
			_ = async.Await(ctx, proceed) // if ctx has ended, the call fails
		}
		call := warehouse.Add.To(run.Source.ID, step)
		if other, ok := strings.CutPrefix(step.Text, "tenant:"); ok {
			call = warehouse.Add.To(run.Source.ID, rig.Step{By: -step.By}).ForTenant(other)
		}
		if _, err := run.Call(ctx, call); step.Tag == "unhandled" || !errors.Is(err, warehouse.ErrNegative) {
			return err
		}
		return nil
	}))
	tags := saga.NewProjection("sales", "tags", saga.Project(order.Added, func(rows *saga.Rows[rig.Count], step rig.Step) error {
		rows.Update(step.Tag, func(c *rig.Count) { c.Total, c.Text = c.Total+step.By, step.Text })
		return nil
	})).Published()
	return market{proceed: proceed, warehouse: warehouse, sales: r.Service("sales", 2, func(config *troupe.Config) {
		byTenant(config)
		config.Aggregates = append(config.Aggregates, alarms)
		config.Sagas, config.Projections = []*saga.Saga{relay}, []saga.AnyProjection{tags}
		config.Peers = map[string][]string{"warehouse": warehouse.InternalURLs()}
		config.Subscriptions.SaveInterval = 20 * time.Millisecond
	})}
}

// visitor is one tenant. What it stores is marked, and no answer to it may hold another's mark.
type visitor struct {
	t            *testing.T
	tenant, mark string
	amount       int
	turn         int
}

func (v *visitor) do(s *rig.Service, method, path, body string, h header) webtest.Reply {
	v.t.Helper()
	v.turn++
	reply := webtest.Do(v.t, method, public(v.t, s.Nodes[v.turn%2]).url+path, body, h.With("Authorization", v.tenant))
	assert.NotContains(v.t, strings.ReplaceAll(reply.Body, v.mark, ""), "mark-")
	return reply
}

func (v *visitor) step(tag string) string {
	return fmt.Sprintf(`{"by":%d,"tag":%q,"text":%q}`, v.amount, tag, v.mark)
}

// commands uses the same aggregate ids and request ids as every other tenant, at the same time.
func (v *visitor) commands(m market) {
	post := func(path, body, id string, h header) webtest.Reply {
		return v.do(m.sales, "POST", path, body, h.With("Wow-Request-Id", id))
	}
	const add = "/sales/counter/o/add"
	first := members{"ref.tenantId": v.tenant, "version": 1, "duplicate": false, "chainEnded": false}
	post(add, v.step("a"), "r1", waiting(wholeChain).With("If-Match", `"0"`)).Is(200, first).Is(200, members{"hop.context": "warehouse"})
	post(add, v.step("a"), "r1", waiting("handled(relay)")).Is(200, members{"ref.tenantId": v.tenant, "version": 1, "duplicate": true})
	post(add, `{"by":-99}`, "r2", nil).Is(422, members{"total": v.amount, "version": 1, "result.duplicate": false})

	events := post(add, v.step("o/a"), "r3", waiting("accepted > committed > handled(tags)").With("Accept", "text/event-stream")).Body
	assert.Equal(v.t, 3, strings.Count(events, fmt.Sprintf(`"tenantId":%q`, v.tenant)), events)
	assert.Equal(v.t, 3, strings.Count(events, `"status":"succeeded"`), events)

	post("/sales/counter/open", v.step("z"), "r1", waiting("handled(tags)")).Is(200, first)
	post("/sales/alarm/o/set", v.step(""), "r1", nil).Is(200, first)
}

func (v *visitor) reads(m market) {
	get := func(s *rig.Service, path string) webtest.Reply { return v.do(s, "GET", path, "", nil) }
	state := func(version, times int) members {
		return members{"tenantId": v.tenant, "version": version, "state.total": times * v.amount, "state.text": v.mark}
	}
	awaited := func(s *rig.Service, path string) (reply webtest.Reply) {
		for end := time.Now().Add(rig.Patience); reply.Status == 0 || reply.Status == 409 && time.Now().Before(end); {
			reply = get(s, path+"/state?minVersion=2")
		}
		return reply
	}
	get(m.sales, "/sales/counter/o/state").Is(200, state(2, 2))
	get(m.sales, "/sales/counter/o/state?version=1").Is(200, state(1, 1))
	get(m.sales, "/sales/counter/o/state?at=2100-01-01T00:00:00Z").Is(200, state(2, 2))
	awaited(m.warehouse, "/warehouse/counter/o").Is(200, state(2, 2))
	awaited(m.sales, "/sales/alarm/o").Is(200, state(2, 1))

	row := fmt.Sprintf(`{"total":%d,"text":%q}`, v.amount, v.mark)
	assert.JSONEq(v.t, row, get(m.sales, "/sales/views/tags/o/a").Body)
	for _, page := range [][3]string{{"", "a", `,"next":"a"`}, {"a", "o/a", `,"next":"o/a"`}, {"o/a", "z", ""}} {
		assert.JSONEq(v.t, fmt.Sprintf(`{"rows":[{"key":%q,"value":%s}]%s}`, page[1], row, page[2]),
			get(m.sales, "/sales/views/tags?limit=1&after="+url.QueryEscape(page[0])).Body)
	}
	for _, query := range []string{"after=z", "after=%F4%8F%BF%BF", "prefix=../t0/", "prefix=%F4%8F%BF%BF"} {
		assert.JSONEq(v.t, `{"rows":[]}`, get(m.sales, "/sales/views/tags?"+query).Body, query)
	}
}

// trespass is what a tenant with no data of its own can try.
func (v *visitor) trespass(m market) {
	for _, path := range []string{
		"/sales/counter/o/state", "/sales/counter/o/state?version=1", "/sales/counter/o/state?at=2100-01-01T00:00:00Z",
		"/sales/alarm/o/state", "/sales/views/tags/a", "/sales/views/tags/..%2Ft%2Fa", "/sales/views/tags/../t/a",
	} {
		reply := v.do(m.sales, "GET", path, "", header{"If-None-Match": "*"}).Is(404, members{"version": nil})
		assert.Contains(v.t, reply.Header.Get("Cache-Control"), "private", path)
	}
	assert.JSONEq(v.t, `{"rows":[]}`, v.do(m.sales, "GET", "/sales/views/tags", "", nil).Body)
	v.do(m.sales, "POST", "/sales/counter/o/bump", one, header{"Wow-Request-Id": "r1"}).Is(404, members{"result.duplicate": false, "version": nil})
	for _, h := range []header{{"Wow-Scope": `tenant="t"`}, callIn("t", "")} {
		v.do(m.sales, "GET", "/sales/counter/o/state", "", h).Is(403, nil)
		v.do(m.sales, "GET", "/sales/views/tags", "", h).Is(403, nil)
		v.do(m.sales, "POST", "/sales/counter/o/add", one, h).Is(403, nil)
	}
	for _, path := range []string{"/wow/manifest", "/wow/openapi.json", "/healthz", "/readyz"} {
		v.do(m.sales, "GET", path, "", nil).Is(200, nil)
	}
}

func callIn(tenant, members string) header {
	call := fmt.Sprintf(`{"format":1,"commandId":"c1","tenantId":%q,"causation":{"correlationId":"root"}%s}`, tenant, members)
	return header{"Wow-Service": "sales", "Wow-Call": base64.RawURLEncoding.EncodeToString([]byte(call))}
}

func TestTenantsWithTheSameIDsSeeNothingOfEachOther(t *testing.T) {
	t.Parallel()
	m := startMarket(t)
	for _, phase := range []func(*visitor, market){(*visitor).commands, (*visitor).reads} {
		var visits []func() (bool, error)
		for i, tenant := range tenants {
			visits = append(visits, rig.Go(func() (bool, error) {
				return t.Run(tenant, func(t *testing.T) {
					phase(&visitor{t: t, tenant: tenant, mark: fmt.Sprint("mark-", i), amount: i + 1, turn: i}, m)
				}), nil
			}))
		}
		for _, visit := range visits {
			_, _ = visit() // a failure is the subtest's
		}
	}
	(&visitor{t: t, tenant: "t00", mark: "none"}).trespass(m)

	// A tenant's name cannot reach into the keys of "t", however it comes.
	sales, calls := public(t, m.sales.Nodes[0]), internal(t, m.sales.Nodes[1])
	for _, path := range []string{"/sales/views/tags", "/sales/views/tags/a", "/sales/counter/o/state", "/sales/counter/o/state?version=1"} {
		sales.get(path, as("t/o")).Is(400, nil)
		sales.get(path, as("ops").With("Wow-Scope", `tenant="t/o"`)).Is(400, nil)
		calls.get(path, callIn("t/o", "")).Is(400, nil)
		assert.NotContains(t, sales.get(path, as("ops")).Body, "mark-")
		for _, reply := range []webtest.Reply{sales.get(path, as("ops").With("Wow-Scope", `tenant="t"`)), calls.get(path, callIn("t", ""))} {
			assert.Contains(t, reply.Body, "mark-0")
			assert.NotContains(t, strings.ReplaceAll(reply.Body, "mark-0", ""), "mark-")
		}
	}
}

func TestWaitStopsWhereASagaCallsAnotherTenant(t *testing.T) {
	t.Parallel()
	m := startMarket(t)
	m.warehouse.Nodes[0].Must(m.warehouse.Add.To("o", rig.Step{By: 5}).ForTenant("hidden"))
	for i, body := range []string{`{"by":9,"tag":"rejected","text":"tenant:hidden"}`, `{"by":1,"tag":"taken","text":"tenant:hidden"}`} {
		reply := public(t, m.sales.Nodes[i]).post("/sales/counter/o/add", body, waiting(wholeChain).With("Authorization", "t"))
		reply.Is(200, members{"ref.tenantId": "t", "hop.subscription": "relay", "chainEnded": true})
		assert.NotContains(t, reply.Body, "hidden")
	}
	reply := public(t, m.sales.Nodes[0]).post("/sales/counter/o/add", `{"by":9,"tag":"unhandled","text":"tenant:hidden"}`, waiting(wholeChain).With("Authorization", "t"))
	assert.NotRegexp(t, "left|negative", reply.IsProblem(500, "wow.subscription.parked", "none").Body)
}

// The node draws a wait's id, so only a call on the internal port can bring one that is in use.
func TestCallWithAnotherTenantsWaitIDDoesNotEndThatWait(t *testing.T) {
	t.Parallel()
	m := startMarket(t)
	post := func(body string) string {
		return public(t, m.sales.Nodes[0]).post("/sales/counter/o/add", body, waiting(wholeChain).With("Authorization", "t")).Body
	}
	answer := rig.Go(func() (string, error) { return post(`{"by":1,"tag":"a","text":"stall"}`), nil })
	var records []store.Record
	m.sales.Await("the commit", func() bool {
		records = m.sales.Records(m.sales.Store, domain.Ref{Kind: m.sales.Kind, Tenant: "t", ID: "o"})
		return len(records) > 0
	})
	origin, err := message.DecodeOrigin(records[0].Origin)
	require.NoError(t, err)

	// That node's own signals reach its waits before it answers.
	wait := fmt.Sprintf(`,"wait":{"waitId":%q,"origin":{"node":%q,"address":%q,"service":"sales"},"remaining":[{"stage":"committed"}],"deadline":%d}`,
		origin.Wait.ID, origin.Wait.Node, origin.Wait.Address, origin.Wait.Deadline)
	internal(t, m.sales.Nodes[0]).post("/sales/counter/o/add", `{"by":-1}`, callIn("t0", wait)).Is(422, nil)
	close(m.proceed)
	body, _ := answer()
	members{"status": "succeeded", "ref.tenantId": "t", "hop.context": "warehouse"}.In(t, body)
}

func TestCommandIDsDoNotCountOtherTenantsCommands(t *testing.T) {
	t.Parallel()
	b := startBank(t, withUsers)
	var ids []string
	for _, user := range []string{"ann", "eve"} {
		ids = append(ids, b.public.post(addPath, one, as(user)).Is(200, nil).At("commandId").(string))
	}
	assert.NotEqual(t, ids[0][:12], ids[1][:12])

	b.public.post(addPath, `{"by":-9}`, as("ann")).Is(422, nil)
	assert.Equal(t, 2, b.Stored(b.Store), "with no request id, a rejection is still not stored")
}
