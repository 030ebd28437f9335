// Package child runs functions in processes of their own, so that no run
// inherits the heap, the goroutines or the profiles of another.
package child

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// variable is set in a child's environment, to the name of its task.
const variable = "TROUPE_BENCH_TASK"

var tasks = map[string]func(context.Context) error{}

// Task runs a function in a new process of this program. In and Out travel as JSON.
type Task[In, Out any] func(context.Context, In) (Out, error)

type answer[Out any] struct {
	Out Out
	Err string
}

// New declares a task. It must initialise a package's variable, so that the child has it too.
func New[In, Out any](name string, run func(context.Context, In) (Out, error)) Task[In, Out] {
	if tasks[name] != nil {
		panic("two tasks are named " + name)
	}
	tasks[name] = func(ctx context.Context) error {
		var in In
		if err := json.NewDecoder(os.Stdin).Decode(&in); err != nil {
			return err
		}
		out, err := run(ctx, in)
		if err != nil {
			return json.NewEncoder(os.Stdout).Encode(answer[Out]{Err: err.Error()})
		}
		return json.NewEncoder(os.Stdout).Encode(answer[Out]{Out: out})
	}
	return func(ctx context.Context, in In) (Out, error) {
		var a answer[Out]
		if err := call(ctx, name, in, &a); err != nil {
			return a.Out, fmt.Errorf("%s: %w", name, err)
		}
		if a.Err != "" {
			return a.Out, errors.New(name + ": " + a.Err)
		}
		return a.Out, nil
	}
}

func call(ctx context.Context, name string, in, out any) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	input, err := json.Marshal(in)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program)
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), variable+"="+name), bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return err
	}
	return json.Unmarshal(output, out)
}

// Serve runs this process's task and exits, if it is a child. Main calls it first.
func Serve() {
	name, isChild := os.LookupEnv(variable)
	if !isChild {
		return
	}
	if err := tasks[name](context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
