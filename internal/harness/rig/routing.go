package rig

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Tagged adds 1 to a counter, with the tag as its request id too.
func (s *Service) Tagged(id, tag string) domain.Request {
	return s.Add.To(id, Step{By: 1, Tag: tag}).WithRequestID(tag)
}

// RequireDecidedBy fails the test unless exactly the given nodes ran decide for the tag, in that order.
func (s *Service) RequireDecidedBy(tag string, nodes ...*Node) {
	s.T.Helper()
	var names []string
	for _, n := range nodes {
		names = append(names, n.Name)
	}
	if deciders := s.Deciders(tag); !slices.Equal(deciders, names) {
		s.T.Fatalf("%q was decided by %v, not by %v", tag, deciders, names)
	}
}

// RankedFor returns counters in different partitions, for which the live nodes rank as given.
func (s *Service) RankedFor(count int, order ...*Node) []string {
	taken := map[int]bool{}
	return s.IDs(count, func(id string) bool {
		defer func() { taken[s.Partition(id)] = true }()
		return !taken[s.Partition(id)] && slices.Equal(order, s.Order(id, s.Live()...)[:len(order)])
	})
}

// ThreeRanks is [Service.Roles] for three nodes.
func (s *Service) ThreeRanks() (id string, owner, next, last *Node) {
	id, order := s.Roles()
	return id, order[0], order[1], order[2]
}

// SendInBackground returns a function that waits for the result.
func (s *Service) SendInBackground(entry *Node, request domain.Request) func() (domain.Result, error) {
	ctx := s.Within(Patience)
	return Go(func() (domain.Result, error) { return entry.Send(ctx, request) })
}

// HoldInDecide returns once a node is stuck deciding the tag. Finish lets it go
// on, and fails the test unless its sender gets a success.
func (s *Service) HoldInDecide(entry *Node, id, tag string) (finish func()) {
	s.T.Helper()
	release := s.Hold(tag)
	result := s.SendInBackground(entry, s.Tagged(id, tag))
	s.AwaitDecision(tag)
	return func() {
		s.T.Helper()
		release()
		if _, err := result(); err != nil {
			s.T.Fatalf("%s: %v", tag, err)
		}
	}
}

// Post sends JSON to the node's public port.
func (n *Node) Post(ctx context.Context, path, body string, header http.Header) (status int, answer string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+n.Addresses().Public+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	request.Header.Set("Content-Type", "application/json")
	for name := range header {
		request.Header.Set(name, header.Get(name))
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

// WithIdleSaga adds the saga "audit", which calls nothing and saves its progress only when it stops.
func WithIdleSaga(config *troupe.Config) {
	config.Sagas = []*saga.Saga{saga.New("bank", "audit",
		saga.On(NewCounter("bank").Added, func(context.Context, *saga.Run, Step) error { return nil }))}
	config.Subscriptions.SaveInterval = time.Hour
}
