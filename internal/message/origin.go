package message

import (
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
)

// DecodeOrigin reads an origin as it is stored with a record.
func DecodeOrigin(stored []byte) (domain.Origin, error) {
	if len(stored) == 0 {
		return domain.Origin{}, nil
	}
	var origin domain.Origin
	if err := strictjson.Unmarshal(stored, &origin); err != nil {
		return origin, fmt.Errorf("stored origin: %w", err)
	}
	return origin, nil
}

// PropagatedFacts returns the facts that are passed along a chain of commands.
func PropagatedFacts(facts map[string]string) map[string]string {
	if app, ok := facts[domain.FactAppID]; ok {
		return map[string]string{domain.FactAppID: app}
	}
	return nil
}
