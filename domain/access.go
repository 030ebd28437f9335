package domain

import (
	"errors"
	"slices"
)

// Access is a rule that says which principals may do something. It applies to requests on the
// public port and to Go calls under troupe.As, and not to sagas, timers, other services
// or the service's own code. One that it refuses gets [ErrForbidden].
//
// It is called concurrently, before the request reaches its aggregate. It must be quick, and must not change
// the principal's roles or facts. A panic refuses the request with [ErrFailed].
type Access func(Principal) bool

// Roles admits a principal that has any of the roles.
func Roles(roles ...string) Access {
	roles = slices.Clone(roles)
	return func(p Principal) bool { return slices.ContainsFunc(roles, p.HasRole) }
}

// Allow keeps a command to the principals that a rule admits. If a command has several, all must admit.
func Allow(access Access) CommandOption {
	return func(c *Contract) { c.Access = append(c.Access, access) }
}

// ReadableBy returns the aggregate with its states and history kept to the principals that a
// rule admits. So are the outcomes of sagas' calls to it, in a wait. If it has several, all must admit.
func (a *Aggregate[S]) ReadableBy(access Access) *Aggregate[S] {
	guarded := *a
	earlier, _ := a.model.Readers.([]Access)
	guarded.model.Readers, guarded.faults = append(slices.Clip(earlier), access), slices.Clip(a.faults)
	guarded.note("ReadableBy", checkAccess(access))
	return &guarded
}

// Shared returns the aggregate with its instances that have no owner open to all owners, for
// commands and reads. Those that are created from now on have no owner, whoever creates them.
func (a *Aggregate[S]) Shared() *Aggregate[S] {
	shared := *a
	shared.model.Shared = true
	return &shared
}

func checkAccess(rules ...Access) error {
	if slices.ContainsFunc(rules, func(rule Access) bool { return rule == nil }) {
		return errors.New("its access rule is nil")
	}
	return nil
}
