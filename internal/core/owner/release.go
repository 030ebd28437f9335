package owner

import "slices"

// NewMarks tells the core that a field has been marked as personal. It drops the instances
// that were forgotten under earlier marks, which would otherwise stay until their next command.
type NewMarks struct{}

func (NewMarks) applyTo(c *Core) {
	c.cache.shelf.clear()
	for _, e := range slices.Backward(c.cache.all) { // evicting moves the last entry
		if e.isIdle(c.settled) && e.instance.Loaded() && e.instance.HasOldMarks() {
			c.cache.evict(e)
		}
	}
}
