package peer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/troupe/troupe/bench/load"
)

// MongoDriver reads an aggregate's version and inserts the next event, which a journaled majority confirms.
// Each caller has a connection, so that one sync serves as many as it can, and it spares the server retryable writes.
var MongoDriver = load.NewSide("driver: read the version, insert", load.Mongo, func(ctx context.Context, site load.Site) (load.System, error) {
	client, err := mongo.Connect(options.Client().ApplyURI(site.Location).SetMinPoolSize(load.UsualCallers).SetMaxPoolSize(0).SetMaxConnecting(16).
		SetRetryWrites(false).SetWriteConcern(&writeconcern.WriteConcern{W: writeconcern.WCMajority, Journal: new(true)}))
	if err != nil {
		return nil, err
	}
	database := client.Database("bench")
	return documents{database.Collection("events")}, database.CreateCollection(ctx, "events")
})

// documents is one collection with no index but that of _id, which is the aggregate and the version.
type documents struct{ events *mongo.Collection }

type document struct {
	ID    string `bson:"_id"`
	Event []byte `bson:"event"`
}

// Send starts again if another command takes the version in between.
func (d documents) Send(ctx context.Context, command load.Command) error {
	event, err := json.Marshal(&command.Body.Payment)
	if err != nil {
		return err
	}
	for {
		version, err := d.version(ctx, command.Key)
		if err == nil {
			_, err = d.events.InsertOne(ctx, document{fmt.Sprintf("%s/%012d", command.Key, version+1), event})
		}
		if !mongo.IsDuplicateKeyError(err) {
			return err
		}
	}
}

// version reads only the index.
func (d documents) version(ctx context.Context, key string) (int, error) {
	var last document
	err := d.events.FindOne(ctx, bson.M{"_id": bson.M{"$gt": key + "/", "$lt": key + "0"}},
		options.FindOne().SetSort(bson.M{"_id": -1}).SetProjection(bson.M{"_id": 1})).Decode(&last)
	if errors.Is(err, mongo.ErrNoDocuments) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return strconv.Atoi(last.ID[len(key)+1:])
}

func (d documents) Total(ctx context.Context) (sum int64, err error) {
	var all []document
	cursor, err := d.events.Find(ctx, bson.M{})
	if err == nil {
		err = cursor.All(ctx, &all)
	}
	for i := 0; i < len(all) && err == nil; i++ {
		var payment struct{ Amount int64 }
		err = json.Unmarshal(all[i].Event, &payment)
		sum += payment.Amount
	}
	return sum, err
}
