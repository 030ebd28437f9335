package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/remote/admin"
)

type buildsCommand struct{ adminPort }

func (*buildsCommand) Help() string {
	return `A build is a set of declarations. What is stranded waits until a node has it, or until it is retired or ignored. For how much waits, see lag and parked.

Example:

	troupe builds --admin http://localhost:8081`
}

func (*buildsCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	found, err := client.Builds(ctx)
	if err != nil {
		return err
	}
	list(t, found.Builds, []any{"BUILD", "ID", "ACCEPTED", "NODES"}, func(b admin.Build) []any {
		return []any{b.Number, b.ID, moment(b.Accepted), strings.Join(b.Nodes, " ")}
	})
	for _, build := range found.Builds {
		for _, lack := range build.Lacks {
			if lack.Stranded {
				t.Notef("Build %d lacks the %s. It is stranded: no node has it.", build.Number, lack.Finding)
			} else {
				t.Notef("Build %d lacks the %s.", build.Number, lack.Finding)
			}
		}
	}
	for _, retired := range found.Retired {
		t.Notef("The %s %s is retired.", retired.Sort, retired.Name)
	}
	return nil
}

type declarationsCommand struct{ adminPort }

func (*declarationsCommand) Help() string {
	return `A test can compare a build with that file, before it is deployed.

Example:

	troupe declarations > testdata/declarations.json`
}

func (*declarationsCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	stored, err := client.Declarations(ctx)
	if err == nil && !t.json {
		err = (*jsontext.Value)(&stored).Indent()
	}
	if err == nil {
		_, err = fmt.Fprintf(t.out, "%s\n", stored)
	}
	return err
}

// declarationArgs holds the arguments that name a declaration.
type declarationArgs struct {
	Sort deploy.Sort `arg:"" enum:"aggregate,command,event,timer,saga,handler,projection" help:"One of ${enum}."`
	Name string      `arg:"" help:"Its name, as builds shows it."`
}

func apply(ctx context.Context, t *terminal, client *admin.Client, change deploy.Change, done string) error {
	err := client.Apply(ctx, change)
	if err == nil {
		t.Notef("The %s %s is %s.", change.Sort, change.Name, done)
	}
	return err
}

type retireCommand struct {
	Thing declarationArgs `embed:""`
	adminPort
}

func (*retireCommand) Help() string {
	return `A saga, handler, projection or timer stops on every node. Builds that lack a retired event pass over it. Nothing is deleted.

Example:

	troupe retire handler shop/payments:shop.order.refunded`
}

func (c *retireCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	return apply(ctx, t, client, deploy.Retire(c.Thing.Sort, c.Thing.Name), "retired")
}

type reviveCommand struct {
	Thing declarationArgs `embed:""`
	adminPort
}

func (*reviveCommand) Help() string {
	return `A saga or a projection goes on from where it stopped, so it handles all that has happened since. A handler or a timer does not make up for what it missed.

Example:

	troupe revive saga shop/payments`
}

func (c *reviveCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	return apply(ctx, t, client, deploy.Revive(c.Thing.Sort, c.Thing.Name), "revived")
}

type ignoreCommand struct {
	Field string `arg:"" help:"The field of an event or a timer, such as shop.order.paid:fee."`
	adminPort
}

func (*ignoreCommand) Help() string {
	return `Builds that lack the field then decide, react and project without its values. That cannot be undone.

Example:

	troupe ignore shop.order.paid:fee`
}

func (c *ignoreCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	return apply(ctx, t, client, deploy.Ignore(c.Field), "ignored")
}
