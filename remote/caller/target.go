package caller

import "github.com/troupe/troupe/remote/internal/attempt"

// target is what a caller knows of one context.
type target struct {
	context string
	*attempt.Pool
}

func (c *Caller) target(context string) *target {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.targets[context]
	if t == nil {
		t = &target{context, c.sender.NewPool()}
		c.targets[context] = t
	}
	return t
}
