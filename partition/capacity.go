package partition

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/fair"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/message"
)

// capacity implements [owner.Capacity]. Unless the node is overloaded, a command only touches the common part, and takes no lock.
type capacity struct {
	common *async.Limit
	// reserved counts the commands in the reserve, so that a stop can wait for them too.
	reserved   *async.Limit
	throttling atomic.Bool

	mu       sync.Mutex
	reserve  *fair.Reserve
	throttle *fair.Throttle
}

func newCapacity(limit fair.Size) *capacity {
	common, reserve := fair.Divide(limit, message.MaxSize)
	return &capacity{
		common: async.NewLimit(common.Count, common.Bytes), reserved: async.NewLimit(async.MaxLimitCount, 0),
		reserve: reserve, throttle: fair.NewThrottle(limit.Count),
	}
}

func (c *capacity) Acquire(now time.Time, j *owner.Job) (admitted bool) {
	tenant, bytes := j.Command.Ref.Tenant, len(j.Command.Body)
	if !c.throttling.Load() && c.common.Acquire(bytes) {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	j.Tenant, admitted = c.throttle.Admit(now, tenant, func() bool {
		if c.common.Acquire(bytes) {
			return true
		}
		if j.Reserved = c.reserve.Acquire(tenant, bytes); j.Reserved && !c.reserved.Acquire(0) {
			c.reserve.Release(tenant, bytes)
			return false
		}
		return j.Reserved
	})
	c.throttling.Store(!c.throttle.Idle())
	return admitted
}

func (c *capacity) Release(j *owner.Job) {
	bytes := len(j.Command.Body)
	if j.Reserved || j.Tenant != nil || c.throttling.Load() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.throttle.Release(j.Tenant)
	}
	if j.Reserved {
		c.reserve.Release(j.Command.Ref.Tenant, bytes)
		c.reserved.Release(0)
	} else {
		c.common.Release(bytes)
	}
}

func (c *capacity) Closed() bool { return c.common.Closed() }

// waited notes how long a command has waited for its owner's turn.
func (c *capacity) waited(wait time.Duration) {
	if c.throttling.Load() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.throttle.Waited(wait)
	}
}

// close refuses all further commands. The channels are closed once those in flight have finished.
func (c *capacity) close() []<-chan struct{} {
	return []<-chan struct{}{c.common.Close(), c.reserved.Close()}
}
