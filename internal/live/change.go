package live

import (
	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
)

// Source is a part of the store with a head that each write to it replaces. It is a partition's log or,
// if Fence is set, the cell under that key with all the cells that are written only together with it.
type Source struct {
	Partition int    `json:"partition,omitzero"`
	Fence     string `json:"fence,omitzero"`
}

// Head is a hash of a log's head, or of a fence's value.
type Head uint64

func logHead(head store.Head) Head { return Head(head.Token ^ head.Position) }

func fenceHead(value []byte) Head { return Head(xxh3.Hash(value)) }

// Change is one write to a source. Keys are those of its cells, or of its records' aggregates.
type Change struct {
	Source Source   `json:"source"`
	From   Head     `json:"from"`
	To     Head     `json:"to"`
	Keys   []string `json:"keys"`
}

// size estimates the bytes that the change takes.
func (c *Change) size() int {
	size := 64
	for _, key := range c.Keys {
		size += 16 + len(key)
	}
	return size
}
