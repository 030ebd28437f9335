// Package level says whether what a process holds stays level over time.
package level

import (
	"errors"
	"fmt"
	"slices"
)

// Gauge is something that a process holds.
type Gauge int

// The gauges.
const (
	Heap Gauge = iota // live, in KiB
	Goroutines
	Files
)

// Reading is all gauges of one process.
type Reading [len(gauges)]int64

var gauges = [...]struct {
	name string
	// allowance is how much the floor may rise. It is fixed, since a leak does not scale with what else is held.
	allowance int64
}{Heap: {"KiB of live heap", 512}, Goroutines: {"goroutines", 10}, Files: {"open files", 5}}

func (g Gauge) String() string { return gauges[g].name }

// Floors has, for each gauge, its floor in each quarter of a run. A floor is the
// lower quartile, and so ignores the requests that happen to be in flight.
type Floors [len(gauges)][4]int64

// Measure returns the floors of a run's readings, which are in order and at least four.
func Measure(readings []Reading) (floors Floors) {
	for g := range floors {
		for quarter := range floors[g] {
			var values []int64
			for _, reading := range readings[quarter*len(readings)/4 : (quarter+1)*len(readings)/4] {
				values = append(values, reading[g])
			}
			slices.Sort(values)
			floors[g][quarter] = values[len(values)/4]
		}
	}
	return floors
}

// Judge names the gauges whose floor rose from the second quarter to the last. Caches fill in the first.
//
// A process that is restarted now and then may have been young in the second
// quarter, so it may also hold as much as an old one did then.
func (f Floors) Judge(old Floors) (err error) {
	for g, floors := range f {
		if early, late := max(floors[1], old[g][1]), floors[3]; late > early+gauges[g].allowance {
			err = errors.Join(err, fmt.Errorf("grew from %d to %d %s", early, late, Gauge(g)))
		}
	}
	return err
}
