package partition

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Inspection is an aggregate as an operator sees it.
type Inspection struct {
	// State is nil if there is no commit.
	State *State
	// Timers holds the live settings, by slot.
	Timers map[string]TimerSetting
	// Position is that of the last record, or 0 if there is none.
	Position uint64
}

// Inspect loads an aggregate from the store as its owner would. It needs no owner,
// and so works while users' code blocks that.
func (h *Host) Inspect(ctx context.Context, ref domain.Ref) (Inspection, *domain.Error) {
	read := &Command{Ref: ref}
	handler, refusal := h.prepare(read)
	if refusal != nil {
		return Inspection{}, refusal
	}
	if refusal := h.admitReplay(); refusal != nil {
		return Inspection{}, refusal
	}
	defer h.replays.Release(0)

	o, _ := h.locate(read.Ref)
	var l load
	f := &fetch{
		owner: o, resident: &resident{kind: handler.kind},
		query: store.Query{Partition: o.partition, Ref: read.Ref, Limit: loadPage, Shape: handler.kind.shape},
	}
	for more := true; more; {
		histories, err := h.store.Load(ctx, []store.Query{f.query})
		if ctx.Err() != nil {
			return Inspection{}, errGaveUp(ctx)
		}
		if err != nil {
			return Inspection{}, h.readFailure(read.Ref, err)
		}
		more = l.absorb(f, &histories[0])
	}
	if f.err != nil {
		return Inspection{}, f.err
	}
	found := Inspection{Timers: l.image.timers, Position: l.image.position}
	if l.image.version == 0 {
		return found, nil
	}
	outcome := l.image.read(read.Ref, "")
	found.State = outcome.State
	return found, outcome.Err
}
