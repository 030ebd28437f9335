package troupetest

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/saga"
)

// Then checks all the events that the last step added to the aggregates with the given id, including those that
// sagas and timers caused. Changes to timers are ignored, also in want: check those with [Scenario.Advance].
func (s *Scenario) Then(id string, want domain.Events) *Scenario {
	s.t.Helper()
	s.endStep()
	var wanted, got []string
	types := bodyTypes{}
	for _, event := range want {
		if event.IsReply() {
			s.t.Fatal("a reply is no event; check it with ThenReply")
		} else if event.Timer == nil {
			name := event.Kind + "." + event.Type.Stored
			wanted, types[name] = append(wanted, s.show(name, event.Value)), reflect.TypeOf(event.Value)
		}
	}
	for _, record := range s.log(s.since) {
		for _, event := range record.Events {
			if s.names(id, record.Ref) && event.Name != aggregate.TimerEvent {
				name := record.Ref.Kind.String() + "." + event.Name
				got = append(got, s.show(name, types.decode(name, event.Data)))
			}
		}
	}
	return s.compare("the events of "+id, wanted, got)
}

// ThenRejected checks that the last step's command ended with an error that matches want.
func (s *Scenario) ThenRejected(want error) *Scenario {
	s.t.Helper()
	if !errors.Is(s.unexpected, want) || want == nil {
		s.t.Fatalf("the command should end with %v, and ended with %v", want, s.unexpected)
	}
	s.unexpected = nil
	return s
}

// ThenCalls checks, in any order, all the calls that sagas made to other services
// in the last step. Each needs a [Stub].
func (s *Scenario) ThenCalls(want ...domain.Request) *Scenario {
	s.t.Helper()
	s.endStep()
	var wanted, got []string
	types := bodyTypes{}
	for _, request := range want {
		var cmd message.Command
		if refusal := cmd.FromRequest(request); refusal != nil {
			s.t.Fatal(refusal)
		}
		if _, body, _ := request.Body(); body != nil { // FromRequest has checked it
			types[request.Contract.Kind.String()+"."+cmd.Name] = reflect.TypeOf(body)
		}
		wanted = append(wanted, s.showCall(&cmd, types))
	}
	for _, cmd := range s.peers.calls() {
		got = append(got, s.showCall(cmd, types))
	}
	slices.Sort(wanted)
	slices.Sort(got)
	return s.compare("the calls", wanted, got)
}

// ThenParked checks that a subscription has parked the aggregate with the given id, for a reason that contains the
// given text. The subscription is named as in [domain.Parked].
func (s *Scenario) ThenParked(subscription, id, reason string) *Scenario {
	s.t.Helper()
	s.start()
	parked := s.parked()
	found := false
	for _, p := range parked {
		if p.Subscription == subscription && s.names(id, p.Ref) && strings.Contains(p.Reason, reason) {
			found, s.expectedParked[subscription+" "+p.Ref.String()] = true, true
		}
	}
	if !found {
		s.t.Fatalf("%s should have parked %s for %q; parked are %+v", subscription, id, reason, parked)
	}
	return s
}

// ThenReply checks the reply to the last step's command.
func ThenReply[R any](s *Scenario, reply domain.Reply[R], want R) {
	s.t.Helper()
	s.endStep()
	got, err := reply.In(s.result)
	s.must(err)
	s.compare("the reply", []string{s.show("reply", &want)}, []string{s.show("reply", &got)})
}

// ThenState checks an aggregate's state.
func ThenState[S any](s *Scenario, aggregate *domain.Aggregate[S], id string, want S) {
	s.t.Helper()
	s.endStep()
	state, err := troupe.TenantState(s.t.Context(), s.node, aggregate, s.currentTenant(), id)
	s.must(err)
	s.compare("the state", []string{s.show(id, &want)}, []string{s.show(id, &state.Value)})
}

// ThenRows checks all the rows of a projection, by key. They must be in the scenario's tenant, and no other may have any.
func ThenRows[R any](s *Scenario, projection *saga.Projection[R], want map[string]R) {
	s.t.Helper()
	ThenTenantRows(s, projection, map[string]map[string]R{s.currentTenant(): want})
}

// ThenTenantRows checks all the rows of a projection, by tenant and key.
func ThenTenantRows[R any](s *Scenario, projection *saga.Projection[R], want map[string]map[string]R) {
	s.t.Helper()
	s.endStep()
	tenants := slices.AppendSeq([]string{s.currentTenant()}, maps.Keys(want))
	for _, record := range s.log(0) { // rows are in the tenant of a commit
		tenants = append(tenants, record.Ref.Tenant)
	}
	slices.Sort(tenants)
	var wanted, got []string
	for _, tenant := range slices.Compact(tenants) {
		title, rows := projection.String()+" in tenant "+tenant, map[string]R{}
		for r, more := (domain.Range{}), true; more; more = r.After != "" {
			page, err := troupe.View(s.node, projection).ForTenant(tenant).List(s.t.Context(), r)
			s.must(err)
			for _, row := range page.Rows {
				rows[row.Key] = row.Value
			}
			r.After = page.Next
		}
		wanted, got = append(wanted, s.show(title, want[tenant])), append(got, s.show(title, rows))
	}
	s.compare("the rows", wanted, got)
}

func (s *Scenario) parked() []domain.Parked {
	s.t.Helper()
	parked, err := s.node.Parked(s.t.Context())
	s.must(err)
	return parked
}

// bodyTypes has the pointer types of the expected events or commands, by name.
type bodyTypes map[string]reflect.Type

// decode returns a body as its Go value, which tells a nil slice from a nil pointer, or else as its JSON.
func (b bodyTypes) decode(name string, data []byte) any {
	if t := b[name]; t != nil {
		if body := reflect.New(t.Elem()).Interface(); strictjson.Unmarshal(data, body) == nil {
			return body
		}
	}
	return jsontext.Value(data)
}

func (s *Scenario) showCall(cmd *message.Command, types bodyTypes) string {
	s.t.Helper()
	name := cmd.Ref.Kind.String() + "." + cmd.Name
	target := cmd.Ref.ID
	if s.tenant != "" && cmd.Ref.Tenant != "" && cmd.Ref.Tenant != s.tenant {
		target += " in tenant " + cmd.Ref.Tenant
	}
	return s.show(name+" to "+target, types.decode(name, cmd.Body))
}

// show writes a value's JSON with a line for each member. A test need not say whether an empty slice or map is nil.
func (s *Scenario) show(title string, value any) string {
	s.t.Helper()
	data, err := strictjson.MarshalNilAsEmpty(value)
	s.must(err)
	data, err = jsontext.AppendFormat(nil, data, jsontext.WithIndent("  "))
	s.must(err)
	return title + " " + string(data) + "\n"
}

func (s *Scenario) compare(what string, want, got []string) *Scenario {
	s.t.Helper()
	if diff := cmp.Diff(strings.Join(want, ""), strings.Join(got, "")); diff != "" {
		s.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
	return s
}
