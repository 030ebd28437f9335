package mongo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/store"
)

const (
	// documentBytes is the most content that the store puts into a document. MongoDB takes 16 MiB with all fields.
	documentBytes = 15 << 20
	// An answer with less than roomyBytes had room for any further document.
	roomyBytes = 512 << 10
	// tries is how often a command that may be repeated is sent before it fails.
	tries = 4
)

// view reads the collection data, and shows only what a majority has.
type view struct {
	*Store
	// An exact view is a snapshot at its time, and is safe for concurrent use. Any other may be out of
	// date, and each of its reads shows at least what the one before did.
	exact bool
	time  bson.Timestamp
}

func linearizable() bson.D { return command("level", "linearizable") }

// recent returns a view that costs no round trip. It suits a write that will fail if the view was out of date.
func (s *Store) recent() *view { return &view{Store: s} }

// now returns a view that has all that was acknowledged in some partitions before the call.
func (s *Store) now(ctx context.Context, partitions []int) (*view, error) {
	const noSuchID = -1
	answer, err := s.query(ctx, command("find", data, "filter", command("p", command("$in", partitions), "_id", noSuchID),
		"hint", byID, "singleBatch", true, "readConcern", linearizable()))
	return &view{Store: s, exact: true, time: answer.time}, err
}

// run sends a find or an aggregation whose answer is one batch.
func (v *view) run(ctx context.Context, read bson.D) (answer, error) {
	concern := command("level", "majority")
	if v.exact {
		concern = command("level", "snapshot", "atClusterTime", v.time)
	} else if !v.time.IsZero() {
		concern = command("level", "majority", "afterClusterTime", v.time)
	}
	got, err := v.query(ctx, append(read, bson.E{Key: "readConcern", Value: concern}))
	if !v.exact && got.time.After(v.time) {
		v.time = got.time
	}
	return got, err
}

// find returns the first documents that match, and whether there may be more. It leaves no cursor open.
func (v *view) find(ctx context.Context, index string, filter, order bson.D, limit int, options ...any) (found []bson.Raw, more bool, err error) {
	got, err := v.run(ctx, command(append([]any{
		"find", data, "hint", index, "filter", filter, "sort", order, "limit", limit, "batchSize", limit, "singleBatch", true,
	}, options...)...))
	return got.documents, len(got.documents) == limit || got.bytes >= roomyBytes, err
}

// location names a document.
type location struct {
	partition int
	id        any // a string or an int64
}

func (l location) partitionOf() int { return l.partition }

func (l location) filter(conditions ...any) bson.D {
	return command(append([]any{"_id", l.id, "p", l.partition}, conditions...)...)
}

// fetch returns those of some documents that exist.
func (v *view) fetch(ctx context.Context, locations []location) (map[location]bson.Raw, error) {
	const batch = 1024
	found := make(map[location]bson.Raw, len(locations))
	for left := range slices.Chunk(slices.Clone(locations), batch) {
		for more := true; more && len(left) > 0; {
			ids := make([]any, len(left))
			for i := range left {
				ids[i] = left[i].id
			}
			filter := command("p", command("$in", partitionsOf(left, location.partitionOf)), "_id", command("$in", ids))
			documents, cut, err := v.find(ctx, byID, filter, bson.D{}, batch)
			if err != nil {
				return nil, err
			}
			known := len(left)
			for _, document := range documents {
				found[locationOf(document)] = document
			}
			left = slices.DeleteFunc(left, func(l location) bool { return found[l] != nil })
			more = cut && len(left) < known
		}
	}
	return found, nil
}

func locationOf(document bson.Raw) location {
	partition, _ := document.Lookup("p").AsInt64OK()
	if id, ok := document.Lookup("_id").Int64OK(); ok {
		return location{int(partition), id}
	}
	id, _ := document.Lookup("_id").StringValueOK()
	return location{int(partition), id}
}

// answer is the first batch of a read.
type answer struct {
	documents []bson.Raw
	bytes     int
	time      bson.Timestamp
}

func (s *Store) query(ctx context.Context, read bson.D) (answer, error) {
	var reply bson.Raw
	if err := repeat(ctx, func() (err error) {
		reply, err = s.db.RunCommand(ctx, read).Raw()
		return err
	}); err != nil {
		return answer{}, err
	}
	batch, isBatch := reply.Lookup("cursor", "firstBatch").ArrayOK()
	if !isBatch {
		return answer{}, errors.New("the server has answered a read without a batch")
	}
	values, err := batch.Values()
	got := answer{documents: make([]bson.Raw, len(values)), bytes: len(batch), time: timeOf(reply)}
	for i := range values {
		got.documents[i], _ = values[i].DocumentOK()
	}
	return got, err
}

func timeOf(reply bson.Raw) (at bson.Timestamp) {
	at.T, at.I, _ = reply.Lookup("operationTime").TimestampOK()
	return at
}

// repeat sends a command again that has failed, as one does whose primary steps down or whose partition moves.
func repeat(ctx context.Context, send func() error) error {
	err := send()
	for try := 1; try < tries && err != nil && !mongo.IsTimeout(err) && async.Sleep(ctx, probePause); try++ {
		err = send()
	}
	return err
}

func decode(document bson.Raw, into any) error {
	if err := bson.Unmarshal(document, into); err != nil {
		return fmt.Errorf("%w: the document %v: %w", store.ErrDamaged, document.Lookup("_id"), err)
	}
	return nil
}
