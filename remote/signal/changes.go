package signal

import (
	"context"
	"crypto/tls"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/internal/live"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

const fetchTimeout = live.FetchWait + 2*time.Second

// Fetcher asks other nodes which keys they have written, for this node's watches.
type Fetcher struct {
	service, scheme string
	sender          *attempt.Sender
}

// NewFetcher returns a fetcher that asks in the name of a service, over TLS if secure is set.
func NewFetcher(service string, secure *tls.Config) *Fetcher {
	return &Fetcher{service, attempt.Scheme(secure), attempt.NewSender(nil, secure, fetchTimeout, 1)}
}

// Fetch returns what [live.Publisher.Serve] gives on the node with the internal port at address.
func (f *Fetcher) Fetch(ctx context.Context, address string, fetch live.Fetch) (changes []live.Change, _ error) {
	body, err := json.Marshal(fetch)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Content-Type": {wire.TypeJSON}, wire.HeaderService: {f.service}}
	request := &attempt.Request{Method: http.MethodPost, Target: wire.PathChanges, Header: header, Body: body}
	answer, failure := f.sender.Send(ctx, f.scheme+"://"+address, request, fetchTimeout)
	if failure == nil && answer.Status != http.StatusOK {
		failure = wire.ReadProblem(answer.Status, answer.Header, answer.Body).Err
	}
	if failure != nil {
		return nil, failure
	}
	if err := json.Unmarshal(answer.Body, &changes); err != nil {
		return nil, err
	}
	return changes, nil
}

// Close drops the fetcher's idle connections.
func (f *Fetcher) Close() { f.sender.Close() }
