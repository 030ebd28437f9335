package troupe

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/store"
)

// PlanDeploy says what starting a build would do to a store that holds the given declarations. They
// come from [StoredDeclarations], from "troupe declarations", or from an earlier plan; none are
// those of a new store. It starts nothing, and needs only the config's name, declarations and changes.
//
// A refusal is no error here: see [deploy.Plan.Err].
func PlanDeploy(config Config, stored []byte) (deploy.Plan, error) {
	s, err := declarationSettings(config)
	if err != nil {
		return deploy.Plan{}, err
	}
	before, err := declarations.Decode(stored)
	if err != nil {
		return deploy.Plan{}, fmt.Errorf("troupe: %w", err)
	}
	after, plan := before.Admit(s.declared(), time.Time{})
	if after != nil {
		plan.Declarations = after.Indented()
	}
	return plan, nil
}

// StoredDeclarations returns what a store remembers of the builds that have run on it, as JSON.
func StoredDeclarations(ctx context.Context, from store.Store) ([]byte, error) {
	ledger, err := declarations.Read(ctx, from)
	if err != nil {
		return nil, fmt.Errorf("troupe: %w", err)
	}
	return ledger.Indented(), nil
}

func (s *settings) declared() *declarations.Set {
	return declarations.NewSet(s.Service, s.Aggregates, subscription.Declared(s.Sagas, s.Projections), s.Changes)
}

// declare has the store accept the build, before anything else is written.
func (n *Node) declare(ctx context.Context) error {
	s := n.settings
	binding, plan, err := declarations.Accept(ctx, n.store, s.declared(), time.Now())
	if err != nil {
		return err
	}
	s.catalog.Bind(binding, executableHash())
	for _, finding := range plan.Rebuilt {
		s.Logger.Info("a projection differs from the latest build's", "projection", finding.Name, "reason", finding.Reason)
	}
	if plan.Known { // a build that is behind the store
		for _, finding := range append(plan.Held, plan.Retired...) {
			s.Logger.Warn("this build differs from the store's declarations", "sort", finding.Sort, "name", finding.Name, "reason", finding.Reason)
		}
	}
	return nil
}

// storedService is the name by which the service's nodes know each other, whatever their builds call it.
func (n *Node) storedService() string {
	return n.settings.catalog.Binding().Stored(deploy.Service, n.settings.Service)
}

// executableHash tells this program from any other. If that is unreadable, it tells this process from any other.
var executableHash = sync.OnceValue(func() uint64 {
	path, _ := os.Executable() // then the opening fails
	hash := xxh3.New()
	file, err := os.Open(path) //nolint:gosec // the program's own
	if err == nil {
		defer file.Close()
		_, err = io.Copy(hash, file)
	}
	if err != nil {
		return rand.Uint64() //nolint:gosec // unique, not secret
	}
	return hash.Sum64()
})
