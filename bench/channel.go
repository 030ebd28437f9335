package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/channel"
)

// Both sides of the channel row send a command, with its ids and JSON body, to a
// peer on loopback. The peer reads it, counts it and answers with a version.
// Neither decodes the body, which is the owner's work.

// serveH2C serves unencrypted HTTP/2, with a stream for every caller.
func serveH2C(handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Config.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: 8192}
	server.Start()
	return server
}

var pennyJSON, _ = json.Marshal(onePenny)

// echoChannel is troupe's channel, with its default slots and timeouts.
type echoChannel struct {
	server   *httptest.Server
	channel  partition.Channel
	received atomic.Int64
}

func openChannel(context.Context, string) (system, error) {
	e, logger := &echoChannel{}, slog.Default()
	dialer, err := channel.NewDialer(channel.Config{
		System: actor.NewSystem(logger), Logger: logger, Service: "bank", Slots: 512, Grace: 2 * time.Second, ConnectTimeout: 5 * time.Second,
	})
	if err != nil {
		return nil, err
	}
	e.server = serveH2C(channel.NewServer(channel.ServerConfig{
		Service: "bank", Logger: logger,
		Accept: func(_ *partition.Command, reply func(partition.Outcome)) error {
			reply(partition.Outcome{Version: e.received.Add(1)})
			return nil
		},
	}))
	e.channel = dialer.Dial(e.server.Listener.Addr().String())
	return e, nil
}

// send goes connect, reserve, send. The router's own work around these is not in this row.
func (e *echoChannel) send(ctx context.Context, key, requestID string, _ payment) error {
	if err := e.channel.Connect(ctx); err != nil {
		return err
	}
	stream, err := e.channel.Reserve(ctx)
	if err != nil {
		return err
	}
	cmd := &partition.Command{Ref: kind.Ref(key), Name: "pay", ID: requestID, RequestID: requestID, Body: pennyJSON}
	_, err = stream.Forward(ctx, cmd, time.Now().Add(partition.DefaultWait))
	return err
}

func (e *echoChannel) total(ctx context.Context, _ []string) (int64, error) {
	e.channel.Close(ctx)
	e.server.Close()
	return e.received.Load(), nil
}
