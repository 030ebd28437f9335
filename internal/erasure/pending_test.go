package erasure_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/crm"
	"github.com/troupe/troupe/store"
)

// unwritable refuses each swap that writes to a space of cells. That holds an erasure at one point of its way.
type unwritable struct {
	store.Store
	space string
}

func (u unwritable) Swap(ctx context.Context, swaps []store.Swap) ([]error, error) {
	for _, swap := range swaps {
		if slices.ContainsFunc(swap.Cells, func(c store.Cell) bool { return strings.HasPrefix(c.Key, u.space) }) {
			return nil, store.ErrUnavailable
		}
	}
	return u.Store.Swap(ctx, swaps)
}

func (u unwritable) Erase(context.Context, []store.Erasure) ([]error, error) {
	return nil, store.ErrUnavailable
}

// atEachPoint runs a test with erasures that are only in the log, that have notices, or that have jobs.
// Reach returns once those of some customers have come that far.
func atEachPoint(t *testing.T, points []string, run func(n node, reach func(ids ...string))) {
	t.Helper()
	t.Parallel()
	for _, name := range points {
		point := map[string]struct{ reached, refused string }{
			"log": {"", "erasing/"}, "notice": {"erasing/", "erasure/"}, "job": {"erasure/", "nothing/"},
		}[name]
		t.Run(name, func(t *testing.T) {
			test(t, func(s *service) {
				n := s.start(func(c *troupe.Config) { c.Store, c.Sagas, c.Projections = unwritable{s.store, point.refused}, nil, nil })
				run(n, func(ids ...string) {
					for i := 0; i < len(ids) && point.reached != ""; i++ {
						s.until("it has its cell", func() bool { return len(s.holding(point.reached+"(0)/crm.customer/"+ids[i])) > 0 })
					}
				})
			})
		})
	}
}

func TestTheListHasEachAcknowledgedErasure(t *testing.T) {
	atEachPoint(t, []string{"log", "notice", "job"}, func(n node, reach func(...string)) {
		var ids, listed []string
		for i := range 1010 { // more than a page
			ids = append(ids, fmt.Sprintf("%04d", i))
			n.must(crm.Register.To(ids[i], crm.Person{Email: marker}))
			n.must(domain.Forget(crm.Customer).To(ids[i], domain.Empty{}))
		}
		reach(ids[0])
		n.must(domain.Delete(crm.Customer).To(ids[0], domain.Empty{}))
		for status, err := range n.Erasures(n.Context()) {
			require.NoError(n, err)
			require.Equal(n, status.Ref.ID == ids[0], status.Action == domain.ActionDelete)
			listed = append(listed, status.Ref.ID)
		}
		require.Equal(n, ids, listed)
	})
}

// feed counts the events of the whole feed, by their content.
func (n node) feed() map[string]int {
	n.Helper()
	counts := map[string]int{}
	for event, err := range n.Feed(n.Context(), domain.Feed{}) {
		if require.NoError(n, err); event.Name != "" {
			counts[fmt.Sprintf("%s %s %s erased=%t", event.Ref.ID, event.Name, event.Data, event.Erased)]++
		}
	}
	return counts
}

// longHistory puts an erasure well beyond the first pages that the feed reads.
const longHistory = 40

func (n node) payOften(id, email string) {
	n.Helper()
	n.must(crm.Register.To(id, crm.Person{Email: email}))
	for range longHistory {
		n.must(crm.Pay.To(id, crm.Person{Email: email, Amount: 5}))
	}
}

func TestTheFeedMasksBeforeTheStoreIsScrubbed(t *testing.T) {
	atEachPoint(t, []string{"notice", "job"}, func(n node, reach func(...string)) {
		n.payOften("ann", marker)
		n.payOften("bob", marker)
		n.must(crm.Register.To("carla", crm.Person{Email: "c"}))
		n.must(domain.Forget(crm.Customer).To("ann", domain.Empty{}))
		n.must(domain.Delete(crm.Customer).To("bob", domain.Empty{}))
		n.must(crm.Register.To("ann", crm.Person{Email: "new"}))
		reach("ann", "bob")

		require.Equal(n, map[string]int{
			`ann registered {} erased=true`:               1,
			`ann paid {"amount":5} erased=true`:           longHistory,
			`ann wow.forgotten {} erased=false`:           1,
			`ann registered {"email":"new"} erased=false`: 1,
			`bob wow.deleted {} erased=false`:             1,
			`carla registered {"email":"c"} erased=false`: 1,
		}, n.feed())
		require.Contains(n, n.holding(marker), "record")
	})
}

// undeclared is a store whose commits end with an event that no build has declared, as those of format 1 may.
type undeclared struct{ store.Store }

func (u undeclared) Tails(ctx context.Context, spans []store.Span) ([]store.Tail, error) {
	tails, err := u.Store.Tails(ctx, spans)
	for i := range tails {
		tails[i].Records = slices.Clone(tails[i].Records)
		for j, record := range tails[i].Records {
			if record.Version == 1 && len(record.Events) > 0 {
				tails[i].Records[j].Events = append(slices.Clip(record.Events), store.Event{Name: "unheard-of", Data: []byte("{}")})
			}
		}
	}
	return tails, err
}

func TestTheFeedShowsNoValueOfACommitThatCannotBeErased(t *testing.T) {
	atEachPoint(t, []string{"job"}, func(n node, reach func(...string)) {
		n.must(crm.Register.To("ann", crm.Person{Email: marker}))
		n.must(domain.Forget(crm.Customer).To("ann", domain.Empty{}))
		reach("ann")
		n.crash()

		n = n.start(func(c *troupe.Config) {
			c.Store, c.Sagas, c.Projections = undeclared{unwritable{n.store, "nothing/"}}, nil, nil
		})
		var shown []string
		var last error
		for event, err := range n.Feed(n.Context(), domain.Feed{}) {
			if last = err; event.Name != "" && err == nil {
				shown = append(shown, event.Name+" "+string(event.Data))
			}
		}
		require.ErrorIs(n, last, domain.ErrOutdated)
		require.Equal(n, []string{"registered {}"}, shown)
	})
}

func TestTheFeedMasksTheDeletedAggregatesOfATenant(t *testing.T) {
	test(t, func(s *service) {
		n, tenant := s.start(func(c *troupe.Config) { c.Store = unwritable{s.store, "nothing/"} }), domain.Ref{Tenant: domain.DefaultTenant}
		n.payOften("ann", marker)
		n.erase(domain.ActionDeleteTenant, tenant)
		s.until("it is being scrubbed", func() bool { return len(s.holding(`"stage":"scrubbing"`)) > 0 })
		require.Equal(s, map[string]int{`ann wow.deleted {} erased=false`: 1}, n.feed())
	})
}
