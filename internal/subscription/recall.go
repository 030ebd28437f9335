package subscription

import (
	"context"
	"slices"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/store"
)

// remember stores what a repeat of the commit's wait needs beyond the saga's progress:
// the outcomes of the calls if the wait goes on to them, or the rejection that parks the commit.
func (h *handling) remember(ctx context.Context, err error) {
	var ending progress.Ending
	switch failure := classify(err); {
	case failure != nil && failure.Rejection != nil:
		ending.Rejection = failure.Rejection
	case failure != nil || len(h.origin.Wait.Remaining) == 0:
		return
	default:
		for _, c := range h.calls {
			ending.Calls = append(ending.Calls, progress.Call{
				ID: c.CommandID, Ref: c.Ref, Command: c.Command, Version: c.Version, Position: c.Position, Rejection: c.Err,
			})
		}
	}
	if err := ending.Save(ctx, h.engine.forProgress, progress.EndingKey(h.source.Ref, h.seed)); err != nil {
		h.engine.config.Logger.Warn("a repeat of a request will not learn how its saga ended",
			"subscription", h.saga.NameAt(0), "aggregate", h.engine.binding().ShownRef(h.source.Ref), "version", h.source.Version, "error", err)
	}
}

// Recall implements [wait.Subscriptions]. After an error it returns nil, and the wait asks again.
func (e *Engine) Recall(ctx context.Context, hop domain.Hop, ref domain.Ref, position uint64) *wait.Handling {
	ref = e.binding().StoredRef(ref)
	span := store.Span{Partition: store.PartitionOf(ref, e.config.Store.Info().Partitions), After: position - 1, Limit: 1}
	tail, err := store.ReadTail(ctx, e.config.Store, span)
	if err != nil || len(tail.Records) == 0 || tail.Records[0].Ref != ref {
		return nil
	}
	commit := &tail.Records[0]
	if len(commit.Events) == 0 {
		return &wait.Handling{Kind: wait.NoCommit}
	}
	if !slices.ContainsFunc(e.subscribers, func(r *subscriber) bool {
		return slices.Contains(e.hops(r), hop) && e.filter.Load().Takes(r.Subscription, commit)
	}) {
		return &wait.Handling{Kind: wait.Ignored}
	}
	name, err := e.servedName(ctx, hop)
	if err != nil {
		return nil
	}
	passed, held, err := e.passed(ctx, name, commit)
	switch {
	case err != nil || !passed:
		return nil
	case name.Revision > 0:
		return &wait.Handling{Err: held}
	}
	return e.recallEnding(ctx, name.Base, commit, held)
}

// servedName returns the stored name of a saga, or of the edition of a projection whose rows are read.
func (e *Engine) servedName(ctx context.Context, hop domain.Hop) (progress.Name, error) {
	name := progress.Name{Base: e.binding().Stored(deploy.Saga, hop.Context+"/"+hop.Subscription)}
	v := e.view(hop.Context + "/" + hop.Subscription)
	if v == nil {
		return name, nil
	}
	cells, err := e.forReaders.Get(ctx, []string{v.ViewKey()})
	if err != nil {
		return name, err
	}
	stored, err := v.note(cells[0])
	if err != nil {
		return name, err
	}
	return v.served(stored), nil
}

// passed reports whether a subscription is done with a commit. Held is set if that is parked or was skipped.
func (e *Engine) passed(ctx context.Context, name progress.Name, commit *store.Record) (passed bool, held *domain.Error, _ error) {
	passed, parked, err := progress.Passed(ctx, e.forReaders, name, commit.Ref, commit.Head.Position)
	if parked != nil {
		return true, parked.WaitError(e.shown(name)), nil
	}
	if err != nil || !passed {
		return false, nil, err
	}
	skipped, err := progress.Skipped(ctx, e.forReaders, name, commit)
	if skipped {
		held = domain.ErrParked.Withf("%s has parked the aggregate at version %d, and an operator has skipped that", e.shown(name), commit.Version)
	}
	return true, held, err
}

func (e *Engine) recallEnding(ctx context.Context, saga string, commit *store.Record, held *domain.Error) *wait.Handling {
	ending, err := progress.ReadEnding(ctx, e.forReaders, progress.EndingKey(commit.Ref, seedOf(saga, CausationID(commit), commit)))
	switch {
	case err != nil:
		return nil
	case held != nil && ending != nil && ending.Rejection != nil:
		return &wait.Handling{Err: ending.Rejection}
	case held != nil:
		return &wait.Handling{Err: held}
	case ending == nil || ending.Rejection != nil: // with a rejection, it has been resumed and its new ending is lost
		return &wait.Handling{Kind: wait.CallsUnknown}
	}
	origin, _ := message.DecodeOrigin(commit.Origin) // the saga has read it
	origin = causedBy(commit, &origin)
	handling := &wait.Handling{Calls: make([]message.Outcome, len(ending.Calls))}
	for i, c := range ending.Calls {
		b := e.binding() // the ending has the names of the build that stored it
		cmd := &message.Command{Ref: b.ShownRef(c.Ref), Name: b.ShownMember(deploy.Command, c.Ref.Kind, c.Command), ID: c.ID, RequestID: c.ID, Origin: &origin}
		call := cmd.EndsWith(b.ErrorFor(cmd.Ref.Kind, c.Rejection))
		call.Version, call.Position = c.Version, c.Position
		handling.Calls[i] = call
	}
	return handling
}
