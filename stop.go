package troupe

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// cleanupTimeout limits each step of a stop that only cleans up.
const cleanupTimeout = time.Second

// Stop stops the node gracefully. It lets running sagas finish and saves their progress, hands its partitions to
// the other nodes, lets its commands finish, and closes its ports and the store that it opened. Once Stop is
// called, new commands fail with [domain.ErrClosing].
//
// Subscriptions.StopTimeout, Timeouts.Drain and ctx limit how long it takes. An error says what was cut short, but
// nothing that was acknowledged is lost. If ctx has already ended, the node stops as abruptly as in a crash. Later
// calls return the result of the first.
func (n *Node) Stop(ctx context.Context) error {
	n.stop.Do(func() {
		n.ready.Store(false)
		n.beginStop()
		n.stopWatches(ctx)
		n.stopScrubber(ctx)
		// The peers take the sagas over once the node leaves, so their progress must be saved by then.
		unsaved := n.stopSubscriptions(ctx)
		var leaving sync.WaitGroup
		if n.cluster != nil && ctx.Err() == nil {
			leaving.Go(n.cluster.Leave)
		}
		err := errors.Join(unsaved, n.drain(ctx))
		leaving.Wait()
		if err = errors.Join(err, n.disconnect(ctx), n.closeStore(ctx)); err != nil {
			n.stopErr = fmt.Errorf("troupe: stop: %w", err)
		}
	})
	return n.stopErr
}

// stopSubscriptions comes first, since running handlers still need the router.
func (n *Node) stopSubscriptions(ctx context.Context) error {
	if n.subscriptions == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, n.settings.Subscriptions.StopTimeout+cleanupTimeout)
	defer cancel()
	return n.subscriptions.Stop(ctx)
}

// drain waits for the commands in flight, here and on peers.
func (n *Node) drain(ctx context.Context) error {
	if n.host == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, n.settings.Timeouts.Drain)
	defer cancel()
	err := n.host.Stop(ctx)
	n.router.Stop(ctx)
	return err
}

// disconnect closes the internal port last, so that peers get their answers.
func (n *Node) disconnect(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
	defer cancel()
	if n.channels != nil {
		n.channels.Close() // first, so that a slow step cannot use up the time for telling the peers
	}
	if n.waits != nil {
		<-n.waits.Stop()
		n.signals.Stop(ctx)
		n.caller.Close()
	}
	if n.cluster != nil {
		err = n.cluster.Close()
	}
	n.admin.close(ctx)
	n.instruments.close()
	if n.public != nil {
		n.public.Close(ctx)
	}
	if n.internal != nil {
		n.internal.Close(ctx)
	}
	return err
}

// closeStore stops waiting for a store whose disk hangs. Even an abrupt stop waits briefly, so that the store can
// be opened again.
func (n *Node) closeStore(ctx context.Context) error {
	if n.store == nil || n.settings.Store != nil {
		return nil
	}
	patience := n.settings.Timeouts.Drain
	if ctx.Err() != nil {
		patience = cleanupTimeout
	}
	closed := make(chan error, 1)
	go func() { closed <- n.store.Close() }()
	select {
	case err := <-closed:
		return err
	case <-time.After(patience):
		return errors.New("the store is stuck, and still open")
	}
}
