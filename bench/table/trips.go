package table

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/bench/peer"
)

// TripsName selects [Runner.Trips] on the command line.
const TripsName = "trips"

// tripDistance is how long a message takes to or from the database.
const tripDistance = 10 * time.Millisecond

var trips = []struct {
	name string
	side load.Side
}{
	{"command", ours.DistantCommands},
	{"create", ours.DistantCreates},
	{"state-read", ours.DistantStates},
	{"row-read", ours.DistantRows},
	{"many-keys", ours.DistantManyRows},
	{"index-page", ours.DistantPages},
	{"projection-wait", ours.DistantWaits},
	{"saga", ours.DistantSagas},
}

// Trips prints the median latency of each operation on a distant database, over that of one round trip.
// The distance dominates these, so one run of each is enough.
func (r Runner) Trips(ctx context.Context) (failures error) {
	load.Heading(r.Out, fmt.Sprintf("PostgreSQL %s away each way", tripDistance))
	trial := r.Trial
	trial.Distance = tripDistance
	alone := trial
	alone.Callers, alone.Accounts, alone.Connections, alone.Duration, alone.Profiles = 1, 1, 1, trial.Duration/4, load.Profiles{}
	trip, err := peer.Ping.Measure(ctx, r.Stores, alone)
	if err != nil {
		return err
	}
	trip.Print(r.Out, peer.Ping.Name)
	for _, row := range trips {
		trial.Profiles.Name = TripsName + "-" + row.name
		result, err := row.side.Measure(ctx, r.Stores, trial)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", row.name, err))
			continue
		}
		result.Print(r.Out, row.side.Name)
		fmt.Fprintf(r.Out, "trips %s %.2f\n", row.name, result.P50.Seconds()/trip.P50.Seconds())
	}
	return failures
}
