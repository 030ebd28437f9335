package cluster

import (
	"bytes"
	"cmp"
	"errors"
	"log"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/memberlist"
	"golang.org/x/time/rate"
)

const (
	// freePortTries is how many ports to try, since one that is free for TCP may be taken for UDP.
	freePortTries = 10
	// label starts all gossip, so that another program's memberlist drops it. All
	// services share it, since a node of another one is to be told why it is refused.
	label = "troupe"
)

// listen opens the port itself. If memberlist picked a free port, it would advertise that one and ignore the
// configured port.
func (c *Cluster) listen(adjust func(*memberlist.Config)) (err error) {
	list, bind := c.memberlistConfig(), c.config.Bind
	var keys [][]byte
	for _, key := range c.config.Keys {
		keys = append(keys, bytes.Clone(key)) // the keyring would share the caller's
	}
	if len(keys) > 0 {
		if list.Keyring, err = memberlist.NewKeyring(keys, keys[0]); err != nil {
			return err
		}
	}
	var transport *memberlist.NetTransport
	for range freePortTries {
		transport, err = memberlist.NewNetTransport(&memberlist.NetTransportConfig{
			// Memberlist cannot parse a zone, and would listen on all interfaces.
			BindAddrs: []string{bind.Addr().WithZone("").String()}, BindPort: int(bind.Port()), Logger: list.Logger,
		})
		if err == nil || bind.Port() != 0 {
			break
		}
	}
	if err != nil {
		return err
	}
	port := transport.GetAutoBindPort()
	c.address = net.JoinHostPort(bind.Addr().String(), strconv.Itoa(port))
	list.Transport = transport
	list.AdvertiseAddr = cmp.Or(c.config.Advertise.Addr(), bind.Addr()).String()
	list.AdvertisePort = cmp.Or(int(c.config.Advertise.Port()), port)
	adjust(list)
	if c.list, err = memberlist.Create(list); err != nil {
		return errors.Join(err, transport.Shutdown())
	}
	return nil
}

func (c *Cluster) memberlistConfig() *memberlist.Config {
	list := memberlist.DefaultLANConfig()
	// Using the boot id as the name lets a restarted node rejoin at once, on any address.
	list.Name, list.Label = c.bootID, label
	list.ProbeInterval = c.config.ProbeInterval
	list.ProbeTimeout = c.config.ProbeInterval / 2
	list.GossipInterval = min(c.config.ProbeInterval/10, 100*time.Millisecond)
	list.PushPullInterval = resyncProbes * c.config.ProbeInterval
	// Memberlist extends its suspicion of a node while too few others confirm it, by default up to six times. It even
	// expects confirmations from nodes that have just left. A false positive costs troupe little, so use a lower limit.
	list.SuspicionMaxTimeoutMult = 2
	list.TCPTimeout = 3 * time.Second
	list.Delegate, list.Events, list.Alive, list.Merge = c.roster, c.roster, c.roster, c.roster
	list.Logger = log.New(&gossipLog{c.config.Logger, rate.Sometimes{Interval: time.Minute}}, "", 0)
	return list
}

// gossipLog logs memberlist's lines at debug level. Even its errors are routine, such as a dead peer, and what
// matters is logged as a change of members. The exception is blocked UDP, which shows in no other way, since probes
// then succeed over TCP.
type gossipLog struct {
	logger     *slog.Logger
	blockedUDP rate.Sometimes
}

func (l *gossipLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	if l.logger.Debug("gossip", "message", text); strings.Contains(text, "over TCP but UDP probes failed") {
		l.blockedUDP.Do(func() { l.logger.Warn("a node answers gossip on TCP only; let UDP pass too", "message", text) })
	}
	return len(line), nil
}
