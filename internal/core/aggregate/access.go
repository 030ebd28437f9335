package aggregate

import (
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/message"
)

// Who may reach an aggregate is settled in two places. Access rules depend only on the sender, so the node where
// a command enters applies them, before anything is loaded or looked up. Owners depend on the instance.

// authorize applies the rules of a command or a read to an end user. It runs users' code.
func (h *Handler) authorize(cmd *message.Command) *domain.Error {
	switch {
	case !cmd.EndUser:
		return nil
	case h.Contract == nil:
		return h.Type.authorizeRead(cmd)
	case h.Contract.Internal:
		return domain.ErrForbidden.Withf("%s is internal, so no principal may send it", h.Contract)
	}
	return cmd.Authorize(h.Contract.Access, "send", h.Contract.Name)
}

func (t *Type) authorizeRead(cmd *message.Command) *domain.Error {
	rules, _ := t.Readers.([]domain.Access)
	return cmd.Authorize(rules, "read", t.name)
}

// MayRead reports whether the rules let a command's sender read a kind of aggregate. Another service's
// rules are not known here. A kind that only another build has is treated like the best guarded one.
func (c *Catalog) MayRead(cmd *message.Command, kind domain.Kind) bool {
	if t := c.types[kind]; t != nil {
		return t.authorizeRead(cmd) == nil
	}
	return !c.Serves(kind.Context) || c.MayReadAll(cmd)
}

// MayReadAll reports whether they let it read every kind of the service.
func (c *Catalog) MayReadAll(cmd *message.Command) bool {
	for _, t := range c.types {
		if t.authorizeRead(cmd) != nil {
			return false
		}
	}
	return true
}

// hiddenFrom reports whether the aggregate exists, and is not for the owner that a sender is confined to.
// A timer is the aggregate's own, whoever has set it.
func (a *Instance) hiddenFrom(cmd *message.Command) bool {
	owner := cmd.Owner()
	return owner != "" && a.version > 0 && owner != a.owner && (a.owner != "" || !a.declared.Shared) && !isFiring(cmd.Name)
}

// isAnothers reports whether a confined sender repeats a request id that somebody else has used, whose
// outcome and chain it must not see. A saga's id names one call, whomever a build makes that for.
func (d *Decision) isAnothers() bool {
	cmd := d.Command
	return d.First != nil && cmd.Owner() != "" && !cmd.IsCall() && !sentBy(d.First, cmd.Owner())
}

// originOf returns the origin that is stored with a command. It must have one.
func (a *Instance) originOf(cmd *message.Command) *domain.Origin {
	if a.version > 0 || !a.declared.Shared || cmd.Origin.Owner == "" {
		return cmd.Origin
	}
	origin := *cmd.Origin
	origin.Ownerless = true
	return &origin
}

// withDecision returns a body in the form that a function of [domain.HandleWith] takes.
func (a *Instance) withDecision(d *Decision, body any) any {
	ref := d.Command.Ref
	ref.Kind = a.declared.kind // the command has the stored name
	var due time.Time
	if isFiring(d.Command.Name) {
		due = DueTime(d.Command.Due)
	}
	return &model.WithDecision[domain.Decision]{Body: body, Decision: domain.Decision{
		Ref: ref, Version: a.version, Time: time.UnixMilli(d.time).UTC(), Due: due, Sender: d.Command.Sender(),
	}}
}
