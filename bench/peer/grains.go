package peer

import (
	"context"
	"fmt"
	"sync"

	protoactor "github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/cluster"
	"github.com/asynkron/protoactor-go/cluster/identitylookup/disthash"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/troupe/troupe/bench/load"
)

// Grains is protoactor-go's cluster of three members on loopback, with a counter
// grain for each account. All commands enter at the first member.
//
// Its messages go bare, without the second encoding that generated grains add.
// Remoting batches up to 1,000 by default, which is more than there are callers.
var Grains = load.NewSide("protoactor cluster, counter grains", load.Directory, openGrains)

const counterKind = "counter"

type grains struct {
	entry    *cluster.Cluster
	accounts int
}

// counter counts the payments that it is sent, and does not decode them.
type counter struct{ count int64 }

func (g *counter) Receive(c protoactor.Context) {
	switch c.Message().(type) {
	case *wrapperspb.BytesValue:
		g.count++
		c.Respond(wrapperspb.Int64(g.count))
	case *emptypb.Empty:
		c.Respond(wrapperspb.Int64(g.count))
	}
}

// fixedMembers is a provider that discovers nothing, and so costs nothing.
type fixedMembers struct{}

func (fixedMembers) StartMember(*cluster.Cluster) error { return nil }
func (fixedMembers) StartClient(*cluster.Cluster) error { return nil }
func (fixedMembers) Shutdown(bool) error                { return nil }

func openGrains(_ context.Context, site load.Site) (load.System, error) {
	nodes, members := make([]*cluster.Cluster, 3), make(cluster.Members, 3)
	var starting sync.WaitGroup
	for i := range nodes {
		kind := cluster.NewKind(counterKind, protoactor.PropsFromProducer(func() protoactor.Actor { return &counter{} }))
		config := cluster.Configure("bank", fixedMembers{}, disthash.New(), remote.Configure("127.0.0.1", 0), cluster.WithKinds(kind))
		nodes[i] = cluster.New(newActorSystem(), config)
		starting.Go(nodes[i].StartMember) // it sleeps for a second
	}
	starting.Wait()
	for i, node := range nodes {
		host, port, err := node.ActorSystem.GetHostPort()
		if err != nil {
			return nil, err
		}
		members[i] = &cluster.Member{Id: node.ActorSystem.ID, Host: host, Port: int32(port), Kinds: node.GetClusterKinds()}
	}
	for _, node := range nodes {
		node.MemberList.UpdateClusterTopology(members)
	}
	cluster.DefaultGrainCallConfig(nodes[0]) // its first use sets a global, with no lock
	return grains{nodes[0], site.Accounts}, nil
}

// ask uses RequestFuture, which does less for each call than Request.
func (g grains) ask(key string, message proto.Message) (int64, error) {
	future, err := g.entry.RequestFuture(key, counterKind, message)
	if err != nil {
		return 0, err
	}
	reply, err := future.Result()
	if err != nil {
		return 0, err
	}
	count, ok := reply.(*wrapperspb.Int64Value)
	if !ok {
		return 0, fmt.Errorf("a grain answered with %T", reply)
	}
	return count.Value, nil
}

func (g grains) Send(_ context.Context, command load.Command) error {
	_, err := g.ask(command.Key, wrapperspb.Bytes(command.Body.JSON))
	return err
}

func (g grains) Total(context.Context) (int64, error) {
	return load.Sum(g.accounts, func(key string) (int64, error) { return g.ask(key, &emptypb.Empty{}) })
}
