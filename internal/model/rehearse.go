package model

import "fmt"

// rehearsals is how often [Aggregate.Rehearse] applies events. A small map is
// ranged over in its most likely order about seven times in eight.
const rehearsals = 32

// Stored is an event as it is stored, under a name that its aggregate applies.
type Stored struct {
	Name string
	Data []byte
}

// Rehearse looks for an apply function that is not deterministic. It applies the
// events to a state, given as JSON or nil, several times, and calls pause after the first. Its error
// names the first event that does not always give the same state. It runs users' code.
func (a *Aggregate) Rehearse(start []byte, events []Stored, pause func() (goOn bool)) error {
	sums := make([]uint64, 0, len(events))
	for round := range rehearsals {
		state := a.State.New()
		if round == 1 && !pause() || start != nil && a.State.DecodeInto(start, state) != nil {
			return nil //nolint:nilerr // that is for a read to report
		}
		for i, event := range events {
			applier := a.Appliers[event.Name]
			value, err := applier.Read(event.Name, event.Data, nil)
			if err != nil {
				return nil //nolint:nilerr // that is for a load to report
			}
			applier.Apply(state, value)
			if sum := a.State.Fingerprint(state).Sum; round == 0 {
				sums = append(sums, sum)
			} else if sum != sums[i] {
				return fmt.Errorf("applying the event %q gave different states; does that use the clock, chance or the order of a map?", event.Name)
			}
		}
	}
	return nil
}
