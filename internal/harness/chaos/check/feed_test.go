package check

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe/internal/harness/chaos/bank"
)

func TestFeedIsJudged(t *testing.T) {
	commit := func(op bank.Op, call, answer time.Duration) (a Attempt) {
		a.Request.Op, a.Call, a.Return = op, call, answer
		return a
	}
	commits, failovers := []Attempt{commit(1, 0, 3), commit(2, 1, 2), commit(3, 4, 5)}, []Failover{{From: 10, Until: 11}}
	assert.Empty(t, checkFeed(&Feed{Ops: []bank.Op{2, 1, 3}, Lost: []time.Duration{12}}, commits, failovers))
	for want, feed := range map[string]Feed{
		"has no rank":          {Ops: []bank.Op{1, 3}},
		"both event 2 and":     {Ops: []bank.Op{1, 2, 2, 3}},
		"for 3 commits":        {Ops: []bank.Op{1, 2, 9, 3}},
		"out of order":         {Ops: []bank.Op{1, 3, 2}},
		"before any failover":  {Ops: []bank.Op{1, 2, 3}, Lost: []time.Duration{9}},
		"a page is unreadable": {Ops: []bank.Op{1, 2, 3}, Faults: []error{errors.New("a page is unreadable")}},
	} {
		assert.ErrorContains(t, errors.Join(checkFeed(&feed, commits, failovers)...), want)
	}
}
