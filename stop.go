package troupe

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// cleanupTimeout is how long a step of a stop gets that only tidies up.
const cleanupTimeout = time.Second

// Stop stops the node gracefully: it lets running sagas finish and saves their
// progress, hands its partitions to the other nodes, lets its commands finish, and closes
// its ports and its own store. From its start the node answers closing.
//
// The stop timeout and the drain timeout bound it, and so does ctx. An error
// says what was cut short; nothing that was acknowledged is lost even then. A
// ctx that has already ended stops the node as abruptly as a crash. Later calls
// return the first one's result.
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
		n.channels.Close() // first, so that no slow step leaves its goodbyes without time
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

// closeStore gives up on a store whose disk does not answer. Even an abrupt stop
// waits a moment, so that the store can be opened again.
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
