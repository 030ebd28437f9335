package ours

import (
	"context"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/caller"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/discovery"
)

// Each of these sends commands over loopback to one node on Pebble.
var (
	// OverHTTP1 has the lean client that its peer has.
	OverHTTP1 = overHTTP("troupe's gateway, HTTP/1.1", func(at troupe.Addresses) (way, error) { return load.NewHTTP1(at.Public).Send, nil })
	// OverHTTP2 has net/http's client.
	OverHTTP2 = overHTTP("troupe's gateway, HTTP/2", func(at troupe.Addresses) (way, error) { return load.NewHTTP2(at.Public).Send, nil })
	// ByClient has troupe's Go client.
	ByClient = overHTTP("troupe's Go client", byClient)
	// ByCaller calls the internal port as another service's saga does, without the saga.
	ByCaller = overHTTP("troupe's command caller", byCaller)
)

func overHTTP(name string, connect func(troupe.Addresses) (way, error)) load.Side {
	return load.NewSide(name, load.Directory, func(ctx context.Context, site load.Site) (load.System, error) {
		b, err := Start(ctx, site, troupe.Config{Public: ":0", Internal: ":0"})
		if err != nil {
			return nil, err
		}
		send, err := connect(b.Node.Addresses())
		return reached{b, send}, err
	})
}

func byClient(at troupe.Addresses) (way, error) {
	c, err := client.New(client.Config{URLs: []string{"http://" + at.Public}})
	return func(ctx context.Context, command load.Command) error {
		_, err := c.Send(ctx, payment(command))
		return err
	}, err
}

// byCaller has the settings that a node gives its caller by default.
func byCaller(at troupe.Addresses) (way, error) {
	resolver, err := discovery.Static(map[string][]string{"bank": {"http://" + at.Internal}})
	c := caller.New(caller.Config{
		Service: "shop", Resolver: resolver, IdleConnections: 512, Timeout: 10 * time.Second, Grace: 2 * time.Second, ConnectTimeout: 2 * time.Second,
	})
	return func(ctx context.Context, command load.Command) error {
		cmd := prepared(command)
		cmd.Origin = &domain.Origin{CorrelationID: command.RequestID}
		_, err := c.Call(ctx, pay.Contract(), cmd).Unpack()
		return err
	}, err
}
