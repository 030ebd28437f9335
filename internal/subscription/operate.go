package subscription

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
)

// Resume has parked aggregates' held commits handled, by whichever nodes run them. It returns once that request is stored.
func (e *Engine) Resume(ctx context.Context, subscription string, refs ...domain.Ref) error {
	return e.operate(ctx, subscription, "", func(o progress.Operator, name progress.Name) error { return o.Resume(ctx, name, e.storedRefs(refs)) })
}

// Skip drops the commit at which aggregates are parked, and has their other held commits
// handled. If all is set, it drops those too. By says who asks, for their histories.
// Unless shown is nil, it refuses each aggregate that differs from it.
func (e *Engine) Skip(ctx context.Context, by string, all bool, shown progress.Shown, subscription string, refs ...domain.Ref) error {
	return e.operate(ctx, subscription, by, func(o progress.Operator, name progress.Name) error {
		stored := e.storedRefs(refs)
		if shown != nil {
			o.Shown = progress.Shown{}
			for i, ref := range refs {
				o.Shown[stored[i]] = shown[ref]
			}
		}
		return o.Skip(ctx, name, stored, all)
	})
}

func (e *Engine) operate(ctx context.Context, subscription, by string, act func(progress.Operator, progress.Name) error) error {
	names, err := e.names(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(names, func(name progress.Name) bool { return e.shown(name).String() == e.shownText(subscription) })
	if i < 0 {
		return fmt.Errorf("this node has no subscription %q", subscription)
	}
	defer e.input((*core.Core).Audit) // other nodes find it at their next poll
	err = act(e.operator(by), names[i])
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			if refusal, ok := errors.AsType[*progress.RefusalError](part); ok {
				refusal.Ref = e.binding().ShownRef(refusal.Ref)
			}
		}
	}
	return err
}

func (e *Engine) operator(by string) progress.Operator {
	return progress.Operator{Store: e.config.Store, By: by, Time: time.Now(), Stamp: newStamp()}
}

// Rebuild asks for the rows of the projection "context/name" to be rebuilt from the whole log. The old rows are
// served meanwhile. It returns once the request is stored.
func (e *Engine) Rebuild(ctx context.Context, name string) error {
	v := e.view(name)
	if v == nil {
		return domain.ErrNotFound.Withf("this node has no projection %.200q", name)
	}
	defer e.input((*core.Core).Audit)
	return e.operator("").Rebuild(ctx, v.Declared)
}

// Apply stores an operator's change to the declarations: a retirement, a revival or a field to ignore.
func (e *Engine) Apply(ctx context.Context, change deploy.Change) error {
	defer e.input((*core.Core).Audit)
	return declarations.Apply(ctx, e.config.Store, change)
}
