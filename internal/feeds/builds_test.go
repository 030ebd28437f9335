package feeds_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store/memory"
)

func TestEventsComeInTodaysRevisionUnderTodaysNames(t *testing.T) {
	t.Parallel()
	shared := memory.New()
	old := start(t, shared, desk(memos.aggregate()))
	old.Must(memos.to("m", "a boom"))
	before := mustRead(t, old.Feed, domain.Feed{}).events
	old.Leave()

	type line struct {
		Text   string `json:"text"`
		Email  string `json:"email,omitzero" troupe:"personal"`
		Length int    `json:"length"`
	}
	sheets := newPad("sheet")
	typed := domain.Rename(domain.Evolve(sheets.written, 2, func(n note) line {
		if n.Text == "boom" {
			panic("a mistake")
		}
		return line{n.Text, n.Email, len(n.Text)}
	}), "typed")
	n := start(t, shared, desk(domain.NewAggregate(sheets.kind,
		domain.Handle(sheets.write, sheets.decide), domain.Apply(typed, ignore), domain.Apply(sheets.signed, ignore), domain.Apply(sheets.drafted, ignore),
	).Publishes(typed)), func(c *troupe.Config) {
		c.Changes = []deploy.Change{deploy.Rename(deploy.Aggregate, "desk.memo", "desk.sheet")}
	})
	eachWay(t, n, domain.Principal{}, func(t *testing.T, from source) {
		got := read(t, from, domain.Feed{Events: []domain.AnyEvent{memos.written}})
		require.Len(t, got.events, 1)
		event := got.events[0]
		assert.Equal(t, []any{before[0].ID, sheets.kind, "typed", 2, `{"text":"a","length":1}`}, []any{event.ID, event.Ref.Kind, event.Name, event.Revision, string(event.Data)})
		body, _, err := typed.Match(event)
		assert.Equal(t, []any{line{"a", "", 1}, nil}, []any{body, err})
		_, _, err = domain.NewEvent[note](sheets.kind, "typed").Match(event)
		assert.ErrorContains(t, err, "revision 2")

		assert.ErrorIs(t, got.err, domain.ErrFailed, "the upcaster fails on the next")
		assert.ErrorIs(t, read(t, from, domain.Feed{After: got.cursor}).err, domain.ErrFailed)
	})
}

func TestOlderBuildStopsAtWhatItLacks(t *testing.T) {
	t.Parallel()
	stamp, stamped := domain.NewCommand[note](memos.kind, "stamp"), domain.NewEvent[note](memos.kind, "stamped")
	stamping := memos.aggregate(domain.Apply(stamped, ignore), domain.Handle(stamp, func(_ struct{}, n note) (domain.Events, error) { return stamped.Of(n), nil }))
	for name, request := range map[string]domain.Request{"an event": stamp.To("m", note{Text: "new"}), "an aggregate": letters.to("l", "new")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shared := memory.New()
			older, newer := start(t, shared, desk(memos.aggregate())), start(t, shared, desk(stamping.Publishes(stamped), letters.aggregate()))
			newer.Must(memos.to("m", "before"))
			newer.Must(request)
			newer.Must(memos.to("other", "after"))
			got := read(t, older.Feed, domain.Feed{})
			assert.Equal(t, []string{"before"}, got.texts)
			assert.ErrorIs(t, got.err, domain.ErrOutdated)
			assert.Equal(t, []string{"new", "after"}, mustRead(t, newer.Feed, domain.Feed{After: got.cursor}).texts)
		})
	}
}

func TestOlderBuildStopsAtWhatOnlyARunningBuildPublishes(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("desk", 0, desk(memos.aggregate()))
	older := s.Start(nil)
	newer := s.Start(desk(memos.aggregate().Publishes(memos.drafted)))
	s.AwaitAgreement()
	require.Eventually(t, func() bool {
		now := mustRead(t, older.Feed, domain.Feed{After: domain.FeedNow}).cursor
		newer.Must(memos.to("m", "draft"))
		return read(t, older.Feed, domain.Feed{After: now}).err != nil
	}, rig.Patience, time.Millisecond, "the older node hears of the new declarations")

	now := mustRead(t, older.Feed, domain.Feed{After: domain.FeedNow}).cursor
	newer.Must(memos.to("m", "before draft after"))
	got := read(t, older.Feed, domain.Feed{After: now})
	assert.Equal(t, []string{"before"}, got.texts)
	assert.ErrorIs(t, got.err, domain.ErrOutdated)
	assert.Equal(t, []string{"draft", "after"}, mustRead(t, newer.Feed, domain.Feed{After: got.cursor}).texts)
	assert.Equal(t, []string{"before", "after"}, mustRead(t, older.Feed, domain.Feed{After: now, Events: []domain.AnyEvent{memos.written}}).texts)

	newer.Leave()
	s.AwaitAgreement()
	assert.Equal(t, []string{"after"}, mustRead(t, older.Feed, domain.Feed{After: got.cursor}).texts, "after a rollback")
}
