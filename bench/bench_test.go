package main

import (
	"context"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/bench/table"
	"github.com/troupe/troupe/bench/wide"
	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/internal/harness/pgtest"
)

func TestMain(m *testing.M) {
	child.Serve()
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // or the race detector adds a second to each child
	m.Run()
}

// storesOf returns stores whose server lasts as long as the test.
func storesOf(t *testing.T) *load.Stores {
	t.Helper()
	stores := new(load.Stores)
	t.Cleanup(func() { require.NoError(t, stores.Close()) })
	return stores
}

// briefly runs a command line with tiny sizes, and returns what it prints.
func briefly(t *testing.T, stores *load.Stores, args ...string) string {
	t.Helper()
	var out strings.Builder
	err := run(t.Context(), append(args, "--warmup=1ms", "--duration=20ms", "--callers=4", "--aggregates=20"), &out, stores)
	pgtest.Need(t, err)
	return out.String()
}

func TestEveryRowGivesARatio(t *testing.T) {
	stores := storesOf(t)
	for _, row := range table.Rows {
		t.Run(row.Name, func(t *testing.T) {
			if row.Lacks() != "" {
				require.Contains(t, briefly(t, stores, row.Name), row.Name+" is skipped: "+row.Lacks())
				return
			}
			if row.Name == "cluster" {
				// Protoactor's members race on globals as they start. The section on ceilings has troupe's cluster watched.
				t.Setenv("GORACE", os.Getenv("GORACE")+" report_bugs=0")
			}
			require.Regexp(t, `(?m)^ratio `+row.Name+` \d+\.\d\d$`, briefly(t, stores, row.Name, "--rounds=1", "--connections=4"))
		})
	}
}

func TestEveryOperationGivesItsRoundTrips(t *testing.T) {
	out := briefly(t, storesOf(t), table.TripsName)
	require.Len(t, regexp.MustCompile(`(?m)^trips \S+ \d+\.\d\d$`).FindAllString(out, -1), 8, out)
}

func TestEverySectionGivesFigures(t *testing.T) {
	stores := storesOf(t)
	for _, section := range wide.Sections {
		t.Run(section.Name, func(t *testing.T) {
			out := briefly(t, stores, "wide", section.Name, "--size=0.0002")
			if strings.Contains(out, "shards is skipped") {
				mongotest.Need(t, mongotest.ErrMissing)
			}
			require.Regexp(t, `(?m)^  \S.*\d`, out)
			require.NotRegexp(t, `NaN|Inf`, out)
		})
	}
}

func TestOneSideIsProfiledAlone(t *testing.T) {
	dir := t.TempDir()
	out := briefly(t, storesOf(t), "channel", "--rounds=1", "--only=peer", "--profile", dir, "--profiles=cpu,allocs,mutex,block")
	require.NotContains(t, out, "ratio")
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 4)
	require.FileExists(t, filepath.Join(dir, "channel-peer.mutex.prof"))
}

func TestTheChartShowsEachRow(t *testing.T) {
	file := filepath.Join(t.TempDir(), "chart.svg")
	briefly(t, storesOf(t), "channel", "latency", "--rounds=1", "--chart", file)
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	var svg struct {
		Rows []struct {
			Texts []string `xml:"text"`
		} `xml:"g"`
	}
	require.NoError(t, xml.Unmarshal(content, &svg))
	require.Len(t, svg.Rows, 2)
	require.Equal(t, "latency", svg.Rows[1].Texts[0])
}

func TestABadCommandLineRunsNothing(t *testing.T) {
	for _, args := range []string{"embeded", "wide embedded", "--rounds=0", "wide --size=0", "--only=both", "--only=peer --chart=x.svg"} {
		var out strings.Builder
		require.Error(t, run(t.Context(), strings.Fields(args), &out, storesOf(t)), args)
		require.Empty(t, out.String(), args)
	}
}

// forgetful is a real node that acknowledges the commands to one account without sending them.
type forgetful struct{ *ours.Bank }

func (f forgetful) Send(ctx context.Context, command load.Command) error {
	if command.Key == load.Key(0) {
		return nil
	}
	return f.Bank.Send(ctx, command)
}

var forgetfulSide = load.NewSide("forgetful", load.Directory, func(ctx context.Context, site load.Site) (load.System, error) {
	bank, err := ours.Start(ctx, site, troupe.Config{})
	return forgetful{bank}, err
})

func TestASideThatLosesCommandsFailsTheRun(t *testing.T) {
	trial := load.Trial{Shape: load.Shape{Callers: 2, Accounts: 4}, Warmup: time.Millisecond, Duration: time.Millisecond}
	_, err := forgetfulSide.Measure(t.Context(), storesOf(t), trial)
	require.ErrorContains(t, err, "commands were acknowledged, but")
}
