package erasure_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/crm"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

func TestAnErasureRemovesTheValuesAndKeepsTheRequestIDs(t *testing.T) {
	t.Parallel()
	for action, command := range map[domain.ErasureAction]domain.Command[domain.Empty]{
		domain.ActionForget: domain.Forget(crm.Customer), domain.ActionDelete: domain.Delete(crm.Customer),
	} {
		t.Run(string(action), func(t *testing.T) {
			test(t, func(s *service) {
				n := s.start()
				n.fill(ann, marker)
				n.fill(crm.Customer.Ref("bob"), bystander)
				everywhere := []string{"record", "journal", "row-index", "row", "timer"}
				require.ElementsMatch(s, everywhere, s.holding(marker))

				// Only the commit is left of it: no node has heard that it was asked for, or has saved anything since.
				n.must(command.To("ann", domain.Empty{}))
				n.crash()
				n = s.start()
				time.Sleep(aWhile)
				require.Empty(s, s.holding(marker))
				require.Subset(s, s.holding(bystander), []string{"record", "row-index", "row", "timer"})

				status := n.await(ann)
				require.Equal(s, action, status.Action)
				require.EqualValues(s, 5, status.Version)
				require.True(s, n.must(crm.Register.To("ann", crm.Person{Email: marker}).WithRequestID("first")).Duplicate)
				require.Empty(s, s.holding(marker))
			})
		})
	}
}

func TestAServiceThatNeverErasesKeepsNothingForIt(t *testing.T) {
	test(t, func(s *service) {
		n := s.start(func(c *troupe.Config) {
			c.Aggregates, c.Sagas, c.Projections = []domain.Definition{notes[plain]()}, nil, nil
		})
		writes := s.store.Writes()
		n.must(write[plain]().To("a", plain{"x"}))
		time.Sleep(aWhile)
		require.Equal(s, writes+1, s.store.Writes())
		_, err := n.Erasure(s.Context(), note.Ref("a"))
		require.ErrorIs(s, err, domain.ErrNotFound)
	})
}

func TestAParkedPayoutResumesWithItsPayee(t *testing.T) {
	test(t, func(s *service) {
		n := s.start()
		s.refuse(true)
		n.fill(ann, marker)
		n.erase(domain.ActionForget, ann)
		require.Equal(s, []string{"saga crm/payouts has parked version 2 of crm.customer/(0)/ann"}, n.waits(ann))
		require.Contains(s, s.holding(marker), "parked")

		require.NoError(s, n.Skip(s.Context(), "crm/payouts", ann))
		require.Equal(s, []string{"saga crm/payouts has parked version 3 of crm.customer/(0)/ann"}, n.waits(ann))
		require.Contains(s, s.holding(marker), "skip")
		s.refuse(false)
		require.NoError(s, n.Resume(s.Context(), "crm/payouts", ann))
		n.await(ann)
		require.Equal(s, []string{marker, marker}, s.payees())
		require.Empty(s, s.holding(marker))
	})
}

func TestItReachesWhatTheSagasOfOtherAggregatesHaveStored(t *testing.T) {
	test(t, func(s *service) {
		n := s.start()
		n.fill(ann, marker)
		_, err := n.Send(s.Context(), crm.Ship.To("p", crm.Order{Customer: "ann"}).WaitFor(domain.Handled("crm", "shipping")))
		require.ErrorIs(s, err, crm.ErrKnown)
		n.erase(domain.ActionForget, ann)
		require.Equal(s, []string{"saga crm/shipping has stored its values for an unfinished commit of crm.parcel/(0)/p"}, n.waits(ann))
		require.Subset(s, s.holding(marker), []string{"parked", "ending"})

		require.NoError(s, n.Skip(s.Context(), "crm/shipping", crm.Parcel.Ref("p")))
		n.await(ann)
		require.Empty(s, s.holding(marker))
	})
}

func TestItWaitsForWhatOnlyAnotherBuildHas(t *testing.T) {
	test(t, func(s *service) {
		older := func(c *troupe.Config) { c.Sagas, c.Projections = nil, nil }
		s.start(older).crash()
		s.start().crash()
		n := s.start(older)
		n.fill(ann, marker)
		n.erase(domain.ActionForget, ann)
		require.Equal(s, []string{"saga crm/payouts has not read that far"}, n.waits(ann))

		n.crash()
		s.start().await(ann)
		require.Equal(s, []string{marker, marker, marker}, s.payees())
		require.Empty(s, s.holding(marker))
	})
}

func TestWhatIsRetiredHoldsNothingUpAndNeverGetsBlanks(t *testing.T) {
	test(t, func(s *service) {
		n := s.start()
		s.refuse(true)
		n.fill(ann, marker)
		n.fill(crm.Customer.Ref("bob"), bystander)
		n.crash()
		n = s.start(func(c *troupe.Config) {
			c.Sagas, c.Projections = c.Sagas[1:], nil
			c.Changes = []deploy.Change{deploy.Retire(deploy.Saga, "crm/payouts"), deploy.Retire(deploy.Projection, "crm/people")}
		})
		n.erase(domain.ActionForget, ann)
		n.await(ann)
		require.Empty(s, s.holding(marker))

		n.crash()
		s.refuse(false)
		n = s.start(func(c *troupe.Config) {
			c.Changes = []deploy.Change{deploy.Revive(deploy.Saga, "crm/payouts"), deploy.Revive(deploy.Projection, "crm/people")}
		})
		require.NoError(s, n.Resume(s.Context(), "crm/payouts", ann, crm.Customer.Ref("bob")))
		time.Sleep(aWhile)
		require.Equal(s, []string{bystander, bystander, bystander}, s.payees())
		parked, err := n.Parked(s.Context())
		require.NoError(s, err)
		require.Len(s, parked, 1)
		require.Equal(s, "wow.subscription.erased", parked[0].Code)
		rows, err := troupe.View(n.Node, crm.People).GetMany(s.Context(), "ann", "bob")
		require.NoError(s, err)
		require.Equal(s, map[string]crm.Person{"ann": {Amount: 5}, "bob": {Email: bystander, Amount: 5}}, rows)
	})
}

type (
	plain struct {
		Text string `json:"text"`
	}
	marked struct {
		Text string `json:"text" troupe:"personal"`
	}
)

var note = domain.Kind{Context: "crm", Name: "note"}

func write[T any]() domain.Command[T] { return domain.NewCommand[T](note, "write", domain.MayCreate) }

func notes[T any]() *domain.Aggregate[T] {
	written := domain.NewEvent[T](note, "written")
	return domain.NewAggregate(note,
		domain.Handle(write[T](), func(_, body T) (domain.Events, error) { return written.Of(body), nil }),
		domain.Apply(written, func(state *T, body T) { *state = body }))
}

func withNotes[T any](erasing ...saga.ProjectionRule[T]) func(*troupe.Config) {
	return func(c *troupe.Config) {
		rules := append(slices.Clone(erasing), saga.Project(domain.NewEvent[T](note, "written"), func(rows *saga.Rows[T], body T) error {
			rows.Put(rows.Source.ID, body)
			return nil
		}))
		c.Aggregates, c.Sagas, c.Projections = []domain.Definition{notes[T]()}, nil, []saga.AnyProjection{saga.NewProjection("crm", "notes", rules...)}
	}
}

func TestALaterMarkReachesWhatWasForgotten(t *testing.T) {
	test(t, func(s *service) {
		n, ref := s.start(withNotes[plain]()), note.Ref("ann")
		n.must(write[plain]().To("ann", plain{marker}))
		n.erase(domain.ActionForget, ref)
		n.await(ref)
		n.must(write[plain]().To("ann", plain{bystander}))
		require.Equal(s, []string{"record"}, s.holding(marker)[:1])

		n.crash()
		drop := func(rows *saga.Rows[marked], _ domain.Empty) error { rows.Delete(rows.Source.ID); return nil }
		n = s.start(withNotes(saga.Project(domain.Forgotten(note), drop), saga.Project(domain.Deleted(note), drop)))
		status, err := n.Erasure(s.Context(), ref)
		require.NoError(s, err)
		require.NotEqual(s, domain.StageComplete, status.Stage)
		n.await(ref)
		require.Empty(s, s.holding(marker))
		require.Equal(s, []string{"record", "row"}, s.holding(bystander), "what came after the erasure stays")
	})
}

func TestRowsFromBeforeAMarkWithoutATagAreWaitedFor(t *testing.T) {
	test(t, func(s *service) {
		type nothing struct{}
		keeping := func(changes ...deploy.Change) func(*troupe.Config) {
			return func(c *troupe.Config) {
				keep := func(*saga.Rows[plain], domain.Empty) error { return nil }
				rules := []saga.ProjectionRule[plain]{saga.Project(domain.Forgotten(note), keep), saga.Project(domain.Deleted(note), keep)}
				if withNotes(rules...)(c); changes != nil {
					rules = append(rules, saga.Project(domain.NewEvent[nothing](note, "written"), func(*saga.Rows[plain], nothing) error { return nil }))
					c.Aggregates, c.Changes = []domain.Definition{notes[nothing]()}, changes
					c.Projections = []saga.AnyProjection{saga.NewProjection("crm", "notes", rules...).WithRevision(2)}
				}
			}
		}
		n, ref := s.start(keeping()), note.Ref("ann")
		n.must(write[plain]().To("ann", plain{marker}))
		n.erase(domain.ActionForget, ref)
		n.await(ref)
		n.crash()

		// The build with the mark is accepted, and rolled back before it has stored a row.
		marking := keeping(deploy.Ignore("crm.note.written:text"), deploy.MarkPersonal("crm.note.written:text"))
		s.start(marking, func(c *troupe.Config) { c.Store = unwritable{s.store, "pro"} }).crash()
		n = s.start(keeping())
		require.Contains(s, fmt.Sprint(n.waits(ref)), "serves rows from before a field was marked")

		n.crash()
		s.start(marking).await(ref)
		require.Empty(s, s.holding(marker))
	})
}

func TestARetiredProjectionLosesRowsFromBeforeAMark(t *testing.T) {
	test(t, func(s *service) {
		keep := func(*saga.Rows[plain], domain.Empty) error { return nil }
		n, ref := s.start(withNotes(saga.Project(domain.Forgotten(note), keep), saga.Project(domain.Deleted(note), keep))), note.Ref("ann")
		n.must(write[plain]().To("ann", plain{marker}))
		n.erase(domain.ActionForget, ref)
		n.await(ref)
		n.crash()

		s.start(withNotes[marked](), func(c *troupe.Config) {
			c.Projections, c.Changes = nil, []deploy.Change{deploy.Retire(deploy.Projection, "crm/notes")}
		}).await(ref)
		require.Empty(s, s.holding(marker))
	})
}

func TestDeletingATenantLeavesNothingOfCommandsThatRaceWithIt(t *testing.T) {
	test(t, func(s *service) {
		n, acme := s.start(), domain.Ref{Tenant: "acme"}
		n.fill(domain.Ref{Tenant: "acme", ID: "ann"}, marker)
		n.fill(ann, bystander)
		_, err := n.Send(s.Context(), crm.Pay.To("nobody", crm.Person{}).ForTenant("acme").WithRequestID("only-a-rejection"))
		require.ErrorIs(s, err, domain.ErrNotFound)
		var racing sync.WaitGroup
		var accepted atomic.Int64
		racing.Go(func() {
			for i := 0; ; time.Sleep(time.Millisecond) {
				i++
				p, id := crm.Person{Email: marker}, fmt.Sprint(i)
				if _, err := n.Send(s.Context(), crm.Register.To(id, p).ForTenant("acme")); err != nil {
					return
				}
				if _, err := n.Send(s.Context(), crm.Pay.To(id, p).ForTenant("acme")); err == nil {
					accepted.Add(1)
				}
			}
		})
		n.erase(domain.ActionDeleteTenant, acme)
		n.await(acme)
		racing.Wait()
		require.Empty(s, s.holding(marker))
		require.ElementsMatch(s, []string{"declarations", "erasure"}, s.holding("acme"))
		require.Len(s, s.payees(), 6+int(accepted.Load()), "each payout that was accepted is made")
		require.Subset(s, s.holding(bystander), []string{"record", "row", "timer"})

		_, err = n.Send(s.Context(), crm.Register.To("new", crm.Person{Email: marker}).ForTenant("acme").WithRequestID("late"))
		require.ErrorIs(s, err, domain.ErrDeleted)
		require.True(s, n.must(crm.Register.To("ann", crm.Person{Email: marker}).ForTenant("acme").WithRequestID("first")).Duplicate)
		require.Empty(s, s.holding(marker))

		// A node that was cut off all the while gets a commit through.
		late := domain.Ref{Kind: crm.Customer, Tenant: "acme", ID: "late"}
		record := store.Record{Ref: late, Version: 1, Command: "register", RequestID: "r", Events: []store.Event{{Name: "registered", Data: []byte(`{"email":"` + marker + `"}`)}}}
		_, err = s.store.Append(s.Context(), []store.Append{{Partition: store.PartitionOf(late, 4), Token: 1, Records: []store.Record{record}}})
		require.NoError(s, err)
		require.NotEmpty(s, s.holding(marker))
		time.Sleep(aWhile)
		require.Empty(s, s.holding(marker))
	})
}

func TestATenantsRowsAndIndexesGoEvenIfNoHandlerRemovesThem(t *testing.T) {
	test(t, func(s *service) {
		kept := saga.NewProjection("crm", "notes", saga.Project(domain.NewEvent[plain](note, "written"), func(rows *saga.Rows[plain], body plain) error {
			rows.Put("last", body)
			return nil
		})).WithIndexes(domain.NewIndex("by-text", domain.NewField("text", func(row plain) string { return row.Text })))
		n := s.start(withNotes[plain](), func(c *troupe.Config) { c.Projections = []saga.AnyProjection{kept} })
		n.must(write[plain]().To("a", plain{bystander}).ForTenant("acme2"))
		n.must(write[plain]().To("a", plain{marker}).ForTenant("acme").WaitFor(domain.Handled("crm", "notes")))
		var shown atomic.Value
		go func() {
			for row, err := range troupe.View(n.Node, kept).ForTenant("acme").Watch(s.Context(), "last") {
				if err == nil {
					shown.Store(fmt.Sprint(row))
				}
			}
		}()
		time.Sleep(aWhile)
		require.Contains(s, shown.Load(), marker)

		n.erase(domain.ActionDeleteTenant, domain.Ref{Tenant: "acme"})
		n.await(domain.Ref{Tenant: "acme"})
		require.Empty(s, s.holding(marker))
		require.ElementsMatch(s, []string{"record", "row", "row-index"}, s.holding(bystander))
		time.Sleep(100 * time.Millisecond)
		require.NotContains(s, shown.Load(), marker)
	})
}

// failingOver loses the store's nth erasure just after it has been confirmed.
type failingOver struct {
	store.Store
	s    *service
	left atomic.Int64
}

func (f *failingOver) Erase(ctx context.Context, erasures []store.Erasure) ([]error, error) {
	before := f.s.store.Writes()
	refusals, err := f.Store.Erase(ctx, erasures)
	if f.left.Add(-1) == 0 {
		f.s.store.LoseAfter(before)
	}
	return refusals, err
}

func TestWhatAFailoverBringsBackIsErasedAgain(t *testing.T) {
	test(t, func(s *service) {
		failing := &failingOver{Store: s.store, s: s}
		failing.left.Store(1)
		n := s.start(func(c *troupe.Config) { c.Store = failing })
		n.fill(ann, marker)
		n.erase(domain.ActionForget, ann)
		n.await(ann)
		require.Empty(s, s.holding(marker))
	})
}

// counting notes the purges and the largest erasure.
type counting struct {
	store.Store
	purges, largest atomic.Int64
}

func (c *counting) Purge(ctx context.Context) error {
	c.purges.Add(1)
	time.Sleep(time.Second)
	return c.Store.Purge(ctx)
}

func (c *counting) Erase(ctx context.Context, erasures []store.Erasure) ([]error, error) {
	records := 0
	for _, e := range erasures {
		records += len(e.Records)
	}
	c.largest.Store(max(c.largest.Load(), int64(records)))
	return c.Store.Erase(ctx, erasures)
}

func TestTwoNodesGetThroughManyErasuresAndALongHistoryInPages(t *testing.T) {
	test(t, func(s *service) {
		const customers, history = 1000, 10_000
		counted := &counting{Store: s.store}
		plainNode := func(c *troupe.Config) {
			c.Aggregates, c.Sagas, c.Projections, c.Store, c.SnapshotInterval = []domain.Definition{notes[marked]()}, nil, nil, counted, 0
		}
		n := s.start(plainNode)
		s.start(plainNode) // neither knows of the other, so both scrub
		var sending sync.WaitGroup
		for i := range customers {
			sending.Go(func() {
				id := fmt.Sprint(i)
				for _, request := range []domain.Request{write[marked]().To(id, marked{marker}), domain.Forget(note).To(id, domain.Empty{})} {
					if _, err := n.Send(s.Context(), request); err != nil {
						s.Error(err)
					}
				}
			})
		}
		sending.Wait()
		entries := func(yield func(domain.Entry, error) bool) {
			for i := 0; i < history && yield(domain.NewEvent[marked](note, "written").Entry("long", time.Now().Add(-time.Hour), marked{marker}), nil); {
				i++
			}
		}
		_, err := n.Import(s.Context(), entries)
		require.NoError(s, err)
		n.erase(domain.ActionDelete, note.Ref("long"))
		n.await(note.Ref("long"))
		for i := range customers {
			n.await(note.Ref(fmt.Sprint(i)))
		}

		complete := 0
		for status, err := range n.Erasures(s.Context()) {
			require.NoError(s, err)
			require.Equal(s, domain.StageComplete, status.Stage)
			complete++
		}
		require.Equal(s, customers+1, complete)
		require.Empty(s, s.holding(marker))
		require.LessOrEqual(s, counted.purges.Load(), int64(8))
		require.Less(s, counted.largest.Load(), int64(history/2))
	})
}

func TestBadRequestsNameTheirFault(t *testing.T) {
	test(t, func(s *service) {
		n := s.start()
		for fault, request := range map[string]domain.ErasureRequest{
			"action is forget, delete or delete-tenant": {Action: "shred", Ref: ann},
			"the tenant id is blank":                    {Action: domain.ActionDeleteTenant},
			"has no aggregate and no request id":        {Action: domain.ActionDeleteTenant, Ref: ann},
			"the aggregate id is blank":                 {Action: domain.ActionDelete, Ref: domain.Ref{Tenant: "acme"}},
			"this service has no aggregate":             {Action: domain.ActionForget, Ref: note.Ref("a")},
			"there is no customer":                      {Action: domain.ActionForget, Ref: ann},
		} {
			_, err := n.Erase(s.Context(), request)
			require.ErrorContains(s, err, fault)
		}
		_, err := n.Erase(troupe.As(s.Context(), domain.Principal{Tenant: "acme"}), domain.ErasureRequest{Action: domain.ActionDeleteTenant, Ref: domain.Ref{Tenant: "acme"}})
		require.ErrorIs(s, err, domain.ErrForbidden)
	})
}
