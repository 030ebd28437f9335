package mongo

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/troupe/troupe/store"
)

// The indexes of the collection data.
const (
	byID = "_id_"
	// byEnd finds blocks by their last positions, and has all that a check of a head needs. It also serves the shard key.
	byEnd = "ends"
	// byKey finds blocks by their aggregates and request ids.
	byKey = "keys"
)

// create makes a store, unless another node does so first. The label comes last, and each
// step before it can be repeated, so a node that dies halfway leaves nothing to fix.
func (s *Store) create(ctx context.Context, partitions int) (label, error) {
	info, err := store.NewInfo(partitions)
	if err != nil {
		return label{}, err
	}
	return backoff.Retry(ctx, func() (label, error) {
		first, err := s.query(ctx, command("find", data, "projection", command("_id", 1), "limit", 1, "singleBatch", true))
		if err != nil {
			return label{}, backoff.Permanent(err)
		}
		switch made, err := s.readLabel(ctx); {
		case !errors.Is(err, errNoLabel):
			return made, backoff.Permanent(err)
		case len(first.documents) > 0:
			return made, backoff.Permanent(errors.New(`it has a collection "data" that is not empty, and no label`))
		}
		made := label{Key: labelKey, Format: store.Format, ID: info.ID, Partitions: info.Partitions}
		if err = s.layOut(ctx, info.Partitions); err == nil {
			err = s.db.RunCommand(ctx, command("insert", labels, "documents", []label{made}, "writeConcern", durable())).Err()
		}
		if hasCode(err, codeUnauthorized) {
			err = backoff.Permanent(err)
		}
		return made, err // any other may come from a node that does the same
	}, backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
}

func (s *Store) layOut(ctx context.Context, partitions int) error {
	err := s.db.RunCommand(ctx, command("createIndexes", data, "writeConcern", durable(), "indexes", []bson.D{
		command("name", byEnd, "key", command("p", 1, "e", 1, "o", 1, "t", 1)),
		command("name", byKey, "key", command("k", 1, "e", 1), "partialFilterExpression", command("k", command("$exists", true))),
	})).Err()
	if err != nil || !s.sharded {
		return err
	}
	return s.spread(ctx, partitions)
}

// spread gives each shard an equal run of the partitions.
func (s *Store) spread(ctx context.Context, partitions int) error {
	var shards []struct {
		Name string `bson:"_id"`
	}
	if err := s.readConfig(ctx, "shards", command("draining", command("$ne", true)), "_id", &shards); err != nil {
		return err
	}
	wanted := func(partition int) string { return shards[partition*len(shards)/partitions].Name }
	for next := 0; next < partitions; {
		chunks, err := s.chunksByPartition(ctx, partitions)
		if errors.Is(err, errNotSharded) {
			err = s.admin(ctx, command("shardCollection", s.namespace(), "key", command("p", 1))).Err()
		}
		if err != nil {
			return err
		}
		for next < len(chunks) && chunks[next].Shard == wanted(next) {
			next++
		}
		if next >= len(chunks) {
			continue
		}
		end := next + 1 // a range that moves must lie within one chunk
		for end < partitions && chunks[end] == chunks[next] && wanted(end) == wanted(next) {
			end++
		}
		move := command("moveRange", s.namespace(), "min", command("p", next), "max", command("p", end), "toShard", wanted(next))
		if err := s.admin(ctx, move).Err(); err != nil {
			return err
		}
		next = end
	}
	return nil
}
