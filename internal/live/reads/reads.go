// Package reads makes watches of a node's ordinary reads, for Go callers and the gateway alike.
//
// A read is run for all watchers who would get the same answer. So it is not sent in the name of any one of
// them: it keeps only their tenant and, where that matters, their owner. The access rules are applied to each watcher.
package reads

import (
	"context"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/live"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// Views is the rows of a node's projections. They are read through [live.Hub.Track].
type Views interface {
	Read(ctx context.Context, context, name string, reader *message.Command, r query.Read) (domain.Page[[]byte], *domain.Error)
	// Audience refuses a read as Read would. Otherwise it returns the owner that the read is confined to, if any.
	Audience(context, name string, reader *message.Command, r query.Read) (owner string, _ *domain.Error)
}

// Watches begins watches. Their values are the JSON that the same reads have over HTTP.
type Watches struct {
	Hub     *live.Hub
	Catalog *aggregate.Catalog
	Route   func(context.Context, *message.Command) message.Outcome
	Views   Views
}

type stateKey struct {
	ref   domain.Ref
	owner string
}

// State watches what a read of a state would get. An aggregate that is not found is absent.
func (w *Watches) State(reader *message.Command) (*live.Watcher, *domain.Error) {
	reader.Complete(time.Now(), &message.IDs{}) // it is only checked, and never sent
	handler, refusal := w.Catalog.Check(reader)
	if refusal != nil {
		return nil, refusal
	}
	key, stored := stateKey{reader.Ref, reader.Owner()}, handler.Stored(reader).Ref
	if handler.Type.Shared {
		key.owner = "" // the value's owner hides an instance from before its kind was shared
	}
	return w.Hub.Watch(live.Request{
		Key: key, Tenant: reader.Ref.Tenant, Owner: reader.Owner(),
		Authorize: func() *domain.Error {
			_, refusal := w.Catalog.Check(reader)
			return refusal
		},
		Read: func(ctx context.Context) (live.Value, *domain.Error) {
			w.Hub.DependOn(ctx, stored)
			switch outcome := w.Route(ctx, confined(key.ref, key.owner)); {
			case outcome.Err == nil:
				return live.Value{Data: wire.EncodeState(key.ref, outcome.State), Owner: outcome.State.Owner}, nil
			case outcome.Err.Is(domain.ErrNotFound):
				return live.Value{}, nil
			default:
				return live.Value{}, outcome.Err
			}
		},
	})
}

// Rows is a read of a projection.
type Rows struct {
	Context, Name string
	Read          query.Read
	// Single makes the value that of the first row, which may be absent, and not the page.
	Single bool
}

type rowsKey struct {
	context, name, tenant, owner, read string
	single                             bool
}

// Rows watches what a read of a projection would get.
func (w *Watches) Rows(reader *message.Command, rows Rows) (*live.Watcher, *domain.Error) {
	owner, refusal := w.Views.Audience(rows.Context, rows.Name, reader, rows.Read)
	if refusal != nil {
		return nil, refusal
	}
	tenant := reader.Ref.Tenant
	return w.Hub.Watch(live.Request{
		Key:    rowsKey{rows.Context, rows.Name, tenant, owner, wire.FormatRead(rows.Read), rows.Single},
		Tenant: tenant, Owner: reader.Owner(),
		Authorize: func() *domain.Error {
			_, refusal := w.Views.Audience(rows.Context, rows.Name, reader, rows.Read)
			return refusal
		},
		Read: func(ctx context.Context) (live.Value, *domain.Error) {
			switch page, err := w.Views.Read(ctx, rows.Context, rows.Name, confined(domain.Ref{Tenant: tenant}, owner), rows.Read); {
			case err != nil, rows.Single && len(page.Rows) == 0:
				return live.Value{}, err
			case rows.Single:
				return live.Value{Data: page.Rows[0].Value}, nil
			default:
				return live.Value{Data: wire.EncodePage(page)}, nil
			}
		},
	})
}

// confined returns a read by the service itself that sees only what an owner may, if it is given one.
func confined(ref domain.Ref, owner string) *message.Command {
	if owner == "" {
		return &message.Command{Ref: ref}
	}
	return &message.Command{Ref: ref, Origin: &domain.Origin{Owner: owner}}
}
