package domain

import "slices"

// Principal identifies the sender of a request. It is stored with what the request causes, and is sent with sagas'
// calls. So its strings must be UTF-8 without control characters, and at most 4 KiB in total.
type Principal struct {
	// Tenant is [DefaultTenant] if empty.
	Tenant string
	// Operator names the sender, and is stored with everything that the request causes. It is empty for an
	// anonymous sender.
	Operator string
	// Owner, if set, owns the aggregates that the request creates. It sees no
	// other aggregate and no row, except those that are declared shared or per owner.
	Owner string
	Space string
	// Privileged allows the request to pick another tenant, owner and space with Wow-Scope.
	// It does not get past an [Access] rule.
	Privileged bool
	// Facts are stored with the command: see [Origin].
	Facts map[string]string
	// Roles are for [Access] rules. They are stored with the command, and do not reach sagas' calls or timers.
	Roles []string
}

// HasRole reports whether the principal has the role.
func (p Principal) HasRole(role string) bool { return slices.Contains(p.Roles, role) }
