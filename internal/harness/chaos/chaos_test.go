//go:build linux

package main

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/check"
	"github.com/troupe/troupe/internal/harness/chaos/fleet"
	"github.com/troupe/troupe/internal/harness/chaos/schedule"
	"github.com/troupe/troupe/internal/harness/pgtest"
)

func TestMain(m *testing.M) {
	fleet.BeNode()
	os.Exit(m.Run())
}

func TestEveryKindOfFault(t *testing.T) {
	short := runCommand{Nodes: 3, Faults: schedule.Round, Commands: 10_000, Pace: 600 * time.Millisecond, Crowd: 64, Outage: 2 * time.Second, Failovers: 2}
	pgtest.Need(t, short.Run(t.Context(), t.Output()))
}

func TestOutageIsJudged(t *testing.T) {
	unavailable, late := bank.Failure(domain.ErrStorageUnavailable), bank.Failure(domain.ErrWaitTimeout)
	late.Took = time.Minute
	for _, test := range []struct {
		name, want string
		attempt    check.Attempt
		heap       int64
	}{
		{"refusal", "", check.Attempt{Answer: unavailable, Call: 11, Return: 12}, growth},
		{"success of an earlier attempt", "no attempt was answered", check.Attempt{Call: 9, Return: 12}, 0},
		{"success afterwards", "no attempt was answered", check.Attempt{Call: 11, Return: 21}, 0},
		{"success", "got version 0", check.Attempt{Call: 11, Return: 12}, 0},
		{"late answer", "with a timeout of 1s", check.Attempt{Answer: late, Call: 11, Return: 21}, 0},
		{"growth", "grew", check.Attempt{Answer: unavailable, Call: 11, Return: 12}, growth + 1},
	} {
		o := outage{from: 10, until: 20}
		o.watch(test.attempt, time.Second)
		err := errors.Join(o.judge([]int64{0}, []int64{test.heap})...)
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.name, err, test.want)
		}
	}
}
