// Package operations implements the admin API. Everything but the counters comes from the shared store, so any node
// can answer for the whole cluster.
package operations

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/erasure"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble"
)

// Config holds the parts of a node that operators inspect.
type Config struct {
	Service       string
	Kinds         []domain.Kind
	Projections   []saga.AnyProjection
	Catalog       *aggregate.Catalog
	Store         store.Store
	Host          *partition.Host
	Subscriptions *subscription.Engine
	Scrubber      *erasure.Scrubber
	View          func() cluster.View
	// Lost is as [cluster.Cluster.Lost], or nil for a node that does not gossip.
	Lost func() map[string]time.Time
	// Peers makes requests to other nodes, at the base URL that PeerURL gives for a member.
	Peers   *http.Client
	PeerURL func(member string) string
	Logger  *slog.Logger
}

// Node implements [admin.Operations].
type Node struct {
	config      Config
	searches    *async.Limit
	projections []admin.Projection
	// names is the subscriptions as last read.
	names atomic.Pointer[[]progress.Name]
}

// New returns the operations of a node.
func New(config Config) *Node {
	return &Node{config: config, searches: async.NewLimit(maxSearches, 0), projections: describeProjections(config.Projections)}
}

func (n *Node) binding() *declarations.Binding { return n.config.Catalog.Binding() }

// embedded is the store that troupe backs up itself.
type embedded interface {
	Backup(ctx context.Context, to io.Writer) error
}

// namesTimeout is how long [Node.Service] waits for the store.
const namesTimeout = time.Second

// Service implements [admin.Operations]. It answers while the store is down too, so that the console can open and say so.
func (n *Node) Service(ctx context.Context) (admin.Service, error) {
	ctx, cancel := context.WithTimeout(ctx, namesTimeout)
	defer cancel()
	names, err := n.config.Subscriptions.Names(ctx)
	if err == nil {
		n.names.Store(&names)
	} else if last := n.names.Load(); last != nil {
		names = *last
	}
	info := n.config.Store.Info()
	_, canBackUp := n.config.Store.(embedded)
	return admin.Service{
		Name: n.config.Service, StoreID: info.ID, Partitions: info.Partitions, CanBackUp: canBackUp, Aggregates: n.config.Kinds,
		Subscriptions: convert(names, declared), Projections: n.projections,
	}, nil
}

func declared(name progress.Name) admin.Declared {
	return admin.Declared{Name: name.String(), Kind: name.Kind()}
}

// Backup implements [admin.Operations].
func (n *Node) Backup(ctx context.Context, to io.Writer) error {
	own, ok := n.config.Store.(embedded)
	if !ok {
		return domain.ErrRefused.Withf("the store is not the embedded one; back it up with its database's own tools, such as pg_dump")
	}
	err := own.Backup(ctx, to)
	if errors.Is(err, pebble.ErrBackupRunning) {
		return domain.ErrQueryBusy.Withf("%v", err)
	}
	return err
}

// Projections implements [admin.Operations].
func (n *Node) Projections(ctx context.Context) (admin.Page[domain.ProjectionStatus], error) {
	all, err := n.config.Subscriptions.Projections(ctx)
	return admin.Page[domain.ProjectionStatus]{Items: all}, err
}

// Rebuild implements [admin.Operations].
func (n *Node) Rebuild(ctx context.Context, name string) (domain.ProjectionStatus, error) {
	if _, err := n.projection(ctx, name); err != nil {
		return domain.ProjectionStatus{}, err
	}
	if err := n.config.Subscriptions.Rebuild(ctx, name); err != nil {
		return domain.ProjectionStatus{}, err
	}
	return n.projection(ctx, name)
}

func (n *Node) projection(ctx context.Context, name string) (domain.ProjectionStatus, error) {
	all, err := n.Projections(ctx)
	if err != nil {
		return domain.ProjectionStatus{}, err
	}
	i := slices.IndexFunc(all.Items, func(p domain.ProjectionStatus) bool { return p.Name == name })
	if i < 0 {
		return domain.ProjectionStatus{}, errUndeclared("projection", name, convert(all.Items, func(p domain.ProjectionStatus) string { return p.Name }))
	}
	return all.Items[i], nil
}

func (n *Node) checkKind(kind domain.Kind) error {
	if !slices.Contains(n.config.Kinds, kind) {
		return errUndeclared("aggregate", kindName(kind), convert(n.config.Kinds, kindName))
	}
	return nil
}

func kindName(kind domain.Kind) string { return kind.Context + "/" + kind.Name }

func errUndeclared(what, name string, names []string) error {
	if len(names) == 0 {
		names = []string{"none"}
	}
	return domain.ErrQueryInvalid.Withf("this node has no %s %.200q; it has %s", what, name, strings.Join(names, ", "))
}

func (n *Node) partitionOf(ref domain.Ref) int {
	return store.PartitionOf(n.binding().StoredRef(ref), n.config.Store.Info().Partitions)
}

// encodeCursor encodes a key as a cursor that is safe in a URL and a shell.
func encodeCursor(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(key)) }

func decodeCursor(cursor string) (key string, err error) {
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || !utf8.Valid(data) || slices.Contains(data, 0) {
		return "", errBadCursor()
	}
	return string(data), nil
}

func errBadCursor() error {
	return domain.ErrQueryInvalid.Withf("after must be the next of the page before")
}

func convert[A, B any](from []A, one func(A) B) []B {
	to := make([]B, len(from))
	for i := range from {
		to[i] = one(from[i])
	}
	return to
}
