package sim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// TestScripts plays each file in testdata, and compares the trace with the one there. The flag -rewrite writes it anew.
//
// A block is "world" with settings, or "play" with a step on each line: see [script.step].
func TestScripts(t *testing.T) {
	t.Parallel()
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		var s script
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if s.t = t; d.Cmd == "world" {
				s.World = New(setupOf(t, d))
				for _, b := range s.builds { // a scenario reads better with only the subscriptions that it is about
					d.MaybeScanArgs(t, "subscriptions", &b.only)
				}
				t.Cleanup(s.End)
				return ""
			}
			before := len(s.Trace())
			for line := range strings.Lines(d.Input) {
				words := strings.Fields(line)
				s.step(words[0], words[1:])
			}
			s.checkHistory()
			require.NoError(t, s.Violation(), s.Trace())
			return s.Trace()[before:]
		})
	})
}

func setupOf(t *testing.T, d *datadriven.TestData) Setup {
	t.Helper()
	setup := DefaultSetup()
	for name, value := range map[string]*int{
		"nodes": &setup.Nodes, "partitions": &setup.Partitions, "slots": &setup.Limits.Slots, "forwards": &setup.Limits.Forwards,
		"attempts": &setup.Policy.Attempts, "concurrency": &setup.Policy.Concurrency, "in-flight": &setup.Policy.InFlight,
	} {
		d.MaybeScanArgs(t, name, value)
	}
	var releases []string // each has its edits joined by "+"
	d.MaybeScanArgs(t, "releases", &releases)
	for _, release := range releases {
		var edits []edit
		for name := range strings.SplitSeq(release, "+") {
			require.Contains(t, slices.Concat(safeEdits, unsafeEdits), edit(name))
			edits = append(edits, edit(name))
		}
		setup.releases = append(setup.releases, edits)
	}
	return setup
}

type script struct {
	*World
	t *testing.T
	// heals end the network's faults.
	heals []func()
}

func (s *script) duration(text string) time.Duration { return must(time.ParseDuration(text)) }

func (s *script) parkedBy(subscription, id string) cursor {
	parked := s.parked()
	i := slices.IndexFunc(parked, func(c cursor) bool { return c.name.String() == subscription && c.Ref.ID == id })
	require.GreaterOrEqual(s.t, i, 0, "%s has not parked %s", subscription, id)
	return parked[i]
}

// commit returns when a request has succeeded, and leaves its answer out of the trace.
func (s *script) commit(through, name string, request domain.Request) {
	p := s.node(through).current
	c := p.enter(commandOf(accountOf(name), request), func(*command) {})
	for p.router.route(c); c.outcome == nil && s.violation == nil; {
		s.Run(s.Latency)
	}
	require.NoError(s.t, s.Violation(), s.Trace())
	require.Nil(s.t, c.outcome.Err, s.Trace())
}

// send does not wait. Its options are by=AMOUNT, id=REQUEST, mistake=MISTAKE and wait=DURATION.
func (s *script) send(through, name string, options []string) {
	given := map[string]string{"by": "1", "wait": message.DefaultWait.String()}
	for _, option := range options {
		key, value, _ := strings.Cut(option, "=")
		given[key] = value
	}
	request := change.With(movement{"a", must(strconv.Atoi(given["by"])), mistake(given["mistake"])}).WithRequestID(given["id"])
	s.node(through).send(commandOf(accountOf(name), request), s.duration(given["wait"]), func(*command) {})
}

// step does what one line says. An account is "id" or "tenant/id".
func (s *script) step(verb string, args []string) {
	switch verb {
	case "run": // DURATION
		s.Run(s.duration(args[0]))
	case "show":
		for line := range strings.Lines(s.describe()) {
			s.say("==", "%s", strings.TrimSpace(line))
		}
	case "start": // NODE BUILD
		s.node(args[0]).start(s.builds[must(strconv.Atoi(args[1]))-1])
	case "stop": // NODE
		s.node(args[0]).stop()
	case "crash", "power-off": // NODE
		s.service.calm = false
		s.node(args[0]).crash(verb == "power-off")
	case "pause": // NODE DURATION
		s.service.calm = false
		s.node(args[0]).pause(s.duration(args[1]))
	case "split": // NODE takes NODE... for dead, and no others
		s.service.calm = false
		s.node(args[0]).suspect(args[1:]...)
	case "cut": // FROM TO
		s.service.calm, s.heals = false, append(s.heals, s.net.cut(s.node(args[0]), s.node(args[1])))
	case "reset": // FROM TO
		s.service.calm, s.heals = false, append(s.heals, s.net.refuse(s.node(args[0]), s.node(args[1])))
	case "heal":
		for ; len(s.heals) > 0; s.heals = s.heals[1:] {
			s.heals[0]()
		}
	case "change", "refund": // NODE ACCOUNT...
		for _, name := range args[1:] {
			s.commit(args[0], name, map[string]domain.Command[movement]{"change": change, "refund": refund}[verb].With(movement{Pocket: "a", By: 1}))
		}
	case "timer": // NODE ACCOUNT KEY DURATION
		s.commit(args[0], args[1], schedule.With(setting{args[2], s.duration(args[3]).Milliseconds()}))
	case "send": // NODE ACCOUNT OPTION...
		s.send(args[0], args[1], args[2:])
	case "read": // NODE ACCOUNT
		s.node(args[0]).send(message.Command{Ref: accountOf(args[1])}, message.DefaultWait, func(*command) {})
	case "jam": // ACCOUNT, whose next decide function gets stuck
		s.service.jammed = append(s.service.jammed, accountOf(args[0]))
	case "poison": // ID..., and no others
		s.service.poisoned = args
	case "hang": // ID..., and no others
		s.service.hung = args
	case "after-call": // ID DURATION
		s.service.afterCall = map[string]time.Duration{args[0]: s.duration(args[1])}
	case "unawaited":
		s.service.unawaited = true
	case "resume": // SUBSCRIPTION ID
		s.resume(s.parkedBy(args[0], args[1]))
	case "skip": // SUBSCRIPTION ID
		s.skip(s.parkedBy(args[0], args[1]), false)
	case "rebuild": // NODE
		s.node(args[0]).rebuild()
	case "retire-mail", "revive-mail":
		s.retireMail(verb == "retire-mail")
	case "lag":
		s.db.lag()
	case "failover":
		s.service.calm = false
		s.db.failOver()
	case "finished":
		require.Empty(s.t, s.unfinished())
	default:
		panic(fmt.Sprintf("%q is no step", verb))
	}
}
