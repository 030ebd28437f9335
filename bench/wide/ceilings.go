package wide

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
)

// However many cores there are, a node is no faster than the slowest goroutine
// that all commands pass. These sections find each one's time in a CPU profile.
const ceilingGoal = 2 * time.Microsecond

// role is a goroutine, known by the functions on its stack.
type role struct {
	label string
	// stack matches the names of the functions, from the outermost, a line each.
	stack *regexp.Regexp
	// share is the part of the commands that pass it.
	share float64
}

func roleOf(label, stack string) role { return role{label, regexp.MustCompile("(?s)" + stack), 1} }

// A role whose functions are renamed shows as having no samples.
var (
	committerRole = roleOf("the committer, with the store's work on it", `partition\.\(\*committer\)\.flush`)
	logWriterRole = roleOf("Pebble's log writer", `record\.\(\*LogWriter\)\.flushLoop`)

	// The channel's is the only actor where it echoes, so the mailbox's time is its own.
	channelRoles = []role{
		roleOf("sender: the channel's actor", `\(\*defaultMailbox\)\.processMessages`),
		roleOf("sender: writer", `clientStream\)\.doRequest`),
		roleOf("sender: HTTP/2 frame reader", `ClientConn\)\.readLoop`),
		roleOf("sender: reader of replies", `channel\.\(\*link\)\.readReplies`),
		roleOf("receiver: HTTP/2 frame reader", `serverConn\)\.readFrames`),
		roleOf("receiver: HTTP/2 connection, with its writes", `serverConn\)\.(serve|writeFrameAsync)\n`),
		roleOf("receiver: writer of replies", `channel\.\(\*Server\)\..*\)\.Drain`),
	}

	// Only in a cluster does the reader submit real commands. Two nodes of three are not the entry.
	clusterRoles = []role{
		{"receiver: reader, for each forward (taken as 2 in 3)", regexp.MustCompile(`(?s)channel\.\(\*Server\)\.ServeHTTP.*channel\.ReadLines`), 2.0 / 3},
		{"the router's actor, for each forward", regexp.MustCompile(`partition\.\(\*routerActor\)`), 2.0 / 3},
	}
)

func (s durable) committer(ctx context.Context, r Runner) error {
	if s.storage == load.Database {
		return r.ceilings(ctx, s.side, committerRole)
	}
	return r.ceilings(ctx, s.side, committerRole, logWriterRole)
}

func channelCeilings(ctx context.Context, r Runner) error {
	if err := r.ceilings(ctx, ours.Channel, channelRoles...); err != nil {
		return err
	}
	return r.ceilings(ctx, ours.Cluster, clusterRoles...)
}

// ceilings makes two runs, since recording waits would add to the CPU time.
func (r Runner) ceilings(ctx context.Context, side load.Side, roles ...role) error {
	r.title("CPU time for each command: %s", side.Name)
	cpu, err := r.profiled(ctx, side, 2*r.Trial.Duration, "cpu")
	if err != nil {
		return err
	}
	r.figure("the whole process", load.Time(cpu["cpu"].total(regexp.MustCompile(""))))
	for _, role := range roles {
		each := time.Duration(float64(cpu["cpu"].total(role.stack)) / role.share)
		if each == 0 {
			r.figure(role.label, "no samples")
		} else {
			r.goal(role.label, load.Time(each), "at most "+load.Time(ceilingGoal), each <= ceilingGoal)
		}
	}
	waits, err := r.profiled(ctx, side, r.Trial.Duration/2, "mutex", "block")
	if err != nil {
		return err
	}
	r.topSites("time that others waited for a mutex, by where it was released", waits["mutex"])
	r.topSites("time blocked, which includes idle goroutines and waiting callers", waits["block"])
	return nil
}

func (r Runner) topSites(title string, s samples) {
	fmt.Fprintf(r.Out, "  %s:\n", title)
	sites := s.bySite()
	names := slices.SortedFunc(maps.Keys(sites), func(a, b string) int { return cmp.Compare(sites[b], sites[a]) })
	for _, name := range names[:min(len(names), 4)] {
		r.figure("  "+name, load.Time(time.Duration(sites[name])))
	}
}

// profiled runs the base case, and returns some kinds of profile of it.
func (r Runner) profiled(ctx context.Context, side load.Side, duration time.Duration, kinds ...string) (map[string]samples, error) {
	profiles := map[string]samples{}
	err := r.Stores.With(ctx, load.Directory, func(scratch string) error {
		trial := r.Trial
		trial.Duration = duration
		trial.Profiles = load.Profiles{Dir: cmp.Or(trial.Profiles.Dir, scratch), Name: "ceilings " + side.Name, Kinds: kinds}
		result, err := side.Measure(ctx, r.Stores, trial)
		for _, kind := range kinds {
			if err == nil {
				profiles[kind], err = readSamples(trial.Profiles.Path(kind), result.Commands)
			}
		}
		return err
	})
	return profiles, err
}
