//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/check"
	"github.com/troupe/troupe/internal/harness/chaos/level"
)

const (
	// lateness is how long after its deadline an answer may come on a busy machine.
	lateness = 2 * time.Second
	// growth is how many KiB a node's live heap may gain in an outage.
	growth = 4 << 10
)

var outageCodes = []string{domain.ErrStorageUnavailable.Error(), domain.ErrUnknown.Error(), domain.ErrWaitTimeout.Error()}

// outage judges the attempts that are made while the database is down, and nothing else is wrong.
type outage struct {
	mu sync.Mutex
	// The database is surely down between from and until. Each is 0 until it is known.
	from, until time.Duration
	answers     map[string]int
	latest      time.Duration
	violations  []error
}

func (o *outage) mark(edge *time.Duration, at time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	*edge = at
}

func (o *outage) watch(a check.Attempt, timeout time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.from == 0 || a.Call < o.from || o.until != 0 && a.Call > o.until {
		return
	}
	if o.latest = max(o.latest, a.Answer.Took-timeout); a.Answer.Took > timeout+lateness {
		o.violations = append(o.violations, fmt.Errorf("outage: %s, with a timeout of %s", a, timeout))
	}
	if o.until != 0 && a.Return > o.until {
		return // the database may have been back for it
	}
	if o.answers == nil {
		o.answers = map[string]int{}
	}
	if o.answers[a.Answer.Code]++; !slices.Contains(outageCodes, a.Answer.Code) {
		o.violations = append(o.violations, fmt.Errorf("outage: %s", a))
	}
}

// judge returns the violations, once all attempts have returned. It is given each
// node's live heap early in the outage, and at its end.
func (o *outage) judge(early, late []int64) []error {
	violations := o.violations
	if len(o.answers) == 0 {
		violations = append(violations, errors.New("outage: no attempt was answered"))
	}
	for node := range early {
		if late[node] > early[node]+growth {
			violations = append(violations, fmt.Errorf("outage: the heap of node %d grew from %d to %d KiB", node, early[node], late[node]))
		}
	}
	return violations
}

// suffer takes the database down, and measures the heaps after a third of that time and at its end.
func (o *outage) suffer(ctx context.Context, r *run, length time.Duration) (heaps [2][]int64, err error) {
	if err := r.server.Crash(); err != nil {
		return heaps, err
	}
	o.mark(&o.from, time.Since(r.start))
	for i, part := range []time.Duration{length / 3, length * 2 / 3} {
		async.Sleep(ctx, part)
		for node := range r.fleet.Size() {
			reading, err := r.fleet.Read(ctx, node)
			if err != nil {
				return heaps, fmt.Errorf("measure the heap of node %d: %w", node, err)
			}
			heaps[i] = append(heaps[i], reading[level.Heap])
		}
	}
	o.mark(&o.until, time.Since(r.start))
	return heaps, r.server.Resume(ctx)
}
