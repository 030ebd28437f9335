package openapi

import (
	"strings"

	"github.com/troupe/troupe/internal/base/model"
)

// A rule is a function, so the document can say only that there is one.
const refusedByRule = "`wow.auth.forbidden`: an access rule refuses the sender."

// forbid adds a reason for the status 403.
func (b *builder) forbid(responses map[string]response, reason string) {
	responses["403"] = b.problem(strings.TrimSpace(responses["403"].Description + " " + reason))
}

func (b *builder) forState(declared *model.Aggregate, responses map[string]response) map[string]response {
	if declared.Readers != nil {
		b.forbid(responses, refusedByRule)
	}
	return responses
}

func (b *builder) forView(view model.Subscription, responses map[string]response) map[string]response {
	if view.Restricted {
		b.forbid(responses, refusedByRule)
	}
	return responses
}

// describeRows says what a sender that is confined to an owner gets.
func describeRows(view model.Subscription) string {
	switch {
	case view.PerOwner:
		return "A sender that is confined to an owner gets only that owner's rows. To any other, each key starts with its owner and a slash."
	case view.Shared:
		return "All owners share the rows."
	}
	return "A sender that is confined to an owner gets 403."
}
