package cluster

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNodesFindEachOtherThroughOneSeed(t *testing.T) {
	r := newRig(t, quickProbes)
	a := r.start("a")
	require.Equal(t, []string{"a"}, a.members(), "the first view comes before Join returns")
	b := r.start("b", seeds(a))
	r.agree(a, b, r.start("c", seeds(b)))
}

func TestLeaveNeedsNoFailureDetection(t *testing.T) {
	r := newRig(t, noProbes)
	a, b, c := r.three()
	c.Leave()
	r.agree(a, b)
}

func TestLeaveAfterCloseDoesNothing(t *testing.T) {
	a := newRig(t, noProbes).start("a")
	require.NoError(t, a.Close())
	require.NotPanics(t, a.Leave)
}

func TestDeadNodeIsDropped(t *testing.T) {
	r := newRig(t, quickProbes)
	a, b, c := r.three()
	require.NoError(t, a.Close())
	r.agree(b, c)
}

func TestSeedsMayBeDownOrTheNodeItself(t *testing.T) {
	r := newRig(t, quickProbes)
	first, second := r.start("first"), r.start("second")
	require.NoError(t, first.Close())
	require.NoError(t, second.Close())

	a := r.start("a", at(first), seeds(first, second))
	r.agree(a)
	r.agree(a, r.start("b", at(second)))
}

func TestSeedNameStandsForAllItsAddressesAndIsLookedUpAgain(t *testing.T) {
	r := newRig(t, quickProbes)
	a, b := r.start("a"), r.start("b")
	var known atomic.Bool
	c := r.start("c", func(c *Config) {
		host := c.Bind.Addr().String()
		for _, n := range []*node{a, b} {
			c.Seeds = append(c.Seeds, strings.Replace(n.Address(), host, "shop.invalid", 1))
		}
		c.Lookup = func(_ context.Context, name string) ([]string, error) {
			if name != "shop.invalid" || !known.Load() {
				return nil, errors.New("no such host")
			}
			return []string{c.Bind.Addr().Next().String(), host}, nil // nobody is at the first
		}
	})
	r.agree(c)
	known.Store(true)
	r.agree(a, b, c)
}

func TestOthersAreToldTheAdvertisedAddress(t *testing.T) {
	r := newRig(t, noProbes)
	a, gone := r.start("a"), r.start("gone")
	require.NoError(t, gone.Close())
	b := r.start("b", seeds(a), func(c *Config) { c.Advertise = netip.MustParseAddrPort(gone.Address()) })
	r.agree(a, b)
	assert.True(t, a.roster.isAt(gone.Address()))
	assert.False(t, a.roster.isAt(b.Address()))
}

func TestOnlyNodesThatKnowEachOthersKeysJoin(t *testing.T) {
	r := newRig(t, noProbes)
	old, fresh, wrong := bytes.Repeat([]byte{1}, 32), bytes.Repeat([]byte{2}, 16), bytes.Repeat([]byte{3}, 32)
	keys := func(keys ...[]byte) option { return func(c *Config) { c.Keys = keys } }
	a := r.start("a", keys(old, fresh))
	r.agree(r.start("keyless", seeds(a)))
	r.agree(r.start("wrong", seeds(a), keys(wrong)))
	r.agree(a, r.start("b", seeds(a), keys(fresh, old)))
}

func TestRestartOnTheSameAddressNeedsNoSeeds(t *testing.T) {
	r := newRig(t, quickProbes)
	a, b, c := r.three()
	require.NoError(t, c.Close())
	again := r.start("c", at(c))
	r.agree(again, a, b)
}

func TestANodeThatRestartsWithAnotherBuildIsKnownByThatAtOnce(t *testing.T) {
	r := newRig(t, noProbes) // so the node before it stays listed
	built := func(build string, started int64) option {
		return func(c *Config) { c.Build, c.Started = build, started }
	}
	a := r.start("a", built("old", 1))
	b := r.start("b", seeds(a), built("old", 2))
	r.agree(a, b)
	require.NoError(t, b.Close())
	r.start("b", seeds(a), built("new", 3))
	view := func() View {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.view
	}
	for view().Build("b") != "new" {
		select {
		case <-a.changed:
		case <-time.After(patience):
			t.Fatal("the build is not known")
		}
	}
	for partition := range 64 {
		require.Equal(t, view().Owns(partition), len(view().Fallbacks(partition)) == 1, "only a peer that ranks later is a fallback")
	}
}

func TestRestartOnANewAddressIsLetInBeforeTheDeathIsKnown(t *testing.T) {
	r := newRig(t, noProbes)
	a, b, c := r.three()
	require.NoError(t, c.Close())

	again := r.start("c", seeds(a, b))

	r.agree(again, a, b)
	// That view is also the old one, so only a new internal address shows that a peer lets it in.
	require.NoError(t, again.Close())
	moved := r.start("moved", seeds(a, b))
	r.await(a, func(members []string) bool { return slices.Contains(members, "moved") })
	require.Equal(t, []string{"a", "b", "c", "moved"}, moved.members())
}

func TestNodesThatDeclaredEachOtherDeadJoinAgainWithoutSeeds(t *testing.T) {
	r := newRig(t, quickProbes)
	a, b, c := r.three()
	for _, n := range []*node{a, b, c} {
		n.cut.Store(true)
	}
	for _, n := range []*node{a, b, c} {
		r.agree(n)
	}

	// Only a, which has no seeds, can reach out at first.
	a.cut.Store(false)
	r.await(b, func(members []string) bool { return members[0] == "a" })
	b.cut.Store(false)
	c.cut.Store(false)
	r.agree(a, b, c)
}

func TestNodeOfAnotherClusterIsRefusedWithTheReason(t *testing.T) {
	r := newRig(t, noProbes)
	a, b, c := r.three()
	for reason, differ := range map[string]option{
		`its service is "shop", and this node's "bank"`:                          func(c *Config) { c.Service = "bank" },
		`it has 64 partitions, and this node 8`:                                  func(c *Config) { c.Partitions = 8 },
		`its store has the id "` + r.config.StoreID + `", and this node's "own"`: func(c *Config) { c.StoreID = "own" },
	} {
		_, err := r.tryStart("stranger", seeds(a), differ)
		require.ErrorIs(t, err, ErrMismatch)
		require.EqualError(t, err, "a seed is not a node of this cluster: "+reason)
	}
	r.agree(a, b, c, r.start("d", seeds(a, b, c)))
}

func TestStrangerAmongTheSeedsIsPassedOver(t *testing.T) {
	r := newRig(t, noProbes)
	a, stranger := r.start("a"), r.start("stranger", func(c *Config) { c.Service = "bank" })
	r.agree(a, r.start("b", seeds(stranger, a)))
	r.agree(stranger)
}

func TestForeignMetadataIsRefused(t *testing.T) {
	for meta, reason := range map[string]string{
		``:                             "does not describe itself as a troupe node",
		`{"address":"a","protocol":3}`: "it speaks protocol 3, and this node 2",
	} {
		_, err := Identity{}.admit([]byte(meta))
		require.ErrorIs(t, err, ErrMismatch)
		require.ErrorContains(t, err, reason)
	}
}

func TestEarlierReleaseOnTheSameStoreIsKeptOutWithoutStoppingAStart(t *testing.T) {
	_, err := Identity{StoreID: "s"}.admit([]byte(`{"address":"a","store":"s","protocol":1}`))
	require.ErrorIs(t, err, errEarlierRelease)
	require.NotErrorIs(t, err, ErrMismatch)

	_, err = Identity{StoreID: "s"}.admit([]byte(`{"address":"a","store":"another","protocol":1}`))
	require.ErrorIs(t, err, ErrMismatch)
}

func TestJoinReportsWhyItCannotGossip(t *testing.T) {
	r := newRig(t, noProbes)
	config := r.config
	config.Address, config.OnChange = "a", func(View) {}
	a, err := Join(t.Context(), config)
	require.NoError(t, err)
	defer a.Close()

	at(&node{Cluster: a})(&config)
	_, err = Join(t.Context(), config)
	require.ErrorContains(t, err, "gossip on "+a.Address())

	config.Service = strings.Repeat("s", 512)
	_, err = Join(t.Context(), config)
	require.ErrorContains(t, err, "exceed the 512 bytes")
}

func TestBlockedOnChangeHoldsUpNoGossip(t *testing.T) {
	r := newRig(t, quickProbes)
	blocked, released := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	a := r.start("a", func(c *Config) {
		note, calls := c.OnChange, 0
		c.OnChange = func(view View) {
			if calls++; calls == 2 {
				close(blocked)
				<-released
			}
			note(view)
		}
	})
	b := r.start("b", seeds(a))
	<-blocked

	c := r.start("c", seeds(a))
	r.await(c, func(members []string) bool { return len(members) == 3 })
	release()
	r.agree(a, b, c)
}

func TestChurnNeitherDeadlocksNorRaces(t *testing.T) {
	r := newRig(t, quickProbes)
	var calling atomic.Bool
	a := r.start("a", func(c *Config) {
		note := c.OnChange
		c.OnChange = func(view View) {
			assert.False(t, calling.Swap(true), "calls overlap")
			defer calling.Store(false)
			note(view)
		}
	})
	b := r.start("b", seeds(a))
	var churning sync.WaitGroup
	for i := range 8 {
		n := r.start("passing-"+strconv.Itoa(i), seeds(a, b))
		churning.Go(func() {
			if i%2 == 0 {
				n.Leave()
			}
			assert.NoError(t, n.Close())
		})
	}
	churning.Wait()
	r.agree(a, b)
}
