// Package send sends a stream of commands to a service, one from each line of its input.
package send

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/troupe/troupe/cmd/troupe/internal/jsonl"
	"github.com/troupe/troupe/remote/client"
)

const (
	// The window bounds the lines that are read and not yet reported.
	windowLines = 4096
	windowBytes = 32 << 20
	// maxBlocked limits how many aggregates may have a failed line before the run stops.
	maxBlocked = 100_000
)

// Options say how lines are sent.
type Options struct {
	Client *client.Client
	// Batch, if set, is the name from which lines without a request id derive one.
	Batch string
	// Concurrency bounds the commands that are under way at once.
	Concurrency int
	// Patience is how long a line is retried while its outcome is unknown.
	Patience time.Duration
	// Report is given each line's result, in the order of the lines.
	Report func(*Result)
}

// job is one line in progress. Its result belongs to its own goroutine until done is closed.
type job struct {
	command
	result Result
	// blocker is the number of the aggregate's line that failed, which may be this one, or else 0.
	blocker int
	done    chan struct{}
}

// run is one pass over an input.
//
// Each job waits for the previous job of the same aggregate, and is not sent if that one failed. Out of order it
// might be rejected, and a rejection is permanent, so fixing the file and sending it again would no longer help.
type run struct {
	Options
	batch *batch // nil without a name
	slots *semaphore.Weighted
	// stop ends the reading, and prevents further requests. Requests in flight continue.
	stop    context.CancelCauseFunc
	decided atomic.Int64

	// These belong to the goroutine of [Lines].
	window  []*job
	bytes   int             // of the bodies in the window
	latest  map[target]*job // each aggregate's last job in the window
	blocked map[target]int  // each aggregate's failed line, once that has left the window
	summary *Summary
}

// Lines sends the commands in input, those of one aggregate in order and others
// concurrently. An error says why it stopped early; the summary then covers the
// lines that were read.
func Lines(ctx context.Context, input io.Reader, options Options) (*Summary, error) {
	r := &run{
		Options: options, slots: semaphore.NewWeighted(int64(options.Concurrency)),
		latest: map[target]*job{}, blocked: map[target]int{}, summary: newSummary(),
	}
	if options.Batch != "" {
		var err error
		if r.batch, err = openBatch(options.Batch); err != nil {
			return r.summary, err
		}
		defer r.batch.close()
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.stop = stop

	jobs, ended := make(chan *job), make(chan error, 1)
	go func() { ended <- r.read(running, input, jobs) }()
	var err error
	for reading := true; reading; {
		next, oldest := jobs, chan struct{}(nil)
		if len(r.window) >= windowLines || r.bytes >= windowBytes {
			next = nil
		}
		if len(r.window) > 0 {
			oldest = r.window[0].done
		}
		select {
		case j := <-next:
			r.start(ctx, running, j)
		case <-oldest:
			r.retire()
		case err = <-ended:
			reading = false
		case <-running.Done(): // the reader may be stuck on its input, and is not waited for
			reading = false
		}
	}
	for len(r.window) > 0 {
		r.retire()
	}
	if cause := context.Cause(running); cause != nil {
		err = cause
	}
	return r.summary, err
}

// read makes a job of each line. The job of a bad line already has its result.
func (r *run) read(ctx context.Context, input io.Reader, jobs chan<- *job) error {
	for l, err := range jsonl.Lines(input) {
		if err != nil {
			return err
		}
		c, fault := parse(l)
		switch {
		case fault != nil || c.RequestID != "":
		case r.batch == nil:
			fault = errors.New(`it has no "requestId"; give it one, or name a --batch to derive one from`)
		default:
			if c.RequestID, err = r.batch.requestID(&c); err != nil {
				return fmt.Errorf("the request id of line %d cannot be derived: %w", l.Number, err)
			}
		}
		j := &job{command: c, done: make(chan struct{})}
		j.result = Result{Line: l.Number, Aggregate: c.Aggregate, ID: c.ID, RequestID: c.RequestID, Offset: l.Offset}
		if fault != nil {
			j.result.Outcome, j.result.Reason = Failed, fault.Error()
		}
		select {
		case jobs <- j:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

func (r *run) start(ctx, running context.Context, j *job) {
	previous := r.latest[j.target]
	j.blocker = r.blocked[j.target]
	r.window, r.bytes, r.latest[j.target] = append(r.window, j), r.bytes+len(j.Body), j
	go func() {
		defer close(j.done)
		if previous != nil {
			<-previous.done
			j.blocker = previous.blocker
		}
		switch {
		case j.result.Outcome == Failed:
		case j.blocker != 0:
			j.result.Outcome, j.result.Reason = Unsent, fmt.Sprintf("it must follow line %d, which failed", j.blocker)
		case r.slots.Acquire(running, 1) != nil:
			j.result.Outcome = Unsent
		default:
			r.deliver(ctx, j)
			r.slots.Release(1)
		}
		if j.result.Outcome == Failed && j.blocker == 0 {
			j.blocker = j.result.Line
		}
	}()
}

// retire waits for the oldest job, and reports it.
func (r *run) retire() {
	j := r.window[0]
	<-j.done
	r.window[0], r.window, r.bytes = nil, r.window[1:], r.bytes-len(j.Body)
	if r.latest[j.target] == j {
		delete(r.latest, j.target)
	}
	if j.blocker != 0 && j.target != (target{}) {
		if r.blocked[j.target] = j.blocker; len(r.blocked) >= maxBlocked {
			r.stop(fmt.Errorf("lines of %d aggregates have failed", maxBlocked))
		}
	}
	r.summary.add(&j.result)
	r.Report(&j.result)
}
