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

// maxSearches bounds those that run at once, since each may take a core for seconds.
const maxSearches = 4

// Caused implements [admin.Operations].
func (n *Node) Caused(ctx context.Context, cause admin.Cause) (tree admin.Tree, err error) {
	if !n.searches.Acquire(0) {
		return tree, domain.ErrQueryBusy.Withf("the node is searching its logs for too many requests")
	}
	defer n.searches.Release(0)

	s := &search{store: n.config.Store, bounds: defaultBounds, correlation: cause.CorrelationID, from: cause.Since, within: cause.Within}
	var root *store.Record
	wholeChain := true
	if cause.CorrelationID == "" {
		if root, err = n.findRequest(ctx, &cause); err != nil {
			return tree, err
		}
		origin, _ := message.DecodeOrigin(root.Origin) // if it is unreadable, showing the root fails
		s.correlation, s.from, wholeChain = cmp.Or(origin.CorrelationID, root.CommandID), time.UnixMilli(root.Time), origin.CorrelationID == ""
	}
	if root != nil && (len(root.Events) == 0 || root.IsImported()) {
		s.until = time.Now() // only a live commit causes anything
	} else if err := s.run(ctx); err != nil {
		return tree, err
	}
	tree = admin.Tree{CorrelationID: s.correlation, From: s.from.UTC(), Until: s.until.UTC(), CutShort: s.cutShort}
	tree.Roots, err = n.grow(ctx, root, s.found, wholeChain)
	return tree, err
}

func (n *Node) findRequest(ctx context.Context, cause *admin.Cause) (*store.Record, error) {
	if err := n.checkKind(cause.Ref.Kind); err != nil {
		return nil, err
	}
	notFound := domain.ErrNotFound.Withf("%s has no record of that request, command or version", cause.Ref)
	query := store.Query{Partition: n.partitionOf(cause.Ref), Ref: n.binding().StoredRef(cause.Ref), Limit: searchPage}
	// A command's id is most often its request id too, which the store has an index of.
	if id := cause.RequestID + cause.CommandID; id != "" {
		history, err := n.load(ctx, store.Query{Ref: cause.Ref, RequestIDs: []string{id}})
		switch {
		case err != nil:
			return nil, err
		case len(history.Decided) > 0 && (cause.RequestID != "" || history.Decided[0].CommandID == id):
			query.After, query.Limit = history.Decided[0].Head.Position-1, 1
		case cause.RequestID != "":
			return nil, notFound
		}
	}
	for record, err := range store.Records(ctx, n.config.Store, query) {
		if err != nil || record.RequestID == cause.RequestID || record.CommandID == cause.CommandID ||
			record.Version == cause.Version && len(record.Events) > 0 {
			return record, err
		}
	}
	return nil, notFound
}

// grow arranges a chain's records under their causes. Root may be nil. Those whose
// cause is not among them become roots too, if the whole chain is wanted.
func (n *Node) grow(ctx context.Context, root *store.Record, chain []*store.Record, wholeChain bool) ([]admin.Effect, error) {
	slices.SortStableFunc(chain, func(a, b *store.Record) int { return cmp.Compare(a.Time, b.Time) })
	if root != nil {
		isRoot := func(r *store.Record) bool { return r.Ref == root.Ref && r.Head == root.Head }
		chain = slices.Insert(slices.DeleteFunc(chain, isRoot), 0, root)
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
			commits[subscription.CausationID(record)], f.effects[i].Parked = i, holding(parked, n.binding().ShownRecord(record))
		}
	}
	var roots []int
	for i := range chain {
		switch parent, known := commits[f.effects[i].Origin.CausationID]; {
		case chain[i] == root, !known && wholeChain:
			roots = append(roots, i)
		case known:
			f.children[parent] = append(f.children[parent], i)
		}
	}
	return convert(roots, f.tree), nil
}

// holding picks the parking records that hold back a commit.
func holding(parked []domain.Parked, commit *store.Record) (held []domain.Parked) {
	for _, p := range parked {
		if p.Ref == commit.Ref && p.Version <= commit.Version {
			held = append(held, p)
		}
	}
	return held
}

// forest is effects with their children, by index. A root is nobody's child and any
// other has one parent, so no cycle can be reached, whatever ids a caller made up.
type forest struct {
	effects  []admin.Effect
	children [][]int
}

func (f *forest) tree(i int) admin.Effect {
	effect := f.effects[i]
	effect.Caused = convert(f.children[i], f.tree)
	return effect
}
