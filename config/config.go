// Package config starts a node with settings from a TOML file and the environment, which docs/configuration.md
// lists. The file overrides what the program has set in code, and the environment overrides the file.
//
// It links the PostgreSQL and MongoDB stores, so that a deployment can choose one.
package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/store/anystore"
)

// Node is a running node, with the store that its settings named.
type Node struct {
	*troupe.Node
	closeStore func() error
}

// Start is [Load] and then [troupe.Start]. If it fails, nothing is left open.
func Start(ctx context.Context, file string, base troupe.Config) (*Node, error) {
	config, closeStore, err := Load(ctx, file, base)
	if err != nil {
		return nil, err
	}
	node, err := troupe.Start(ctx, config)
	if err != nil {
		return nil, errors.Join(err, closeStore())
	}
	return &Node{node, closeStore}, nil
}

// Stop calls [troupe.Node.Stop], and then closes the store, unless the program supplied it.
func (n *Node) Stop(ctx context.Context) error { return errors.Join(n.Node.Stop(ctx), n.closeStore()) }

// Load returns a copy of base with the settings applied, for a program that starts the node itself. The file must
// exist, unless its name is empty. An error lists all faults, each with its key and source, and shows no secret.
//
// If the settings name a database, Load opens it. Call closeStore once the node has stopped.
func Load(ctx context.Context, file string, base troupe.Config) (config troupe.Config, closeStore func() error, err error) {
	d, err := resolve(file, os.Environ(), base)
	if err != nil {
		return troupe.Config{}, nil, fmt.Errorf("troupe: bad settings:\n%w", err)
	}
	if d.database == "" {
		return d.Config, func() error { return nil }, nil // a node opens and closes its own directory
	}
	if d.Store, err = anystore.Open(ctx, d.database, anystore.Options{Logger: d.Logger}); err != nil {
		return troupe.Config{}, nil, fmt.Errorf("troupe: %s: %w", d.databaseOrigin, err)
	}
	return d.Config, sync.OnceValue(d.Store.Close), nil
}
