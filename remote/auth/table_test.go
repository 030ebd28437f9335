package auth_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/internal/webtest"
)

// The table's columns. "service" is the service's own Go code, and another service on the internal
// port. "call" is such a service that calls for the owner bob, and "scoped" is "privileged" acting for bob.
var senders = strings.Fields("anonymous clerk admin privileged scoped ann ann-admin bob stranger service call")

// sender asks through one node. Each method returns what every route and Go entry has answered, by name.
type sender struct {
	shop
	who  string
	node *rig.Node
}

type answers map[string]string

func (s sender) isService() bool { return s.who == "service" || s.who == "call" }
func (s sender) hasGo() bool     { return s.who != "scoped" && s.who != "call" }

var ids atomic.Int64

func freshID() string { return fmt.Sprint("id-", ids.Add(1)) }

func (s sender) http(method, path, body string, header webtest.Header) webtest.Reply {
	address := s.node.Addresses().Public
	switch header = header.With("Authorization", s.who); {
	case s.who == "scoped":
		header = header.With("Authorization", "privileged").With("Wow-Scope", `owner="bob"`)
	case s.isService():
		address, header = s.node.Addresses().Internal, webtest.Call(freshID(), map[string]string{"call": `,"ownerId":"bob"`}[s.who])
	}
	return webtest.Do(s.t, method, "http://"+address+path, body, header)
}

func statusOf(err error) string {
	if refusal, ok := errors.AsType[*domain.Error](err); ok {
		return fmt.Sprint(refusal.Status)
	} else if err != nil {
		return err.Error()
	}
	return "ok"
}

func statusOfReply(reply webtest.Reply) string {
	if reply.Status >= http.StatusBadRequest {
		return fmt.Sprint(reply.Status)
	}
	return "ok"
}

func command(b *book, c domain.Command[entry], id string) func(sender) answers {
	return func(s sender) answers {
		path := "/shop/" + b.kind.Name + "/" + id + "/" + c.Contract().Name
		got := answers{}
		for name, header := range map[string]webtest.Header{"POST": nil, "POST for events": {"Accept": "text/event-stream"}} {
			reply := s.http("POST", path, `{"by":0}`, header)
			if got[name] = statusOfReply(reply); strings.Contains(reply.Body, "event: end") && strings.Contains(reply.Body, "wow.aggregate.not-found") {
				got[name] = "404" // the stream had begun
			}
			if c.Contract().Internal && !s.isService() { // the public port lacks the route, and Go says why
				assert.Equal(s.t, "404", got[name])
				got[name] = "403"
			}
		}
		if s.hasGo() {
			_, err := s.node.Send(s.as(s.who), c.To(id, entry{}).WithRequestID(freshID()))
			got["Send"] = statusOf(err)
		}
		return got
	}
}

func state(b *book, id string) func(sender) answers {
	return func(s sender) answers {
		got := answers{}
		for _, query := range []string{"", "?version=1", "?at=2100-01-01T00:00:00Z"} {
			got["GET "+query] = statusOfReply(s.http("GET", "/shop/"+b.kind.Name+"/"+id+"/state"+query, "", nil))
		}
		path := "/shop/" + b.kind.Name + "/" + id + "/state"
		got["HEAD"] = statusOfReply(s.http("HEAD", path, "", nil))
		got["If-None-Match"] = statusOfReply(s.http("GET", path, "", webtest.Header{"If-None-Match": "*"}))
		if got["HEAD"] != "404" { // which would wait for 2 s: see TestMinVersionShowsNoVersionOfAHiddenAggregate
			got["minVersion"] = statusOfReply(s.http("GET", path+"?minVersion=1", "", nil))
		}
		if s.hasGo() {
			_, err := troupe.State(s.as(s.who), s.node.Node, b.aggregate, id)
			got["State"] = statusOf(err)
			_, err = troupe.TenantState(s.as(s.who), s.node.Node, b.aggregate, principals[s.who].Tenant, id)
			got["TenantState"] = statusOf(err)
			history, err := s.node.History(s.as(s.who), b.kind.Ref(id), 0, 1)
			if got["History"] = statusOf(err); s.isService() && err == nil && len(history.Commits) == 0 {
				got["History"] = "404" // the service gets an empty page
			} else {
				assert.Equal(s.t, err == nil, len(history.Commits) == 1)
			}
		}
		return got
	}
}

// rows answers with the sum of the rows that the sender gets, by a list and by a read of each key that a row has for anyone.
func rows(name string) func(sender) answers {
	return func(s sender) answers {
		got, totals := answers{}, map[string]int{}
		note := func(entry, status string, total int) {
			if totals[entry] += total; status == "ok" || status == "404" {
				status = fmt.Sprint("=", totals[entry])
			}
			got[entry] = status
		}
		list := s.http("GET", "/shop/views/"+name, "", nil)
		note("GET list", statusOfReply(list), 0)
		listed, _ := list.At("rows").([]any)
		for _, row := range listed {
			note("GET list", "ok", int(row.(map[string]any)["value"].(map[string]any)["total"].(float64)))
		}
		view := troupe.View(s.node.Node, views[name])
		for _, key := range []string{"total", "ann/total", "bob/total", "/total"} {
			reply := s.http("GET", "/shop/views/"+name+"/"+strings.ReplaceAll(key, "/", "%2F"), "", nil)
			total, _ := reply.At("total").(float64)
			if note("GET row", statusOfReply(reply), int(total)); s.hasGo() {
				row, _, err := view.Get(s.as(s.who), key)
				note("Get", statusOf(err), row.Total)
			}
		}
		if s.hasGo() {
			page, err := view.List(s.as(s.who), domain.Range{})
			note("List", statusOf(err), 0)
			for _, row := range page.Rows {
				note("List", "ok", row.Value.Total)
			}
		}
		return got
	}
}

// wait adds to a new account, and waits for the saga's call. It answers "ok" if it is shown that call, and "end" if the chain ends before.
func wait(kind, to, owner string) func(sender) answers {
	return func(s sender) answers {
		got, body := answers{}, entry{Kind: kind, To: to, For: owner}
		judge := func(status string, pending bool, id any) string {
			if status == "ok" && pending {
				assert.NotEqual(s.t, to, id)
				return "end"
			}
			assert.Equal(s.t, to, id)
			return status
		}
		id := freshID()
		for _, name := range []string{"first", "repeat"} {
			if !s.isService() { // a call is answered at its commit
				reply := s.http("POST", "/shop/account/"+id+"/add", fmt.Sprintf(`{"kind":%q,"to":%q,"for":%q}`, kind, to, owner),
					webtest.Header{"Wow-Wait": "handled(relay) > committed", "Wow-Request-Id": "http"})
				if reply.Status == http.StatusOK {
					got["POST "+name] = judge("ok", reply.At("chainEnded") == true, reply.At("ref.id"))
				} else {
					got["POST "+name] = judge(statusOfReply(reply), false, reply.At("result.ref.id"))
				}
			}
			if s.hasGo() {
				result, err := s.node.Send(s.as(s.who), account.add.To(id, body).WithRequestID("go").WaitFor(domain.Handled("", "relay"), domain.Committed("")))
				got["Send "+name] = judge(statusOf(err), len(result.Pending) > 0, result.Ref.ID)
			}
		}
		return got
	}
}

//nolint:dupword // the table has a word for each sender
func TestEveryRouteAndGoEntryAgainstEveryKindOfPrincipal(t *testing.T) {
	s := startShop(t, 2)
	for _, row := range []struct {
		name string
		ask  func(sender) answers
		want string
	}{
		//                                                                    anon clerk admin priv scoped ann ann-admin bob stranger service call
		{"an owner's state", state(account, "ann"), "                          ok   ok   ok   ok   404  ok   ok   404  404  ok   404"},
		{"a state with no owner", state(account, "house"), "                   ok   ok   ok   ok   404  404  404  404  404  ok   404"},
		{"a shared state", state(price, "p"), "                                ok   ok   ok   ok   ok   ok   ok   ok   404  ok   ok"},
		{"a state with a rule", state(audit, "a"), "                           403  403  ok   403  403  403  ok   403  404  ok   ok"},
		{"a missing state with a rule", state(audit, "none"), "                403  403  404  403  403  403  404  403  404  404  404"},
		{"rows", rows("closed"), "                                             =111 =111 =111 =111 403  403  403  403  =0   =111 403"},
		{"shared rows", rows("shared"), "                                      =111 =111 =111 =111 =111 =111 =111 =111 =0   =111 =111"},
		{"rows per owner", rows("own"), "                                      =111 =111 =111 =111 =10  =1   =1   =10  =0   =111 =10"},
		{"rows with a rule", rows("guarded"), "                                403  403  =111 403  403  403  =111 403  =0   =111 =111"},
		{"a command with a rule", command(account, account.refund, "ann"), "   403  403  ok   403  403  403  ok   403  404  ok   404"},
		{"the same, with no owner", command(account, account.refund, "house"), "403 403  ok   403  403  403  404  403  404  ok   404"},
		{"an internal command", command(account, account.settle, "bob"), "     403  403  403  403  403  403  403  403  403  ok   ok"},
		{"a wait for a shared call", wait("price", "p", ""), "                 ok   ok   ok   ok   ok   ok   ok   ok   404  ok   -"},
		{"a wait for a call with a rule", wait("audit", "a", ""), "            end  end  ok   end  end  end  ok   end  404  ok   -"},
		{"a wait for an inherited owner", wait("account", "bob", ""), "        ok   ok   ok   ok   ok   404  404  ok   404  ok   -"},
		{"a wait for a named owner", wait("account", "bob", "bob"), "          ok   ok   ok   ok   ok   end  end  ok   404  ok   -"},
		{"a wait for the service", wait("account", "house", "service"), "      ok   ok   ok   ok   end  end  end  end  404  ok   -"},
		// These come last, since the stranger creates aggregates of the same ids in its own tenant.
		{"a command to an owner's", command(account, account.add, "ann"), "    ok   ok   ok   ok   404  ok   ok   404  ok   ok   404"},
		{"a command to nobody's", command(account, account.add, "house"), "    ok   ok   ok   ok   404  404  404  404  ok   ok   404"},
		{"a command to a shared one", command(price, price.add, "p"), "        ok   ok   ok   ok   ok   ok   ok   ok   ok   ok   ok"},
		{"a command to an unreadable one", command(audit, audit.add, "a"), "   ok   ok   ok   ok   ok   ok   ok   ok   ok   ok   ok"},
	} {
		wants := strings.Fields(row.want)
		require.Len(t, wants, len(senders), row.name)
		var asking sync.WaitGroup
		for i, who := range senders {
			for _, node := range s.Nodes { // so that one of the two has to forward
				asking.Go(func() {
					got := row.ask(sender{s, who, node})
					assert.Equal(t, wants[i] == "-", len(got) == 0, "%s, as %s", row.name, who)
					for entry, answer := range got {
						assert.Equal(t, wants[i], answer, "%s, as %s, by %s on %s", row.name, who, entry, node.Name)
					}
				})
			}
		}
		asking.Wait()
	}
}
