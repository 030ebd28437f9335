package operations

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/remote/admin"
)

// Builds implements [admin.Operations].
func (n *Node) Builds(ctx context.Context) (found admin.Builds, _ error) {
	ledger, err := declarations.Read(ctx, n.config.Store)
	if err != nil {
		return found, err
	}
	view, nodes := n.config.View(), map[int][]string{}
	var running []int
	for _, member := range view.Members() {
		if number := ledger.Number(view.Build(member)); number > 0 {
			nodes[number], running = append(nodes[number], member), append(running, number)
		}
	}
	for i, build := range ledger.Builds {
		number := i + 1
		if nodes[number] == nil && number < len(ledger.Builds) {
			continue
		}
		shown := admin.Build{Number: number, ID: build.ID, Accepted: build.Accepted, Nodes: nodes[number]}
		for _, lack := range ledger.Lacks(number, running) {
			shown.Lacks = append(shown.Lacks, admin.Lack(lack))
		}
		found.Builds = append(found.Builds, shown)
	}
	for _, t := range ledger.Things {
		if t.Retired {
			found.Retired = append(found.Retired, admin.Thing{Sort: t.Sort, Name: ledger.LatestName(t)})
		}
	}
	return found, nil
}

// Declarations implements [admin.Operations].
func (n *Node) Declarations(ctx context.Context) (jsontext.Value, error) {
	ledger, err := declarations.Read(ctx, n.config.Store)
	if err != nil {
		return nil, err
	}
	return ledger.Encode(), nil
}

// Apply implements [admin.Operations].
func (n *Node) Apply(ctx context.Context, change deploy.Change) error {
	return n.config.Subscriptions.Apply(ctx, change)
}
