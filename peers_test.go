package troupe_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
)

func TestTLSConfigsMayNameHTTP2(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	authority, protocols := r.Authority(), []string{"h2", "http/1.1"}
	s := r.Service("bank", 2, func(c *troupe.Config) {
		c.InternalTLS, c.Admin = authority.Issue("127.0.0.1"), troupe.Admin{Address: ":0", TLS: authority.Issue("127.0.0.1")}
		c.InternalTLS.NextProtos = protocols
	})
	trust := authority.Trust()
	trust.NextProtos = protocols
	c, err := admin.NewClient("https://"+s.Nodes[0].Addresses().Admin, admin.Options{TLS: trust})
	require.NoError(t, err)
	defer c.Close()
	_, err = c.Service(t.Context())
	require.NoError(t, err)
	require.Eventually(t, func() bool { // a handshake on a busy machine may outlast the wait for a peer
		stats, err := c.Stats(t.Context())
		return err == nil && len(stats.Nodes) == 2 && stats.Nodes[0].Unreachable+stats.Nodes[1].Unreachable == ""
	}, rig.Patience, time.Millisecond)
}
