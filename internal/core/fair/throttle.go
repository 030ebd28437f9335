package fair

import "time"

const (
	// interval is how often a throttle takes stock.
	interval = 100 * time.Millisecond
	// targetWait is how long commands should wait for their owner's turn, on average.
	targetWait = 500 * time.Microsecond
	// A tenant floods if it offers floodFactor times what the node can do, and for floodMemory afterwards.
	floodFactor, floodMemory = 1.5, time.Second
	// neighbourMemory is how long after its last command another tenant is still protected.
	neighbourMemory = time.Minute
	// The window changes by a factor between these in one interval.
	steepestFall, steepestRise = 0.125, 1.25
	leastWindow                = 2
)

// Throttle keeps the queues short for other tenants while one floods the node.
//
// It is idle until the node refuses a command, and again once nobody floods. In between it measures what
// the node can do and what each tenant offers. If another tenant is active, those that flood share a window:
// a number of commands in flight, which shrinks while commands wait for their owners and grows while they don't.
// Waiting for the store does not count, since a smaller window would not shorten that.
//
// The node's capacity is the best rate since the first refusal, and not the throttled one. So a tenant is
// let go as soon as the node could keep up with it.
type Throttle struct {
	most        float64
	tenants     map[string]*Tenant // nil while idle
	flooding    int
	window      float64
	capacity    float64 // commands a second
	neighbourAt time.Time

	// These are of the current interval.
	began           time.Time
	finished, waits int
	waited          time.Duration
}

// Tenant is what a [Throttle] knows of one.
type Tenant struct {
	open, offered int
	refused       bool
	floodedAt     time.Time // zero unless it floods
}

// NewThrottle returns an idle one for a node that admits a number of commands.
func NewThrottle(limit int) *Throttle { return &Throttle{most: float64(limit)} }

// Idle reports whether the throttle need not hear of commands, apart from those that are refused.
func (t *Throttle) Idle() bool { return t.tenants == nil }

// Admit lets a command in if its tenant's window allows that and acquire finds room. Each success needs one
// [Throttle.Release] with the returned tenant, which is nil if the throttle is idle.
func (t *Throttle) Admit(now time.Time, name string, acquire func() bool) (_ *Tenant, admitted bool) {
	if !t.Idle() && now.Sub(t.began) >= interval {
		t.takeStock(now)
	}
	if t.Idle() {
		if acquire() {
			return nil, true
		}
		*t = Throttle{most: t.most, tenants: map[string]*Tenant{}, window: t.most, began: now}
		t.tenants[name] = &Tenant{offered: 1, refused: true}
		return nil, false
	}
	tenant := t.tenants[name]
	if tenant == nil {
		tenant = &Tenant{}
		t.tenants[name] = tenant
	}
	tenant.offered++
	if beyondWindow := !tenant.floodedAt.IsZero() && t.window < t.most && float64(tenant.open*t.flooding) >= t.window; beyondWindow || !acquire() {
		tenant.refused = true
		return nil, false
	}
	tenant.open++
	return tenant, true
}

// Release counts a command that has finished.
func (t *Throttle) Release(tenant *Tenant) {
	if t.finished++; tenant != nil {
		tenant.open--
	}
}

// Waited notes how long a command has waited for its owner's turn.
func (t *Throttle) Waited(wait time.Duration) { t.waits, t.waited = t.waits+1, t.waited+wait }

func (t *Throttle) takeStock(now time.Time) {
	seconds := now.Sub(t.began).Seconds()
	t.capacity, t.flooding = max(t.capacity, float64(t.finished)/seconds), 0
	for name, tenant := range t.tenants {
		switch {
		case tenant.refused && float64(tenant.offered)/seconds > floodFactor*t.capacity:
			tenant.floodedAt = now
		case now.Sub(tenant.floodedAt) >= floodMemory:
			if tenant.floodedAt = (time.Time{}); tenant.offered > 0 {
				t.neighbourAt = now
			}
		}
		if !tenant.floodedAt.IsZero() {
			t.flooding++
		} else if tenant.open == 0 {
			delete(t.tenants, name)
		}
		tenant.offered, tenant.refused = 0, false
	}
	switch {
	case t.flooding == 0:
		t.tenants = nil
	case now.Sub(t.neighbourAt) >= neighbourMemory:
		t.window = t.most
	case t.waits > 0:
		factor := float64(targetWait) * float64(t.waits) / float64(max(t.waited, 1))
		t.window = min(max(t.window*min(max(factor, steepestFall), steepestRise), leastWindow), t.most)
	}
	t.began, t.finished, t.waits, t.waited = now, 0, 0, 0
}
