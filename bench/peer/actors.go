// Package peer is what a Go team would build in troupe's place. No peer but DBOS
// keeps request ids, so each does less than troupe.
package peer

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"

	protoactor "github.com/asynkron/protoactor-go/actor"

	"github.com/troupe/troupe/bench/load"
)

// journal stores events durably, one for each call.
type journal interface {
	write(ctx context.Context, key string, version int64, event []byte) error
	Total(ctx context.Context) (int64, error)
}

// actors is the usual way to make actors durable: a protoactor actor for each
// aggregate, which stores each event before it answers. It answers on a channel,
// which is faster than protoactor's futures.
type actors struct {
	journal
	system *protoactor.ActorSystem
	pids   sync.Map // by key
}

type payMessage struct {
	payment load.Payment
	reply   chan error
}

func newActorSystem() *protoactor.ActorSystem {
	return protoactor.NewActorSystem(protoactor.WithLoggerFactory(func(*protoactor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
}

func actorsOn(j journal) *actors { return &actors{journal: j, system: newActorSystem()} }

func (a *actors) Send(ctx context.Context, command load.Command) error {
	pid, ok := a.pids.Load(command.Key)
	if !ok {
		pid, _ = a.pids.LoadOrStore(command.Key, a.spawn(ctx, command.Key)) // the loser of a race is never sent anything
	}
	message := &payMessage{command.Body.Payment, make(chan error, 1)}
	a.system.Root.Send(pid.(*protoactor.PID), message)
	return <-message.reply
}

func (a *actors) spawn(ctx context.Context, key string) *protoactor.PID {
	var version int64
	return a.system.Root.Spawn(protoactor.PropsFromFunc(func(c protoactor.Context) {
		message, ok := c.Message().(*payMessage)
		if !ok {
			return
		}
		event, err := json.Marshal(&message.payment)
		if err == nil {
			err = a.write(ctx, key, version+1, event)
		}
		if err == nil {
			version++
		}
		message.reply <- err
	}))
}
