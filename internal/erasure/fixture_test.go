package erasure_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/crm"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	marker    = "ann@marker.example"
	bystander = "bob@bystander.example"
	// aWhile is far longer than an erasure takes that waits for nothing.
	aWhile = 2 * time.Second
)

var ann = crm.Customer.Ref("ann")

// service is the service crm in virtual time, on a store that can fail over.
type service struct {
	*testing.T
	store *lossy.Store

	mu sync.Mutex
	// refusing makes payouts fail, and paid lists the others.
	refusing bool
	paid     []string
}

func test(t *testing.T, run func(s *service)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { run(&service{T: t, store: lossy.New(4)}) })
}

func (s *service) pay(p crm.Person) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusing {
		return errors.New("the bank refuses")
	}
	s.paid = append(s.paid, p.Email)
	return nil
}

func (s *service) refuse(refusing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusing = refusing
}

func (s *service) payees() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.paid)
}

type node struct {
	*troupe.Node
	*service
}

func (s *service) start(changes ...func(*troupe.Config)) node {
	s.Helper()
	config := troupe.Config{Store: s.store, Logger: slog.New(slog.DiscardHandler)}
	crm.Configure(&config, s.pay)
	for _, change := range changes {
		change(&config)
	}
	started, err := troupe.Start(s.Context(), config)
	require.NoError(s, err)
	n := node{started, s}
	s.Cleanup(n.crash)
	return n
}

func (n node) crash() {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	_ = n.Stop(ended) // it reports all that was cut short
}

func (n node) must(request domain.Request) domain.Result {
	n.Helper()
	result, err := n.Send(n.Context(), request)
	require.NoError(n, err)
	return result
}

// fill gets an address into events, a reply, a rejection, a snapshot, a timer, a step, an ending, a row and an index.
func (n node) fill(ref domain.Ref, email string) {
	n.Helper()
	p := crm.Person{Email: email, Amount: 5}
	n.must(crm.Register.To(ref.ID, p).ForTenant(ref.Tenant).WithRequestID("first"))
	_, err := n.Send(n.Context(), crm.Register.To(ref.ID, p).ForTenant(ref.Tenant).WithRequestID("second"))
	require.ErrorIs(n, err, crm.ErrKnown)
	for range 3 {
		n.must(crm.Pay.To(ref.ID, p).ForTenant(ref.Tenant))
	}
	time.Sleep(100 * time.Millisecond)
}

func (n node) erase(action domain.ErasureAction, ref domain.Ref) domain.ErasureStatus {
	n.Helper()
	status, err := n.Erase(n.Context(), domain.ErasureRequest{Action: action, Ref: ref})
	require.NoError(n, err)
	return status
}

func (n node) await(ref domain.Ref) domain.ErasureStatus {
	n.Helper()
	ctx, cancel := context.WithTimeout(n.Context(), 20*time.Second)
	defer cancel()
	status, err := n.AwaitErasure(ctx, ref)
	require.NoError(n, err, "%+v", status)
	return status
}

// until lets virtual time pass until a condition holds.
func (s *service) until(what string, holds func() bool) {
	s.Helper()
	require.Eventually(s, holds, 5*time.Minute, 100*time.Millisecond, what)
}

// waits returns what an erasure is still waiting for after a while.
func (n node) waits(ref domain.Ref) (all []string) {
	n.Helper()
	time.Sleep(aWhile)
	status, err := n.Erasure(n.Context(), ref)
	require.NoError(n, err)
	for _, wait := range status.WaitsFor {
		all = append(all, wait.String())
	}
	return all
}

// holding lists the sorts of record and cell in which a text is.
func (s *service) holding(text string) (places []string) {
	s.Helper()
	note := func(place string, parts ...[]byte) {
		if bytes.Contains(bytes.Join(parts, nil), []byte(text)) && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	for partition := range s.store.Info().Partitions {
		for after, more := uint64(0), true; more; {
			tail, err := store.ReadTail(s.Context(), s.store, store.Span{Partition: partition, After: after, Limit: 4096})
			require.NoError(s, err)
			for _, r := range tail.Records {
				note("record", r.Origin, r.Rejection, r.Reply, fmt.Appendf(nil, "%s", r.Events))
			}
			after, more = after+uint64(len(tail.Records)), len(tail.Records) > 0
		}
	}
	for cells, err := range store.CellPages(s.Context(), s.store, store.Range{Limit: 4096}) {
		require.NoError(s, err)
		for _, cell := range cells {
			space, _, _ := bytes.Cut([]byte(cell.Key), []byte("/"))
			note(string(space), []byte(cell.Key), cell.Value)
		}
	}
	return places
}
