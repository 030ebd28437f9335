package actor

import (
	"context"
	"log/slog"
	"runtime/debug"

	protoactor "github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/eventstream"
)

// System hosts the actors of one node. It runs no goroutine of its own, so it
// needs no closing once its actors have stopped.
type System struct {
	root       *protoactor.RootContext
	supervisor *supervisor
}

// NewSystem returns a system that logs only through logger.
func NewSystem(logger *slog.Logger) *System {
	chatter := slog.New(asDebug{logger.Handler()})
	system := protoactor.NewActorSystem(protoactor.WithLoggerFactory(
		func(*protoactor.ActorSystem) *slog.Logger { return chatter }))
	// Replace the default subscribers. They log whole dead letters, including users' data, and leak a goroutine
	// that throttles that log.
	system.EventStream = eventstream.NewEventStream()
	return &System{root: system.Root, supervisor: &supervisor{logger}}
}

// supervisor resumes a failed actor. By default protoactor would restart it, which loses its pending replies, and
// would stop it for good after ten failures.
type supervisor struct{ logger *slog.Logger }

// HandleFailure runs in the failed actor's deferred call, on the panic's stack.
func (s *supervisor) HandleFailure(_ *protoactor.ActorSystem, parent protoactor.Supervisor,
	child *protoactor.PID, _ *protoactor.RestartStatistics, reason, _ any,
) {
	s.logger.Error("actor panicked", "actor", child.GetId(), "panic", reason, "stack", string(debug.Stack()))
	parent.ResumeChildren(child)
}

// asDebug lowers every record to the debug level.
type asDebug struct{ slog.Handler }

func (h asDebug) Enabled(ctx context.Context, _ slog.Level) bool {
	return h.Handler.Enabled(ctx, slog.LevelDebug)
}

func (h asDebug) WithAttrs(attrs []slog.Attr) slog.Handler {
	return asDebug{h.Handler.WithAttrs(attrs)}
}

func (h asDebug) WithGroup(name string) slog.Handler { return asDebug{h.Handler.WithGroup(name)} }

func (h asDebug) Handle(ctx context.Context, record slog.Record) error {
	record.Level = slog.LevelDebug
	return h.Handler.Handle(ctx, record)
}
