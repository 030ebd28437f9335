package gateway_test

import (
	"testing"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/internal/webtest"
)

type (
	header  = webtest.Header
	members = webtest.Members
)

const (
	addPath     = "/bank/counter/c/add"
	statePath   = "/bank/counter/c/state"
	one         = `{"by":1}`
	traceParent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
)

// port is one of a node's ports, as its clients see it.
type port struct {
	t   *testing.T
	url string
}

func public(t *testing.T, n *rig.Node) port {
	t.Helper()
	return port{t, "http://" + n.Addresses().Public}
}

func internal(t *testing.T, n *rig.Node) port {
	t.Helper()
	return port{t, "http://" + n.Addresses().Internal}
}

func (p port) post(path, body string, h header) webtest.Reply {
	p.t.Helper()
	return webtest.Do(p.t, "POST", p.url+path, body, h)
}

func (p port) get(path string, h header) webtest.Reply {
	p.t.Helper()
	return webtest.Do(p.t, "GET", p.url+path, "", h)
}

// bank is a service of one node.
type bank struct {
	*rig.Service
	public, internal port
}

func startBank(t *testing.T, configure func(*troupe.Config)) bank {
	t.Helper()
	s := rig.New(t).Service("bank", 1, func(config *troupe.Config) {
		if rig.Alone(config); configure != nil {
			configure(config)
		}
	})
	return bank{s, public(t, s.Nodes[0]), internal(t, s.Nodes[0])}
}
