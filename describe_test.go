package troupe_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/saga"
)

// describedBank has a public and an internal command, a timer, a saga that calls
// another service, and a projection that only its older revision publishes.
func describedBank() troupe.Config {
	c, depot := rig.NewCounter("bank"), rig.NewCounter("depot")
	errSecret := domain.NewRejection(c.Kind, "secret")
	add := domain.NewCommand[rig.Step](c.Kind, "add", domain.MayCreate, domain.Rejects(c.ErrNegative))
	credit := domain.NewCommand[rig.Named](c.Kind, "credit", domain.Internal, domain.Rejects(c.ErrNegative, errSecret))
	decide := func(rig.Count, rig.Step) (domain.Events, error) { return nil, nil }
	project := saga.Project(c.Added, func(*saga.Rows[int8], rig.Step) error { return nil })
	withdrawn := saga.NewProjection("bank", "withdrawn", project)
	return troupe.Config{
		Aggregates: []domain.Definition{domain.NewAggregate(c.Kind,
			domain.Handle(add, decide), domain.OnTimer(domain.NewTimer[rig.Step](c.Kind, "alarm"), decide),
			domain.Handle(credit, func(rig.Count, rig.Named) (domain.Events, error) { return nil, nil }),
			domain.Apply(c.Added, func(*rig.Count, rig.Step) {}),
		)},
		Sagas: []*saga.Saga{saga.New("bank", "mirror", saga.Calls(depot.Add),
			saga.On(c.Added, func(context.Context, *saga.Run, rig.Step) error { return nil }))},
		Projections: []saga.AnyProjection{saga.NewProjection("bank", "totals", project).Published(), withdrawn.WithRevision(2), withdrawn.Published()},
	}
}

type openAPI struct {
	Info  struct{ Version string }
	Paths map[string]map[string]struct {
		Responses map[string]struct{ Description string }
	}
}

func openAPIOf(t *testing.T, config troupe.Config) (document openAPI, text string) {
	t.Helper()
	data, err := troupe.OpenAPI(config)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &document))
	return document, string(data)
}

func TestOpenAPIShowsJustWhatThePublicPortServes(t *testing.T) {
	t.Parallel()
	document, text := openAPIOf(t, describedBank())
	assert.ElementsMatch(t, []string{
		"/bank/counter/{id}/add", "/bank/counter/add", "/bank/counter/{id}/state", "/bank/views/totals", "/bank/views/totals/{key}",
	}, slices.Collect(maps.Keys(document.Paths)))
	assert.Contains(t, document.Paths["/bank/counter/add"]["post"].Responses["422"].Description, "bank.counter.negative")
	for _, private := range []string{"credit", "Named", "secret", "alarm", "mirror", "depot"} {
		assert.NotContains(t, text, private)
	}
}

func TestOpenAPIVersionChangesJustWhenTheAPIDoes(t *testing.T) {
	t.Parallel()
	config := describedBank()
	before, _ := openAPIOf(t, config)
	config.Sagas = nil
	same, _ := openAPIOf(t, config)
	config.Projections = nil
	after, _ := openAPIOf(t, config)
	assert.Equal(t, before.Info.Version, same.Info.Version)
	assert.NotEqual(t, before.Info.Version, after.Info.Version)
}

func TestOpenAPIOfFaultyDeclarationsNamesTheFaults(t *testing.T) {
	t.Parallel()
	_, err := troupe.OpenAPI(troupe.Config{Aggregates: []domain.Definition{nil}, Sagas: []*saga.Saga{nil}})
	require.ErrorContains(t, err, "aggregate 0 is nil")
}

func TestManifestListsSubscriptionsAndRejections(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	depot := r.Service("depot", 1, nil)
	bank := r.Service("bank", 1, func(config *troupe.Config) {
		declared := describedBank()
		config.Aggregates, config.Sagas, config.Projections = declared.Aggregates, declared.Sagas, declared.Projections
		config.Peers = map[string][]string{"depot": depot.InternalURLs()}
	})
	manifest, err := discovery.FetchManifest(t.Context(), nil, bank.InternalURLs()[0], "depot")
	require.NoError(t, err)
	text, err := json.Marshal(manifest)
	require.NoError(t, err)
	var read struct {
		Contexts []struct {
			Subscriptions, Errors json.RawMessage
			Aggregates            []struct{ Commands []struct{ Errors []string } }
		}
	}
	require.NoError(t, json.Unmarshal(text, &read))
	assert.JSONEq(t, `[
		{"name":"mirror","kind":"saga","events":["bank.counter.added"],"calls":["depot.counter.add"]},
		{"name":"totals","kind":"projection","events":["bank.counter.added"],"revision":1,"schema":"#/$defs/bank.views.totals","published":true},
		{"name":"withdrawn","kind":"projection","events":["bank.counter.added"],"revision":2,"schema":"#/$defs/bank.views.withdrawn"}]`,
		string(read.Contexts[0].Subscriptions))
	assert.JSONEq(t, `[{"code":"bank.counter.negative","status":422,"retry":"none"},{"code":"bank.counter.secret","status":422,"retry":"none"}]`,
		string(read.Contexts[0].Errors))
	assert.Equal(t, []string{"bank.counter.negative"}, read.Contexts[0].Aggregates[0].Commands[0].Errors)
}
