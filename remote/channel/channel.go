package channel

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/base/async"
	core "github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

// Config is what the channels of one node share.
type Config struct {
	System *actor.System
	Logger *slog.Logger
	// Service and Cluster must match the peer's: see [ServerConfig].
	Service, Cluster string

	// Slots is how many forwards may be open on one peer at a time.
	Slots int
	// MaxForwards and MaxBytes bound the forwards to one peer, those without a slot included.
	MaxForwards int
	MaxBytes    int64
	// Grace is how long after a forward's deadline its reply is still accepted.
	Grace time.Duration
	// ConnectTimeout bounds opening a stream. A fifth of it is for the TCP dial.
	ConnectTimeout time.Duration
	// Silence is how long a peer may be unresponsive before its connection is dropped, even one that is still being
	// opened. It defaults to ConnectTimeout.
	Silence time.Duration
	// TLS, if set, secures the connections.
	TLS *tls.Config
}

// Dialer makes channels.
type Dialer struct {
	config    Config
	scheme    string
	transport *http.Transport
}

// NewDialer checks the settings, and reports all that are wrong.
func NewDialer(config Config) (*Dialer, error) {
	var faults []error
	if config.Slots < 1 {
		faults = append(faults, fmt.Errorf("a channel needs at least one slot, not %d", config.Slots))
	}
	if config.Grace < 0 {
		faults = append(faults, fmt.Errorf("a channel's grace cannot be negative: %s", config.Grace))
	}
	if config.ConnectTimeout <= 0 {
		faults = append(faults, fmt.Errorf("a channel's connect timeout must be positive, not %s", config.ConnectTimeout))
	}
	if faults != nil {
		return nil, errors.Join(faults...)
	}
	silence := cmp.Or(config.Silence, config.ConnectTimeout)
	transport := &http.Transport{
		Protocols:          new(http.Protocols),
		DialContext:        (&net.Dialer{Timeout: config.ConnectTimeout / 5}).DialContext,
		DisableCompression: true,
		HTTP2:              wire.Liveness(silence),
		TLSClientConfig:    config.TLS.Clone(), TLSHandshakeTimeout: silence,
	}
	transport.Protocols.SetHTTP2(config.TLS != nil)
	transport.Protocols.SetUnencryptedHTTP2(config.TLS == nil)
	return &Dialer{config: config, scheme: attempt.Scheme(config.TLS), transport: transport}, nil
}

// Channel sends forwards to one peer. It implements [partition.Channel].
type Channel struct {
	*Dialer
	address  string
	actor    *actor.Ref[link]
	forwards *actor.Batch[link, *router.Forward]
}

// Dial implements [partition.Dial] for the internal port at an address.
func (d *Dialer) Dial(address string, report func(router.Report)) partition.Channel {
	c := &Channel{Dialer: d, address: address}
	l := &link{Channel: c, report: report, tasks: async.NewTasks(), refusals: rate.Sometimes{Interval: time.Minute}, core: core.New(core.Config{
		Slots: d.config.Slots, MaxForwards: d.config.MaxForwards, MaxBytes: d.config.MaxBytes, Grace: d.config.Grace, WriteTimeout: d.config.ConnectTimeout,
	})}
	c.actor = actor.Spawn(d.config.System, "channel", l)
	c.forwards, l.alarm = actor.NewBatch(c.actor, (*link).send), actor.NewAlarm(c.actor, func(l *link) { l.flush(time.Now()) })
	c.input(func(*link, time.Time) {}) // the first turn starts to connect
	return c
}

// input has the actor change its core, and then carry out the effects.
func (c *Channel) input(change func(l *link, now time.Time)) {
	c.actor.Do(func(l *link) {
		now := time.Now()
		change(l, now)
		l.flush(now)
	})
}

// Send implements [partition.Channel].
func (c *Channel) Send(forwards []*router.Forward) { c.forwards.Add(forwards...) }

// Cancel implements [partition.Channel].
func (c *Channel) Cancel(f *router.Forward) {
	c.input(func(l *link, now time.Time) { l.core.Cancel(now, f) })
}

// Close implements [partition.Channel].
func (c *Channel) Close(ctx context.Context) {
	c.input(func(l *link, now time.Time) {
		l.core.Close(now)
		l.tasks.Go(func(closed context.Context) {
			select {
			case <-ctx.Done():
				c.input(func(l *link, now time.Time) { l.core.Abort(now) })
			case <-closed.Done():
			}
		})
	})
}
