package admin

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/troupe/troupe/deploy"
)

// Builds is what the store has accepted, and what of that the running nodes lack.
type Builds struct {
	// Builds lists those that are running, and the latest, in the order in which they were accepted.
	Builds []Build `json:"builds"`
	// Retired lists what was retired, without what belongs to that.
	Retired []Thing `json:"retired"`
}

// Build is one set of declarations. Executables that differ only in their functions share one.
type Build struct {
	// Number counts from 1, in the order of acceptance.
	Number   int       `json:"number"`
	ID       string    `json:"id"`
	Accepted time.Time `json:"accepted"`
	// Nodes are the members that run it.
	Nodes []string `json:"nodes"`
	// Lacks lists what other builds declare and this one does not, each with what becomes of its work.
	Lacks []Lack `json:"lacks"`
}

// Thing names something that was declared.
type Thing struct {
	Sort deploy.Sort `json:"sort"`
	Name string      `json:"name"`
}

// Lack is something that a build does not declare.
type Lack struct {
	deploy.Finding
	// Stranded says that no running node has it. Its work then waits until one does, or until it is retired or ignored.
	Stranded bool `json:"stranded"`
}

func (t *Thing) parameters() parameters {
	return parameters{text("sort", (*string)(&t.Sort)), text("name", &t.Name)}
}

func changePath(verb deploy.Verb) string { return "/api/declarations/" + strings.ToLower(string(verb)) }

func apply(verb deploy.Verb) route {
	return route{http.MethodPost, changePath(verb), func(x *exchange) (any, error) {
		var thing Thing
		if err := x.query(thing.parameters()...); err != nil {
			return nil, err
		}
		err := x.Operations.Apply(x.ctx, deploy.Change{Verb: verb, Sort: thing.Sort, Name: thing.Name})
		x.audit(strings.ToLower(string(verb)), err, "sort", thing.Sort, "name", thing.Name)
		return thing, err
	}}
}

// Builds says which builds are running, and what waits for another.
func (c *Client) Builds(ctx context.Context) (Builds, error) {
	return get[Builds](ctx, c, "/api/builds", nil)
}

// Declarations returns all that the store remembers of its builds, for troupe.PlanDeploy.
func (c *Client) Declarations(ctx context.Context) (json.RawMessage, error) {
	return get[json.RawMessage](ctx, c, "/api/declarations", nil)
}

// Apply retires or revives a thing, or has a field ignored, without a deploy. It returns once that is stored.
func (c *Client) Apply(ctx context.Context, change deploy.Change) error {
	if change.Verb == deploy.Renames {
		return invalid("only a build can rename a thing")
	}
	thing := Thing{change.Sort, change.Name}
	_, err := call[Thing](ctx, c, http.MethodPost, changePath(change.Verb)+thing.parameters().encode(), nil)
	return err
}
