package wide

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/mongo"
)

// shards shows what predicts scale-out, on a machine that is too small to show that itself: what a
// record costs the servers as shards are added, how evenly they share the work, and what the counter can do.
func shards(ctx context.Context, r Runner) error {
	var first time.Duration
	for _, count := range []int{1, 2, 4} {
		err := withMongo(ctx, mongotest.Layout{Shards: count}, func(cluster *mongotest.Cluster) error {
			for _, scale := range slices.Compact([]int{count, 1}) {
				cost, err := r.onShards(ctx, cluster, scale)
				if err != nil {
					return err
				}
				if count == 1 {
					first = cost
				}
				ratio := float64(cost) / float64(max(first, 1))
				r.goal("against one shard", fmt.Sprintf("%.2f", ratio), "1.5 at most", ratio <= 1.5)
			}
			return nil
		})
		if errors.Is(err, mongotest.ErrMissing) {
			r.title("shards is skipped: %v", err)
			return nil
		} else if err != nil {
			return err
		}
	}
	return withMongo(ctx, mongotest.Layout{Members: 3}, func(set *mongotest.Cluster) error { return r.counter(ctx, set) })
}

func withMongo(ctx context.Context, layout mongotest.Layout, use func(*mongotest.Cluster) error) error {
	cluster, err := mongotest.Start(ctx, layout)
	if err != nil {
		return err
	}
	return errors.Join(use(cluster), cluster.Close())
}

// onShards multiplies the callers and partitions by a scale, and returns the servers' CPU time for a record.
func (r Runner) onShards(ctx context.Context, cluster *mongotest.Cluster, scale int) (time.Duration, error) {
	shape, partitions := r.Trial.Shape, scale*store.DefaultPartitions
	shape.Callers *= scale
	r.title("shards: %d of one member each, %d partitions, %d callers", len(cluster.Sets), partitions, shape.Callers)
	logs, err := mongo.Open(ctx, cluster.URL(fmt.Sprint("scale", scale)), mongo.Options{Partitions: partitions, Patience: time.Minute})
	if err != nil {
		return 0, err
	}
	defer logs.Close()
	bank, err := ours.Start(ctx, load.Site{Accounts: shape.Accounts}, troupe.Config{Store: logs})
	if err != nil {
		return 0, err
	}
	loop, pids := load.Loop{System: bank, Shape: shape}, []int{os.Getpid(), cluster.Router.PID(), cluster.Config.PID()}
	for _, shard := range cluster.Sets {
		pids = append(pids, shard.Members[0].PID())
	}
	primeErr := loop.Prime(ctx, 10*r.Trial.Warmup)
	result, times, err := timed(ctx, &loop, 2*r.Trial.Duration, pids)
	if err = errors.Join(primeErr, err, loop.Audit(ctx)); err != nil {
		return 0, err
	}
	var ofShards time.Duration
	for _, spent := range times[3:] {
		ofShards += spent
	}
	var shares []string
	for _, spent := range times[3:] {
		shares = append(shares, fmt.Sprintf("%.0f%%", 100*float64(spent)/float64(max(ofShards, 1))))
	}
	servers := times[1] + times[2] + ofShards
	r.figure("commands a second", fmt.Sprintf("%.0f", result.PerSecond))
	r.figure("CPU for a record: the node and its callers", micros(times[0]))
	r.figure("CPU for a record: the router and the config server", micros(times[1]+times[2]))
	r.figure("CPU for a record: the shards", micros(ofShards))
	r.figure("CPU for a record: all servers", micros(servers))
	r.figure("the shards' shares of their CPU", strings.Join(shares, " "))
	return servers, nil
}

// timed runs a loop, and returns the CPU time that each process has spent for one command.
func timed(ctx context.Context, loop *load.Loop, duration time.Duration, pids []int) (result load.Result, spent []time.Duration, err error) {
	spent = make([]time.Duration, len(pids))
	add := func(sign float64) {
		for i, pid := range pids {
			times, timesErr := (&process.Process{Pid: int32(pid)}).TimesWithContext(ctx)
			if err = errors.Join(err, timesErr); timesErr == nil {
				spent[i] += time.Duration(sign * (times.User + times.System) * float64(time.Second))
			}
		}
	}
	add(-1)
	result, loopErr := loop.For(ctx, duration)
	add(1)
	for i := range spent {
		spent[i] /= time.Duration(max(result.Commands, 1))
	}
	return result, spent, errors.Join(err, loopErr)
}

func micros(d time.Duration) string { return fmt.Sprintf("%.0f µs", d.Seconds()*1e6) }

// draws is a [load.System] whose every command draws a number, as a flush does.
type draws struct{ counters *driver.Collection }

func (d draws) Send(ctx context.Context, _ load.Command) error {
	return d.counters.FindOneAndUpdate(ctx, bson.M{"_id": 1}, bson.M{"$inc": bson.M{"number": 1}}).Err()
}

func (d draws) Total(ctx context.Context) (int64, error) {
	var counter struct{ Number int64 }
	err := d.counters.FindOne(ctx, bson.M{"_id": 1}).Decode(&counter)
	return counter.Number, err
}

func (r Runner) counter(ctx context.Context, set *mongotest.Cluster) error {
	client, err := driver.Connect(options.Client().ApplyURI(set.URL("?w=majority&journal=true&retryWrites=false")))
	if err != nil {
		return err
	}
	defer client.Disconnect(ctx) //nolint:errcheck // the servers end next
	system := draws{client.Database("bench").Collection("counter")}
	if _, err := system.counters.InsertOne(ctx, bson.M{"_id": 1, "number": 0}); err != nil {
		return err
	}
	r.title("shards: the counter alone, on a replica set of 3")
	loop := load.Loop{System: system, Shape: load.Shape{Accounts: 1}}
	for _, loop.Callers = range []int{1, 64} {
		result, times, err := timed(ctx, &loop, r.Trial.Duration, []int{set.Sets[0].Members[0].PID()})
		if err != nil {
			return err
		}
		r.figure(fmt.Sprintf("%d at once: draws a second", loop.Callers), fmt.Sprintf("%.0f", result.PerSecond))
		r.figure(fmt.Sprintf("%d at once: the primary's CPU for a draw", loop.Callers), micros(times[0]))
	}
	return loop.Audit(ctx)
}
