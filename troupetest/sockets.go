package troupetest

import (
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// A scenario is stuck if one of its goroutines waits for a socket in stuckSamples samples in a row, with no step between.
	stuckSamples, sampleInterval = 10, time.Second
	// maxStacks bounds the bytes of a sample.
	maxStacks = 16 << 20

	stuckAdvice = "troupetest: the scenario is stuck, because its clock cannot move while one of its goroutines waits for a real socket. " +
		"Use StubStep, or give the handler a client that answers in memory. The goroutine is:\n\n"
)

// stackHeader matches the first line of the stack of a goroutine in a bubble: its id, its state and the bubble.
var stackHeader = regexp.MustCompile(`^goroutine (\d+) .*?\[([^,\]]*).*?synctest bubble (\d+)`)

// socketWatch looks, from outside a scenario's bubble and in real time, for a goroutine that keeps the bubble from ever being idle.
type socketWatch struct {
	bubble   atomic.Pointer[string]
	progress atomic.Int64
}

// enter is called in the bubble.
func (w *socketWatch) enter() {
	own := make([]byte, 256)
	if header := stackHeader.FindStringSubmatch(string(own[:runtime.Stack(own, false)])); header != nil {
		w.bubble.Store(&header[3])
	}
}

func (w *socketWatch) noteProgress() { w.progress.Add(1) }

// start is called outside the bubble. It reports at most once.
func (w *socketWatch) start(interval time.Duration, report func(message string)) (stop func()) {
	stopped, ticker := make(chan struct{}), time.NewTicker(interval)
	go func() {
		defer ticker.Stop()
		var samples map[string]int // by goroutine
		for progress := int64(0); ; {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			before := samples
			samples = map[string]int{}
			if now := w.progress.Load(); now != progress {
				progress = now
				continue
			}
			for id, stack := range w.waiting() {
				if samples[id] = before[id] + 1; samples[id] == stuckSamples {
					report(stuckAdvice + stack)
					return
				}
			}
		}
	}()
	return func() { close(stopped) }
}

// waiting returns the stacks of the bubble's goroutines that wait for a socket, by id.
func (w *socketWatch) waiting() map[string]string {
	bubble, all, stacks := w.bubble.Load(), make([]byte, maxStacks), map[string]string{}
	for stack := range strings.SplitSeq(string(all[:runtime.Stack(all, true)]), "\n\n") {
		if header := stackHeader.FindStringSubmatch(stack); header != nil && bubble != nil && header[3] == *bubble && header[2] == "IO wait" {
			stacks[header[1]] = stack
		}
	}
	return stacks
}
