// Package fair keeps one tenant from taking all of a node. A [Reserve] leaves the other tenants room for
// their commands, and a [Throttle] keeps those from waiting behind a flood. Both are passive.
package fair

// A tenant's allowance is a sixteenth of a limit, and the reserve has room for four of them.
const allowancesPerLimit, allowances = 16, 4

// Size is an amount of work.
type Size struct {
	Count int
	Bytes int64
}

// Fits reports whether one more piece of work stays within a limit.
func (s Size) Fits(bytes int, limit Size) bool {
	return s.Count < limit.Count && s.Bytes+int64(bytes) <= limit.Bytes
}

// Add counts one piece of work.
func (s *Size) Add(bytes int) { s.Count, s.Bytes = s.Count+1, s.Bytes+int64(bytes) }

// Remove undoes [Size.Add].
func (s *Size) Remove(bytes int) { s.Count, s.Bytes = s.Count-1, s.Bytes-int64(bytes) }

// Reserve is the room for work that does not fit into the common part of a limit. Each tenant may use only
// a small allowance of it, so a tenant with little in flight gets in although another has filled the rest.
//
// The common part and one allowance add up to the limit, which a single tenant therefore meets exactly.
type Reserve struct {
	allowance, limit, used Size
	byTenant               map[string]Size
}

// Divide splits a limit. There is no reserve if an allowance could not hold one piece of work of the largest size.
func Divide(limit Size, largest int64) (common Size, _ *Reserve) {
	allowance := Size{limit.Count / allowancesPerLimit, limit.Bytes / allowancesPerLimit}
	if allowance.Count == 0 || allowance.Bytes < largest {
		allowance = Size{}
	}
	return Size{limit.Count - allowance.Count, limit.Bytes - allowance.Bytes},
		&Reserve{allowance: allowance, limit: Size{allowances * allowance.Count, allowances * allowance.Bytes}, byTenant: map[string]Size{}}
}

// Acquire admits a piece of work if it fits. Each success needs one [Reserve.Release] with the same arguments.
func (r *Reserve) Acquire(tenant string, bytes int) bool {
	held := r.byTenant[tenant]
	if !held.Fits(bytes, r.allowance) || !r.used.Fits(bytes, r.limit) {
		return false
	}
	held.Add(bytes)
	r.used.Add(bytes)
	r.byTenant[tenant] = held
	return true
}

// Release gives back what [Reserve.Acquire] took.
func (r *Reserve) Release(tenant string, bytes int) {
	held := r.byTenant[tenant]
	r.used.Remove(bytes)
	if held.Remove(bytes); held.Count == 0 {
		delete(r.byTenant, tenant)
	} else {
		r.byTenant[tenant] = held
	}
}
