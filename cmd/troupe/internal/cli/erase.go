package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/admin"
)

// erasurePoll is how often a command that waits asks how far an erasure is.
const erasurePoll = 100 * time.Millisecond

// eraseFlags holds the flags of a command that erases.
type eraseFlags struct {
	Yes  bool `short:"y" help:"Do not ask first."`
	Wait bool `help:"Return only when the values are gone from the store."`
	adminPort
}

// confirm asks for a word that is hard to type by accident.
func (e *eraseFlags) confirm(ctx context.Context, t *terminal, word, format string, args ...any) error {
	if e.Yes {
		return nil
	}
	t.Notef("%s This cannot be undone. To go on, type: %s", fmt.Sprintf(format, args...), word)
	input, release := interruptible(ctx, t.in)
	defer release()
	if answer := bufio.NewScanner(input); !answer.Scan() || strings.TrimSpace(answer.Text()) != word {
		return errors.New("nothing was erased, since that was not confirmed; in a script, give --yes")
	}
	return nil
}

func (e *eraseFlags) erase(ctx context.Context, t *terminal, client *admin.Client, request domain.ErasureRequest, word, format string) error {
	if err := message.CheckErasure(&request); err != nil {
		return usageError{err}
	}
	service, err := client.Service(ctx)
	if err == nil {
		err = e.confirm(ctx, t, word, format, subjectOf(request.Ref), service.Name)
	}
	if err != nil {
		return err
	}
	status, err := client.Erase(ctx, request)
	if err == nil && e.Wait {
		status, err = await(ctx, t, client, status)
	}
	if err == nil {
		t.show(status, "The erasure of %s is %s.", subjectOf(status.Ref), describe(status))
	}
	return err
}

// await follows an erasure until it is complete. It outlasts a restart of the node.
func await(ctx context.Context, t *terminal, client *admin.Client, status domain.ErasureStatus) (domain.ErasureStatus, error) {
	defer t.EndProgress()
	var noted string
	for polls := 0; status.Stage != domain.StageComplete; polls++ {
		if polls > 0 && !async.Sleep(ctx, erasurePoll) {
			return status, fmt.Errorf("the erasure of %s goes on, and is %s: %w", subjectOf(status.Ref), describe(status), context.Cause(ctx))
		}
		next, err := client.Erasure(ctx, status.Ref)
		var note string
		switch refusal, answered := errors.AsType[*domain.Error](err); {
		case answered && !refusal.Retryable():
			return status, err
		case err != nil:
			note = "The node does not answer."
		case len(next.WaitsFor) > 0:
			status, note = next, fmt.Sprintf("The erasure of %s waits: %s.", subjectOf(next.Ref), waits(next))
		default:
			status = next
			t.Progress(string(next.Stage), int64(next.Done), int64(next.Total))
		}
		if note != "" && note != noted && ctx.Err() == nil {
			noted = note
			t.Notef("%s", note)
		}
	}
	return status, nil
}

func subjectOf(ref domain.Ref) string {
	if ref.ID == "" {
		return "the tenant " + ref.Tenant
	}
	return named(ref)
}

func describe(status domain.ErasureStatus) string {
	if status.Stage == domain.StageComplete {
		return "complete"
	}
	return "at the stage " + string(status.Stage)
}

func waits(status domain.ErasureStatus) string {
	clauses := make([]string, len(status.WaitsFor))
	for i, wait := range status.WaitsFor {
		clauses[i] = wait.String()
	}
	return strings.Join(clauses, "; ")
}

// eraseArgs holds the arguments of a command that erases one aggregate.
type eraseArgs struct {
	aggregate
	eraseFlags
}

func (c *eraseArgs) run(ctx context.Context, t *terminal, client *admin.Client, action domain.ErasureAction, format string) error {
	ref, err := c.ref()
	if err != nil {
		return err
	}
	return c.erase(ctx, t, client, domain.ErasureRequest{Action: action, Ref: ref}, c.ID, format)
}

type forgetCommand struct{ eraseArgs }

func (*forgetCommand) Help() string {
	return `The fields that are marked as personal are gone from its state at once, and from the store when all sagas have handled its earlier commits. The rest of its history stays.

Examples:

	troupe forget billing/customer ann --wait
	troupe forget billing/customer ann --tenant acme --yes`
}

func (c *forgetCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	return c.run(ctx, t, client, domain.ActionForget, "This removes the personal values of %s from the service %s.")
}

type deleteCommand struct{ eraseArgs }

func (*deleteCommand) Help() string {
	return `Only its positions and request ids stay, and its id cannot be used again.

Example:

	troupe delete billing/customer ann --wait`
}

func (c *deleteCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	return c.run(ctx, t, client, domain.ActionDelete, "This deletes %s from the service %s, with all its history.")
}

type deleteTenantCommand struct {
	Tenant string `arg:"" help:"The tenant's id."`
	eraseFlags
}

func (*deleteTenantCommand) Help() string {
	return `Its commands are refused from then on. Its sagas finish, and then all its aggregates, rows and timers are deleted.

Example:

	troupe delete-tenant acme --wait`
}

func (c *deleteTenantCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	request := domain.ErasureRequest{Action: domain.ActionDeleteTenant, Ref: domain.Ref{Tenant: c.Tenant}}
	return c.erase(ctx, t, client, request, c.Tenant, "This deletes all data of %s from the service %s, and closes the tenant for good.")
}

type erasuresCommand struct {
	Aggregate kind   `arg:"" optional:"" help:"Only that of one aggregate of this kind, such as billing/customer."`
	ID        string `arg:"" optional:"" help:"Its id."`
	Tenant    string `help:"Its tenant. With no aggregate, only the deletion of this tenant."`
	Wait      bool   `help:"List them when they are complete."`
	limit
	adminPort
}

func (*erasuresCommand) Help() string {
	return `With --json it writes the list that "troupe reapply" takes. Keep that apart from the backups.

Examples:

	troupe erasures billing/customer ann --wait
	troupe erasures --json > erasures.jsonl`
}

func (c *erasuresCommand) Validate() error {
	if c.Aggregate != "" && c.ID == "" {
		return errors.New("name the aggregate's id too")
	}
	return nil
}

func (c *erasuresCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	return listPages(t, c.limit, func(paging admin.Paging) (admin.Page[domain.ErasureStatus], error) {
		page, err := c.fetch(ctx, client, paging)
		for i := 0; i < len(page.Items) && err == nil && c.Wait; i++ {
			page.Items[i], err = await(ctx, t, client, page.Items[i])
		}
		return page, err
	}, t.listErasures)
}

func (c *erasuresCommand) fetch(ctx context.Context, client *admin.Client, paging admin.Paging) (page admin.Page[domain.ErasureStatus], err error) {
	ref := domain.Ref{Tenant: c.Tenant, ID: c.ID}
	if ref == (domain.Ref{}) {
		return client.Erasures(ctx, paging)
	}
	ref.Kind, _ = admin.ParseKind(string(c.Aggregate)) // it is valid or empty
	status, err := client.Erasure(ctx, ref)
	page.Items = append(page.Items, status)
	return page, err
}

func (t *terminal) listErasures(all []domain.ErasureStatus) {
	list(t, all, []any{"ACTION", "OF", "REQUESTED", "STAGE", "COMPLETED", "WAITS FOR"}, func(s domain.ErasureStatus) []any {
		stage := string(s.Stage)
		if s.Total > 0 {
			stage += fmt.Sprintf(" %d/%d", s.Done, s.Total)
		}
		return []any{s.Action, subjectOf(s.Ref), moment(s.Requested), stage, moment(s.Completed), waits(s)}
	})
}
