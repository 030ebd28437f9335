package live

import (
	"cmp"
	"hash/maphash"
	"strings"
)

// span is the keys from first to last.
type span struct{ first, last string }

func (s span) compare(other span) int {
	return cmp.Or(strings.Compare(s.first, other.first), strings.Compare(s.last, other.last))
}

// spanTree is an interval tree of the topics that depend on spans. It is a treap: in the order
// of its spans, and a heap by their hashes, which keeps it balanced. Nil is the empty tree.
type spanTree struct {
	span
	topics   []*topic
	priority uint64
	// highest is the greatest last key in the tree.
	highest     string
	left, right *spanTree
}

// add returns the tree with a topic under a span.
func (n *spanTree) add(seed maphash.Seed, keys span, t *topic) *spanTree {
	before, at, after := n.split(keys)
	if at == nil {
		at = &spanTree{span: keys, priority: maphash.Comparable(seed, keys), highest: keys.last}
	}
	at.topics = append(at.topics, t)
	return before.join(at).join(after)
}

// remove undoes an add.
func (n *spanTree) remove(keys span, t *topic) *spanTree {
	before, at, after := n.split(keys)
	if at.topics = without(at.topics, t); len(at.topics) == 0 {
		at = nil
	}
	return before.join(at).join(after)
}

// appendHolding appends the topics of all spans that hold a key.
func (n *spanTree) appendHolding(topics []*topic, key string) []*topic {
	for ; n != nil && key <= n.highest; n = n.right {
		if topics = n.left.appendHolding(topics, key); key < n.first {
			break
		}
		if key <= n.last {
			topics = append(topics, n.topics...)
		}
	}
	return topics
}

// split takes the tree apart at a span.
func (n *spanTree) split(keys span) (before, at, after *spanTree) {
	if n == nil {
		return nil, nil, nil
	}
	switch order := keys.compare(n.span); {
	case order < 0:
		before, at, after = n.left.split(keys)
		return before, at, n.with(after, n.right)
	case order > 0:
		before, at, after = n.right.split(keys)
		return n.with(n.left, before), at, after
	}
	before, after = n.left, n.right
	return before, n.with(nil, nil), after
}

// join adds a tree whose spans all sort after this one's.
func (n *spanTree) join(after *spanTree) *spanTree {
	switch {
	case n == nil || after == nil:
		return cmp.Or(n, after)
	case n.priority > after.priority:
		return n.with(n.left, n.right.join(after))
	}
	return after.with(n.join(after.left), after.right)
}

func (n *spanTree) with(left, right *spanTree) *spanTree {
	n.left, n.right, n.highest = left, right, n.last
	for _, child := range [...]*spanTree{left, right} {
		if child != nil {
			n.highest = max(n.highest, child.highest)
		}
	}
	return n
}
