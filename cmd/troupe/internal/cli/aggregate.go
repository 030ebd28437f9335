package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
)

// kind is an argument that names a kind of aggregate.
type kind string

// UnmarshalText validates the kind, so that a malformed one is reported as a usage error.
func (k *kind) UnmarshalText(text []byte) error {
	*k = kind(text)
	_, err := admin.ParseKind(string(text))
	return err
}

// aggregate holds the arguments that name one aggregate.
type aggregate struct {
	Aggregate kind   `arg:"" help:"The kind of aggregate, such as sales/order."`
	ID        string `arg:"" help:"Its id."`
	Tenant    string `help:"Its tenant, unless that is the default one."`
}

func (a aggregate) ref() (domain.Ref, error) {
	kind, err := admin.ParseKind(string(a.Aggregate))
	return domain.Ref{Kind: kind, Tenant: a.Tenant, ID: a.ID}, err
}

type aggregatesCommand struct {
	Aggregate kind   `arg:"" help:"The kind of aggregate, such as sales/order."`
	Tenant    string `help:"Only in this tenant."`
	limit
	adminPort
}

func (*aggregatesCommand) Help() string {
	return `It reads the logs backward, so listing all takes as long as reading them whole.

Example:

	troupe aggregates sales/order --limit 20`
}

func (c *aggregatesCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	kind, err := admin.ParseKind(string(c.Aggregate))
	if err != nil {
		return err
	}
	fetch := func(paging admin.Paging) (admin.Page[admin.Changed], error) {
		return client.Aggregates(ctx, kind, c.Tenant, paging)
	}
	return listPages(t, c.limit, fetch, func(all []admin.Changed) {
		list(t, all, []any{"AGGREGATE", "VERSION", "CHANGED", "BY COMMAND"}, func(a admin.Changed) []any {
			return []any{named(a.Ref), a.Version, moment(a.Time), a.Command}
		})
	})
}

type stateCommand struct {
	aggregate
	adminPort
}

func (*stateCommand) Help() string {
	return `Examples:

	troupe state sales/order 536365
	troupe state sales/order 536365 --json | jq .state.status`
}

func (c *stateCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	ref, err := c.ref()
	if err != nil {
		return err
	}
	found, err := client.Aggregate(ctx, ref)
	if err != nil {
		return err
	}
	if t.json {
		t.JSON(found)
	} else {
		t.showAggregate(&found)
	}
	if found.Unreadable != "" {
		return fmt.Errorf("the state cannot be loaded: %s", found.Unreadable)
	}
	return nil
}

func (t *terminal) showAggregate(a *admin.Aggregate) {
	t.Table([][]any{
		{"Aggregate", named(a.Ref)},
		{"Version", a.Version},
		{"Created", moment(a.FirstTime)},
		{"Changed", moment(a.LastTime)},
		{"Owner", a.Owner},
		{"Partition", fmt.Sprintf("%d, on %s", a.Partition, a.Node)},
		{"Not yet passed by", strings.Join(a.Behind, ", ")},
	})
	if state := jsontext.Value(a.State); len(state) > 0 && state.Indent(jsontext.WithIndent("  ")) == nil {
		t.Linef("")
		for line := range strings.SplitSeq(string(state), "\n") {
			t.Linef("%s", line)
		}
	}
	if len(a.Timers) > 0 {
		t.Linef("")
		t.listTimers(a.Timers)
	}
	if len(a.Parked) > 0 {
		t.Linef("")
		t.listParked(a.Parked)
	}
}

type historyCommand struct {
	aggregate
	NewestFirst bool  `help:"Start with the latest record."`
	At          int64 `placeholder:"VERSION" help:"Start with this version, and go back from it."`
	limit
	adminPort
}

func (*historyCommand) Help() string {
	return `Rejections are listed too. With --json, each record has its events' bodies and its origin.

Examples:

	troupe history sales/order 536365
	troupe history sales/order 536365 --newest-first --limit 10`
}

func (c *historyCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	ref, err := c.ref()
	if err != nil {
		return err
	}
	fetch := func(paging admin.Paging) (admin.Page[admin.Record], error) {
		if c.NewestFirst || c.At != 0 {
			return client.RecentHistory(ctx, ref, c.At, paging)
		}
		return client.History(ctx, ref, paging)
	}
	return listPages(t, c.limit, fetch, func(records []admin.Record) {
		list(t, records, []any{"VERSION", "TIME", "COMMAND", "REQUEST ID", "OUTCOME"}, func(r admin.Record) []any {
			return []any{r.Version, moment(r.Time), r.Command, r.RequestID, outcome(&r)}
		})
	})
}

// outcome describes a command's outcome, with its events or its rejection.
func outcome(r *admin.Record) string {
	var details []string
	for _, event := range r.Events {
		details = append(details, event.Name)
	}
	if r.Rejection != nil {
		details = append(details, r.Rejection.Error())
	}
	parts := []string{strings.TrimSuffix(string(r.Outcome)+": "+strings.Join(details, ", "), ": ")}
	for _, skip := range r.Skips {
		parts = append(parts, skipped(&skip))
	}
	return strings.Join(parts, "; ")
}

func skipped(s *domain.Skip) string {
	what := "skipped"
	if s.Timer != "" {
		what = "its timer " + s.Timer + " skipped"
	} else if s.Commits > 1 {
		what = fmt.Sprintf("skipped with %d more", s.Commits-1)
	}
	return fmt.Sprintf("%s for %s by %s, %s", what, s.Subscription, s.By, moment(s.Time))
}

type causedCommand struct {
	Aggregate kind   `arg:"" optional:"" help:"The kind of aggregate that the request went to, such as sales/order."`
	ID        string `arg:"" optional:"" help:"Its id."`
	Tenant    string `help:"Its tenant, unless that is the default one."`

	RequestID     string        `xor:"cause" placeholder:"ID" help:"The request with this request id."`
	CommandID     string        `xor:"cause" placeholder:"ID" help:"The request with this command id."`
	At            int64         `xor:"cause" placeholder:"VERSION" help:"The request that made this version."`
	CorrelationID string        `xor:"cause" placeholder:"ID" help:"Instead of an aggregate's request, a chain that began anywhere."`
	Since         time.Time     `placeholder:"TIME" help:"With a correlation id, where the search starts, in RFC 3339. Without it, the search goes back from the newest record."`
	Within        time.Duration `placeholder:"DURATION" help:"How much of the logs' time the search covers."`
	After         string        `placeholder:"CURSOR" help:"Go on with a search that was cut short."`
	adminPort
}

func (*causedCommand) Help() string {
	return `It shows what was decided in one service. Ask the others with the correlation id that it prints.

Examples:

	troupe caused sales/order 536365 --request-id place-0
	troupe caused --admin http://localhost:9081 --correlation-id 5hq3wzrtcmv7a2ke-1 --since 2027-01-02T06:00:00Z`
}

func (c *causedCommand) Validate() error {
	byRequest := c.ID != "" && (c.RequestID != "" || c.CommandID != "" || c.At != 0)
	if !byRequest && (c.CorrelationID == "" || c.Aggregate != "") {
		return errors.New("name an aggregate with --request-id, --command-id or --at, or else give only --correlation-id")
	}
	return nil
}

func (c *causedCommand) Run(ctx context.Context, t *terminal, client *admin.Client) (err error) {
	cause := admin.Cause{
		RequestID: c.RequestID, CommandID: c.CommandID, Version: c.At, CorrelationID: c.CorrelationID, Since: c.Since, Within: c.Within, After: c.After,
	}
	if c.CorrelationID == "" {
		if cause.Ref, err = (aggregate{c.Aggregate, c.ID, c.Tenant}).ref(); err != nil {
			return err
		}
	}
	tree, err := client.Caused(ctx, cause)
	if err != nil {
		return err
	}
	if t.json {
		t.JSON(tree)
	} else {
		t.Table(appendEffects([][]any{{"COMMAND", "AGGREGATE", "VERSION", "TIME", "OUTCOME"}}, tree.Roots, ""))
		since := ""
		if !tree.Since.IsZero() {
			since = " --since " + moment(tree.Since)
		}
		t.Linef("In other services: troupe caused --correlation-id %s%s", tree.CorrelationID, since)
	}
	if tree.CutShort != "" {
		t.Notef("The search covers only %s to %s: %s. To go on, add --after=%s", moment(tree.From), moment(tree.Until), tree.CutShort, tree.Next)
	}
	return nil
}

func appendEffects(rows [][]any, effects []admin.Effect, indent string) [][]any {
	for i := range effects {
		e := &effects[i]
		rows = append(rows, []any{indent + e.Command, named(e.Ref), e.Version, moment(e.Time), outcome(&e.Record)})
		for _, p := range e.Parked {
			rows = append(rows, []any{indent + "  (" + p.Subscription + ")", named(p.Ref), p.Version, moment(p.Since), "parked: " + p.Reason})
		}
		rows = appendEffects(rows, e.Caused, indent+"  ")
	}
	return rows
}
