package deploy_test

import (
	"context"
	"strconv"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// The tests' service. A payment into an account sets a reminder, a saga books it to
// the treasury, and a projection sums it. Each of its parts can differ between builds.

type (
	account struct{ Pence, Fees, Booked, Reminded int }
	// accountWithCount is the state of another build.
	accountWithCount struct {
		account
		Payments int
	}

	// payment is the body of every command, and what all shapes of the event stand for.
	payment struct {
		Pence int `json:"pence"`
		Fee   int `json:"fee,omitzero"`
	}

	plain struct {
		Pence int32 `json:"pence"`
	}
	wide struct {
		Pence int64 `json:"pence"`
	}
	inText struct {
		Pence string `json:"pence"`
	}
	withFee struct {
		Pence int32     `json:"pence"`
		Fee   int       `json:"fee"`
		Tip   *int      `json:"tip"`
		At    time.Time `json:"at"`
		Notes []string  `json:"notes"`
	}

	sum        struct{ Pence int }
	sumAndFees struct{ Pence, Fees int }
)

// body is a shape of the event or of the timer.
type body[B any] interface {
	from(payment) B
	payment() payment
}

func (plain) from(p payment) plain     { return plain{int32(p.Pence)} }
func (wide) from(p payment) wide       { return wide{int64(p.Pence)} }
func (inText) from(p payment) inText   { return inText{strconv.Itoa(p.Pence)} }
func (withFee) from(p payment) withFee { return withFee{Pence: int32(p.Pence), Fee: p.Fee} }

func (b plain) payment() payment   { return payment{Pence: int(b.Pence)} }
func (b wide) payment() payment    { return payment{Pence: int(b.Pence)} }
func (b withFee) payment() payment { return payment{int(b.Pence), b.Fee} }
func (b inText) payment() payment {
	pence, _ := strconv.Atoi(b.Pence)
	return payment{Pence: pence}
}

func toText(old plain) inText { return inText{}.from(old.payment()) }

// event is a declared event, whatever its body.
type event struct {
	of          func(payment) domain.Events
	apply       func(func(*account, payment)) domain.Rule[account]
	applyCounts func(func(*account, payment)) domain.Rule[accountWithCount]
	on          func(func(context.Context, *saga.Run, payment) error) saga.Rule
	sum         func(sign int) saga.ProjectionRule[sum]
	sumAndFees  func(sign int) saga.ProjectionRule[sumAndFees]
}

func eventOf[B body[B]](e domain.Event[B]) event {
	return event{
		of: func(p payment) domain.Events { return e.Of((*new(B)).from(p)) },
		apply: func(f func(*account, payment)) domain.Rule[account] {
			return domain.Apply(e, func(a *account, b B) { f(a, b.payment()) })
		},
		applyCounts: func(f func(*account, payment)) domain.Rule[accountWithCount] {
			return domain.Apply(e, func(a *accountWithCount, b B) { f(&a.account, b.payment()); a.Payments++ })
		},
		on: func(f func(context.Context, *saga.Run, payment) error) saga.Rule {
			return saga.On(e, func(ctx context.Context, run *saga.Run, b B) error { return f(ctx, run, b.payment()) })
		},
		sum: func(sign int) saga.ProjectionRule[sum] {
			return saga.Project(e, func(rows *saga.Rows[sum], b B) error {
				rows.Update("all", func(row *sum) { row.Pence += sign * b.payment().Pence })
				return nil
			})
		},
		sumAndFees: func(sign int) saga.ProjectionRule[sumAndFees] {
			return saga.Project(e, func(rows *saga.Rows[sumAndFees], b B) error {
				rows.Update("all", func(row *sumAndFees) {
					row.Pence, row.Fees = row.Pence+sign*b.payment().Pence, row.Fees+b.payment().Fee
				})
				return nil
			})
		},
	}
}

// timer is a declared timer, whatever its body.
type timer struct {
	set      func(key string, after time.Duration, p payment) domain.Events
	on       func(func(payment) domain.Events) domain.Rule[account]
	onCounts func(func(payment) domain.Events) domain.Rule[accountWithCount]
}

func timerOf[B body[B]](t domain.Timer[B]) *timer {
	return &timer{
		set: func(key string, after time.Duration, p payment) domain.Events {
			return t.For(key).Set(after, (*new(B)).from(p))
		},
		on: func(f func(payment) domain.Events) domain.Rule[account] {
			return domain.OnTimer(t, func(_ account, b B) (domain.Events, error) { return f(b.payment()), nil })
		},
		onCounts: func(f func(payment) domain.Events) domain.Rule[accountWithCount] {
			return domain.OnTimer(t, func(_ accountWithCount, b B) (domain.Events, error) { return f(b.payment()), nil })
		},
	}
}

// build is one release of the service. An empty name leaves its thing out.
type build struct {
	service                     string
	kind                        domain.Kind
	pay, book, saga, projection string
	// paid declares the event. Emitted, if set, is the revision that the build writes.
	paid, emitted func(domain.Kind) event
	reminder      func(domain.Kind) *timer
	remindAfter   time.Duration

	// refunds adds a command and its event. The saga and the projection follow that if they are told to.
	refunds, booksRefunds, sumsRefunds bool
	// ignoresPayments takes the saga's handler away, and vault adds an aggregate.
	ignoresPayments, vault bool
	counts, sumsFees       bool
	revisions              []int
	changes                []deploy.Change
	// isAfter tells the later of a test's two builds. Only its commands have a fee.
	isAfter bool
	// before runs ahead of each booking.
	before func(context.Context, *saga.Run) error
}

func paidAs[B body[B]](kind domain.Kind) event { return eventOf(domain.NewEvent[B](kind, "paid")) }

func reminderAs[B body[B]](kind domain.Kind) *timer {
	return timerOf(domain.NewTimer[B](kind, "reminder"))
}

// release returns the first build, with some edits.
func release(edits ...func(*build)) build {
	b := build{
		service: "bank", kind: domain.Kind{Context: "bank", Name: "account"},
		pay: "pay", book: "book", saga: "booking", projection: "sums",
		paid: paidAs[plain], reminder: reminderAs[plain], remindAfter: 30 * time.Millisecond, revisions: []int{1},
	}
	for _, edit := range edits {
		edit(&b)
	}
	return b
}

const treasury = "treasury"

func (b *build) command(name string) domain.Command[payment] {
	return domain.NewCommand[payment](b.kind, name, domain.MayCreate)
}

func (b *build) errTooMuch() domain.Code { return domain.NewRejection(b.kind, "too-much") }

func (b *build) event(name string) event { return eventOf(domain.NewEvent[plain](b.kind, name)) }

// behaviour is what an aggregate does, apart from the type of its state.
type behaviour struct {
	decide   map[string]func(account, payment) (domain.Events, error)
	events   []event
	apply    []func(*account, payment)
	reminder *timer
	remind   func(payment) domain.Events
}

func (b *build) behaviour() (all behaviour) {
	paid, booked, reminded, refunded := b.paid(b.kind), b.event("booked"), b.event("reminded"), b.event("refunded")
	emitted := paid
	if b.emitted != nil {
		emitted = b.emitted(b.kind)
	}
	if b.reminder != nil {
		all.reminder, all.remind = b.reminder(b.kind), reminded.of
	}
	all.decide = map[string]func(account, payment) (domain.Events, error){
		b.book: func(_ account, p payment) (domain.Events, error) { return booked.of(p), nil },
		b.pay: func(a account, p payment) (domain.Events, error) {
			if p.Pence > 1<<40 {
				return nil, b.errTooMuch()
			}
			if all.reminder == nil {
				return emitted.of(p), nil
			}
			return emitted.of(p).And(all.reminder.set(strconv.Itoa(a.Pence), b.remindAfter, p)), nil
		},
	}
	all.events, all.apply = []event{paid, booked, reminded}, []func(*account, payment){
		func(a *account, p payment) { a.Pence, a.Fees = a.Pence+p.Pence, a.Fees+p.Fee },
		func(a *account, p payment) { a.Booked += p.Pence },
		func(a *account, p payment) { a.Reminded += p.Pence },
	}
	if b.refunds {
		all.decide["refund"] = func(_ account, p payment) (domain.Events, error) { return refunded.of(p), nil }
		all.events, all.apply = append(all.events, refunded), append(all.apply, func(a *account, p payment) { a.Pence -= p.Pence })
	}
	delete(all.decide, "")
	return all
}

func (b *build) accounts() *domain.Aggregate[account] {
	all, rules := b.behaviour(), []domain.Rule[account]{}
	for name, decide := range all.decide {
		if b.isAfter {
			rules = append(rules, domain.Handle(b.command(name), decide))
			continue
		}
		lackingFee := domain.NewCommand[wide](b.kind, name, domain.MayCreate)
		rules = append(rules, domain.Handle(lackingFee, func(a account, c wide) (domain.Events, error) { return decide(a, c.payment()) }))
	}
	for i, e := range all.events {
		rules = append(rules, e.apply(all.apply[i]))
	}
	if all.reminder != nil {
		rules = append(rules, all.reminder.on(all.remind))
	}
	return domain.NewAggregate(b.kind, rules...)
}

func (b *build) accountsWithCount() *domain.Aggregate[accountWithCount] {
	all := b.behaviour()
	rules := []domain.Rule[accountWithCount]{all.reminder.onCounts(all.remind)}
	for name, decide := range all.decide {
		rules = append(rules, domain.Handle(b.command(name), func(a accountWithCount, p payment) (domain.Events, error) { return decide(a.account, p) }))
	}
	for i, e := range all.events {
		rules = append(rules, e.applyCounts(all.apply[i]))
	}
	return domain.NewAggregate(b.kind, rules...)
}

func (b *build) booking() *saga.Saga {
	book := func(sign int) func(context.Context, *saga.Run, payment) error {
		return func(ctx context.Context, run *saga.Run, p payment) error {
			if b.before != nil {
				if err := b.before(ctx, run); err != nil {
					return err
				}
			}
			_, err := run.Call(ctx, b.command(b.book).To(treasury, payment{Pence: sign * p.Pence}))
			return err
		}
	}
	rules := []saga.Rule{saga.Calls(b.command(b.book))}
	if !b.ignoresPayments {
		rules = append(rules, b.paid(b.kind).on(book(1)))
	}
	if b.booksRefunds {
		rules = append(rules, b.event("refunded").on(book(-1)))
	}
	return saga.New("bank", b.saga, rules...)
}

func (b *build) sums() *saga.Projection[sum] {
	rules := []saga.ProjectionRule[sum]{b.paid(b.kind).sum(1)}
	if b.sumsRefunds {
		rules = append(rules, b.event("refunded").sum(-1))
	}
	return saga.NewProjection("bank", b.projection, rules...).Published()
}

func (b *build) configure(c *troupe.Config) {
	c.Service, c.Changes, c.Aggregates, c.SnapshotInterval = b.service, b.changes, []domain.Definition{b.accounts()}, 2
	if b.counts {
		c.Aggregates[0] = b.accountsWithCount()
	}
	if vault := (domain.Kind{Context: "bank", Name: "vault"}); b.vault {
		locked, lock := domain.NewEvent[plain](vault, "locked"), domain.NewTimer[plain](vault, "lock")
		c.Aggregates = append(c.Aggregates, domain.NewAggregate(vault,
			domain.Handle(closeVault, func(int, plain) (domain.Events, error) { return lock.Set(b.remindAfter, plain{}), nil }),
			domain.OnTimer(lock, func(int, plain) (domain.Events, error) { return locked.Of(plain{}), nil }),
			domain.Apply(locked, func(*int, plain) {})))
	}
	if b.saga != "" {
		c.Sagas = []*saga.Saga{b.booking()}
	}
	for _, revision := range b.revisions {
		if b.sumsFees {
			c.Projections = append(c.Projections, saga.NewProjection("bank", b.projection, b.paid(b.kind).sumAndFees(1)).Published().WithRevision(revision))
		} else if b.projection != "" {
			c.Projections = append(c.Projections, b.sums().WithRevision(revision))
		}
	}
}

var closeVault = domain.NewCommand[plain](domain.Kind{Context: "bank", Name: "vault"}, "close", domain.MayCreate)

func (b *build) config() (c troupe.Config) {
	b.configure(&c)
	return c
}
