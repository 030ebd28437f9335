package domain

import "slices"

// Principal is who sent a request. It is stored with what the request causes, and
// travels with sagas' calls. So its texts are UTF-8 with no control character, and
// have at most 4 KiB together.
type Principal struct {
	// Tenant is [DefaultTenant] if empty.
	Tenant string
	// Operator is stored with all that the request causes. It is empty if anonymous.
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
