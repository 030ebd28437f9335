package troupetest

import (
	"context"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
)

const (
	// nextDay changes the date and every hand of the clock.
	nextDay = 25*time.Hour + time.Minute + time.Second + time.Millisecond
	// maxRehearsed is how many of an aggregate's events are applied again.
	maxRehearsed = 256
)

// rehearse fails the test if the events that it stored would give another state in a later load.
func (s *Scenario) rehearse() {
	s.t.Helper()
	s.stop()
	log := s.log(0)
	for _, aggregate := range s.config.Aggregates {
		declared, err := aggregate.Model()
		s.must(err)
		histories := map[domain.Ref][]model.Stored{}
		for _, record := range log {
			for _, event := range record.Events {
				if record.Ref.Kind == aggregate.Kind() && declared.Appliers[event.Name] != nil && len(histories[record.Ref]) < maxRehearsed {
					histories[record.Ref] = append(histories[record.Ref], model.Stored(event))
				}
			}
		}
		for ref, events := range histories {
			if err := declared.Rehearse(context.Background(), nil, events, func() { time.Sleep(nextDay) }); err != nil {
				s.t.Fatalf("%s: %v", ref, err)
			}
		}
	}
}
