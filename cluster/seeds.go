package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// lookupTimeout bounds finding the addresses of one seed.
const lookupTimeout = 5 * time.Second

// round is one attempt to reach the seeds and former peers that are not members.
type round struct {
	*Cluster
	pending sync.WaitGroup

	mu               sync.Mutex
	refusal, failure error
}

// join concurrently contacts the seeds and former peers that are not members. Memberlist forgets a dead node, so
// without this a long network partition would never heal. It returns an error if one of them belongs to another
// cluster. The context ends only the wait, not the attempts.
func (c *Cluster) join(ctx context.Context) (refusal error) {
	r := &round{Cluster: c}
	for _, address := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.config.Seeds, c.roster.formerPeers())))) {
		r.pending.Go(func() { r.resolve(address) })
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if r.pending.Wait(); r.failure != nil && c.tasks.Context().Err() == nil && len(c.roster.view().Peers()) == 0 {
			c.aloneWarning.Do(func() { c.config.Logger.Warn("no other node has answered; this one runs alone", "error", r.failure) })
		}
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.refusal
}

// resolve contacts each address of a seed. Memberlist could resolve the name itself, but it would try the addresses
// one by one, including members, and would hide a refusal.
func (r *round) resolve(seed string) {
	host, port, err := net.SplitHostPort(seed)
	hosts := []string{host}
	if _, notIP := netip.ParseAddr(host); err == nil && notIP != nil {
		ctx, cancel := context.WithTimeout(r.tasks.Context(), lookupTimeout)
		defer cancel()
		hosts, err = r.config.Lookup(ctx, host)
	}
	if err != nil {
		r.note(err)
		return
	}
	for _, host := range hosts {
		if address := net.JoinHostPort(host, port); address != r.address && !r.roster.isAt(address) {
			r.pending.Go(func() {
				_, err := r.list.Join([]string{address})
				r.note(err)
			})
		}
	}
}

func (r *round) note(err error) {
	if err == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// Memberlist keeps only the text of a delegate's error, in a list of several lines.
	text := strings.Join(strings.Fields(err.Error()), " ")
	if _, reason, refused := strings.Cut(text, ErrMismatch.Error()); refused {
		r.refusal = fmt.Errorf("a seed is %w%s", ErrMismatch, reason)
	} else {
		r.failure = errors.New(strings.TrimPrefix(text, "1 error occurred: * "))
	}
}
