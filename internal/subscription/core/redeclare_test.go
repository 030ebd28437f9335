package core

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

var account = domain.Kind{Context: "bank", Name: "account"}

// mailer runs the core of a saga that handles the event "paid". Its attempts wait for the test.
type mailer struct {
	*Core
	t        *testing.T
	store    store.Store
	attempts []*Attempt
}

func newMailer(t *testing.T) *mailer {
	t.Helper()
	in, err := memory.NewPartitioned(1)
	require.NoError(t, err)
	m := &mailer{t: t, store: in}
	policy := spec.Policy{SaveInterval: time.Second, Concurrency: 8, InFlight: 8, SlowRetry: time.Minute}
	filter := NewFilter([]*Subscription{{Name: "bank/mail", FromStart: true, Policy: policy}}, m.accept("bank.account.paid"))
	m.Core = New(time.Now(), Config{Node: "self", Partitions: 1, Policy: policy, Sizes: DefaultSizes(), Filter: filter})
	m.Assign(m.now, cluster.NewView("self", []string{"self"}))
	m.poll()
	return m
}

// accept has the store accept a build whose saga handles some events.
func (m *mailer) accept(handled ...string) *declarations.Binding {
	applied := func(name string) domain.Rule[int] {
		return domain.Apply(domain.NewEvent[struct{}](account, name), func(*int, struct{}) {})
	}
	aggregates := []domain.Definition{domain.NewAggregate(account, applied("paid"), applied("closed"))}
	set := declarations.NewSet("bank", aggregates, []declarations.Subscription{{Name: "bank/mail", Events: handled}}, nil)
	binding, _, err := declarations.Accept(m.t.Context(), m.store, set, time.Now())
	require.NoError(m.t, err)
	return binding
}

// commit stores the first of an aggregate, and tells the core without a poll.
func (m *mailer) commit(id string, events ...string) {
	record := store.Record{Ref: account.Ref(id), Version: 1, CommandID: id, RequestID: id}
	for _, name := range events {
		record.Events = append(record.Events, store.Event{Name: name, Data: []byte("{}")})
	}
	heads, err := m.store.Heads(m.t.Context())
	require.NoError(m.t, err)
	record.Head = store.Head{Position: heads[0].Position + 1, Token: 1}
	results, err := m.store.Append(m.t.Context(), []store.Append{{Base: heads[0], Token: 1, Records: []store.Record{record}}})
	require.NoError(m.t, err)
	require.NoError(m.t, results[0].Err)
	m.Appended(m.now, m.Filter().Segment(0, heads[0], []store.Record{record}))
	m.run()
}

func (m *mailer) poll() {
	heads, err := m.store.Heads(m.t.Context())
	require.NoError(m.t, err)
	m.Polled(m.now, heads)
	m.run()
}

func (m *mailer) run() {
	for effects := m.Ready(m.now); len(effects) > 0; effects = m.Ready(m.now) {
		for _, effect := range effects {
			switch effect := effect.(type) {
			case Call:
				effect.Perform(m.t.Context(), m.store)
				m.Done(m.now, effect)
			case *Attempt:
				m.attempts = append(m.attempts, effect)
			}
		}
	}
}

// succeed ends the attempts that have begun, and returns the ids of their aggregates.
func (m *mailer) succeed() (ids []string) {
	attempts := m.attempts
	m.attempts = nil
	for _, a := range attempts {
		ids = append(ids, a.Commit.Ref.ID)
		m.Done(m.now, a)
	}
	m.run()
	return ids
}

func TestAHandledCommitIsAttemptedAgainOnlyForANewHandlerOfItsEvents(t *testing.T) {
	t.Parallel()
	for _, endsLate := range []bool{false, true} {
		m := newMailer(t)
		m.accept("bank.account.paid", "bank.account.closed")
		m.commit("ann", "paid", "closed")
		m.commit("bob", "paid")
		if endsLate {
			m.poll()
		}
		require.Equal(t, []string{"ann", "bob"}, m.succeed())
		m.poll()
		assert.Equal(t, []string{"ann"}, m.succeed(), "the attempts end late: %t", endsLate)
	}
}

func TestAnAttemptKeepsItsEventsWhenItsSagaIsRetired(t *testing.T) {
	t.Parallel()
	m := newMailer(t)
	m.commit("ann", "paid")
	require.NoError(t, declarations.Apply(t.Context(), m.store, deploy.Retire(deploy.Saga, "bank/mail")))
	m.poll()

	require.Len(t, m.attempts, 1)
	a := m.attempts[0]
	require.True(t, m.Filter().IsRetired(a.Subscription))
	assert.True(t, a.Filter.Wants(a.Subscription, account, "paid"), "its success is remembered, so it must handle the event")
}

func TestANewOwnerSaysSoAgainIfNewDeclarationsHaveRefusedItsFirstSave(t *testing.T) {
	t.Parallel()
	m := newMailer(t)
	runner := func() string {
		cells, err := m.store.Get(t.Context(), []string{progress.CheckpointKey(0)})
		require.NoError(t, err)
		checkpoint, err := progress.DecodeCheckpoint(cells[0])
		require.NoError(t, err)
		return checkpoint.Runner
	}
	m.Assign(m.now, cluster.NewView("self", []string{"other"}))
	m.run()
	require.Empty(t, runner())

	m.accept("bank.account.paid", "bank.account.closed")
	m.Assign(m.now, cluster.NewView("self", []string{"self"}))
	m.run()
	m.now = m.now.Add(m.config.Policy.SaveInterval / 2)
	m.poll()
	assert.Equal(t, "self", runner(), "or else the next owner would not wait for its last save")
}

func TestANewOwnerThatLosesTheFirstSaveToAnotherWaitsForItsHandOver(t *testing.T) {
	t.Parallel()
	m := newMailer(t)
	m.Assign(m.now, cluster.NewView("self", []string{"other"}))
	m.run()
	m.commit("ann", "paid")
	m.Assign(m.now, rivalled{cluster.NewView("self", []string{"self"})})
	loads := slices.Clone(m.Ready(m.now))
	for _, load := range loads {
		load.(Call).Perform(t.Context(), m.store)
	}
	taken := progress.Checkpoint{Runner: "other", Stamp: 1}
	require.NoError(t, store.SwapOne(t.Context(), m.store, store.Swap{Cells: []store.Cell{progress.Overwrite(progress.CheckpointKey(0), taken.Encode())}}))
	for _, load := range loads {
		m.Done(m.now, load)
	}
	m.run()
	m.now = m.now.Add(handoverSlack / 2)
	m.run()
	assert.Empty(t, m.succeed())

	m.now = m.now.Add(handoverSlack)
	m.run()
	assert.Equal(t, []string{"ann"}, m.succeed(), "it does not wait for ever")
}

// rivalled is an assignment in which all other nodes are alive.
type rivalled struct{ cluster.View }

func (rivalled) Reaches(string) bool { return true }
