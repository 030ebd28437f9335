package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"testing"

	"github.com/hashicorp/memberlist"
	"github.com/stretchr/testify/require"
)

func FuzzMetadata(f *testing.F) {
	for _, seed := range []string{
		``, `null`, `[]`, `{"address":"b:1"`, `{"address":"b:1","protocol":2}`,
		`{"service":"shop","address":"b:1","store":"s","partitions":64,"protocol":1}`,
		`{"service":"shop","address":"b:1","store":"s","partitions":64,"protocol":2}`,
		`{"service":"shop","address":"b:1","store":"s","partitions":64,"protocol":2,"later":[{}]}`,
		`{"service":"shop\n\u001b[2J","address":"\ud800","store":"s","partitions":1e99,"protocol":2}`,
	} {
		f.Add([]byte(seed))
	}
	own := Identity{Service: "shop", Address: "a:1", StoreID: "s", Partitions: 64}
	f.Fuzz(func(t *testing.T, meta []byte) {
		r, node := newRoster(own, nil, slog.New(slog.DiscardHandler)), &memberlist.Node{Name: "boot", Addr: net.IPv4(127, 0, 0, 1), Meta: meta}
		r.NotifyJoin(node)
		members := r.view().Members()
		if err := r.NotifyAlive(node); err != nil {
			require.True(t, errors.Is(err, ErrMismatch) || errors.Is(err, errEarlierRelease), err)
			require.NotRegexp(t, `[[:cntrl:]]`, err.Error())
			require.Empty(t, members)
			return
		}
		require.Len(t, members, 1)
		require.NotEmpty(t, members[0])
		var said metadata
		require.NoError(t, json.Unmarshal(meta, &said))
		due := metadata{own, Protocol}
		due.Address = members[0]
		require.Equal(t, due, said)
	})
}

func TestANodeThatWouldRefuseItselfDoesNotStart(t *testing.T) {
	r := newRig(t, noProbes)
	_, err := r.tryStart("a", func(c *Config) { c.StoreID = "\xff" })
	require.ErrorContains(t, err, "its identity is not UTF-8")
}

func TestKeysMayBeWipedAfterTheJoin(t *testing.T) {
	r := newRig(t, noProbes)
	key := bytes.Repeat([]byte{1}, 32)
	keyed := func(key []byte) option { return func(c *Config) { c.Keys = [][]byte{key} } }
	a, same := r.start("a", keyed(key)), bytes.Clone(key)
	clear(key)
	require.Equal(t, []string{"a", "b"}, r.start("b", seeds(a), keyed(same)).members())
}
