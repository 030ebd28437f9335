package cluster

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/memberlist"
)

// Protocol is the version of the protocol between nodes, on gossip and on the channel. It also rises with the
// stored format, since nodes of the older format can no longer use the store.
const Protocol = 2

// ErrMismatch marks the refusal of a node that belongs to another cluster.
var ErrMismatch = errors.New("not a node of this cluster")

// errEarlierRelease is no mismatch, or the first node of a rolling upgrade could not start.
var errEarlierRelease = errors.New("it is of an earlier release, which can no longer use the store")

// Identity is what a node gossips about itself. Its boot id is its gossip name.
type Identity struct {
	Service string `json:"service"`
	// Address is where peers reach the node's internal port.
	Address    string `json:"address"`
	StoreID    string `json:"store"`
	Partitions int    `json:"partitions"`
	// Build is the id of the node's declarations.
	Build string `json:"build,omitempty"`
	// Started, in Unix milliseconds, tells a restarted node from the one that gossip still lists at its address.
	Started int64 `json:"started,omitempty"`
}

// metadata is the gossiped form of an identity.
type metadata struct {
	Identity
	Protocol int `json:"protocol"`
}

// encode validates the node's metadata and returns it. Memberlist would panic if it were too long, or on the leave
// of a node whose own metadata was refused.
func (id Identity) encode() ([]byte, error) {
	encoded, _ := json.Marshal(metadata{id, Protocol}) // strings and numbers always encode
	if len(encoded) > memberlist.MetaMaxSize {
		return nil, fmt.Errorf("the service's name and address exceed the %d bytes that gossip carries", memberlist.MetaMaxSize)
	}
	if read, err := id.admit(encoded); err != nil || read != id {
		return nil, fmt.Errorf("the node lacks an address, or its identity is not UTF-8: %#v", id)
	}
	return encoded, nil
}

// admit parses another node's metadata, and returns an error if that node does not belong in this cluster.
func (id Identity) admit(encoded []byte) (Identity, error) {
	var other metadata
	var fault error
	switch err := json.Unmarshal(encoded, &other); {
	case err != nil || other.Address == "":
		fault = errors.New("it does not describe itself as a troupe node")
	case other.Protocol < Protocol && other.StoreID == id.StoreID:
		return Identity{}, errEarlierRelease
	case other.Protocol != Protocol:
		fault = fmt.Errorf("it speaks protocol %d, and this node %d", other.Protocol, Protocol)
	case other.Service != id.Service:
		fault = fmt.Errorf("its service is %q, and this node's %q", other.Service, id.Service)
	case other.Partitions != id.Partitions:
		fault = fmt.Errorf("it has %d partitions, and this node %d", other.Partitions, id.Partitions)
	case other.StoreID != id.StoreID:
		fault = fmt.Errorf("its store has the id %q, and this node's %q", other.StoreID, id.StoreID)
	default:
		return other.Identity, nil
	}
	return Identity{}, fmt.Errorf("%w: %w", ErrMismatch, fault)
}
