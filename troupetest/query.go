package troupetest

import (
	"strings"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// ThenFound checks the keys of the rows on a query's page, in their order. It reads as the service, in the scenario's tenant.
func ThenFound[R any](s *Scenario, projection *saga.Projection[R], query domain.Query[R], keys ...string) {
	s.t.Helper()
	s.endStep()
	page, err := troupe.View(s.node, projection).ForTenant(s.currentTenant()).Find(s.t.Context(), query)
	s.must(err)
	found := make([]string, len(page.Rows))
	for i, row := range page.Rows {
		found[i] = row.Key
	}
	s.compare("the keys that were found", []string{strings.Join(keys, "\n")}, []string{strings.Join(found, "\n")})
}
