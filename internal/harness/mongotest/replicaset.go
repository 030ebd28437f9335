package mongotest

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/errgroup"
)

// ReplicaSet is a cluster's only one, or one of its shards.
type ReplicaSet struct {
	Name    string
	Members []*Process
}

// startSet returns once the set's first member is its primary.
func (c *Cluster) startSet(ctx context.Context, name string, size int, args ...string) (*ReplicaSet, error) {
	set, members := &ReplicaSet{Name: name, Members: make([]*Process, size)}, make([]bson.M, size)
	if size < 3 { // then a majority needs the primary's journal, for which a linearizable read would wait up to 100 ms
		args = append(args, "--journalCommitInterval", "2")
	}
	var starts errgroup.Group
	for i := range size {
		starts.Go(func() (err error) {
			set.Members[i], err = c.launch(ctx, "mongod", append([]string{"--replSet", name, "--oplogSize", "990"}, args...)...)
			return err
		})
	}
	if err := starts.Wait(); err != nil {
		return nil, err
	}
	for i, member := range set.Members {
		members[i] = bson.M{"_id": i, "host": member.Address()}
	}
	config, first := bson.M{"_id": name, "members": members}, set.Members[0]
	if timeout := c.layout.ElectionTimeout.Milliseconds(); timeout > 0 {
		config["settings"] = bson.M{"electionTimeoutMillis": timeout, "heartbeatIntervalMillis": min(timeout/4, 500)}
	}
	if err := first.Run(ctx, bson.D{{Key: "replSetInitiate", Value: config}}, nil); err != nil {
		return nil, err
	}
	return set, eventually(ctx, func() error {
		if first.isPrimary(ctx) {
			return nil
		}
		// Left to themselves, the members would first wait out the election timeout.
		return errors.Join(errNoPrimary, first.Run(ctx, bson.D{{Key: "replSetStepUp", Value: 1}}, nil))
	})
}

var errNoPrimary = errors.New("the replica set has no primary")

func (p *Process) isPrimary(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second) // it may be frozen
	defer cancel()
	var hello struct {
		Primary bool `bson:"isWritablePrimary"`
	}
	return p.Run(ctx, bson.D{{Key: "hello", Value: 1}}, &hello) == nil && hello.Primary
}

// Primary waits until the set has a primary, and returns it.
func (s *ReplicaSet) Primary(ctx context.Context) (primary *Process, err error) {
	err = eventually(ctx, func() error {
		for _, primary = range s.Members {
			if primary.isPrimary(ctx) {
				return nil
			}
		}
		return errNoPrimary
	})
	return primary, err
}

// StepDown has the primary hand over to another member.
func (s *ReplicaSet) StepDown(ctx context.Context) error {
	return eventually(ctx, func() error {
		primary, err := s.Primary(ctx)
		if err != nil {
			return err
		}
		return primary.Run(ctx, bson.D{{Key: "replSetStepDown", Value: 3}, {Key: "secondaryCatchUpPeriodSecs", Value: 2}}, nil)
	})
}

func (s *ReplicaSet) hosts() string {
	var hosts []string
	for _, member := range s.Members {
		hosts = append(hosts, member.Address())
	}
	return strings.Join(hosts, ",")
}
