package troupe

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

type principalKey struct{}

// As returns a context under which [Node.Send], [State], [TenantState], [View] and [Node.History]
// treat the caller as they would a principal on the public port. It is confined to its tenant and
// owner, is subject to access rules, cannot send internal commands, and is stored with its commits.
// Only a privileged principal may name another tenant.
//
// Under any other context the caller is the service itself, which may do everything. So it
// is for the node's other methods, such as [Node.Skip], under any context.
func As(ctx context.Context, principal domain.Principal) context.Context {
	principal.Roles, principal.Facts = slices.Clone(principal.Roles), maps.Clone(principal.Facts)
	return context.WithValue(ctx, principalKey{}, &principal)
}

// identify makes a command or a read that of the context's principal, if there is one.
func identify(ctx context.Context, cmd *message.Command) (refusal *domain.Error) {
	principal, ok := ctx.Value(principalKey{}).(*domain.Principal)
	if !ok {
		return nil
	}
	scope := message.ScopeOf(*principal)
	if cmd.Ref.Tenant = cmp.Or(cmd.Ref.Tenant, scope.Tenant); cmd.Ref.Tenant != scope.Tenant && !principal.Privileged {
		return domain.ErrForbidden.Withf("only a privileged principal may name another tenant than its own")
	}
	if scope.Tenant, cmd.EndUser = cmd.Ref.Tenant, true; !cmd.IsRead() {
		cmd.SetRandomID()
	}
	cmd.Origin, refusal = message.OriginOf(*principal, scope, domain.Trace{})
	return refusal
}

// authorizeHistory lets a principal see the history of just those aggregates whose state it can read.
// It returns that read, which says whose history is meant and who asks.
func (n *Node) authorizeHistory(ctx context.Context, ref domain.Ref) (*message.Command, *domain.Error) {
	read := &message.Command{Ref: ref}
	if ctx.Value(principalKey{}) == nil {
		return read, nil
	}
	if ref.Tenant == domain.DefaultTenant { // as from Kind.Ref, which names no tenant
		read.Ref.Tenant = ""
	}
	if refusal := n.admit(ctx, read); refusal != nil {
		return nil, refusal
	}
	return read, n.route(ctx, read).Err
}

// redact takes out of a commit what would tell a confined reader of other senders or their aggregates.
// The operator stays, since a state shows that too.
func redact(commit *domain.Commit, owner string) {
	if owner == "" {
		return
	}
	if commit.Skips = nil; commit.Origin.Owner != owner {
		commit.CommandID, commit.RequestID, commit.Origin = "", "", domain.Origin{Operator: commit.Origin.Operator}
	}
}
