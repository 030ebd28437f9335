package deploy_test

import (
	"bytes"
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// planOf plans the last of some builds, on a store that has accepted the others.
func planOf(t *testing.T, configs ...troupe.Config) (plan deploy.Plan) {
	t.Helper()
	for _, config := range configs {
		require.NoError(t, plan.Err())
		var err error
		plan, err = troupe.PlanDeploy(config, plan.Declarations)
		require.NoError(t, err)
	}
	return plan
}

func configOf(edits ...func(*build)) troupe.Config {
	b := release(edits...)
	return b.config()
}

func changing(changes ...deploy.Change) func(*build) { return func(b *build) { b.changes = changes } }

func TestAPlanListsWhatIsRebuiltHeldAndRetired(t *testing.T) {
	t.Parallel()
	first, second := configOf(), configOf(withRefunds, func(b *build) { b.paid, b.reminder = paidAs[withFee], nil },
		changing(deploy.Ignore("bank.account.paid:tip"), deploy.Ignore("bank.account.paid:at"), deploy.Ignore("bank.account.paid:notes"), deploy.Retire(deploy.Timer, "bank.account.reminder")))
	names := func(findings []deploy.Finding) (names []string) {
		for _, f := range findings {
			names = append(names, string(f.Sort)+" "+f.Name)
		}
		return names
	}
	held := []string{"command bank.account.refund", "event bank.account.refunded", "field bank.account.paid:fee"}
	for known, plan := range map[bool]deploy.Plan{false: planOf(t, first, second), true: planOf(t, first, second, first)} {
		assert.Equal(t, known, plan.Known)
		assert.Equal(t, held, names(plan.Held))
		assert.Equal(t, []string{"projection bank/sums"}, names(plan.Rebuilt))
		assert.Equal(t, []string{"timer bank.account.reminder"}, names(plan.Retired))
	}
	assert.Contains(t, planOf(t, first, second).Rebuilt[0].Reason, "its events have changed; the old rows are kept current")
	assert.Contains(t, planOf(t, first, configOf(func(b *build) { b.sumsFees = true })).Rebuilt[0].Reason, "its row has changed; reads fail as stale")
	same := planOf(t, first, first)
	assert.Equal(t, "nothing is refused, rebuilt, held or retired", same.String())
}

func withTables(revision int, events ...string) troupe.Config {
	config := configOf()
	var rules []saga.SQLRule[int]
	for _, name := range events {
		rules = append(rules, saga.Write(domain.NewEvent[plain](config.Aggregates[0].Kind(), name), func(context.Context, int, saga.Cause, plain) error { return nil }))
	}
	config.Projections = append(config.Projections, saga.NewSQLProjection("bank", "tables", rules...).WithRevision(revision))
	return config
}

func TestWhatWouldLoseOrRepeatWorkIsRefusedByName(t *testing.T) {
	t.Parallel()
	first, renamedSaga := configOf(), configOf(func(b *build) { b.saga = "entries" }, changing(deploy.Rename(deploy.Saga, "bank/booking", "bank/entries")))
	both := configOf(func(b *build) { b.saga = "entries" })
	both.Sagas = append(both.Sagas, first.Sagas...)
	merged := renamedSaga
	paidAnew := func(kind domain.Kind) event { return eventOf(domain.NewEvent[plain](kind, "received")) }
	paidRenamed := func(kind domain.Kind) event {
		return eventOf(domain.Rename(domain.NewEvent[plain](kind, "paid"), "received"))
	}
	for says, builds := range map[string][]troupe.Config{
		"field bank.account.paid:pence: it is stored as int32, and this build has string": {first, configOf(func(b *build) { b.paid = paidAs[inText] })},
		"field bank.account.paid:pence: it is stored as int64, and this build has int32":  {configOf(func(b *build) { b.paid = paidAs[wide] }), first},
		"field bank.account.reminder:pence: it is stored as int32":                        {first, configOf(func(b *build) { b.reminder = reminderAs[inText] })},
		"event bank.account.paid: it may be stored, and this build cannot read it":        {first, configOf(func(b *build) { b.paid = paidAnew })},
		"event bank.account.paid@2: it may be stored":                                     {first, configOf(func(b *build) { b.paid = paidInText }), configOf(withRefunds)},
		`it is stored as bank.account.paid, and began as "paid"`:                          {first, configOf(func(b *build) { b.paid = paidRenamed }), configOf(func(b *build) { b.paid = paidAnew })},
		"a name stays taken after a rename":                                               {first, renamedSaga, both},
		"the store has both, each with its own history":                                   {both, merged},
		"this build both declares and retires it":                                         {first, configOf(changing(deploy.Retire(deploy.Saga, "bank/booking")))},
		"a command cannot move to another aggregate":                                      {first, configOf(changing(deploy.Rename(deploy.Command, "bank.vault.close", "bank.account.pay")))},
		"projection bank/tables: revision 1 has changed, and troupe cannot rebuild":       {withTables(1, "paid"), withTables(1, "paid", "booked")},
		// A build that was rolled back counts too.
		`deploy.Retire(deploy.Aggregate, "bank.vault")`: {first, configOf(func(b *build) { b.vault = true }), first, configOf(withRefunds)},
	} {
		plan := planOf(t, builds...)
		require.ErrorIs(t, plan.Err(), deploy.ErrRefused, says)
		require.ErrorContains(t, plan.Err(), says)
		assert.Nil(t, plan.Declarations)
	}
	assert.Empty(t, planOf(t, withTables(1, "paid"), withTables(2, "paid", "booked")).Refused)
	assert.Contains(t, planOf(t, withTables(1, "paid"), withTables(2, "paid"), withTables(1, "paid")).Held[0].Reason, "it stands still")
}

// withMarks has an event of the type E, and a projection of it that handles erasures.
func withMarks[E any](tables bool, revision int, changes ...deploy.Change) troupe.Config {
	kind := domain.Kind{Context: "crm", Name: "person"}
	met := domain.NewEvent[E](kind, "met")
	config := troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(kind, domain.Apply(met, func(*plain, E) {}))}, Changes: changes}
	if tables {
		drop := func(context.Context, int, saga.Cause, domain.Empty) error { return nil }
		config.Projections = []saga.AnyProjection{saga.NewSQLProjection("crm", "people", saga.Write(met, func(context.Context, int, saga.Cause, E) error { return nil }),
			saga.Write(domain.Forgotten(kind), drop), saga.Write(domain.Deleted(kind), drop)).WithRevision(revision)}
	} else {
		drop := func(*saga.Rows[int], domain.Empty) error { return nil }
		config.Projections = []saga.AnyProjection{saga.NewProjection("crm", "people", saga.Project(met, func(*saga.Rows[int], E) error { return nil }),
			saga.Project(domain.Forgotten(kind), drop), saga.Project(domain.Deleted(kind), drop)).WithRevision(revision)}
	}
	return config
}

func TestAProjectionThatMayHoldANewlyMarkedFieldIsRebuiltOrRefused(t *testing.T) {
	t.Parallel()
	type (
		unmarked struct{ Town, Phone string }
		tagged   struct {
			Town  string
			Phone string `troupe:"personal"`
		}
		dropped struct{ Town string }
		grown   struct {
			Town, Phone string
			Mail        string `troupe:"personal"`
		}
	)
	const tables, rows = true, false
	marking := []deploy.Change{deploy.Ignore("crm.person.met:Phone"), deploy.MarkPersonal("crm.person.met:Phone")}
	for _, test := range []struct {
		name, refusal string
		tables        bool
		next          troupe.Config
	}{
		{"a tag rebuilds rows", "", rows, withMarks[tagged](rows, 1)},
		{"a tag and tables", "new or emptied tables, and declare it WithRevision(2)", tables, withMarks[tagged](tables, 1)},
		{"a tag and new tables", "", tables, withMarks[tagged](tables, 2)},
		{"a field that no table has seen", "", tables, withMarks[grown](tables, 1)},
		{"a change and rows", "may hold a field that has been marked since", rows, withMarks[dropped](rows, 1, marking...)},
		{"a change and new rows", "", rows, withMarks[dropped](rows, 2, marking...)},
	} {
		plan := planOf(t, withMarks[unmarked](test.tables, 1), test.next)
		if test.refusal == "" {
			assert.NoError(t, plan.Err(), test.name)
		} else {
			assert.ErrorContains(t, plan.Err(), test.refusal, test.name)
		}
	}
	first := withMarks[unmarked](rows, 1)
	rolledBack := planOf(t, first, withMarks[unmarked](rows, 2), first, withMarks[dropped](rows, 1, marking...))
	assert.ErrorContains(t, rolledBack.Err(), "WithRevision(3)")
	returned := planOf(t, first, withMarks[dropped](rows, 2, marking...), withMarks[dropped](rows, 1, marking...))
	assert.ErrorContains(t, returned.Err(), "WithRevision(3)")
}

func TestARefusalNamesOnlyTheOutermostThing(t *testing.T) {
	t.Parallel()
	plan := planOf(t, configOf(), configOf(func(b *build) { b.kind.Name = "wallet" }))
	require.Len(t, plan.Refused, 1, plan.String())
}

func TestAChangeThatMakesNoSenseIsAFaultOfTheConfig(t *testing.T) {
	t.Parallel()
	_, err := troupe.PlanDeploy(configOf(changing(
		deploy.Change{}, deploy.Retire(deploy.Saga, "bank.booking"), deploy.Rename(deploy.Event, "bank.account.a", "bank.account.b"),
		deploy.Retire(deploy.Field, "bank.account.paid:fee"), deploy.Retire(deploy.Service, "bank"), deploy.Rename(deploy.Saga, "bank/a", "bank/a"),
	)), nil)
	for _, says := range []string{"none of the changes", `has the form "bank/transfer"`, "use domain.Rename", "can only be ignored", "can only be renamed", "both names are the same"} {
		require.ErrorContains(t, err, says)
	}
}

func TestAFileOfDeclarationsMayBeSavedByAnyEditor(t *testing.T) {
	t.Parallel()
	file := planOf(t, configOf()).Declarations
	saved := append([]byte("\uFEFF\r\n"), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n\r\n"))...)
	plan, err := troupe.PlanDeploy(configOf(), saved)
	require.NoError(t, err)
	assert.True(t, plan.Known)
	assert.Equal(t, file, plan.Declarations)

	for _, spoiled := range []string{string(file[:len(file)/2]), `{"things":[null]}`, `{"things":[{"sort":"event","name":"a.b.c"}]}`, `{"name":"bank"}`} {
		_, err := troupe.PlanDeploy(configOf(), []byte(spoiled))
		require.ErrorContains(t, err, "the declarations are unreadable")
	}
}

func TestAStoresDeclarationsAreThoseOfItsAdminPort(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	served, err := f.add(release()).admin().Declarations(t.Context())
	require.NoError(t, err)
	stored, err := troupe.StoredDeclarations(t.Context(), f.Store)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(served))
	plan, err := troupe.PlanDeploy(configOf(func(b *build) { b.saga = "" }), served)
	require.NoError(t, err)
	require.ErrorContains(t, plan.Err(), "saga bank/booking")
}
