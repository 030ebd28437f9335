package channel_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe/internal/message"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/channel"
)

// A failure prints its seed, which -rapid.seed repeats.
func TestSlotsAndOutcomesHoldUnderAnyHistory(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			w := newWorld(t)
			defer w.close(t)
			t.Repeat(map[string]func(*rapid.T){
				"reserve": w.reserve, "reserve again": w.reserve, "cancel": w.cancel, "release": w.release,
				"cancel and release at once": w.cancelAndRelease, "forward": w.forward, "answer": w.answer,
				"cut": w.cut, "forward and cut at once": w.forwardAndCut, "wait": w.wait, "": w.check,
			})
		})
	})
}

// world is a real channel to a real server, with a model of who has its slots.
type world struct {
	channel partition.Channel
	port    *port
	slots   int
	// A caller moves through these in turn. Sending ones hold a slot too.
	queued, holding, sending []*caller
	callers                  int

	mu      sync.Mutex
	written bytes.Buffer                     // all that the channel tried to put on a connection
	replies map[string]func(message.Outcome) // by command id
}

type caller struct {
	number    int64
	ctx       context.Context //nolint:containedctx // that of its calls
	cancel    context.CancelFunc
	granted   chan partition.Stream // nil stands for an error
	stream    partition.Stream
	expires   time.Time
	returned  chan result
	result    *result
	answered  bool
	lost      bool // with its connection
	mayBeLost bool
}

type result struct {
	message.Outcome
	err error
}

func (c *caller) id() string { return fmt.Sprintf("<caller %d>", c.number) }

type tappedConn struct {
	net.Conn
	w *world
}

func (c tappedConn) Write(p []byte) (int, error) {
	c.w.mu.Lock()
	c.w.written.Write(p)
	c.w.mu.Unlock()
	return c.Conn.Write(p)
}

func newWorld(t *rapid.T) *world {
	w := &world{slots: rapid.IntRange(1, 3).Draw(t, "slots"), replies: map[string]func(message.Outcome){}}
	logger, network := slog.New(slog.DiscardHandler), pipes{}
	w.port = servePort(network.listen(), channel.NewServer(channel.ServerConfig{
		Service: service, Logger: logger,
		Accept: func(cmd *message.Command, reply func(message.Outcome)) error {
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.replies[cmd.ID] != nil {
				t.Errorf("%s arrived twice", cmd.ID)
			}
			w.replies[cmd.ID] = reply
			return nil
		},
	}), time.Hour, func() {})
	dialer, err := channel.NewDialer(channel.Config{
		System: actor.NewSystem(logger), Logger: logger, Service: service, Slots: w.slots, Grace: grace, ConnectTimeout: time.Hour,
	})
	require.NoError(t, err)
	dialer.DialThrough(func(ctx context.Context, _, address string) (net.Conn, error) {
		conn, err := network.dial(ctx, "", address)
		return tappedConn{conn, w}, err
	})
	w.channel = dialer.Dial(w.port.address)
	return w
}

func pick(t *rapid.T, callers []*caller) *caller {
	if len(callers) == 0 {
		t.Skip("there is no such caller")
	}
	return callers[rapid.IntRange(0, len(callers)-1).Draw(t, "caller")]
}

func without(callers []*caller, c *caller) []*caller {
	return slices.DeleteFunc(callers, func(other *caller) bool { return other == c })
}

func (w *world) reserve(*rapid.T) {
	w.callers++
	c := &caller{number: int64(w.callers), granted: make(chan partition.Stream, 1), returned: make(chan result, 1)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	w.queued = append(w.queued, c)
	go func() {
		stream, _ := w.channel.Reserve(c.ctx)
		c.granted <- stream
	}()
}

func (w *world) cancel(t *rapid.T) { pick(t, slices.Concat(w.queued, w.holding, w.sending)).cancel() }

func (w *world) release(t *rapid.T) {
	c := pick(t, slices.Concat(w.holding, w.sending)) // for a sending one it must do nothing
	w.holding = without(w.holding, c)
	c.stream.Release()
	c.stream.Release()
}

func (w *world) cancelAndRelease(t *rapid.T) {
	next, c := pick(t, w.queued[:min(len(w.queued), 1)]), pick(t, w.holding)
	w.holding = without(w.holding, c)
	go c.stream.Release()
	go next.cancel()
}

func (w *world) forward(t *rapid.T) {
	c := pick(t, w.holding)
	deadline := time.Now().Add(time.Duration(rapid.IntRange(0, 5).Draw(t, "seconds left")) * time.Second)
	w.holding, w.sending, c.expires = without(w.holding, c), append(w.sending, c), deadline.Add(grace)
	go func() {
		outcome, err := c.stream.Forward(c.ctx, command(c.id()), deadline)
		c.returned <- result{outcome, err}
	}()
}

func (w *world) answer(t *rapid.T) {
	c := pick(t, w.sending)
	w.mu.Lock()
	reply := w.replies[c.id()]
	w.mu.Unlock()
	require.NotNil(t, reply, "%s is open, and never arrived", c.id())
	c.answered = true
	reply(message.Outcome{Version: c.number})
}

func (w *world) cut(*rapid.T) {
	for _, c := range w.sending {
		c.lost = true
	}
	w.port.cut()
}

func (w *world) forwardAndCut(t *rapid.T) {
	w.forward(t)
	racer := w.sending[len(w.sending)-1]
	w.cut(t)
	racer.lost, racer.mayBeLost = false, true // it may get a new connection
}

func (w *world) wait(*rapid.T) { <-time.After(time.Second) }

func (w *world) check(t *rapid.T) {
	synctest.Wait()
	w.sending = slices.DeleteFunc(w.sending, func(c *caller) bool { return w.hasEnded(t, c) })
	var waiting []*caller
	for _, c := range w.queued {
		if len(c.granted) == 0 {
			require.NoError(t, c.ctx.Err(), "%s waits although it was cancelled", c.id())
			waiting = append(waiting, c)
		} else if c.stream = <-c.granted; c.stream == nil {
			require.Error(t, c.ctx.Err(), "%s failed although it was not cancelled", c.id())
		} else {
			require.Empty(t, waiting, "%s jumped the queue", c.id())
			w.holding = append(w.holding, c)
		}
	}
	w.queued = waiting
	free := w.slots - len(w.holding) - len(w.sending)
	require.Equal(t, free, channel.FreeSlots(w.channel), "free slots")
	require.False(t, free > 0 && len(waiting) > 0, "a slot is free while callers wait")
}

// hasEnded checks what a forward returned, and reports whether its slot must be free.
func (w *world) hasEnded(t *rapid.T, c *caller) bool {
	if len(c.returned) > 0 {
		c.result = new(<-c.returned)
	}
	over := c.answered || c.lost || !time.Now().Before(c.expires)
	cancelled, mayBeLost := c.ctx.Err() != nil, c.mayBeLost
	c.mayBeLost = false
	switch {
	case c.result == nil:
		require.False(t, over || cancelled, "%s has not returned", c.id())
	case errors.Is(c.result.err, partition.ErrUnsent):
		w.mu.Lock()
		defer w.mu.Unlock()
		require.Nil(t, w.replies[c.id()], "%s ran, and is called unsent", c.id())
		require.NotContains(t, w.written.String(), c.id(), "it was written, and is called unsent")
		return true
	case c.result.err == nil:
		require.True(t, c.answered)
		require.Equal(t, c.number, c.result.Version)
	case !cancelled:
		require.True(t, !c.answered && (over || mayBeLost), "%s failed for no reason: %v", c.id(), c.result.err)
		return true
	}
	return over
}

func (w *world) close(t *rapid.T) {
	w.channel.Close(ended())
	_ = w.port.server.Close()
	synctest.Wait()
	for _, c := range w.queued {
		if c.stream = <-c.granted; c.stream != nil {
			c.stream.Release()
		}
	}
	for _, c := range w.holding {
		c.stream.Release()
	}
	require.Equal(t, w.slots, channel.FreeSlots(w.channel), "free slots at the end")
}
