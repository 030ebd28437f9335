package load

import (
	"context"
	"io"
	"runtime"
	"time"

	"github.com/troupe/troupe/bench/child"
)

// System is a side that is running. Its process ends with the run, so it need not clean up.
// One that has a process of its own must be an [io.Closer].
type System interface {
	// Send returns once the command is acknowledged.
	Send(ctx context.Context, command Command) error
	// Total adds up the pence that are stored. Nothing is sent after it.
	Total(ctx context.Context) (int64, error)
}

// Site is what a system is opened on.
type Site struct {
	// Location is a new directory, or the URL of a new database.
	Location string
	// Accounts is how many the commands go to.
	Accounts int
	// Connections is the size of a peer's pool of connections to PostgreSQL.
	Connections int
}

// Trial is one run of one side.
type Trial struct {
	Shape
	Warmup, Duration time.Duration
	Connections      int
	// Distance is how long a message takes to or from the database.
	Distance time.Duration
	Profiles Profiles
}

// Side is something that can be measured: troupe in some setting, or a peer.
type Side struct {
	Name    string
	storage Storage
	task    child.Task[placedTrial, Result]
}

type placedTrial struct {
	Trial
	Location string
}

// NewSide declares a side, as a package's variable. Its name must be unique.
func NewSide(name string, storage Storage, open func(context.Context, Site) (System, error)) Side {
	return Side{name, storage, child.New(name, func(ctx context.Context, t placedTrial) (Result, error) {
		system, err := open(ctx, Site{Location: t.Location, Accounts: t.Accounts, Connections: t.Connections})
		if err != nil {
			return Result{}, err
		}
		if closer, ok := system.(io.Closer); ok {
			defer closer.Close()
		}
		return t.run(ctx, system)
	})}
}

// Measure runs a trial in a new process, on a new store.
func (s Side) Measure(ctx context.Context, stores *Stores, trial Trial) (result Result, err error) {
	err = stores.With(ctx, s.storage, func(location string) error {
		return atDistance(location, trial.Distance, func(location string) error {
			result, err = s.task(ctx, placedTrial{trial, location})
			return err
		})
	})
	return result, err
}

func (t Trial) run(ctx context.Context, system System) (result Result, err error) {
	loop := Loop{System: system, Shape: t.Shape}
	if err := loop.Prime(ctx, 2*t.Warmup); err != nil {
		return result, err
	}
	runtime.GC()
	if _, err := loop.For(ctx, t.Warmup); err != nil {
		return result, err
	}
	if err := t.Profiles.During(func() error {
		result, err = loop.For(ctx, t.Duration)
		return err
	}); err != nil {
		return result, err
	}
	return result, loop.Audit(ctx)
}
