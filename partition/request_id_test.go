package partition_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestEveryOutcomeOfARequestIDIsFinal(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	s.Nodes[0].Must(s.Add.To("c", rig.Step{By: 5}))
	cases := map[string]struct {
		request domain.Request
		want    error
		version int64
	}{
		"no-op":     {s.Add.To("c", rig.Step{Tag: "no-op"}), nil, 1},
		"rejection": {s.Add.To("c", rig.Step{By: -9, Tag: "rejection"}), s.ErrNegative, 1},
		"mismatch":  {s.Add.To("c", rig.Step{By: 1}).Expecting(2), domain.ErrVersionMismatch, 1},
		"exists":    {s.Open.To("c", rig.Step{By: 1}), domain.ErrExists, 1},
		"not found": {s.Bump.To("later", rig.Step{By: 1}), domain.ErrNotFound, 0},
	}
	firsts := map[string]error{}
	send := func(n *rig.Node, duplicate bool) {
		for name, c := range cases {
			result, err := n.Send(t.Context(), c.request.WithRequestID(name))
			require.ErrorIs(t, err, c.want, name)
			assert.Equal(t, duplicate, result.Duplicate, name)
			assert.Equal(t, c.version, result.Version, name)
			if duplicate {
				assert.Equal(t, firsts[name], err, name)
			}
			firsts[name] = err
		}
	}
	send(s.Nodes[0], false)

	// Now each would succeed, or at least meet another state.
	s.Nodes[0].Must(s.Add.To("c", rig.Step{By: 100}))
	s.Nodes[0].Must(s.Add.To("later", rig.Step{By: 100}))
	stored := s.Stored(s.Store)
	for _, n := range append(s.Live(), s.Start(rig.Alone)) { // the last has nothing in memory
		send(n, true)
	}
	assert.Equal(t, stored, s.Stored(s.Store))
	assert.Len(t, s.Deciders("rejection"), 1)
	assert.Len(t, s.Deciders("no-op"), 1)
}

func TestOnlyACommitIsStoredWithoutARequestID(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, nil)
	n := s.Nodes[0]
	_, err := n.Send(t.Context(), s.Add.To("c", rig.Step{By: -1}))
	require.ErrorIs(t, err, s.ErrNegative)
	n.Must(s.Add.To("c", rig.Step{}))
	assert.Zero(t, s.Stored(s.Store))

	// The id that the result names is as good as one of the client's own.
	first := n.Must(s.Add.To("c", rig.Step{By: 1}))
	assert.True(t, n.Must(s.Add.To("c", rig.Step{By: 1}).WithRequestID(first.RequestID)).Duplicate)
	assert.EqualValues(t, 1, n.Total("c"))
}

func TestARequestIDServesOneCommandAndBodyPerAggregate(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	s.Nodes[0].Must(s.Add.To("c", rig.Step{By: 1}).WithRequestID("r"))
	for _, n := range s.Nodes {
		for _, reused := range []domain.Request{s.Add.To("c", rig.Step{By: 2}), s.Bump.To("c", rig.Step{By: 1})} {
			_, err := n.Send(t.Context(), reused.WithRequestID("r"))
			require.ErrorIs(t, err, domain.ErrRequestIDReused)
		}
	}
	assert.Len(t, s.Log("c"), 1)
	assert.False(t, s.Nodes[0].Must(s.Add.To("other", rig.Step{By: 2}).WithRequestID("r")).Duplicate)
	assert.False(t, s.Nodes[0].Must(s.Add.To("c", rig.Step{By: 2}).WithRequestID("r").ForTenant("t2")).Duplicate)
}

func TestConcurrentRepeatsAreDecidedOnce(t *testing.T) {
	t.Parallel()
	// The small cache makes the filter of request ids overflow, so that each is looked up.
	for name, cache := range map[string]int64{"in memory": 0, "in the store": 512} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := rig.New(t).Service("bank", 3, func(c *troupe.Config) { c.Limits.CacheBytes = cache })
			const requests, senders = 100, 6
			versions := make([][requests]int64, senders)
			var sending sync.WaitGroup
			for sender := range senders {
				for i := range requests {
					sending.Go(func() {
						result, err := s.Nodes[sender%3].Send(t.Context(), s.Add.To("c", rig.Step{By: 1, Tag: "x"}).WithRequestID(fmt.Sprint(i)))
						assert.NoError(t, err)
						versions[sender][i] = result.Version
					})
				}
			}
			sending.Wait()
			assert.Len(t, s.Deciders("x"), requests)
			assert.Len(t, s.Log("c"), requests)
			for _, seen := range versions {
				assert.Equal(t, versions[0], seen)
			}
		})
	}
}

func TestACreateWithoutAnIDDerivesItFromTheRequestID(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	open := s.Open.With(rig.Step{By: 1})
	first := s.Nodes[0].Must(open.WithRequestID("r"))
	assert.Equal(t, "d8cf1d16601d7af7b7249ab96143cc95", first.Ref.ID, "derived ids are part of the stored format")
	for _, n := range s.Nodes {
		again := n.Must(open.WithRequestID("r"))
		assert.Equal(t, first.Ref, again.Ref)
		assert.True(t, again.Duplicate)
	}
	assert.NotEqual(t, s.Nodes[0].Must(open).Ref, s.Nodes[0].Must(open).Ref)
	assert.Equal(t, 3, s.Stored(s.Store))
}

func TestAnExpectedVersionLetsOneOfManyThrough(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	for version := range int64(3) {
		var waits []func() (domain.Result, error)
		for i := range 9 {
			waits = append(waits, rig.Go(func() (domain.Result, error) {
				return s.Nodes[i%3].Send(t.Context(), s.Add.To("c", rig.Step{By: 1}).Expecting(version))
			}))
		}
		for _, wait := range waits {
			if result, err := wait(); !errors.Is(err, domain.ErrVersionMismatch) {
				require.NoError(t, err)
				assert.Equal(t, version+1, result.Version)
			}
		}
		assert.Equal(t, version+1, s.Nodes[0].Total("c"))
	}
}

func TestABadRequestIsRefusedWithItsCauseAndStoresNothing(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	step := rig.Step{By: 1}
	for cause, request := range map[string]domain.Request{
		"not made by a declared command": {},
		"is blank":                       s.Bump.With(step),
		"contains '/'":                   s.Add.To("a/b", step),
		"is padded":                      s.Add.To(" a", step),
		"tenant id":                      s.Add.To("c", step).ForTenant("a\x00"),
		"reserved":                       s.Add.To("c", step).WithRequestID("wow:1"),
		"1 to 256 characters":            s.Add.To("c", step).WithRequestID(strings.Repeat("r", 257)),
		"invalid UTF-8":                  s.Add.To("c", rig.Step{Text: "\xff"}),
		`\u0000`:                         s.Add.To("c", rig.Step{Text: "\x00"}),
		"the limit is":                   s.Add.To("c", rig.Step{Text: strings.Repeat("x", 1<<20)}),
		"is blank or no string":          s.Credit.With(rig.Named{Step: step}),
		"unknown property":               domain.NewCommand[rig.Named](s.Kind, "add").To("c", rig.Named{}).WaitFor(domain.Accepted()),
		"names another aggregate":        s.Credit.To("c", rig.Named{Name: "d"}),
	} {
		for _, n := range s.Nodes {
			_, err := n.Send(t.Context(), request)
			require.ErrorIs(t, err, domain.ErrMalformed, cause)
			require.ErrorContains(t, err, cause)
		}
	}
	_, err := s.Nodes[0].Send(t.Context(), rig.NewCounter("other").Add.To("c", step))
	require.ErrorIs(t, err, domain.ErrUnhandled)
	assert.Zero(t, s.Stored(s.Store))
}
