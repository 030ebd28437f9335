package message

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/internal/base/model"
)

// Recurrence goes with the firing of a timer that has a schedule, and has all that its next setting needs.
type Recurrence struct {
	Every model.Schedule `json:"every"`
	// Timer and Body are as they were stored. The firing's own body may lack the fields that only a newer build has.
	Timer string         `json:"timer"`
	Body  jsontext.Value `json:"body"`
}
