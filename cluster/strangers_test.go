package cluster

import (
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/memberlist"
	"github.com/stretchr/testify/require"
)

func TestAnUnrelatedMemberlistOnAFormerPeersAddressIsLeftAlone(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, v *virtual) {
		a, b := v.start(t, 1), v.start(t, 2)
		b.Leave()
		require.NoError(t, b.Close())
		config := memberlist.DefaultLANConfig()
		config.Name, config.Transport, config.LogOutput = "unrelated", v[2], io.Discard
		unrelated, err := memberlist.Create(config)
		require.NoError(t, err)
		defer func() { require.NoError(t, unrelated.Shutdown()) }()
		for range 60 {
			time.Sleep(time.Second)
			require.Equal(t, 1, unrelated.NumMembers())
		}
		require.Equal(t, []string{"a"}, a.members())
	})
}

func TestAFormerPeerIsGivenUpAfterAnHour(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, v *virtual) {
		a, _ := v.start(t, 1), v.start(t, 2)
		v[2].side.Store(1)
		time.Sleep(59 * time.Minute)
		require.Len(t, a.roster.formerPeers(), 1)
		time.Sleep(2 * time.Minute)
		require.Empty(t, a.roster.formerPeers())

		v[2].side.Store(0)
		time.Sleep(10 * time.Second)
		require.Equal(t, []string{"a", "b"}, a.members(), "its seed still heals the split")
	})
}

// withoutUDP is a transport behind a firewall that lets only TCP pass.
type withoutUDP struct{ *port }

func (withoutUDP) WriteTo([]byte, string) (time.Time, error) { return time.Now(), nil }

// lines is a log that a test can read while it is written.
type lines struct {
	sync.Mutex
	text strings.Builder
}

func (l *lines) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(line)
}

func TestBlockedUDPIsWarnedOfNowAndThen(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, v *virtual) {
		v.start(t, 1)
		var log lines
		b, err := joinWith(t.Context(), Config{
			Identity: Identity{Address: "b"}, Bind: v[0].address, Seeds: []string{v[1].address.String()},
			ProbeInterval: time.Second, Logger: slog.New(slog.NewTextHandler(&log, nil)), OnChange: func(View) {},
		}, func(list *memberlist.Config) {
			require.NoError(t, list.Transport.Shutdown())
			list.Transport = withoutUDP{v[2]}
		})
		require.NoError(t, err)
		time.Sleep(30 * time.Second)
		require.NoError(t, b.Close())
		log.Lock()
		defer log.Unlock()
		require.Regexp(t, `WARN.*UDP`, log.text.String())
		require.Equal(t, 1, strings.Count(log.text.String(), "level=WARN"))
	})
}
