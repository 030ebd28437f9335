package attempt

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// avoidance is how long an instance is tried last after it has timed out, and briefAvoidance after it has
	// refused a connection.
	avoidance, briefAvoidance = 30 * time.Second, time.Second
	// While an attempt is overdue, each instance that has not answered for that long gets a health check. One that
	// does not respond within checkTimeout is frozen or unreachable.
	overdue      = 500 * time.Millisecond
	checkTimeout = 1500 * time.Millisecond
)

var errFrozen = errors.New("the instance shows no life")

// Pool spreads attempts over the instances of one service, and tells a frozen
// instance from a slow command. It is safe for concurrent use.
type Pool struct {
	sender *Sender
	// members is the pool's own, since a channel must stay in its synctest bubble.
	members sync.Pool

	mu        sync.Mutex
	turn      int
	instances map[string]*instance // by base URL
}

type instance struct {
	url               string
	heard, avoidUntil time.Time
	checking          bool
	open              map[*context.CancelCauseFunc]struct{} // the requests under way

	// commands counts those under way, in batches or not.
	commands int
	// offers says that the last answer to a command has offered batches.
	offers       bool
	noBatchUntil time.Time
	latest       *batch // nil once it is sealed
}

func (i *instance) avoided() bool { return isAhead(i.avoidUntil) }

func isAhead(t time.Time) bool { return !t.IsZero() && time.Until(t) > 0 }

// NewPool returns a pool that learns of its instances from [Pool.Order].
func (s *Sender) NewPool() *Pool { return &Pool{sender: s, instances: map[string]*instance{}} }

// Order returns the order in which to try the instances. It rotates them with each call, and puts the avoided ones
// last.
func (p *Pool) Order(urls []string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var first, last []string
	for _, url := range urls {
		if url = strings.TrimRight(url, "/"); p.instance(url).avoided() {
			last = append(last, url)
		} else {
			first = append(first, url)
		}
	}
	// Each group rotates separately. Otherwise the neighbour of an avoided instance would get a double share.
	order := make([]string, 0, len(urls))
	for _, group := range [][]string{first, last} {
		for i := range group {
			order = append(order, group[(p.turn+i)%len(group)])
		}
	}
	p.turn++
	if len(p.instances) > len(order) {
		maps.DeleteFunc(p.instances, func(url string, i *instance) bool {
			return len(i.open) == 0 && i.commands == 0 && !slices.Contains(order, url)
		})
	}
	return order
}

// Next returns the instance to try after one that failed. It picks a different one, unless all others are avoided.
func (p *Pool) Next(urls []string, failed string) string {
	if len(urls) == 1 {
		return urls[0]
	}
	order := p.Order(urls)
	p.mu.Lock()
	defer p.mu.Unlock()
	if order[0] == failed && len(order) > 1 && p.instance(failed).avoided() == p.instance(order[1]).avoided() {
		return order[1]
	}
	return order[0]
}

func (p *Pool) instance(url string) *instance {
	if p.instances[url] == nil {
		p.instances[url] = &instance{url: url, open: map[*context.CancelCauseFunc]struct{}{}}
	}
	return p.instances[url]
}

// Send is [Sender.Send], but gives up early on a frozen instance if there is another.
// A command joins a batch if the instance has offered that, and has others under way.
func (p *Pool) Send(ctx context.Context, url string, r *Request, timeout time.Duration) (answer Answer, err *domain.Error) {
	p.mu.Lock()
	to, mayBatch := p.instance(url), r.command && p.sender.batches
	batched := mayBatch && to.offers && to.commands >= maxAlone && !isAhead(to.noBatchUntil)
	to.commands++
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if to.commands--; mayBatch && !batched && err == nil {
			to.offers = answer.Header.Get(wire.HeaderBatch) == wire.BatchFormat
		}
	}()

	if batched {
		start := time.Now()
		if answer, err, batched = p.sendInBatch(ctx, to, r, timeout); batched {
			return answer, err
		}
		timeout -= time.Since(start)
	}
	err = p.attempt(ctx, to, timeout, func(ctx context.Context) (err *domain.Error) {
		answer, err = p.sender.Send(ctx, url, r, timeout)
		return err
	})
	return answer, err
}

// attempt watches over one request, and learns from how it ends.
func (p *Pool) attempt(ctx context.Context, to *instance, timeout time.Duration, send func(context.Context) *domain.Error) *domain.Error {
	attempt, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	p.mu.Lock()
	to.open[&cancel] = struct{}{}
	several := len(p.instances) > 1
	p.mu.Unlock()
	if several {
		defer time.AfterFunc(overdue, func() { p.watch(attempt) }).Stop()
	}

	start := time.Now()
	err := send(attempt)
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(to.open, &cancel)
	switch now := time.Now(); {
	case err == nil:
		to.heard = now
	case ctx.Err() != nil:
	case now.Sub(start) >= timeout, err.Is(domain.ErrPeerUnavailable) && now.Sub(start) >= p.sender.connectTimeout:
		to.avoidUntil = now.Add(avoidance)
	case err.Is(domain.ErrPeerUnavailable):
		to.avoidUntil = now.Add(briefAvoidance)
	}
	if err != nil && errors.Is(context.Cause(attempt), errFrozen) {
		err = err.WithCause(errFrozen) // otherwise it would look like the caller's own cancellation
	}
	return err
}

// avoid is for an instance that has left a command unanswered for its whole timeout.
func (p *Pool) avoid(i *instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i.avoidUntil = time.Now().Add(avoidance)
}

// watch checks the health of all instances until an overdue attempt ends. The attempt's own instance may just be
// waiting for a frozen peer, and the retry must not go to that peer.
func (p *Pool) watch(attempt context.Context) {
	for ok := true; ok; ok = async.Sleep(attempt, overdue/5) {
		p.mu.Lock()
		for url, i := range p.instances {
			if !i.checking && time.Since(i.heard) >= overdue {
				i.checking = p.sender.checks.Go(func(ctx context.Context) { p.check(ctx, url, i) })
			}
		}
		p.mu.Unlock()
	}
}

// check counts any answer as a sign of life. A refused connection counts too, because a stopping node closes its
// port before it has answered all its requests.
func (p *Pool) check(ctx context.Context, url string, i *instance) {
	start := time.Now()
	_, err := p.sender.Send(ctx, url, &Request{Method: http.MethodGet, Target: wire.PathHealth, Header: http.Header{}}, checkTimeout)
	p.mu.Lock()
	defer p.mu.Unlock()
	i.checking = false
	if err == nil || time.Since(start) < min(checkTimeout, p.sender.connectTimeout) || i.heard.After(start) {
		i.heard = time.Now()
		return
	}
	i.avoidUntil = time.Now().Add(avoidance)
	for _, other := range p.instances {
		if !other.avoided() && other.heard.After(start.Add(-overdue)) { // if none is healthy, the fault may be on our side
			for cancel := range i.open {
				(*cancel)(errFrozen)
			}
			return
		}
	}
}
