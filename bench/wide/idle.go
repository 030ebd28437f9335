package wide

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/troupe/troupe/bench/load"
)

func (s durable) idle(ctx context.Context, r Runner) error {
	duration := 5 * r.Trial.Duration
	r.title("a node on %s, idle for %s, with a port, a saga, a projection and a pending timer", s.name, duration)
	return r.Stores.With(ctx, load.Directory, func(scratch string) error {
		idler := filepath.Join(scratch, "idler")
		compile := exec.CommandContext(ctx, "go", "build", "-ldflags=-s", "-o", idler, "github.com/troupe/troupe/bench/wide/idler")
		if output, err := compile.CombinedOutput(); err != nil {
			return fmt.Errorf("building the node's program, which works only in the directory bench: %w\n%s", err, output)
		}
		return r.Stores.With(ctx, s.storage, func(location string) error {
			return whileReady(exec.CommandContext(ctx, idler, location), func(node *process.Process) error { return r.watch(ctx, node, duration) })
		})
	})
}

// whileReady runs an idler for as long as a function uses it.
func whileReady(idler *exec.Cmd, use func(*process.Process) error) error {
	idler.Stderr = os.Stderr
	input, inputErr := idler.StdinPipe()
	output, outputErr := idler.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, idler.Start()); err != nil {
		return err
	}
	_, err := bufio.NewReader(output).ReadString('\n')
	if err == nil {
		err = use(&process.Process{Pid: int32(idler.Process.Pid)})
	}
	return errors.Join(err, input.Close(), idler.Wait())
}

func (r Runner) watch(ctx context.Context, node *process.Process, duration time.Duration) error {
	time.Sleep(2 * r.Trial.Warmup)
	percent, err := node.PercentWithContext(ctx, duration)
	if err != nil {
		return err
	}
	memory, err := resident(ctx, node)
	if err != nil {
		return err
	}
	r.goal("share of a core, in the node's process", fmt.Sprintf("%.1f%%", percent), "under 1%", percent < 1)
	r.goal("resident memory, with the program's own code", memory.String(), "under 50 MiB", memory < 50)
	return nil
}
