package auth_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/saga"
)

func TestSagaSaysWhomACallIsFor(t *testing.T) {
	s := startShop(t, 1)
	relay := func(e entry) { s.must("ann", account.add.To("ann", e).WaitFor(domain.Handled("", "relay"))) }
	relay(entry{Kind: "account", To: "bob", Pass: 1})
	assert.Equal(t, 10, s.state(account, "bob").Value.Total, "the call inherits ann")
	relay(entry{Kind: "account", To: "bob", Pass: 1, For: "bob"})
	bob := s.state(account, "bob")
	assert.Equal(t, []any{11, "ann"}, []any{bob.Value.Total, bob.LastOperator.ID})

	for whom, owner := range map[string]string{"": "ann", "bob": "bob", "service": ""} {
		relay(entry{Kind: "new", To: "for-" + whom, For: whom})
		assert.Equal(t, owner, s.state(account, "for-"+whom).Owner)
	}

	_, err := s.send("ann-admin", account.add.To("ann", entry{Kind: "account", To: "house", For: "nobody"}).WaitFor(wholeChain...))
	require.ErrorIs(t, err, domain.ErrInvalid, "an empty owner must not stand for the service")
	for _, request := range []domain.Request{account.add.To("bob", entry{}).ForOwner("bob"), account.add.To("house", entry{}).ForService()} {
		_, err := s.send("ann", request)
		assert.ErrorIs(t, err, domain.ErrMalformed)
	}
}

func TestConfinedSenderGetsNoOutcomeOfAnothersRequestID(t *testing.T) {
	s := startShop(t, 1)
	for _, c := range []struct {
		first   string
		request domain.Request
	}{
		{"bob", price.add.To("p", entry{By: -99})},
		{"bob", account.add.To("not-yet", entry{By: -99})},
		{"admin", account.add.To("ann", entry{By: -99})},
	} {
		request := c.request.WithRequestID("r")
		_, first := s.send(c.first, request)
		_, err := s.send("ann", request)
		require.ErrorIs(t, err, domain.ErrRequestIDReused)
		result, again := s.send(c.first, request)
		assert.Equal(t, []any{"422", first.Error(), true}, []any{statusOf(first), again.Error(), result.Duplicate})
	}
}

func TestHistoryShowsAConfinedReaderOnlyTheOperatorOfAnothersCommit(t *testing.T) {
	s := startShop(t, 1)
	s.must("bob", price.add.To("p", entry{}).WithRequestID("bob's"))
	history, err := s.node().History(s.as("bob"), price.kind.Ref("p"), 0, 10)
	require.NoError(t, err)
	anns, own := history.Commits[0], history.Commits[1]
	assert.Equal(t, domain.Origin{Operator: &domain.Operator{ID: "ann", Tenant: domain.DefaultTenant}}, anns.Origin)
	assert.Equal(t, []string{"", "bob's", "bob"}, []string{anns.RequestID, own.RequestID, own.Origin.Owner})
}

func TestMinVersionShowsNoVersionOfAHiddenAggregate(t *testing.T) {
	t.Parallel()
	s := startShop(t, 1)
	webtest.Do(t, "GET", "http://"+s.Nodes[0].Addresses().Public+"/shop/account/house/state?minVersion=1", "", webtest.Header{"Authorization": "ann"}).
		Is(409, webtest.Members{"version": 0})
}

func TestOwnerIsFixedAtCreationWhateverLaterBuildsDeclare(t *testing.T) {
	s := shop{rig.New(t).Service("shop", 0, nil), t}
	run := func(aggregate *domain.Aggregate[sum]) *rig.Node {
		return s.Start(func(config *troupe.Config) {
			rig.Portless(config)
			config.Aggregates, config.SnapshotInterval = []domain.Definition{aggregate.WithRevision(1)}, 1
		})
	}
	owners := func() []string { return []string{s.state(account, "before").Owner, s.state(account, "after").Owner} }
	n := run(account.aggregate)
	s.must("ann", account.add.To("before", entry{}))
	n.Leave()

	n = run(account.aggregate.Shared())
	s.must("ann", account.add.To("after", entry{}))
	for range 5 { // enough for a snapshot
		s.must("bob", account.add.To("after", entry{}))
	}
	_, err := s.send("bob", account.add.To("before", entry{}))
	require.ErrorIs(t, err, domain.ErrNotFound)
	assert.Equal(t, []string{"ann", ""}, owners())
	n.Leave()

	run(account.aggregate)
	assert.Equal(t, []string{"ann", ""}, owners())
}

func TestTimerThatAnOwnerSetFiresAfterItsAggregateIsClosed(t *testing.T) {
	kind := domain.Kind{Context: "shop", Name: "alarm"}
	set, rang, bell := domain.NewCommand[entry](kind, "set", domain.MayCreate), domain.NewEvent[entry](kind, "rang"), domain.NewTimer[entry](kind, "bell")
	s, fired := shop{rig.New(t).Service("shop", 0, nil), t}, make(chan struct{}, 100)
	run := func(shared bool) *rig.Node {
		alarms := domain.NewAggregate(kind,
			domain.Handle(set, func(sum, entry) (domain.Events, error) { return bell.Set(0, entry{}), nil }),
			domain.OnTimer(bell, func(sum, entry) (domain.Events, error) {
				if shared {
					return bell.Set(20*time.Millisecond, entry{}), nil // so a setting for ann is pending at the stop
				}
				fired <- struct{}{}
				return rang.Of(entry{}), nil
			}),
			domain.Apply(rang, func(*sum, entry) {}))
		if shared {
			alarms = alarms.Shared()
		}
		return s.Start(func(config *troupe.Config) {
			rig.Portless(config)
			config.Aggregates = []domain.Definition{alarms}
		})
	}
	n := run(true)
	s.must("ann", set.To("a", entry{}))
	n.Leave()
	run(false)
	rig.Receive(t, fired, "the timer")
}

// listed returns the totals of a view by key, once it has handled all that was sent.
func (s shop) listed(who string, view *saga.Projection[sum]) map[string]int {
	s.t.Helper()
	s.must("service", account.add.To("house", entry{}).WaitFor(domain.Handled("", view.Spec().Name)))
	var page domain.Page[sum]
	var err error
	s.Await("rows that are not stale", func() bool {
		page, err = troupe.View(s.node(), view).List(s.as(who), domain.Range{})
		return !errors.Is(err, domain.ErrStale)
	})
	require.NoError(s.t, err)
	totals := map[string]int{}
	for _, row := range page.Rows {
		totals[row.Key] = row.Value.Total
	}
	return totals
}

func TestAddingOrRemovingPerOwnerRebuildsRowsByTheOwnersOfAggregates(t *testing.T) {
	s := shop{rig.New(t).Service("shop", 0, nil), t}
	run := func(projections ...saga.AnyProjection) *rig.Node {
		return s.Start(func(config *troupe.Config) {
			rig.Portless(config)
			config.Aggregates, config.Projections = []domain.Definition{account.aggregate}, projections
		})
	}
	shared, own := totals("sums").Shared(), totals("sums").PerOwner()
	n := run(shared)
	s.must("ann", account.add.To("ann", entry{By: 1}))
	s.must("admin", account.add.To("ann", entry{By: 2}))
	s.must("bob", account.add.To("bob", entry{By: 10}))
	assert.Equal(t, map[string]int{"total": 13}, s.listed("ann", shared))
	n.Leave()

	n = run(own)
	assert.Equal(t, map[string]int{"total": 3}, s.listed("ann", own))
	for _, id := range []string{"1", "2"} { // bob's rejections come before the commit that makes it ann's
		_, err := s.send("bob", account.add.To("contested", entry{By: -1}).WithRequestID(id))
		require.ErrorIs(t, err, account.errNegative)
	}
	s.must("ann", account.add.To("contested", entry{By: 4}))
	long := strings.Repeat("x", 3000)
	for _, owner := range []string{"ann/x", long} {
		_, err := n.Send(troupe.As(t.Context(), domain.Principal{Owner: owner}), account.add.With(entry{By: 100}))
		require.NoError(t, err)
	}
	assert.Equal(t, map[string]int{"total": 7}, s.listed("ann", own))
	n.Leave()

	n = run(own) // which has seen no first commit
	s.must("admin", account.add.To("contested", entry{By: 8}))
	assert.Equal(t, map[string]int{"total": 15}, s.listed("ann", own))
	all := s.listed("admin", own)
	assert.Len(t, all, 5)
	assert.Subset(t, all, map[string]int{"/total": 0, "ann/total": 15, "ann%2Fx/total": 100, "bob/total": 10})
	row, _, err := troupe.View(n.Node, own).Get(troupe.As(t.Context(), domain.Principal{Owner: long}), "total")
	require.NoError(t, err)
	assert.Equal(t, 100, row.Total)
	n.Leave()

	run(shared)
	assert.Equal(t, map[string]int{"total": 225}, s.listed("ann", shared))
}

func TestRowsThatAreNotPerOwnerAreNeverServedAsIfTheyWere(t *testing.T) {
	s, proceed := shop{rig.New(t).Service("shop", 0, nil), t}, make(chan struct{})
	defer close(proceed)
	byKey := func(before func()) *saga.Projection[sum] {
		return saga.NewProjection("shop", "keys", saga.Project(account.added, func(rows *saga.Rows[sum], e entry) error {
			before()
			rows.Put(e.To, sum{e.By})
			return nil
		}))
	}
	old, next := byKey(func() {}), byKey(func() { <-proceed }).PerOwner().WithRevision(2)
	run := func(projections ...saga.AnyProjection) *rig.Node {
		return s.Start(func(config *troupe.Config) {
			rig.Portless(config)
			config.Aggregates, config.Projections = []domain.Definition{account.aggregate}, projections
		})
	}
	n := run(old)
	s.must("bob", account.add.To("bob", entry{By: 10, To: "ann/debt"}).WaitFor(domain.Handled("", "keys")))
	n.Leave()
	_, _, err := troupe.View(run(old, next).Node, next).Get(s.as("ann"), "debt")
	assert.ErrorIs(t, err, domain.ErrStale)
}
