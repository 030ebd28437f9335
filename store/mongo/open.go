package mongo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"time"

	"github.com/zeebo/xxh3"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	mongooptions "go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/store"
)

// Options tune [Open] and [OpenConfig]. The zero value is right for most.
type Options struct {
	// Database holds the store: that of the URL by default, or else "troupe". Each service needs its own.
	Database string
	// Partitions is the count for a new store. If set, an existing store must have it.
	Partitions int
	// MustExist refuses to make a new store.
	MustExist bool
	// Patience is how long a shard may take to confirm a trivial read: 2 s by default. After that, calls that
	// need it fail at once until it is back. A higher value rides out more elections, and holds up other shards' commands for longer.
	Patience time.Duration
}

const (
	defaultPatience = 2 * time.Second
	// leastWireVersion is that of MongoDB 8.0.
	leastWireVersion = 25
)

var (
	// In a wellFormed URL an @ can only end the user's part, so no piece of a password is taken for a host or an option.
	wellFormed = regexp.MustCompile(`^mongodb(?:\+srv)?://(?:[^@/?#:]*(?::[^@/?#:]*)?@)?[^@/?]*(?:/([^@?]*))?(?:\?[^@]*)?$`)
	// The driver's complaints aboutSecrets quote them.
	aboutSecrets = regexp.MustCompile(`(?i)password|username|escape|authMechanismProperties`)
)

// Open opens the store in the database that a mongodb:// or mongodb+srv:// URL names, and makes
// one if there is none. Any number of nodes may do so at once.
//
// The URL takes the driver's options. The store ignores those for read and write concerns,
// the read preference, retries and the application's name.
func Open(ctx context.Context, location string, options Options) (*Store, error) {
	errMalformed := errors.New("open the store: the URL is malformed; any @, :, /, ?, # and % in its password or options must be percent-encoded")
	parts := wellFormed.FindStringSubmatch(location)
	if parts == nil {
		return nil, errMalformed
	}
	database, err := url.PathUnescape(parts[1])
	config := mongooptions.Client().ApplyURI(location)
	if err = cmp.Or(err, config.Validate()); err != nil && aboutSecrets.MatchString(err.Error()) {
		return nil, errMalformed
	}
	options.Database = cmp.Or(options.Database, database)
	return OpenConfig(ctx, config, options)
}

// OpenConfig is [Open] for what no URL can say, such as a monitor or credentials that
// change. The config is not changed, and does not name the database.
func OpenConfig(ctx context.Context, config *mongooptions.ClientOptions, options Options) (*Store, error) {
	options.Database = cmp.Or(options.Database, "troupe")
	client, err := mongo.Connect(config, mongooptions.Client().SetAppName(appName(options.Database)).
		SetRetryWrites(false).SetRetryReads(false).SetReadPreference(readpref.Primary()))
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	s := &Store{db: client.Database(options.Database), patience: cmp.Or(options.Patience, defaultPatience), tasks: async.NewTasks()}
	s.reaping.Interval, s.refreshes.Interval = abandonedAfter/2, time.Second
	if err := s.open(ctx, options); err != nil {
		_ = s.Close() // the first error says more
		if hasCode(err, codeUnauthorized) {
			err = fmt.Errorf("the user lacks a right; the store needs the role readWrite on its database, "+
				"and with shards also clusterMonitor and, until it is made, clusterManager: %w", err)
		}
		return nil, fmt.Errorf("open the store in the database %q: %w", options.Database, err)
	}
	return s, nil
}

// hello is what a server says of itself.
type hello struct {
	WireVersion int    `bson:"maxWireVersion"`
	ReplicaSet  string `bson:"setName"`
	Message     string `bson:"msg"`
}

func (h hello) isRouter() bool { return h.Message == "isdbgrid" }

func (h hello) check() error {
	switch {
	case h.WireVersion < leastWireVersion:
		return fmt.Errorf("the server is older than MongoDB 8.0, which the store needs: its wire version is %d, not %d", h.WireVersion, leastWireVersion)
	case h.ReplicaSet == "" && !h.isRouter():
		return errors.New("the server is standalone, and the store needs a replica set or a sharded cluster; a set of one member will do")
	}
	return nil
}

func (s *Store) open(ctx context.Context, options Options) error {
	var server hello
	if err := s.admin(ctx, command("hello", 1)).Decode(&server); err != nil {
		return err
	}
	if err := server.check(); err != nil {
		return err
	}
	s.sharded = server.isRouter()
	label, err := s.readLabel(ctx)
	if errors.Is(err, errNoLabel) && !options.MustExist {
		label, err = s.create(ctx, options.Partitions)
	}
	if err != nil {
		return err
	}
	s.info, s.seed = store.Info{ID: label.ID, Partitions: label.Partitions}, xxh3.HashString(label.ID)
	if err := s.info.Check(label.Format, options.Partitions); err != nil {
		return err
	}
	s.counter = s.newShard("of the counter", func(ctx context.Context) error {
		_, err := s.readLabel(ctx)
		return err
	})
	if s.sharded {
		s.tasks.Every(placementInterval, s.refreshPlacement)
	}
	// The last two show now whether the user has the rights that later calls need.
	_, abandonedErr := s.abandoned(ctx)
	return cmp.Or(s.readPlacement(ctx), abandonedErr, s.advance(ctx, 0))
}

func (s *Store) admin(ctx context.Context, command bson.D) *mongo.SingleResult {
	return s.db.Client().Database("admin").RunCommand(ctx, command)
}
