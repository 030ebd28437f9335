package load

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/remote/wire"
)

// grace is how much longer than its timeout an answer over HTTP may take.
const grace = 2 * time.Second

// streamed is the wait that is asked for as an event stream.
const streamed = "accepted > handled(diarist) > committed(bank)"

var waits = [...]string{"handled(diarist)", "handled(tallies)", streamed}

// Manner is how an attempt over HTTP went.
type Manner string

// The manners that a [Web] counts.
const (
	Waited    Manner = "waits that were met"
	Parked    Manner = "waits that ended at a parked account"
	Abandoned Manner = "event streams that were abandoned"
)

// Web is a cluster to which half of the plain changes go over HTTP, with a wait.
type Web struct {
	Cluster
	address func(node int) string
	client  http.Client

	mu     sync.Mutex
	counts map[Manner]int
}

// NewWeb wraps a cluster whose nodes have their public ports at the given addresses.
func NewWeb(cluster Cluster, address func(node int) string) *Web {
	return &Web{
		Cluster: cluster, address: address, client: http.Client{Transport: new(http.Transport)},
		counts: map[Manner]int{Waited: 0, Parked: 0, Abandoned: 0},
	}
}

// Counts says how often each manner has come.
func (w *Web) Counts() map[Manner]int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.counts)
}

func (w *Web) count(manner Manner) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.counts[manner]++
}

// Ask implements [Cluster].
func (w *Web) Ask(node int, account string, request bank.Request, timeout time.Duration) bank.Answer {
	way := rand.IntN(2 * len(waits)) //nolint:gosec // nothing is secret
	if way >= len(waits) || !repeatable(request) || request.Expecting {
		return w.Cluster.Ask(node, account, request, timeout)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout+grace)
	defer cancel()
	body, _ := json.Marshal(request.Change) // two numbers
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprintf("http://%s/bank/account/%s/change", w.address(node), account), bytes.NewReader(body))
	if err != nil {
		return bank.Answer{Outcome: bank.Outcome{Code: err.Error()}}
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set(wire.HeaderRequestID, request.Op.String())
	post.Header.Set(wire.HeaderWaitTimeout, wire.FormatWaitTimeout(timeout))
	post.Header.Set(wire.HeaderWait, waits[way])
	if waits[way] == streamed {
		post.Header.Set("Accept", "text/event-stream")
	}
	response, err := w.client.Do(post)
	if err != nil {
		return bank.Failure(domain.ErrUnknown)
	}
	defer response.Body.Close()
	if waits[way] == streamed && response.StatusCode == http.StatusOK {
		return w.abandon(response)
	}
	return w.read(response)
}

// abandon hangs up on a stream at its first line.
func (w *Web) abandon(response *http.Response) bank.Answer {
	if bufio.NewScanner(response.Body).Scan() {
		w.count(Abandoned)
	}
	return bank.Failure(domain.ErrUnknown)
}

// read decodes a result, or a problem with a result in it.
func (w *Web) read(response *http.Response) bank.Answer {
	var body struct {
		bank.Answer
		Result *bank.Answer
	}
	if body.Result = &body.Answer; json.NewDecoder(response.Body).Decode(&body) != nil {
		return bank.Failure(domain.ErrUnknown)
	}
	switch {
	case response.StatusCode == http.StatusOK:
		w.count(Waited)
	case body.Code == domain.ErrParked.Error():
		w.count(Parked)
	default:
		body.Code = cmp.Or(body.Code, response.Status)
	}
	return body.Answer
}
