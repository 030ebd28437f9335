package troupe

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// State reads the latest state of an aggregate in the default tenant or, under [As], in the principal's tenant. The
// state reflects every command that any node acknowledged before the call. The error is [domain.ErrNotFound] if the
// aggregate has no commit.
func State[S any](ctx context.Context, n AnyNode, aggregate *domain.Aggregate[S], id string) (domain.State[S], error) {
	return TenantState(ctx, n, aggregate, "", id)
}

// TenantState is [State] for an aggregate of the given tenant.
func TenantState[S any](ctx context.Context, node AnyNode, aggregate *domain.Aggregate[S], tenant, id string) (domain.State[S], error) {
	n := node.node()
	read := &message.Command{Ref: domain.Ref{Kind: aggregate.Kind(), Tenant: tenant, ID: id}}
	if refusal := n.admit(ctx, read); refusal != nil {
		return domain.State[S]{}, refusal
	}
	outcome := n.route(ctx, read)
	if outcome.Err != nil {
		return domain.State[S]{}, outcome.Err
	}
	state := domain.State[S]{Lifetime: outcome.State.Lifetime}
	if err := strictjson.UnmarshalKnown(outcome.State.Value, &state.Value); err != nil {
		return domain.State[S]{}, fmt.Errorf("troupe: the state of %s: %w", read.Ref, err)
	}
	return state, nil
}

// History returns a page of up to limit of an aggregate's commits, and at most 1,000. Pass 0 as from for the first
// page, and then the Next of the previous page.
//
// Under [As] it fails as [State] would, and a ref in the default tenant stands for one in the principal's.
func (n *Node) History(ctx context.Context, ref domain.Ref, from uint64, limit int) (domain.History, error) {
	read, refusal := n.authorizeHistory(ctx, ref)
	if refusal != nil {
		return domain.History{}, refusal
	}
	history, refusal := n.host.History(ctx, read.Ref, from, limit)
	if refusal != nil {
		return history, refusal
	}
	if err := n.subscriptions.AddSkips(ctx, history.Commits); err != nil {
		return domain.History{}, domain.ErrStorageUnavailable.Withf("the store is unavailable").WithCause(err)
	}
	binding := n.settings.catalog.Binding()
	for i := range history.Commits {
		commit := &history.Commits[i]
		commit.Ref, commit.Command = binding.ShownRef(commit.Ref), binding.ShownMember(deploy.Command, commit.Ref.Kind, commit.Command)
		redact(commit, read.Owner())
		for j, event := range commit.Events {
			if trimmed, err := binding.Trim(deploy.Event, commit.Ref.Kind, event.Name, event.Data); err == nil { // so that Event.In can read it
				commit.Events[j].Data = trimmed
			}
		}
	}
	return history, nil
}
