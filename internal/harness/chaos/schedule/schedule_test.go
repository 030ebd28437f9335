package schedule

import (
	"reflect"
	"slices"
	"testing"
	"time"
)

func take(seed uint64, count int) (faults []Fault) {
	for fault := range Draw(seed, 3, time.Second) {
		if faults = append(faults, fault); len(faults) == count {
			break
		}
	}
	return faults
}

func TestASeedRepeatsItsSchedule(t *testing.T) {
	if !reflect.DeepEqual(take(7, 200), take(7, 200)) || reflect.DeepEqual(take(7, 200), take(8, 200)) {
		t.Error("the seed does not decide the schedule")
	}
}

func TestEachRoundHasEveryKindAndOverlaps(t *testing.T) {
	for round := range slices.Chunk(take(1, 20*Round), Round) {
		kinds, overlaps := map[Kind]bool{}, false
		for i, fault := range round {
			kinds[fault.Kind] = true
			overlaps = overlaps || i > 0 && round[i-1].At+round[i-1].For > fault.At
			if len(fault.Peers) == 0 || slices.Contains(fault.Peers, fault.Node) {
				t.Errorf("bad sides in %+v", fault)
			}
		}
		if len(kinds) != Round || !overlaps {
			t.Errorf("%d kinds, and overlaps is %t, in %v", len(kinds), overlaps, round)
		}
	}
}

func TestASparedNodeMeetsEveryFaultButItsEnd(t *testing.T) {
	hit, count := map[Kind]bool{}, 0
	for f := range Sparing(0, Draw(1, 3, time.Second)) {
		if f.Node == 0 {
			hit[f.Kind] = true
		}
		if count++; count == 50*Round {
			break
		}
	}
	if hit[Kill] || hit[Restart] || len(hit) != Round-2 {
		t.Errorf("the node was hit by %v", hit)
	}
}
