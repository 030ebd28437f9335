package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"

	protoactor "github.com/asynkron/protoactor-go/actor"
	"github.com/cockroachdb/pebble/v2"
)

// actorPerAggregate is the usual way to make actors durable: a protoactor actor
// for each aggregate, which syncs one Pebble write for each command. Pebble
// joins the syncs of concurrent writes by itself.
//
// It has the Pebble settings that served it best of those tried, and replies on a channel, which is
// faster than protoactor's futures. It keeps no request ids, so it does less.
type actorPerAggregate struct {
	db     *pebble.DB
	system *protoactor.ActorSystem
	pids   sync.Map // by key
}

type payMessage struct {
	body  payment
	reply chan error
}

func openActorPerAggregate(_ context.Context, dir string) (system, error) {
	db, err := pebble.Open(dir, &pebble.Options{
		Logger: quietPebble{pebble.DefaultLogger}, FormatMajorVersion: pebble.FormatNewest,
		CacheSize: 128 << 20, MemTableSize: 32 << 20, MemTableStopWritesThreshold: 4,
		L0CompactionThreshold: 24, L0StopWritesThreshold: 96, LBaseMaxBytes: 512 << 20,
	})
	quiet := protoactor.WithLoggerFactory(func(*protoactor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) })
	return &actorPerAggregate{db: db, system: protoactor.NewActorSystem(quiet)}, err
}

type quietPebble struct{ pebble.Logger }

func (quietPebble) Infof(string, ...any) {}

func (a *actorPerAggregate) send(_ context.Context, key, _ string, body payment) error {
	pid, ok := a.pids.Load(key)
	if !ok {
		pid, _ = a.pids.LoadOrStore(key, a.spawn(key)) // the loser of a race is never sent anything
	}
	message := &payMessage{body, make(chan error, 1)}
	a.system.Root.Send(pid.(*protoactor.PID), message)
	return <-message.reply
}

func (a *actorPerAggregate) spawn(key string) *protoactor.PID {
	var state account
	var version uint64
	prefix := []byte(key + "/")
	return a.system.Root.Spawn(protoactor.PropsFromFunc(func(c protoactor.Context) {
		message, ok := c.Message().(*payMessage)
		if !ok {
			return
		}
		event, err := json.Marshal(message.body)
		if err == nil {
			err = a.db.Set(binary.BigEndian.AppendUint64(prefix, version+1), event, pebble.Sync)
		}
		if err == nil {
			version++
			state.Balance += message.body.Amount
		}
		message.reply <- err
	}))
}

func (a *actorPerAggregate) total(context.Context, []string) (sum int64, err error) {
	a.system.Shutdown()
	iter, err := a.db.NewIter(nil)
	if err != nil {
		return 0, errors.Join(err, a.db.Close())
	}
	for ok := iter.First(); ok && err == nil; ok = iter.Next() {
		var event payment
		err = json.Unmarshal(iter.Value(), &event)
		sum += event.Amount
	}
	return sum, errors.Join(err, iter.Close(), a.db.Close())
}
