package troupe_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/rig"
	"github.com/troupe/troupe/saga"
)

// tagged adds 1 to a counter, with the tag as its request id too.
func tagged(s *rig.Service, id, tag string) domain.Request {
	return s.Add.To(id, rig.Step{By: 1, Tag: tag}).WithRequestID(tag)
}

// requireDecidedBy requires that exactly the given nodes ran decide for the tag.
func requireDecidedBy(s *rig.Service, tag string, nodes ...*rig.Node) {
	s.T.Helper()
	var names []string
	for _, n := range nodes {
		names = append(names, n.Name)
	}
	require.Equal(s.T, names, s.Deciders(tag), "the nodes that decided %q", tag)
}

// rankedFor returns counters in different partitions, for which the live nodes rank as given.
func rankedFor(s *rig.Service, count int, order ...*rig.Node) []string {
	taken := map[int]bool{}
	return s.IDs(count, func(id string) bool {
		defer func() { taken[s.Partition(id)] = true }()
		return !taken[s.Partition(id)] && slices.Equal(order, s.Order(id, s.Live()...)[:len(order)])
	})
}

// threeRanks returns a counter's id, and the three nodes in their order for it.
func threeRanks(s *rig.Service) (id string, owner, next, last *rig.Node) {
	id, order := s.Roles()
	return id, order[0], order[1], order[2]
}

// sendInBackground returns a function that waits for the result.
func sendInBackground(s *rig.Service, entry *rig.Node, request domain.Request) func() (domain.Result, error) {
	ctx := s.Within(rig.Patience)
	return rig.Go(func() (domain.Result, error) { return entry.Send(ctx, request) })
}

// holdInDecide returns once a node is stuck deciding the tag. Finish lets it go
// on, and requires that its sender gets a success.
func holdInDecide(s *rig.Service, entry *rig.Node, id, tag string) (finish func()) {
	s.T.Helper()
	release := s.Hold(tag)
	result := sendInBackground(s, entry, tagged(s, id, tag))
	s.AwaitDecision(tag)
	return func() {
		s.T.Helper()
		release()
		_, err := result()
		require.NoError(s.T, err)
	}
}

// awaitLoss returns once the node's channel knows that a peer is gone. A forward
// that is written before then is rightly unknown.
func awaitLoss(s *rig.Service, n *rig.Node, gone string) {
	s.T.Helper()
	s.Await(n.Name+" to lose "+gone, func() bool { return len(s.Logs("lost its connection", "node="+n.Name, "peer="+gone+" ")) > 0 })
}

// openChannels returns once each node's channels are usable.
func openChannels(s *rig.Service) {
	for _, owner := range s.Live() {
		id := rankedFor(s, 1, owner)[0]
		for _, entry := range s.Live() {
			entry.Must(s.Add.To(id, rig.Step{})) // a no-op, which stores nothing
		}
	}
}

// postPublic posts to a node's public port.
func postPublic(ctx context.Context, n *rig.Node, path, body string, header http.Header) (status int, answer string, err error) {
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

// withIdleSaga adds the saga "audit", which calls nothing and saves its progress only when it stops.
func withIdleSaga(config *troupe.Config) {
	config.Sagas = []*saga.Saga{saga.New("bank", "audit",
		saga.On(rig.NewCounter("bank").Added, func(context.Context, *saga.Run, rig.Step) error { return nil }))}
	config.Subscriptions.SaveInterval = time.Hour
}
