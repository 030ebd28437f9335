package ours

import (
	"bytes"
	"context"
	"math"
	"sync/atomic"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
)

// These read the states of accounts that hold a penny each, instead of sending commands.
var (
	ReadsInGo = reading("state reads, Go call", func(node *troupe.Node) read {
		return func(ctx context.Context, key string) (int64, error) { return Balance(ctx, node, key) }
	})
	ReadsOverHTTP = reading("state reads, HTTP/1.1", func(node *troupe.Node) read {
		client, onePenny := load.NewHTTP1(node.Addresses().Public), []byte(`{"balance":1}`)
		return func(_ context.Context, key string) (pence int64, err error) {
			err = client.Get("/bank/account/"+key+"/state", func(body []byte) { pence = int64(bytes.Count(body, onePenny)) })
			return pence, err
		}
	})
)

type read func(ctx context.Context, key string) (pence int64, err error)

// reader adds up what its reads saw, which must be a penny for each.
type reader struct {
	read read
	seen atomic.Int64
}

func reading(name string, connect func(*troupe.Node) read) load.Side {
	return load.NewSide(name, load.Directory, func(ctx context.Context, site load.Site) (load.System, error) {
		b, err := Start(ctx, site, troupe.Config{Public: ":0"})
		if err != nil {
			return nil, err
		}
		return &reader{read: connect(b.Node)}, onceEach(ctx, b, site)
	})
}

func onceEach(ctx context.Context, system load.System, site load.Site) error {
	loop := load.Loop{System: system, Shape: load.Shape{Accounts: site.Accounts}}
	return loop.Prime(ctx, math.MaxInt64)
}

func (r *reader) Send(ctx context.Context, command load.Command) error {
	pence, err := r.read(ctx, command.Key)
	r.seen.Add(pence)
	return err
}

func (r *reader) Total(context.Context) (int64, error) { return r.seen.Load(), nil }
