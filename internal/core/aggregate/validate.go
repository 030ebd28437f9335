package aggregate

import (
	"errors"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/message"
)

// HasRules reports whether the command's body has a Validate method or a required field.
func (h *Handler) HasRules() bool { return h.decider != nil && h.decider.HasRules }

// Validate refuses a body with all its faults. It runs users' code.
func (h *Handler) Validate(cmd *message.Command) *domain.Error {
	if h.decider.Validate == nil { // a timer's body is no sender's
		return nil
	}
	err := panics.Catch(func() error { return h.decider.Validate(cmd.Body) })
	if refusal, ok := errors.AsType[*domain.Error](err); ok || err == nil {
		return refusal
	}
	return domain.ErrFailed.Withf("decoding or validating the body of %s panicked", cmd.Name).WithCause(err)
}
