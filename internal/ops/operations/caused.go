package operations

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/store"
)

// maxSearches limits concurrent searches, since each may occupy a CPU core for seconds.
const maxSearches = 4

func errSearching() error {
	return domain.ErrQueryBusy.Withf("the node is searching its logs for too many requests")
}

// Caused implements [admin.Operations].
func (n *Node) Caused(ctx context.Context, cause admin.Cause) (tree admin.Tree, err error) {
	if !n.searches.Acquire(0) {
		return tree, errSearching()
	}
	defer n.searches.Release(0)

	s := &search{store: n.config.Store, bounds: defaultBounds, correlation: cause.CorrelationID, from: cause.Since, within: cause.Within, after: cause.After}
	var root *store.Record
	wholeChain := true
	if cause.CorrelationID == "" {
		if root, err = n.findRequest(ctx, &cause); err != nil {
			return tree, err
		}
		origin, _ := message.DecodeOrigin(root.Origin) // if it is unreadable, showing the root fails
		s.correlation, s.from, wholeChain = cmp.Or(origin.CorrelationID, root.CommandID), time.UnixMilli(root.Time), origin.CorrelationID == ""
	}
	switch {
	case root != nil && (len(root.Events) == 0 || root.IsImported()):
		s.began, s.until = s.from, time.Now() // only a live commit causes anything
	case s.from.IsZero():
		err = s.runBackward(ctx)
	default:
		err = s.run(ctx)
	}
	if err != nil {
		return tree, err
	}
	if cause.After != "" {
		root = nil // the first part had it
	}
	// A record whose cause was not found is shown if the whole chain is wanted, or if that cause may be in another part.
	isRoot := func(r *store.Record) bool {
		return wholeChain || cause.After != "" || s.next != "" && r.Time > s.until.UnixMilli()
	}
	tree = admin.Tree{CorrelationID: s.correlation, Since: s.began.UTC(), From: s.from.UTC(), Until: s.until.UTC(), CutShort: s.cutShort, Next: s.next}
	tree.Roots, err = n.grow(ctx, root, s.found, isRoot)
	return tree, err
}

func (n *Node) findRequest(ctx context.Context, cause *admin.Cause) (*store.Record, error) {
	if err := n.checkKind(cause.Ref.Kind); err != nil {
		return nil, err
	}
	if cause.Version > 0 {
		return n.findVersion(ctx, cause.Ref, cause.Version)
	}
	notFound := domain.ErrNotFound.Withf("%s has no record of that request or command", named(cause.Ref))
	query := store.Query{Partition: n.partitionOf(cause.Ref), Ref: n.binding().StoredRef(cause.Ref), Limit: searchPage}
	// A command's id is usually also its request id, which the store indexes.
	id := cause.RequestID + cause.CommandID
	history, err := n.load(ctx, store.Query{Ref: cause.Ref, RequestIDs: []string{id}})
	switch {
	case err != nil:
		return nil, err
	case len(history.Decided) > 0 && (cause.RequestID != "" || history.Decided[0].CommandID == id):
		query.After, query.Limit = history.Decided[0].Head.Position-1, 1
	case cause.RequestID != "":
		return nil, notFound
	}
	for record, err := range store.Records(ctx, n.config.Store, query) {
		if err != nil || record.RequestID == cause.RequestID || record.CommandID == cause.CommandID {
			return record, err
		}
	}
	return nil, notFound
}

// grow arranges a chain's records into trees, each record under its cause. The root may be nil. A record whose
// cause is not in the chain becomes a root too, if isRoot returns true for it.
func (n *Node) grow(ctx context.Context, root *store.Record, chain []*store.Record, isRoot func(*store.Record) bool) ([]admin.Effect, error) {
	slices.SortStableFunc(chain, func(a, b *store.Record) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Number, b.Number))
	})
	if root != nil {
		isSame := func(r *store.Record) bool { return r.Ref == root.Ref && r.Head == root.Head }
		chain = slices.Insert(slices.DeleteFunc(chain, isSame), 0, root)
	}
	parked, err := n.config.Subscriptions.ParkedOf(ctx, distinct(convert(chain, func(r *store.Record) domain.Ref { return r.Ref }))...)
	if err != nil {
		return nil, err
	}
	f := forest{effects: make([]admin.Effect, len(chain)), children: make([][]int, len(chain))}
	masked := convert(chain, func(r *store.Record) store.Record { return *r })
	if refusal := n.config.Host.Mask(ctx, masked); refusal != nil {
		return nil, refusal
	}
	commits := map[string]int{}
	for i, record := range chain {
		if f.effects[i].Record, err = n.recordOf(&masked[i]); err != nil {
			return nil, err
		}
		if len(record.Events) > 0 {
			f.effects[i].CauseID, f.effects[i].Parked = subscription.CausationID(record), holding(parked, n.binding().ShownRecord(record))
			commits[f.effects[i].CauseID] = i
		}
	}
	var roots []int
	for i := range chain {
		switch parent, known := commits[f.effects[i].Origin.CausationID]; {
		case chain[i] == root, !known && isRoot(chain[i]):
			roots = append(roots, i)
		case known:
			f.children[parent] = append(f.children[parent], i)
		}
	}
	return convert(roots, f.tree), nil
}

// holding returns the entries of parked that hold back a commit.
func holding(parked []domain.Parked, commit *store.Record) (held []domain.Parked) {
	for _, p := range parked {
		if p.Ref == commit.Ref && p.Version <= commit.Version {
			held = append(held, p)
		}
	}
	return held
}

// forest holds effects, and their children by index. A root has no parent and any other effect has one, so no cycle
// is reachable from a root, even if a caller has forged ids.
type forest struct {
	effects  []admin.Effect
	children [][]int
}

func (f *forest) tree(i int) admin.Effect {
	effect := f.effects[i]
	effect.Caused = convert(f.children[i], f.tree)
	return effect
}
