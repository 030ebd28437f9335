package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
)

// filter holds the flags that select parked aggregates.
type filter struct {
	Subscription string `placeholder:"CONTEXT/NAME" help:"Only for this saga or projection."`
	Code         string `help:"Only those that were parked with this code."`
	Search       string `placeholder:"WORDS" help:"Only those with each of these words in their code, reason or id."`
	Tenant       string `help:"Only in this tenant."`
}

func (f filter) of(aggregate kind) admin.Filter {
	return admin.Filter{Subscription: f.Subscription, Code: f.Code, Search: f.Search, Tenant: f.Tenant, Aggregate: string(aggregate)}
}

type parkedCommand struct {
	Aggregate kind   `arg:"" optional:"" help:"Only this kind of aggregate, such as sales/order."`
	ID        string `arg:"" optional:"" help:"Only the one with this id."`
	filter
	limit
	adminPort
}

func (*parkedCommand) Help() string {
	return `Examples:

	troupe parked
	troupe parked sales/order --subscription sales/fulfil`
}

func (c *parkedCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	only := c.of(c.Aggregate)
	only.ID = c.ID
	return listPages(t, c.limit, func(paging admin.Paging) (admin.Page[domain.Parked], error) { return client.Parked(ctx, only, paging) }, t.listParked)
}

func (t *terminal) listParked(parked []domain.Parked) {
	list(t, parked, []any{"SUBSCRIPTION", "AGGREGATE", "VERSION", "HELD", "SINCE", "FAILED AGAIN", "NEXT TRY", "CODE", "REASON"}, func(p domain.Parked) []any {
		next := moment(p.NextRetry)
		switch {
		case p.Resuming:
			next = "resuming"
		case p.Awaits != "":
			next = "when " + p.Awaits + " is back"
		}
		return []any{p.Subscription, named(p.Ref), p.Version, p.Held, moment(p.Since), moment(p.LastFailure), next, p.Code, p.Reason}
	})
}

// selection holds the arguments that say what to resume or skip.
type selection struct {
	Aggregate kind     `arg:"" optional:"" help:"The kind of aggregate, such as sales/order."`
	IDs       []string `arg:"" optional:"" name:"id" sep:"none" help:"The aggregates' ids."`
	All       bool     `help:"All parked aggregates that the other arguments allow."`
	filter
	adminPort
}

func (s *selection) Validate() error {
	if s.All == (len(s.IDs) > 0) {
		return errors.New("name a kind of aggregate and ids, or else give --all")
	}
	return nil
}

// change applies a resume or a skip, and fails unless it did all that was asked.
func (s *selection) change(ctx context.Context, t *terminal, done string, apply func(context.Context, admin.Selection) (admin.Changes, error)) error {
	chosen := admin.Selection{Filter: s.of(s.Aggregate), All: s.All}
	for _, id := range s.IDs {
		kind, err := admin.ParseKind(string(s.Aggregate))
		if err != nil {
			return err
		}
		chosen.Refs = append(chosen.Refs, domain.Ref{Kind: kind, Tenant: s.Tenant, ID: id})
	}
	changes, err := apply(ctx, chosen)
	if err == nil || changes.Changed > 0 {
		t.show(changes, "%s: %d.", done, changes.Changed)
	}
	for _, refusal := range changes.Refused {
		t.Notef("%s: %s", named(refusal.Ref), refusal.Reason)
	}
	if err == nil && len(changes.Refused) > 0 {
		err = fmt.Errorf("nothing was done for %d", len(changes.Refused))
	}
	return err
}

type resumeCommand struct{ selection }

func (*resumeCommand) Help() string {
	return `It returns once the request is stored. An aggregate whose commit fails again is parked again. Without --tenant, an id means the aggregate that is parked in the default tenant, or else in the only tenant that has it parked.

Examples:

	troupe resume sales/order 536365 536366
	troupe resume --all --subscription sales/fulfil`
}

func (c *resumeCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	return c.change(ctx, t, "Resuming", func(ctx context.Context, chosen admin.Selection) (admin.Changes, error) {
		if err := findTenants(ctx, client, &chosen, true); err != nil {
			return admin.Changes{}, err
		}
		return client.Resume(ctx, chosen)
	})
}

type skipCommand struct {
	selection
	AllHeld bool `help:"Drop all that is held of each aggregate, and not only the commit that failed."`
}

func (*skipCommand) Help() string {
	return `This cannot be undone, and shows in the aggregate's history. See what would be skipped with "troupe parked" and the same arguments.

Examples:

	troupe skip sales/order 536365
	troupe skip sales/order --all --code wow.command.malformed`
}

func (c *skipCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	return c.change(ctx, t, "Skipped", func(ctx context.Context, chosen admin.Selection) (admin.Changes, error) {
		if err := findTenants(ctx, client, &chosen, false); err != nil { // a skip cannot be undone, so its tenant is never inferred
			return admin.Changes{}, err
		}
		chosen.AllHeld = c.AllHeld
		return client.Skip(ctx, chosen)
	})
}

type skipsCommand struct {
	limit
	adminPort
}

func (*skipsCommand) Help() string {
	return `They are listed by tenant, aggregate and version.

Example:

	troupe skips`
}

func (c *skipsCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	fetch := func(paging admin.Paging) (admin.Page[admin.Skipped], error) { return client.Skips(ctx, paging) }
	return listPages(t, c.limit, fetch, func(skips []admin.Skipped) {
		list(t, skips, []any{"SUBSCRIPTION", "AGGREGATE", "VERSION", "COMMITS", "TIME", "BY", "CODE", "REASON"}, func(s admin.Skipped) []any {
			return []any{s.Subscription, named(s.Ref), s.Version, s.Commits, moment(s.Time), s.By, s.Code, s.Reason}
		})
	})
}

type timersCommand struct {
	limit
	adminPort
}

func (*timersCommand) Help() string {
	return `Example:

	troupe timers --limit 20`
}

func (c *timersCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	return listPages(t, c.limit, func(paging admin.Paging) (admin.Page[admin.Timer], error) { return client.Timers(ctx, paging) }, t.listTimers)
}

func (t *terminal) listTimers(timers []admin.Timer) {
	list(t, timers, []any{"DUE", "TIMER", "AGGREGATE", "SET AT VERSION"}, func(timer admin.Timer) []any {
		return []any{moment(timer.Due), timer.Name, named(timer.Ref), timer.Version}
	})
}
