package ours

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/bench/load"
	lines "github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/channel"
)

// Channel forwards commands, with a node's default slots and timeouts, to a peer on
// loopback that counts each and answers with a version. Decoding the body is an
// owner's work, and is left out.
var Channel = load.NewSide("troupe's channel", load.Directory, openChannel)

type echoChannel struct {
	channel  partition.Channel
	lastID   atomic.Uint64
	received atomic.Int64
}

func openChannel(ctx context.Context, _ load.Site) (load.System, error) {
	e := &echoChannel{}
	dialer, err := channel.NewDialer(channel.Config{
		System: actor.NewSystem(warnings), Logger: warnings, Service: "bank",
		Slots: 512, MaxForwards: 1 << 16, MaxBytes: 128 << 20, Grace: 2 * time.Second, ConnectTimeout: 5 * time.Second,
	})
	if err != nil {
		return nil, err
	}
	address, err := load.Serve(ctx, channel.NewServer(channel.ServerConfig{
		Service: "bank", Logger: warnings,
		Accept: func(_ *message.Command, reply func(*message.Outcome)) error {
			var outcome message.Outcome
			outcome.Version = e.received.Add(1)
			reply(&outcome)
			return nil
		},
	}))
	if err != nil {
		return nil, err
	}
	e.channel = dialer.Dial(address, func(report router.Report) {
		for _, f := range report.Ended {
			f.Done()
		}
	})
	return e, nil
}

// carrier is a forward with a way back to its sender, which is used again as the router's is.
type carrier struct {
	router.Forward
	back chan struct{}
}

var carriers = sync.Pool{New: func() any {
	c := &carrier{back: make(chan struct{}, 1)}
	c.Done = func() { c.back <- struct{}{} }
	return c
}}

// Send encodes the command and gives it to the channel's actor. The router's own actor is left out.
func (e *echoChannel) Send(_ context.Context, command load.Command) (err error) {
	c := carriers.Get().(*carrier)
	defer carriers.Put(c)
	c.ID, c.Command, c.Budget = e.lastID.Add(1), prepared(command), message.DefaultWait
	if c.Line, err = lines.EncodeForward(c.Line[:0], c.ID, c.Command); err != nil {
		return err
	}
	e.channel.Send([]*router.Forward{&c.Forward})
	if <-c.back; !c.Succeeded() {
		return errors.New("a forward has not succeeded")
	}
	return nil
}

func (e *echoChannel) Total(context.Context) (int64, error) { return e.received.Load(), nil }

// prepared is a command as a router passes it on.
func prepared(c load.Command) *message.Command {
	return &message.Command{Ref: kind.Ref(c.Key), Name: "pay", ID: c.RequestID, RequestID: c.RequestID, Body: c.Body.JSON, Deadline: time.Now().Add(message.DefaultWait)}
}
