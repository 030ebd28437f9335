// Package table measures troupe beside its peers, a row for each.
package table

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/bench/peer"
)

// Row is one comparison.
type Row struct {
	Name string
	// about is its caption in the chart.
	about        string
	troupe, peer load.Side
	goal         float64
	// hot sends all commands to one aggregate.
	hot bool
	// lone has one caller, and compares median latencies instead of throughputs.
	lone bool
	// distance is how long a message takes to or from the database.
	distance time.Duration
	// program, if set, must be on the PATH.
	program string
}

// Lacks names a program that the row needs and that is not installed. It is empty if there is none.
func (r Row) Lacks() string {
	if _, err := exec.LookPath(r.program); err == nil {
		return ""
	}
	return r.program
}

// Rows are all comparisons.
var Rows = []Row{
	{Name: "embedded", about: "Pebble, against an actor each", troupe: ours.OnPebble, peer: peer.ActorsOnPebble, goal: 4},
	{Name: "embedded-hot", about: "the same, on one aggregate", troupe: ours.OnPebble, peer: peer.ActorsOnPebble, goal: 35, hot: true},
	{Name: "postgres", about: "against a read and an insert", troupe: ours.OnPostgres, peer: peer.Pgx, goal: 8},
	{Name: "postgres-hot", about: "one aggregate, against an actor", troupe: ours.OnPostgres, peer: peer.ActorsOnPostgres, goal: 20, hot: true},
	{Name: "mongo", about: "against a read and an insert", troupe: ours.OnMongo, peer: peer.MongoDriver, goal: 4, program: "mongod"},
	{Name: "channel", about: "against an HTTP/2 request each", troupe: ours.Channel, peer: peer.RequestEach, goal: 12},
	{Name: "cluster", about: "3 nodes, against protoactor-go", troupe: ours.Cluster, peer: peer.Grains, goal: 2},
	{Name: "saga", about: "two steps, against DBOS", troupe: ours.Sagas, peer: peer.DBOS, goal: 15},
	{Name: "restate", about: "over HTTP, against Restate", troupe: ours.SagasOverHTTP, peer: peer.Restate, goal: 30, program: peer.RestateProgram},
	{Name: "gateway", about: "durable, against a bare echo", troupe: ours.OverHTTP1, peer: peer.Echo, goal: 0.7},
	{Name: "latency", about: "a lone caller, against one sync", troupe: ours.OnPebble, peer: peer.SyncedWrite, goal: 0.75, lone: true},

	// In these rows the peer is troupe itself, under its easiest load.
	{Name: "client", about: "the Go client, against the Go call", troupe: ours.ByClient, peer: ours.OnPebble, goal: 0.4},
	{Name: "remote-saga", about: "another service, against its own", troupe: ours.RemoteSagas, peer: ours.LocalSagas, goal: 0.6},
	{Name: "create", about: "beyond a million, against warm", troupe: ours.Creates, peer: ours.OnPebble, goal: 0.6},
	{Name: "cart", about: "20 lines, against flat", troupe: ours.Carts, peer: ours.OnPebble, goal: 0.5},
	{Name: "state-check", about: "a map of 10,000, against flat", troupe: ours.LargeMap, peer: ours.OnPebble, goal: 0.25, hot: true},
	{Name: "subscriptions", about: "50 idle ones, against none", troupe: ours.BesideIdle, peer: ours.OnPebble, goal: 0.85},
	{Name: "queued-sql", about: "1 ms away, against no projection", troupe: ours.IntoTable, peer: ours.OnPostgres, goal: 0.5, distance: time.Millisecond},
}

// Runner measures rows.
type Runner struct {
	Out    io.Writer
	Stores *load.Stores
	Trial  load.Trial
	Rounds int
	// Only is "troupe" or "peer" to leave the other side out. There is no ratio then.
	Only string
}

// Outcome is a row's medians.
type Outcome struct {
	Row
	// Troupe and Peer are speeds: commands a second, or for a lone caller the inverse of its median latency.
	Troupe, Peer float64
	// Ratio is the median of the rounds' ratios.
	Ratio float64
}

type round struct{ troupe, peer float64 }

// Run lets a row's sides take turns.
func (r Runner) Run(ctx context.Context, row Row) (_ Outcome, err error) {
	load.Heading(r.Out, fmt.Sprintf("%s (goal: %g)", row.Name, row.goal))
	rounds := make([]round, r.Rounds)
	for i := range rounds {
		if rounds[i].troupe, err = r.speed(ctx, row, "troupe", row.troupe); err != nil {
			return Outcome{}, err
		}
		if rounds[i].peer, err = r.speed(ctx, row, "peer", row.peer); err != nil {
			return Outcome{}, err
		}
	}
	outcome := Outcome{
		Row:    row,
		Troupe: load.Median(rounds, func(r round) float64 { return r.troupe }),
		Peer:   load.Median(rounds, func(r round) float64 { return r.peer }),
	}
	if r.Only == "" {
		outcome.Ratio = load.Median(rounds, func(r round) float64 { return r.troupe / r.peer })
		fmt.Fprintf(r.Out, "ratio %s %.2f\n", row.Name, outcome.Ratio)
	}
	return outcome, nil
}

func (r Runner) speed(ctx context.Context, row Row, role string, side load.Side) (float64, error) {
	if r.Only != "" && r.Only != role {
		return 0, nil
	}
	trial := r.Trial
	trial.Profiles.Name, trial.Distance = row.Name+"-"+role, row.distance
	if row.hot {
		trial.Accounts = 1
	}
	if row.lone {
		trial.Callers = 1
	}
	result, err := side.Measure(ctx, r.Stores, trial)
	if err != nil {
		return 0, err
	}
	result.Print(r.Out, side.Name)
	if row.lone {
		return 1 / result.P50.Seconds(), nil
	}
	return result.PerSecond, nil
}
