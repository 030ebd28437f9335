package format_test

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/troupe/troupe/cmd/troupe/internal/cli"
	"github.com/troupe/troupe/internal/harness/mongotest"
)

// A MongoDB sample is the commands that make its database again, one on each line in extended JSON.

func newMongoDatabase(t *testing.T) (url string, _ *mongo.Database) {
	url = mongotest.Own(t, mongotest.Layout{}).URL("bank")
	client, err := mongo.Connect(options.Client().ApplyURI(url))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, client.Disconnect(context.Background())) })
	return url, client.Database("bank")
}

// mongoSampleOf copies a store, since the driver's connections would keep a bubble's clock from moving.
func mongoSampleOf(t *testing.T, source string) (sample []byte) {
	url, db := newMongoDatabase(t)
	var out strings.Builder
	require.Zero(t, cli.Run(t.Context(), []string{"copy", source, url}, io.MultiReader(), &out, &out), "%s", &out)
	add := func(command, collection, list string, cursor *mongo.Cursor) {
		for cursor.Next(t.Context()) {
			line, err := bson.MarshalExtJSON(bson.D{{Key: command, Value: collection}, {Key: list, Value: []bson.Raw{cursor.Current}}}, true, false)
			require.NoError(t, err)
			sample = append(append(sample, line...), '\n')
		}
		require.NoError(t, cursor.Err())
	}
	collections, err := db.ListCollectionNames(t.Context(), bson.D{})
	require.NoError(t, err)
	for _, name := range collections {
		indexes, err := db.Collection(name).Indexes().List(t.Context())
		require.NoError(t, err)
		add("createIndexes", name, "indexes", indexes)
		documents, err := db.Collection(name).Find(t.Context(), bson.D{})
		require.NoError(t, err)
		add("insert", name, "documents", documents)
	}
	return sample
}

func restoreMongo(t *testing.T, sample []byte) (url string) {
	url, db := newMongoDatabase(t)
	for line := range bytes.Lines(sample) {
		var command bson.D
		require.NoError(t, bson.UnmarshalExtJSON(line, true, &command))
		require.NoError(t, db.RunCommand(t.Context(), command).Err())
	}
	return url
}
