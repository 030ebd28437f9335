package wide

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// mebibytes is an amount of memory.
type mebibytes float64

func (m mebibytes) String() string { return fmt.Sprintf("%.0f MiB", float64(m)) }

func resident(ctx context.Context, p *process.Process) (mebibytes, error) {
	memory, err := p.MemoryInfoWithContext(ctx)
	if err != nil {
		return 0, err
	}
	return mebibytes(memory.RSS) / (1 << 20), nil
}

// residentDuring samples this process's resident memory while a function runs, and when it has returned.
func residentDuring(ctx context.Context, run func() error) (samples []mebibytes, err error) {
	self, done := &process.Process{Pid: int32(os.Getpid())}, make(chan error, 1)
	go func() { done <- run() }()
	for ticks, over := time.Tick(50*time.Millisecond), false; !over; {
		select {
		case <-ticks:
		case runErr := <-done:
			err, over = errors.Join(err, runErr), true
		}
		sample, sampleErr := resident(ctx, self)
		samples, err = append(samples, sample), errors.Join(err, sampleErr)
	}
	return samples, err
}
