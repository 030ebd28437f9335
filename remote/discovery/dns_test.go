package discovery_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/discovery"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// names is a DNS resolver for the warehouse, with a lookup that the test controls.
type names struct {
	discovery.EndpointResolver
	addresses []string
	err       error
	hangs     bool
	asked     []string
}

func newNames(t *testing.T, url string, addresses ...string) *names {
	t.Helper()
	n := &names{addresses: addresses}
	var err error
	n.EndpointResolver, err = discovery.DNS(map[string]string{"warehouse": url}, func(ctx context.Context, host string) ([]string, error) {
		if n.asked = append(n.asked, host); n.hangs {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return n.addresses, n.err
	})
	require.NoError(t, err)
	return n
}

func (n *names) assertResolves(t *testing.T, lookups int, want ...string) {
	t.Helper()
	urls, err := n.Resolve(t.Context(), "warehouse")
	require.NoError(t, err)
	assert.Equal(t, want, urls)
	assert.Len(t, n.asked, lookups)
}

func TestDNSTakesEachAddressForAnInstance(t *testing.T) {
	t.Parallel()
	n := newNames(t, "http://warehouse.test:9090/base/", "2001:db8::1", "192.0.2.1")
	assert.True(t, n.Reaches("warehouse"))
	assert.False(t, n.Reaches("billing"))
	assert.Empty(t, n.asked)
	n.assertResolves(t, 1, "http://192.0.2.1:9090/base", "http://[2001:db8::1]:9090/base")
	assert.Equal(t, []string{"warehouse.test"}, n.asked)

	newNames(t, "https://warehouse.test", "2001:db8::1").assertResolves(t, 1, "https://[2001:db8::1]")
	_, err := discovery.DNS(map[string]string{"warehouse": "warehouse.test"}, nil)
	assert.ErrorContains(t, err, "not an http or https URL")
}

func TestDNSLooksAgainWhenItsAnswerIsOldOrWrong(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := newNames(t, "http://warehouse.test", "192.0.2.1")
		n.assertResolves(t, 1, "http://192.0.2.1")
		n.addresses = []string{"192.0.2.2"}
		time.Sleep(4 * time.Second)
		n.assertResolves(t, 1, "http://192.0.2.1")
		time.Sleep(time.Second)
		n.assertResolves(t, 2, "http://192.0.2.2")

		n.addresses = []string{"192.0.2.3"}
		n.Unreachable("warehouse")
		n.assertResolves(t, 2, "http://192.0.2.2") // failing calls do not flood the name server
		time.Sleep(250 * time.Millisecond)
		n.assertResolves(t, 3, "http://192.0.2.3")
	})
}

func TestDNSKeepsItsLastAnswerWhileLookupsFailOrHang(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		down := errors.New("no name server")
		n := newNames(t, "http://warehouse.test", "192.0.2.1")
		n.err = down
		_, err := n.Resolve(t.Context(), "warehouse")
		require.ErrorIs(t, err, down)

		n.err = nil
		time.Sleep(time.Second)
		n.assertResolves(t, 2, "http://192.0.2.1")
		n.err = down
		time.Sleep(time.Minute)
		n.assertResolves(t, 3, "http://192.0.2.1")

		n.hangs = true
		time.Sleep(time.Minute)
		stuck := rig.Go(func() ([]string, error) { return n.Resolve(rig.New(t).Within(time.Second), "warehouse") })
		synctest.Wait()
		start := time.Now()
		n.assertResolves(t, 4, "http://192.0.2.1")
		assert.Zero(t, time.Since(start), "one lookup that hangs holds up no other call")
		time.Sleep(time.Second)
		urls, err := stuck()
		require.NoError(t, err)
		assert.Equal(t, []string{"http://192.0.2.1"}, urls)
	})
}

func TestDNSDoesNotHoldOneCallersCancellationAgainstTheNext(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := newNames(t, "http://warehouse.test", "192.0.2.1")
		n.hangs = true
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		_, err := n.Resolve(ctx, "warehouse")
		require.ErrorIs(t, err, context.Canceled)
		n.hangs = false
		n.assertResolves(t, 2, "http://192.0.2.1")
	})
}
