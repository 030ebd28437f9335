package ours

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/channel"
)

// Channel forwards commands, with a node's default slots and timeouts, to a peer on
// loopback that counts each and answers with a version. Decoding the body is an
// owner's work, and is left out.
var Channel = load.NewSide("troupe's channel", load.Directory, openChannel)

type echoChannel struct {
	channel  partition.Channel
	received atomic.Int64
}

func openChannel(ctx context.Context, _ load.Site) (load.System, error) {
	e := &echoChannel{}
	dialer, err := channel.NewDialer(channel.Config{
		System: actor.NewSystem(warnings), Logger: warnings, Service: "bank", Slots: 512, Grace: 2 * time.Second, ConnectTimeout: 5 * time.Second,
	})
	if err != nil {
		return nil, err
	}
	address, err := load.Serve(ctx, channel.NewServer(channel.ServerConfig{
		Service: "bank", Logger: warnings,
		Accept: func(_ *partition.Command, reply func(partition.Outcome)) error {
			reply(partition.Outcome{Version: e.received.Add(1)})
			return nil
		},
	}))
	if err != nil {
		return nil, err
	}
	e.channel = dialer.Dial(address)
	return e, nil
}

// Send goes connect, reserve, send. The router's own work around these is left out.
func (e *echoChannel) Send(ctx context.Context, command load.Command) error {
	if err := e.channel.Connect(ctx); err != nil {
		return err
	}
	stream, err := e.channel.Reserve(ctx)
	if err != nil {
		return err
	}
	_, err = stream.Forward(ctx, prepared(command), time.Now().Add(partition.DefaultWait))
	return err
}

func (e *echoChannel) Total(context.Context) (int64, error) { return e.received.Load(), nil }

// prepared is a command as a router passes it on.
func prepared(c load.Command) *partition.Command {
	return &partition.Command{Ref: kind.Ref(c.Key), Name: "pay", ID: c.RequestID, RequestID: c.RequestID, Body: c.Body.JSON}
}
