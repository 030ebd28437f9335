package mongo

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/troupe/troupe/store"
)

// label is the one document that describes the store. It also has the counter.
type label struct {
	Key        string `bson:"_id"`
	Format     int    `bson:"format"`
	ID         string `bson:"id"`
	Partitions int    `bson:"partitions"`
	// Number is the highest order number that has been drawn or copied.
	Number int64  `bson:"number"`
	Yield  *yield `bson:"yield,omitempty"`
}

const labelKey = "label"

var (
	errNoLabel  = errors.New("there is none")
	errReplaced = errors.New("the database no longer holds this store in this format")
)

// readLabel is linearizable.
func (s *Store) readLabel(ctx context.Context) (found label, err error) {
	answer, err := s.query(ctx, command("find", labels, "filter", command("_id", labelKey), "singleBatch", true, "readConcern", linearizable()))
	if err != nil {
		return found, err
	}
	if len(answer.documents) == 0 {
		return found, errNoLabel
	}
	if err := bson.Unmarshal(answer.documents[0], &found); err != nil {
		return found, fmt.Errorf("its label is unreadable: %w", err)
	}
	return found, nil
}

// highestNumber returns the highest order number that was drawn before the call.
func (s *Store) highestNumber(ctx context.Context) (number uint64, err error) {
	err = watch(ctx, []*shard{s.counter}, func(ctx context.Context) error {
		found, err := s.readLabel(ctx)
		if number = uint64(found.Number); errors.Is(err, errNoLabel) || err == nil && (found.ID != s.info.ID || found.Format != store.Format) {
			return errReplaced
		}
		return err
	})
	return number, err
}

// draw returns a number that is higher than all that were drawn before the call. The yield may be nil.
func (s *Store) draw(ctx context.Context, asked *yield) (uint64, error) {
	update := command("$inc", command("number", int64(1)))
	if asked != nil {
		update = append(update, bson.E{Key: "$set", Value: command("yield", asked)})
	}
	return s.count(ctx, update)
}

// advance has later calls draw numbers above one.
func (s *Store) advance(ctx context.Context, past uint64) error {
	_, err := s.count(ctx, command("$max", command("number", int64(past))))
	return err
}

// count changes the counter. A number that is lost does no harm, so a failure leaves nothing in doubt.
func (s *Store) count(ctx context.Context, update bson.D) (uint64, error) {
	var answer struct {
		Label *label `bson:"value"`
	}
	err := watch(ctx, []*shard{s.counter}, func(ctx context.Context) error {
		return repeat(ctx, func() error {
			return s.db.RunCommand(ctx, command("findAndModify", labels, "query", command("_id", labelKey, "id", s.info.ID, "format", store.Format),
				"update", update, "new", true, "writeConcern", durable())).Decode(&answer)
		})
	})
	if err == nil && answer.Label == nil {
		err = errReplaced
	}
	if err != nil {
		return 0, fmt.Errorf("draw an order number: %w", err)
	}
	s.noteYield(answer.Label.Yield)
	return uint64(answer.Label.Number), nil
}
