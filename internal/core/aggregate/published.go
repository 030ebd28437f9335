package aggregate

import (
	"iter"
	"maps"

	"github.com/troupe/troupe/domain"
)

// Types yields each aggregate under every name that it has had, in any order.
func (c *Catalog) Types() iter.Seq2[domain.Kind, *Type] { return maps.All(c.types) }

// Publishes reports whether the service has a feed.
func (c *Catalog) Publishes() bool {
	for _, t := range c.types {
		if len(t.Published) > 0 {
			return true
		}
	}
	return false
}

// Kind is its name in this build.
func (t *Type) Kind() domain.Kind { return t.kind }
