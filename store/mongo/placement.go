package mongo

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
)

const placementInterval = 5 * time.Second

// placement holds each partition's shard, as last read. No answer depends on its being right.
type placement []*shard

// shardsOf lists the shards of some partitions, each once.
func (p placement) shardsOf(partitions []int) (shards []*shard) {
	for _, partition := range partitions {
		if !slices.Contains(shards, p[partition]) {
			shards = append(shards, p[partition])
		}
	}
	return shards
}

func (p placement) unreachable() []int {
	return slices.DeleteFunc(upTo(len(p)), func(partition int) bool { return p[partition].reachable().Err() == nil })
}

// byShard splits items by the shards of their partitions.
func byShard[T any](s *Store, items []T, partitionOf func(T) int) [][]T {
	shards := *s.placement.Load()
	return groupBy(items, func(item T) *shard { return shards[partitionOf(item)] })
}

// on runs a call under the [watch] of the shards that have some partitions.
func (s *Store) on(ctx context.Context, partitions []int, call func(context.Context) error) error {
	return watch(ctx, s.placement.Load().shardsOf(partitions), call)
}

func (s *Store) refreshPlacement(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, placementInterval)
	defer cancel()
	_ = s.readPlacement(ctx) // the last one serves meanwhile
}

func (s *Store) readPlacement(ctx context.Context) (err error) {
	chunks := slices.Repeat([]*chunk{{Shard: "of the replica set"}}, s.info.Partitions)
	if s.sharded {
		// A store that was made on a replica set is not sharded when that becomes a shard.
		if found, err := s.chunksByPartition(ctx, s.info.Partitions); err == nil {
			chunks = found
		} else if !errors.Is(err, errNotSharded) {
			return err
		}
	}
	next, known := make(placement, len(chunks)), map[string]*shard{}
	if last := s.placement.Load(); last != nil {
		for _, shard := range *last {
			known[shard.name] = shard
		}
	}
	for partition, chunk := range chunks {
		if known[chunk.Shard] == nil {
			known[chunk.Shard] = s.newShard(chunk.Shard, func(ctx context.Context) error { return s.probe(ctx, chunk.Shard) })
		}
		next[partition] = known[chunk.Shard]
	}
	s.placement.Store(&next)
	return nil
}

// probe asks a shard to confirm that it has a primary with a majority.
func (s *Store) probe(ctx context.Context, name string) (err error) {
	if partition := slices.IndexFunc(*s.placement.Load(), func(shard *shard) bool { return shard.name == name }); partition >= 0 {
		_, err = s.now(ctx, []int{partition})
	}
	return err
}

// chunk is a range of partitions on one shard, as the cluster records it.
type chunk struct {
	Min struct {
		Partition bson.RawValue `bson:"p"`
	} `bson:"min"`
	Shard string `bson:"shard"`
}

var errNotSharded = errors.New("the collection is not sharded")

func (s *Store) namespace() string { return s.db.Name() + "." + data }

func (s *Store) chunksByPartition(ctx context.Context, partitions int) ([]*chunk, error) {
	var collections []struct {
		UUID bson.Binary `bson:"uuid"`
	}
	sharded := command("_id", s.namespace(), "unsplittable", command("$ne", true))
	if err := s.readConfig(ctx, "collections", sharded, "_id", &collections); err != nil {
		return nil, err
	}
	if len(collections) == 0 {
		return nil, errNotSharded
	}
	var chunks []*chunk
	if err := s.readConfig(ctx, "chunks", command("uuid", collections[0].UUID), "min", &chunks); err != nil {
		return nil, err
	}
	if len(chunks) == 0 {
		return nil, mongo.ErrNoDocuments
	}
	byPartition := make([]*chunk, partitions)
	for partition := range byPartition {
		for len(chunks) > 1 { // only the first starts at no number
			if start, _ := chunks[1].Min.Partition.AsInt64OK(); start > int64(partition) {
				break
			}
			chunks = chunks[1:]
		}
		byPartition[partition] = chunks[0]
	}
	return byPartition, nil
}

// readConfig reads a collection of the cluster's own records, in the order of a field.
func (s *Store) readConfig(ctx context.Context, collection string, filter bson.D, order string, into any) error {
	cursor, err := s.db.Client().Database("config", options.Database().SetReadConcern(readconcern.Majority())).Collection(collection).
		Find(ctx, filter, options.Find().SetSort(command(order, 1)))
	if err != nil {
		return err
	}
	return cursor.All(ctx, into)
}
