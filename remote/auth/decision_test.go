package auth_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/internal/webtest"
)

// diary tells of each decision's context. A note with By set also sets a timer.
func diary(name string, told chan<- domain.Decision) (domain.Command[entry], *domain.Aggregate[sum]) {
	kind := domain.Kind{Context: "shop", Name: name}
	note, noted, bell := domain.NewCommand[entry](kind, "note", domain.MayCreate), domain.NewEvent[entry](kind, "noted"), domain.NewTimer[entry](kind, "bell")
	decide := func(d domain.Decision, _ sum, e entry) (domain.Events, error) {
		if told <- d; e.By > 0 {
			return bell.Set(0, entry{}), nil
		}
		return noted.Of(e), nil
	}
	return note, domain.NewAggregate(kind, domain.HandleWith(note, decide), domain.OnTimerWith(bell, decide), domain.Apply(noted, func(*sum, entry) {}))
}

func TestDecisionHasItsRefVersionTimeAndSenderOnWhicheverNodeItRuns(t *testing.T) {
	told := make(chan domain.Decision, 10)
	note, diaries := diary("diary", told)
	ann := domain.Principal{Tenant: "t", Operator: "op", Owner: "ann", Space: "eu", Privileged: true, Facts: map[string]string{"ip": "x"}, Roles: []string{"a", "b"}}
	s := rig.New(t).Service("shop", 2, func(config *troupe.Config) {
		config.Aggregates = []domain.Definition{diaries}
		config.Authenticate = func(*http.Request) (domain.Principal, error) { return ann, nil }
	})
	ref := domain.Ref{Kind: diaries.Kind(), Tenant: "t", ID: "d"}
	var decisions []domain.Decision
	var senders []domain.Principal
	expect := func(sender domain.Principal) {
		decisions, senders = append(decisions, rig.Receive(t, told, "a decision")), append(senders, sender)
	}
	send := func(ctx context.Context, n *rig.Node, request domain.Request) {
		_, err := n.Send(ctx, request)
		require.NoError(t, err)
	}
	for _, n := range s.Nodes {
		send(troupe.As(t.Context(), ann), n, note.To("d", entry{}))
		expect(ann)
		webtest.Do(t, "POST", "http://"+n.Addresses().Public+"/shop/diary/d/note", "{}", nil).Is(200, nil)
		expect(ann)
		send(t.Context(), n, note.To("d", entry{}).ForTenant("t"))
		expect(domain.Principal{Tenant: "t"})
	}
	send(troupe.As(t.Context(), ann), s.Nodes[0], note.To("d", entry{By: 1}))
	expect(ann)
	expect(domain.Principal{Tenant: "t", Operator: "op", Owner: "ann", Space: "eu"}) // the timer

	_, err := troupe.TenantState(t.Context(), s.Nodes[0].Node, diaries, "t", "d") // which waits for the timer's commit
	require.NoError(t, err)
	history, err := s.Nodes[0].History(t.Context(), ref, 0, 10)
	require.NoError(t, err)
	require.Len(t, history.Commits, len(decisions))
	for i, commit := range history.Commits {
		due := decisions[i].Due
		assert.Equal(t, i == len(decisions)-1, !due.IsZero() && !due.After(commit.Time), "only a firing was due")
		assert.Equal(t, domain.Decision{Ref: ref, Version: int64(i), Time: commit.Time, Due: due, Sender: senders[i]}, decisions[i])
	}
	assert.Equal(t, history.Commits[1].Origin, history.Commits[0].Origin, "Go and HTTP leave the same trail")
}

func TestDecisionHasTodaysNameOfARenamedAggregate(t *testing.T) {
	told := make(chan domain.Decision, 1)
	_, before := diary("diary", told)
	note, after := diary("journal", told)
	s := rig.New(t).Service("shop", 0, rig.Portless)
	s.Accept(func(config *troupe.Config) { config.Aggregates = []domain.Definition{before} })
	s.Start(func(config *troupe.Config) {
		config.Aggregates, config.Changes = []domain.Definition{after}, []deploy.Change{deploy.Rename(deploy.Aggregate, "shop.diary", "shop.journal")}
	}).Must(note.To("d", entry{}))
	assert.Equal(t, after.Kind().Ref("d"), rig.Receive(t, told, "a decision").Ref)
}
