package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
)

const token = "the-operators-own-token"

func withAdmin(c *troupe.Config) { c.Admin = troupe.Admin{Address: ":0", Token: token} }

// ask runs a command on a node's admin port.
func ask(t *testing.T, node *rig.Node, code int, args ...string) ran {
	t.Helper()
	return run(t, code, append(args, "--admin", "http://"+node.Addresses().Admin, "--token", token)...)
}

func TestAnyNodeShowsTheCluster(t *testing.T) {
	b := newBank(t)
	node, other := b.start(b.Store, withAdmin), b.start(b.Store)
	b.AwaitAgreement()
	node.Must(counter.Add.To("ann", rig.Step{By: 1}))

	members := ask(t, node, 0, "members").out
	require.Regexp(t, node.Addresses().Internal+` .* up\n`, members)
	require.Regexp(t, other.Addresses().Internal+` .* up\n`, members)
	owner := b.Order("ann", node, other)[0].Addresses().Internal
	require.Regexp(t, fmt.Sprintf(`\n%d +%s +1\n`, b.Partition("ann"), owner), ask(t, node, 0, "partitions").out)
	require.Contains(t, ask(t, node, 0, "partitions", "--json").out, fmt.Sprintf(`{"partition":%d,"owner":%q,"records":1}`, b.Partition("ann"), owner))
	require.Contains(t, run(t, 1, "members", "--admin", "http://"+node.Addresses().Admin).notes, "unauthenticated")
}

func TestAnOperatorSeesWhyAnAggregateIsStuckAndFreesIt(t *testing.T) {
	b := newBank(t)
	node := b.start(b.Store, rig.Alone, withAdmin)
	b.park(t, node, "ann", "b,ob", "cat", "dan", "eve", "fay")

	require.Regexp(t, `bank/mirror +saga .* 6 +-\n`, ask(t, node, 0, "lag").out)
	for _, args := range [][]string{{"parked"}, {"state", "bank/counter", "ann"}, {"caused", "bank/counter", "ann", "--request-id", "park"}} {
		shown := ask(t, node, 0, args...)
		require.Regexp(t, `bank/mirror.* bank/counter ann .*the mirror is broken`, shown.out)
		requirePlain(t, shown)
		requirePlain(t, ask(t, node, 0, append(args, "--json")...))
	}
	require.Len(t, decode[domain.Parked](t, ask(t, node, 0, "parked", "--json", "--limit", "4").out), 4)
	require.Len(t, decode[domain.Parked](t, ask(t, node, 0, "parked", "bank/counter", "cat", "--json").out), 1)

	require.Len(t, decode[domain.Parked](t, ask(t, node, 0, "parked", "--search", "Broken fay", "--json").out), 1)

	require.Equal(t, "Resuming: 2.\n", ask(t, node, 0, "resume", "bank/counter", "ann", "b,ob").out)
	awaitParked(t, node, 4)
	partly := ask(t, node, 1, "skip", "bank/counter", "cat", "nobody")
	require.Equal(t, "Skipped: 1.\n", partly.out)
	require.Contains(t, partly.notes, "bank/counter nobody: ")
	require.Equal(t, "Skipped: 0.\n", ask(t, node, 0, "skip", "--all", "--code", "another").out)
	require.Equal(t, "Resuming: 3.\n", ask(t, node, 0, "resume", "--all", "--subscription", "bank/mirror").out)
	awaitParked(t, node, 0)
	b.park(t, node, "gil", "hal")
	require.Equal(t, "Skipped: 2.\n", ask(t, node, 0, "skip", "bank/counter", "--all").out)
	require.Equal(t, ran{notes: "There are none.\n"}, ask(t, node, 0, "parked"))
	require.EqualValues(t, 5, node.Total("mirror"))

	tree := ask(t, node, 0, "caused", "bank/counter", "ann", "--at", "1").out
	require.Regexp(t, `\nadd +bank/counter ann .*\n  add +bank/counter mirror .*committed: added\n`, tree)
	_, elsewhere, _ := strings.Cut(tree, "In other services: troupe ")
	require.Contains(t, ask(t, node, 0, strings.Fields(elsewhere)...).out, "bank/counter mirror")
}

func TestASkipDropsOneCommitOrAllHeldAndShowsInTheHistory(t *testing.T) {
	b := newBank(t)
	node := b.start(b.Store, rig.Alone, withAdmin)
	b.park(t, node, "ann")
	for range 3 {
		node.Must(counter.Add.To("ann", rig.Step{By: 1, Tag: "mirror"}))
	}
	awaitHeld := func(version, held int64) {
		eventually(t, "the held commits to be counted", func() bool {
			parked := decode[domain.Parked](t, ask(t, node, 0, "parked", "--json").out)
			return len(parked) == 1 && parked[0].Version == version && parked[0].Held == held && !parked[0].Resuming
		})
	}
	b.broken.Store(true)
	awaitHeld(1, 4)

	require.Equal(t, "Skipped: 1.\n", ask(t, node, 0, "skip", "bank/counter", "ann").out)
	awaitHeld(2, 3)
	require.Equal(t, "Skipped: 1.\n", ask(t, node, 0, "skip", "bank/counter", "ann", "--all-held").out)
	awaitParked(t, node, 0)

	history := decode[admin.Record](t, ask(t, node, 0, "history", "bank/counter", "ann", "--json").out)
	for i, commits := range []int64{1, 3} {
		require.Len(t, history[i].Skips, 1)
		skip := history[i].Skips[0]
		require.Equal(t, "bank/mirror", skip.Subscription)
		require.Equal(t, commits, skip.Commits)
		require.Contains(t, skip.By, " at 127.0.0.1:")
	}
	require.Contains(t, ask(t, node, 0, "history", "bank/counter", "ann").out, "skipped for bank/mirror by token at 127.0.0.1:")
	require.Regexp(t, `bank/mirror +bank/counter ann +1 +1 .*\n.* ann +2 +3 `, ask(t, node, 0, "skips").out)
}

func TestAnAggregatesPastAndFutureAreListed(t *testing.T) {
	b := newBank(t)
	node := b.start(b.Store, rig.Alone, withAdmin)
	for range admin.MaxPage + 1 {
		node.Must(counter.Add.To("ann", rig.Step{By: 1 << 53}))
	}
	results(t, publicURL(node), 3, []string{add("bob", "a", 2), add("bob", "b", -3)})
	node.Must(wind.With(reminder{Name: "hall", After: time.Hour}).ForTenant("acme"))

	require.Contains(t, ask(t, node, 0, "state", "bank/counter", "ann").out, fmt.Sprintf("\n  \"total\": %d,\n", int64(admin.MaxPage+1)<<53))
	require.Len(t, decode[admin.Record](t, ask(t, node, 0, "history", "bank/counter", "ann", "--json").out), admin.MaxPage+1)
	require.Regexp(t, `add +a +committed: added\n.* add +b +rejected: bank.counter.negative: only 2 left\n`,
		ask(t, node, 0, "history", "bank/counter", "bob").out)
	require.EqualValues(t, admin.MaxPage+1, decode[admin.Record](t, ask(t, node, 0, "history", "bank/counter", "ann", "--newest-first", "--limit", "1", "--json").out)[0].Version)
	require.Len(t, decode[admin.Record](t, ask(t, node, 0, "history", "bank/counter", "ann", "--at", "7", "--json").out), 7)
	require.Regexp(t, `\nbank/clock hall \(tenant acme\) +1 .* wind\n$`, ask(t, node, 0, "aggregates", "bank/clock").out)
	require.Regexp(t, `alarm +bank/clock hall \(tenant acme\) +1\n`, ask(t, node, 0, "timers").out)
	require.Contains(t, ask(t, node, 0, "state", "bank/clock", "hall", "--tenant", "acme").out, "alarm")
	require.Contains(t, ask(t, node, 1, "state", "bank/clock", "hall").notes, "not-found")
}

func TestAProjectionIsRebuilt(t *testing.T) {
	b := newBank(t)
	node := b.start(b.Store, rig.Alone, withAdmin)
	node.Must(counter.Add.To("ann", rig.Step{By: 3}))
	require.Contains(t, ask(t, node, 0, "rebuild", "bank/totals").out, "bank/totals")
	eventually(t, "the rebuild", func() bool {
		p := decode[domain.ProjectionStatus](t, ask(t, node, 0, "projections", "--json").out)[0]
		return !p.Rebuilding && p.Done == 1
	})
	awaitRow(t, node, "", 3)
	ask(t, node, 1, "rebuild", "bank/unknown")

	require.Regexp(t, `\ntag- +.*3`, ask(t, node, 0, "rows", "bank/totals", "--prefix", "t", "--descending").out)
	require.Empty(t, ask(t, node, 0, "rows", "bank/totals", "--tenant", "acme").out)
	require.Contains(t, ask(t, node, 1, "rows", "bank/totals", "--index", "typo", "total.gte=1").notes, `no index "typo"`)
	require.Contains(t, ask(t, node, 2, "rows", "bank/totals", "total").notes, "no condition")
}

func TestAnOperatorSeesTheBuildsAndRetiresASaga(t *testing.T) {
	b := newBank(t)
	node := b.start(b.Store, rig.Alone, withAdmin)
	require.Regexp(t, `\n1 +[0-9a-f]{16} .* local\n`, ask(t, node, 0, "builds").out)
	require.Contains(t, ask(t, node, 0, "declarations").out, `"name": "bank/mirror"`)
	require.Contains(t, ask(t, node, 1, "retire", "saga", "bank/none").notes, "no build has declared")
	require.Contains(t, ask(t, node, 2, "retire", "field", "x").notes, "must be one of")

	ask(t, node, 0, "retire", "saga", "bank/mirror")
	require.Contains(t, ask(t, node, 0, "builds").notes, "The saga bank/mirror is retired.")
	ask(t, node, 0, "revive", "saga", "bank/mirror")
	require.Empty(t, ask(t, node, 0, "builds").notes)
	ask(t, node, 0, "ignore", "bank.counter.added:tag")
	require.Contains(t, ask(t, node, 0, "declarations", "--json").out, `"ignored":true`)
}
