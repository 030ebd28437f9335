// Package schedule draws faults from a seed.
package schedule

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"time"
)

// Kind is a sort of fault.
type Kind string

// The kinds of fault, which docs/chaos.md describes.
const (
	Kill            Kind = "kill"
	Freeze          Kind = "freeze"
	Restart         Kind = "restart"
	ChannelOneWay   Kind = "channel-one-way"
	ChannelTwoWay   Kind = "channel-two-way"
	ChannelDown     Kind = "channel-down"
	GossipOneWay    Kind = "gossip-one-way"
	GossipTwoWay    Kind = "gossip-two-way"
	Isolate         Kind = "isolate"
	SlowPeers       Kind = "slow-peers"
	SlowDatabase    Kind = "slow-database"
	CutDatabase     Kind = "cut-database"
	LoseCommit      Kind = "lose-commit-answer"
	LoseProgress    Kind = "lose-progress-answer"
	RestartDatabase Kind = "restart-database"
	CrashDatabase   Kind = "crash-database"
	LoseTransaction Kind = "lose-transaction-answer"
	KillRouter      Kind = "kill-router"
	KillPrimary     Kind = "kill-primary"
	FreezePrimary   Kind = "freeze-primary"
	StepDown        Kind = "step-down"
	MoveChunk       Kind = "move-chunk"
)

// card is a kind of fault, with the bounds of its length in paces.
type card struct {
	kind              Kind
	shortest, longest float64
}

// Deck is dealt whole before it is shuffled again.
type Deck []card

// common are the faults of nodes and networks. At the usual pace, the longer
// freezes and splits outlast the five seconds in which gossip drops a node.
var common = Deck{
	{Kill, 0, 3},
	{Freeze, 0.2, 7},
	{Restart, 0, 1},
	{ChannelOneWay, 1, 5},
	{ChannelTwoWay, 1, 5},
	{ChannelDown, 2, 4},
	{GossipOneWay, 2, 9},
	{GossipTwoWay, 2, 9},
	{Isolate, 2, 9},
	{SlowPeers, 1, 3},
	{SlowDatabase, 1, 3},
	{CutDatabase, 0.1, 2},
	{LoseCommit, 0.2, 1},
	{LoseProgress, 0.2, 1},
}

var (
	// Plain is for one database server.
	Plain = slices.Concat(common, Deck{{RestartDatabase, 0, 0}, {CrashDatabase, 0, 0.5}})
	// Sharded is for replica sets behind a router. Its longer freezes outlast an election.
	Sharded = slices.Concat(common, Deck{
		{LoseTransaction, 0.2, 1}, {KillRouter, 0, 0.5}, {KillPrimary, 0, 4}, {FreezePrimary, 1, 7}, {StepDown, 0, 0}, {MoveChunk, 0, 0}, {MoveChunk, 0, 0},
	})
)

// Round is how many faults it takes for every kind of the plain deck to have come once.
var Round = len(Plain)

// Fault is one entry of a schedule. Each kind uses the fields that make sense for it.
type Fault struct {
	Kind    Kind
	At, For time.Duration
	// Node is the victim, and Peers are the nodes on the other side of a split.
	Node  int
	Peers []int
	// Inbound turns a one-way fault towards the victim.
	Inbound bool
	// Reset makes a split reset connections, where otherwise it is silent.
	Reset bool
	Delay time.Duration
}

// Shard is the victim among two shards.
func (f Fault) Shard() int {
	if f.Inbound {
		return 1
	}
	return 0
}

func (f Fault) String() string {
	text := fmt.Sprintf("%-23s for %4.1f s", f.Kind, f.For.Seconds())
	way, manner := "to", "silent"
	if f.Inbound {
		way = "from"
	}
	if f.Reset {
		manner = "reset"
	}
	switch f.Kind {
	case ChannelDown, RestartDatabase, CrashDatabase, KillRouter, MoveChunk:
		return text
	case KillPrimary, FreezePrimary, StepDown:
		return fmt.Sprintf("%s  shard %d", text, f.Shard())
	case ChannelOneWay, GossipOneWay:
		return fmt.Sprintf("%s  node %d %s %v, %s", text, f.Node, way, f.Peers, manner)
	case ChannelTwoWay, GossipTwoWay, Isolate:
		return fmt.Sprintf("%s  node %d and %v, %s", text, f.Node, f.Peers, manner)
	case CutDatabase:
		return fmt.Sprintf("%s  node %d %s the database, %s", text, f.Node, way, manner)
	case SlowPeers, SlowDatabase:
		return fmt.Sprintf("%s  node %d, by %s", text, f.Node, f.Delay)
	default:
		return fmt.Sprintf("%s  node %d", text, f.Node)
	}
}

// Draw draws from the plain deck.
func Draw(seed uint64, nodes int, pace time.Duration) iter.Seq[Fault] {
	return Plain.Draw(seed, nodes, pace)
}

// Draw yields faults without end, in the order of their starts, which are a pace
// apart on average. The same arguments give the same faults.
func (deck Deck) Draw(seed uint64, nodes int, pace time.Duration) iter.Seq[Fault] {
	return func(yield func(Fault) bool) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // it must repeat
		paces := func(least, most float64) time.Duration {
			return time.Duration((least + random.Float64()*(most-least)) * float64(pace))
		}
		var at time.Duration
		for {
			for _, i := range random.Perm(len(deck)) {
				at += paces(0.2, 1.8)
				order := random.Perm(nodes)
				fault := Fault{
					Kind: deck[i].kind, At: at, For: paces(deck[i].shortest, deck[i].longest),
					Node: order[0], Peers: order[1:], Inbound: random.IntN(2) == 0, Reset: random.IntN(2) == 0,
					Delay: time.Duration(5+random.IntN(200)) * time.Millisecond,
				}
				// Gossip finds its way round a partial split, so only the channel gets those.
				if fault.Kind == ChannelOneWay || fault.Kind == ChannelTwoWay {
					fault.Peers = fault.Peers[:1+random.IntN(nodes-1)]
				}
				if slices.Sort(fault.Peers); !yield(fault) {
					return
				}
			}
		}
	}
}

// Sparing turns the faults that would end one node's process on another.
func Sparing(node int, faults iter.Seq[Fault]) iter.Seq[Fault] {
	return func(yield func(Fault) bool) {
		for f := range faults {
			if f.Node == node && (f.Kind == Kill || f.Kind == Restart) {
				f.Node = f.Peers[int(f.At)%len(f.Peers)]
			}
			if !yield(f) {
				return
			}
		}
	}
}
