package format_test

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// The bank's club has what came with format 2. Its stored names and shapes must stay as they are too.

type Member struct {
	Email   string `json:"email" troupe:"personal"`
	Number  int64  `json:"number"`
	Renewed bool   `json:"renewed,omitzero"`
}

// The saga stumbles over this number while the bank is faulty, after its step.
const unlucky = 13

var (
	member = domain.Kind{Context: "bank", Name: "member"}

	card    = domain.NewReply[Member]()
	join    = domain.NewCommand[Member](member, "join", domain.Creates, domain.Replies(card))
	joined  = domain.NewEvent[Member](member, "joined")
	renewed = domain.NewEvent[domain.Empty](member, "renewed")
	renewal = domain.NewTimer[domain.Empty](member, "renewal")

	members = domain.NewAggregate(member,
		domain.Handle(join, func(_, m Member) (domain.Events, error) {
			yearly, err := domain.NewSchedule("0 0 1 7 *", "Europe/London")
			return joined.Of(m).And(card.Of(m)).And(renewal.Every(yearly, domain.Empty{})), err
		}),
		domain.OnTimer(renewal, func(Member, domain.Empty) (domain.Events, error) { return renewed.Of(domain.Empty{}), nil }),
		domain.Apply(joined, func(m *Member, e Member) { *m = e }),
		domain.Apply(renewed, func(m *Member, _ domain.Empty) { m.Renewed = true }),
	).Publishes(joined)

	byNumber = domain.NewIndex("by-number", domain.NewField("number", func(m Member) int64 { return m.Number }))
	roster   = saga.NewProjection("bank", "roster",
		saga.Project(joined, func(rows *saga.Rows[Member], m Member) error { rows.Put(rows.Source.ID, m); return nil }),
		saga.Project(domain.Forgotten(member), strikeOff), saga.Project(domain.Deleted(member), strikeOff),
	).WithIndexes(byNumber)
)

func strikeOff(rows *saga.Rows[Member], _ domain.Empty) error {
	rows.Delete(rows.Source.ID)
	return nil
}

type club struct {
	letters atomic.Int64
	// posted is the address that the unlucky member's step has returned.
	posted atomic.Value
}

func (c *club) addTo(config *troupe.Config, faulty bool) {
	config.Aggregates, config.Projections = append(config.Aggregates, members), append(config.Projections, roster)
	config.Sagas = append(config.Sagas, saga.New("bank", "welcomes", saga.On(joined, func(ctx context.Context, run *saga.Run, m Member) error {
		address, err := saga.Step(ctx, run, "post", func(context.Context, string) (string, error) { c.letters.Add(1); return m.Email, nil })
		if m.Number != unlucky || err != nil {
			return err
		}
		if c.posted.Store(address); faulty {
			return errFaulty
		}
		return nil
	})))
}

func joining(id string, number int64) domain.Request {
	return join.To(id, Member{Email: id + "@example.com", Number: number}).WithRequestID("join").WaitFor(domain.Handled("bank", "roster"))
}

// writeTheClub returns a cursor of the feed, from after the first member. The last erasure is left waiting for a parked saga.
func (n *node) writeTheClub() domain.FeedCursor {
	ctx := n.t.Context()
	n.must(joining("first", 100))
	n.must(joining("second", -5))
	n.must(joining("forgotten", 1))
	n.must(joining("deleted", 2))
	n.must(joining("unlucky", unlucky))
	n.must(joining("stranger", 3).ForTenant("gone"))
	n.must(domain.Forget(member).To("forgotten", domain.Empty{}))
	n.must(domain.Delete(member).To("deleted", domain.Empty{}))
	n.must(domain.Forget(member).To("unlucky", domain.Empty{}))
	_, err := n.Erase(ctx, domain.ErasureRequest{Action: domain.ActionDeleteTenant, Ref: domain.Ref{Tenant: "gone"}})
	require.NoError(n.t, err)
	for _, ref := range []domain.Ref{member.Ref("forgotten"), member.Ref("deleted"), {Tenant: "gone"}} {
		n.awaitErasure(ref)
	}
	return n.nextInFeed("").Cursor
}

func (n *node) awaitErasure(ref domain.Ref) {
	ctx, cancel := context.WithTimeout(n.t.Context(), time.Minute)
	defer cancel()
	status, err := n.AwaitErasure(ctx, ref)
	require.NoError(n.t, err, "%+v", status)
}

func (n *node) nextInFeed(after domain.FeedCursor) (event domain.FeedEvent) {
	err := errors.New("the feed has ended")
	for event, err = range n.Feed(n.t.Context(), domain.Feed{After: after}) {
		if event.Name != "" {
			break
		}
	}
	require.NoError(n.t, err)
	return event
}

func (n *node) requireTheClub(cursor domain.FeedCursor) {
	ctx := n.t.Context()
	require.Equal(n.t, "second", n.nextInFeed(cursor).Ref.ID)
	page, err := troupe.View(n.Node, roster).Find(ctx, byNumber.All())
	require.NoError(n.t, err)
	require.Equal(n.t, []domain.Row[Member]{
		{Key: "second", Value: Member{Email: "second@example.com", Number: -5}}, {Key: "first", Value: Member{Email: "first@example.com", Number: 100}},
	}, page.Rows)

	n.awaitErasure(member.Ref("unlucky"))
	require.Equal(n.t, "unlucky@example.com", n.posted.Load())
	require.Zero(n.t, n.letters.Load(), "a stored step was taken again")

	for id, want := range map[string]Member{"first": {Email: "first@example.com", Number: 100}, "forgotten": {Number: 1}, "unlucky": {Number: unlucky}} {
		reply, err := card.In(n.must(joining(id, want.Number)))
		require.NoError(n.t, err)
		require.Equal(n.t, want, reply)
		want.Renewed = true
		n.eventually(func(t *assert.CollectT) {
			state, err := troupe.State(ctx, n.Node, members, id)
			require.NoError(t, err)
			require.Equal(t, want, state.Value)
		})
	}
	for _, again := range []domain.Request{joining("deleted", 2), joining("another", 3).ForTenant("gone")} {
		_, err = n.Send(ctx, again.WithRequestID("again"))
		require.ErrorIs(n.t, err, domain.ErrDeleted)
	}
}
