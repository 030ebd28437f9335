package model

import (
	"context"
	"fmt"
)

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
// names the first event that does not always give the same state. It runs users' code, until ctx ends.
func (a *Aggregate) Rehearse(ctx context.Context, start []byte, events []Stored, pause func()) error {
	sums := make([]uint64, 0, len(events))
	for round := range rehearsals {
		if round == 1 {
			pause()
		}
		state := a.State.New()
		if ctx.Err() != nil || start != nil && a.State.DecodeInto(start, state) != nil {
			return nil //nolint:nilerr // that is for a read to report
		}
		for i, event := range events {
			applier := a.Appliers[event.Name]
			value, err := applier.Read(event.Name, event.Data, nil)
			if err != nil || ctx.Err() != nil {
				return nil //nolint:nilerr // that is for a load to report
			}
			applier.Apply(state, value)
			switch got := a.State.Fingerprint(state); {
			case round == 0:
				sums = append(sums, got.Sum)
			case got.Sum == sums[i]:
			case a.State.Wavers(state, got):
				return nil
			default:
				return fmt.Errorf("applying the event %q gave different states; does that use the clock, chance or the order of a map?", event.Name)
			}
		}
	}
	return nil
}
