package deploy

import (
	"errors"
	"fmt"
	"strings"
)

// ErrRefused is wrapped by the error of a build that a store does not accept.
var ErrRefused = errors.New("this build would lose, repeat or strand work that is in the store")

// Plan is what starting a build on a store would do.
type Plan struct {
	// Known says that the store has accepted this build's declarations before, as in a rollback.
	Known bool
	// Refused lists what stops the start.
	Refused []Finding
	// Rebuilt lists the projections whose rows would be built anew.
	Rebuilt []Finding
	// Held lists what only some builds can do. That work goes to a node that can do it, or waits for one.
	Held []Finding
	// Retired lists what the build declares and would not run, and what it would stop on other nodes.
	Retired []Finding
	// Declarations is what the store would remember afterwards, as JSON. It is nil if the start is refused.
	Declarations []byte
}

// Finding is one line of a [Plan].
type Finding struct {
	Sort   Sort   `json:"sort"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

func (f Finding) String() string { return fmt.Sprintf("%s %s: %s", f.Sort, f.Name, f.Reason) }

// Err returns nil unless the start is refused.
func (p *Plan) Err() error {
	if len(p.Refused) == 0 {
		return nil
	}
	return fmt.Errorf("%w:%s", ErrRefused, list(p.Refused))
}

// String lists the findings under headings.
func (p *Plan) String() string {
	var parts []string
	for i, findings := range [][]Finding{p.Refused, p.Rebuilt, p.Held, p.Retired} {
		if len(findings) > 0 {
			parts = append(parts, [...]string{"refused:", "rebuilt:", "held:", "retired:"}[i]+list(findings))
		}
	}
	if parts == nil {
		return "nothing is refused, rebuilt, held or retired"
	}
	return strings.Join(parts, "\n")
}

func list(findings []Finding) string {
	var text strings.Builder
	for _, f := range findings {
		text.WriteString("\n  " + f.String())
	}
	return text.String()
}
