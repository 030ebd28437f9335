package troupetest

import (
	"fmt"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/store"
)

const (
	// nextDay changes the date, hour, minute, second and millisecond.
	nextDay = 25*time.Hour + time.Minute + time.Second + time.Millisecond
	// maxRehearsed is how many of an aggregate's events are applied again.
	maxRehearsed = 256
	// rehearsals is how often. A small map is ranged over in its most likely order about seven times in eight.
	rehearsals = 32
)

// rehearse fails the test if the events that it has stored would give another state in a later load.
func (s *Scenario) rehearse() {
	s.t.Helper()
	s.stop()
	log, ledger := s.log(0), s.ledger()
	for _, aggregate := range s.config.Aggregates {
		declared, err := aggregate.Model()
		s.must(err)
		histories := map[domain.Ref][]store.Event{}
		for _, record := range log {
			for _, event := range record.Events {
				if record.Ref.Kind == aggregate.Kind() && declared.Appliers[event.Name] != nil && len(histories[record.Ref]) < maxRehearsed {
					histories[record.Ref] = append(histories[record.Ref], event)
				}
			}
		}
		for ref, events := range histories {
			if err = rehearseForgetting(declared, events, ledger.Marks(ref.Kind)); err == nil {
				err = rehearse(declared, events)
			}
			if err != nil {
				s.t.Fatalf("%s: %v", ref, err)
			}
		}
	}
}

// rehearse applies each event to many states, the first of them a day before the others. They must all stay equal.
func rehearse(declared *model.Aggregate, events []store.Event) error {
	states := make([]any, rehearsals)
	for i := range states {
		states[i] = declared.State.New()
	}
	for _, event := range events {
		applier := declared.Appliers[event.Name]
		for i, state := range states {
			value, err := applier.Read(event.Name, event.Data, nil)
			if err != nil {
				return err
			}
			if applier.Apply(state, value); i == 0 {
				time.Sleep(nextDay)
			} else if equal, _ := declared.State.Compare(states[0], state); !equal {
				return fmt.Errorf("applying the event %q gave different states; does that use the clock, chance or the order of a map?", event.Name)
			}
		}
	}
	return nil
}
