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
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

// Config is what the channels of one node share.
type Config struct {
	System *actor.System
	Logger *slog.Logger
	// Service and Cluster must be the peer's too: see [ServerConfig].
	Service, Cluster string

	// Slots is how many forwards may be open on one peer at a time.
	Slots int
	// Grace is how long after a forward's deadline its reply still counts.
	Grace time.Duration
	// ConnectTimeout bounds opening a stream. A fifth of it is for the TCP dial.
	ConnectTimeout time.Duration
	// Silence is how long a peer may show no life before its connection, open or
	// opening, is dropped. It defaults to ConnectTimeout.
	Silence time.Duration
	// TLS, if set, secures the connections.
	TLS *tls.Config
}

// Dialer makes channels.
type Dialer struct {
	config    Config
	scheme    string
	transport *http.Transport
	// replyChannels is not global, since a channel cannot leave the synctest
	// bubble in which it was made. It is a pointer, since the runtime holds on to
	// a pool for two collections, and would hold the actor system with it.
	replyChannels *sync.Pool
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
	return &Dialer{
		config: config, scheme: attempt.Scheme(config.TLS), transport: transport,
		replyChannels: &sync.Pool{New: func() any { return make(chan reply, 1) }},
	}, nil
}

// Channel is the way to one peer. It implements [partition.Channel].
//
// Its actor, a [link], owns the connection and every forward that is open on
// it, with that forward's slot. Senders wait for a slot and encode their lines
// on their own goroutines, so the actor does a map operation and a copy for each.
type Channel struct {
	*Dialer
	address string
	link    *actor.Ref[link]
	slots   *semaphore.Weighted // first come, first served
	lastID  atomic.Uint64
	// connected mirrors whether the link has a connection.
	connected atomic.Bool
	lost      func(cause error)
	// forwards counts those that the link was told of and has not ended.
	forwards *actor.Limit
	// openings ends when the channel starts to close; connections when it has.
	openings, connections *actor.Tasks
	// refusals keeps a router that goes on connecting from flooding the log.
	refusals rate.Sometimes
}

// Dial returns a channel to the internal port at address. It connects on first use.
func (d *Dialer) Dial(address string) partition.Channel {
	c := &Channel{
		Dialer: d, address: address, lost: func(error) {},
		slots:    semaphore.NewWeighted(int64(d.config.Slots)),
		forwards: actor.NewLimit(actor.MaxLimitCount, 0),
		openings: actor.NewTasks(), connections: actor.NewTasks(),
		refusals: rate.Sometimes{Interval: time.Minute},
	}
	l := &link{Channel: c, open: map[uint64]*slot{}}
	c.link = actor.Spawn(d.config.System, "channel", l)
	l.expiry = actor.NewAlarm(c.link, (*link).expire)
	return c
}

var errClosed = fmt.Errorf("%w: the channel is closed", partition.ErrUnsent)

func unsent(cause error) error { return fmt.Errorf("%w: %w", partition.ErrUnsent, cause) }

// Connect implements [partition.Channel].
func (c *Channel) Connect(ctx context.Context) error {
	if c.forwards.Closed() {
		return errClosed
	}
	if c.connected.Load() {
		return nil
	}
	try, err := actor.Ask(ctx, c.link, (*link).connect)
	if err == nil {
		err = actor.Await(ctx, try.done)
	}
	if err == nil {
		err = try.err
	}
	if err != nil {
		return unsent(err)
	}
	return nil
}

// Reserve implements [partition.Channel].
func (c *Channel) Reserve(ctx context.Context) (partition.Stream, error) {
	if c.forwards.Closed() {
		return nil, errClosed
	}
	if !c.slots.TryAcquire(1) { // it fails if others are queued
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(c.openings.Context(), cancel)()
		if err := c.slots.Acquire(ctx, 1); err != nil {
			return nil, unsent(err)
		}
	}
	return &slot{channel: c}, nil
}

// TryReserve implements [partition.Channel].
func (c *Channel) TryReserve() partition.Stream {
	if c.connected.Load() && c.slots.TryAcquire(1) {
		return &slot{channel: c}
	}
	return nil
}

// OnLoss implements [partition.Channel].
func (c *Channel) OnLoss(lost func(cause error)) { c.lost = lost }

// Grace implements [partition.Channel].
func (c *Channel) Grace() time.Duration { return c.config.Grace }

// Close implements [partition.Channel].
func (c *Channel) Close(ctx context.Context) {
	drained := c.forwards.Close()
	<-c.openings.Stop()
	_ = actor.Await(ctx, drained) // what is still open fails next
	// Asking fails only if an earlier Close has done all this.
	_, _ = actor.Ask(context.WithoutCancel(ctx), c.link, func(l *link) bool {
		l.drop(l.connection, errors.New("the channel was closed"))
		return true
	})
	<-drained
	<-c.connections.Stop()
	c.link.Stop()
	<-c.link.Stopped()
}
