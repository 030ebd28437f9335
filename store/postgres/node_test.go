package postgres_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

var counter = rig.NewCounter("bank")

// service has no node yet.
func service(t *testing.T, s store.Store, projections ...saga.AnyProjection) *rig.Service {
	bank := rig.New(t).Service("bank", 0, func(c *troupe.Config) {
		rig.Portless(c) // so each node takes itself for the owner of everything
		c.Projections = projections
		c.Subscriptions = saga.Policy{Pause: time.Millisecond, SaveInterval: 10 * time.Millisecond, ProbeInterval: 10 * time.Millisecond}
	})
	bank.Store = s
	return bank
}

func add(id string, by int64, requestID string) domain.Request {
	return counter.Add.To(id, rig.Step{By: by, Tag: requestID}).WithRequestID(requestID)
}

// insist repeats a request as a client should.
func insist(t *testing.T, node *rig.Node, request domain.Request) (domain.Result, error) {
	for {
		result, err := node.Send(t.Context(), request)
		if refusal, ok := errors.AsType[*domain.Error](err); !ok || !refusal.Retryable() || t.Context().Err() != nil {
			return result, err
		}
	}
}

func TestCommitWhoseAnswerIsLostIsUnknownAndFoundByItsRepeat(t *testing.T) {
	url := pgtest.Database(t)
	link := newLink(t, url)
	bank := service(t, open(t, link.url))
	node := bank.Start(nil)
	node.Must(add("a", 1, "first"))
	held, release := holdCommit(t, url, "troupe", "troupe.field(NEW.fields, 5) = 'lost'")

	answer := rig.Go(func() (domain.Result, error) { return node.Send(t.Context(), add("a", 10, "lost")) })
	rig.Receive(t, held, "the commit")
	link.cutClients()
	_, err := answer()
	release()

	require.ErrorIs(t, err, domain.ErrUnknown)
	result, err := insist(t, node, add("a", 10, "lost"))
	require.NoError(t, err)
	require.True(t, result.Duplicate)
	require.EqualValues(t, 11, node.Total("a"))
	require.Len(t, bank.Log("a"), 2)
}

func TestNodeOutlivesItsDatabase(t *testing.T) {
	server := pgtest.Own(t)
	bank := service(t, open(t, server.URL()))
	node := bank.Start(nil)
	node.Must(add("warm", 1, "before"))

	require.NoError(t, server.Crash())
	for _, id := range []string{"warm", "cold", "warm"} {
		_, err := node.Send(t.Context(), add(id, 10, "during"))
		require.True(t, errors.Is(err, domain.ErrStorageUnavailable) || errors.Is(err, domain.ErrUnknown), "%v", err)
		require.NotContains(t, err.Error(), "127.0.0.1")
	}
	_, err := troupe.State(t.Context(), node.Node, node.Aggregate, "warm")
	require.ErrorIs(t, err, domain.ErrStorageUnavailable)
	require.NoError(t, server.Resume(t.Context()))

	result, err := insist(t, node, add("warm", 10, "during"))
	require.NoError(t, err)
	require.EqualValues(t, 2, result.Version)
	require.EqualValues(t, 11, node.Total("warm"))
}

var sums = saga.NewProjection("bank", "sums", saga.Project(counter.Added, func(rows *saga.Rows[rig.Count], step rig.Step) error {
	rows.Update("all", func(sum *rig.Count) { sum.Total += step.By })
	return nil
}))

// A reader that followed a sequence would pass the held commit, and never come back for it.
func TestProjectionMissesNoCommitThatEndsLate(t *testing.T) {
	url := pgtest.Database(t)
	bank := service(t, open(t, url), sums)
	slow, quick, behind := bank.Start(nil), bank.Start(nil), bank.Start(nil)
	handled := func(request domain.Request) domain.Request { return request.WaitFor(domain.Handled("bank", "sums")) }
	neighbour := bank.IDs(1, func(id string) bool { return bank.Partition(id) == bank.Partition("late") })[0]
	held, release := holdCommit(t, url, "troupe", "troupe.field(NEW.fields, 4) = 'late'")

	late := rig.Go(func() (domain.Result, error) { return insist(t, slow, handled(add("late", 1000, "late"))) })
	rig.Receive(t, held, "the commit")
	next := rig.Go(func() (domain.Result, error) { return insist(t, behind, handled(add(neighbour, 100, "next"))) })
	bank.AwaitDecision("next")
	for _, id := range bank.IDs(20, func(id string) bool { return bank.Partition(id) != bank.Partition("late") }) {
		quick.Must(handled(add(id, 1, "overtaking")))
	}
	sum := func() int64 {
		row, _, err := troupe.View(quick.Node, sums).Get(t.Context(), "all")
		require.NoError(t, err)
		return row.Total
	}
	require.EqualValues(t, 20, sum())
	release()

	for _, answer := range []func() (domain.Result, error){late, next} {
		_, err := answer()
		require.NoError(t, err)
	}
	require.EqualValues(t, 1120, sum())
}

func TestEscapedNULSpoilsNoBatchAndFaresAsInAnyStore(t *testing.T) {
	outcomes := map[string][]string{}
	for name, s := range map[string]store.Store{"postgres": open(t, pgtest.Database(t)), "memory": memory.New()} {
		bank := service(t, s)
		node, texts := bank.Start(nil), make([]string, 200)
		var senders errgroup.Group
		for i := range texts {
			if texts[i] = "plain"; i%20 == 0 {
				texts[i] = "odd\x00"
			}
			senders.Go(func() error {
				_, err := node.Send(t.Context(), counter.Add.To(fmt.Sprint(i), rig.Step{Text: texts[i]}))
				if texts[i] != "plain" && errors.Is(err, domain.ErrMalformed) {
					texts[i], err = "refused", nil
				}
				return err
			})
		}
		require.NoError(t, senders.Wait())

		fresh := bank.Start(nil)
		for i, text := range texts {
			if state, err := troupe.State(t.Context(), fresh.Node, fresh.Aggregate, fmt.Sprint(i)); text != "refused" {
				require.NoError(t, err)
				require.Equal(t, text, state.Value.Text)
			}
		}
		outcomes[name] = texts
	}
	require.Equal(t, outcomes["memory"], outcomes["postgres"])
}
