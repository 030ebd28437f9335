package troupe_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

func TestIndexesAreInTheOpenAPIDocumentAndInThePlanOfADeploy(t *testing.T) {
	t.Parallel()
	counts := saga.NewProjection("bank", "counts", saga.Project(rig.NewCounter("bank").Added, func(*saga.Rows[rig.Count], rig.Step) error { return nil })).Published()
	text := domain.NewField("text", func(c rig.Count) string { return c.Text })
	total := domain.NewField("total", func(c rig.Count) int64 { return c.Total })
	config := describedBank()
	config.Sagas, config.Projections = nil, []saga.AnyProjection{counts}
	before, err := troupe.PlanDeploy(config, nil)
	require.NoError(t, err)

	config.Projections = []saga.AnyProjection{counts.WithIndexes(domain.NewIndex("by-text", text, total), domain.NewIndex("by-total", total))}
	plan, err := troupe.PlanDeploy(config, before.Declarations)
	require.NoError(t, err)
	require.Len(t, plan.Rebuilt, 1)
	assert.Regexp(t, "^its indexes have changed.*the old rows are kept current", plan.Rebuilt[0].Reason)

	data, err := troupe.OpenAPI(config)
	require.NoError(t, err)
	var document struct {
		Paths map[string]struct {
			Get struct{ Parameters []struct{ Name string } }
		}
	}
	require.NoError(t, json.Unmarshal(data, &document))
	var names []string
	for _, p := range document.Paths["/bank/views/counts"].Get.Parameters {
		if p.Name != "" { // the others are references
			names = append(names, p.Name)
		}
	}
	assert.Equal(t, []string{
		"key", "index", "text.eq", "text.gt", "text.gte", "text.lt", "text.lte", "text.prefix", "total.eq", "total.gt", "total.gte", "total.lt", "total.lte",
	}, names)
}
