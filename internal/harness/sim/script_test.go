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

	"github.com/troupe/troupe/internal/subscription/core"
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
				return ""
			}
			before := len(s.Trace())
			for line := range strings.Lines(d.Input) {
				words := strings.Fields(line)
				s.step(words[0], words[1:])
			}
			require.NoError(t, s.Violation(), s.Trace())
			return s.Trace()[before:]
		})
	})
}

func setupOf(t *testing.T, d *datadriven.TestData) Setup {
	t.Helper()
	setup := DefaultSetup()
	for name, value := range map[string]*int{
		"nodes": &setup.Nodes, "partitions": &setup.Partitions,
		"attempts": &setup.Policy.Attempts, "concurrency": &setup.Policy.Concurrency, "in-flight": &setup.Policy.InFlight,
	} {
		d.MaybeScanArgs(t, name, value)
	}
	return setup
}

type script struct {
	*World
	t *testing.T
}

func (s *script) node(name string) *node {
	return s.nodes[slices.IndexFunc(s.nodes, func(n *node) bool { return n.name == name })]
}

func (s *script) duration(text string) time.Duration { return must(time.ParseDuration(text)) }

func (s *script) parkedBy(subscription, id string) cursor {
	parked := s.parked()
	i := slices.IndexFunc(parked, func(c cursor) bool { return c.name.String() == subscription && c.Ref.ID == id })
	require.GreaterOrEqual(s.t, i, 0, "%s has not parked %s", subscription, id)
	return parked[i]
}

// commit returns when the command is answered.
func (s *script) commit(through string, c command) {
	answered := false
	s.node(through).send([]command{c}, func(core.Basis, error) { answered = true })
	for !answered && s.violation == nil {
		s.Run(s.Latency)
	}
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
		s.node(args[0]).start(must(strconv.Atoi(args[1])))
	case "stop": // NODE
		s.node(args[0]).stop()
	case "crash": // NODE
		s.service.calm = false
		s.node(args[0]).crash()
	case "split": // NODE takes NODE... for dead, and no others
		s.service.calm, s.node(args[0]).unreachable = false, args[1:]
		s.gossip()
	case "change", "refund": // NODE ACCOUNT...
		for _, name := range args[1:] {
			s.commit(args[0], emit(accountOf(name), map[string]string{"change": changed, "refund": refunded}[verb]))
		}
	case "timer": // NODE ACCOUNT SLOT DURATION
		s.commit(args[0], setTimer(accountOf(args[1]), args[2], s.now.Add(s.duration(args[3]))))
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
