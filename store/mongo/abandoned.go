package mongo

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// abandonedAfter is how long a transaction of the store's may be idle. Its statements are ready before it begins.
const abandonedAfter = time.Second

// appName tells the store's transactions from all others.
func appName(database string) string { return "troupe/" + database }

// abortAbandoned is for a write that takes long. It may be waiting for a transaction whose node has died or is frozen,
// which the servers would keep for a minute. Aborting one is always safe, and one that is committing cannot be.
func (s *Store) abortAbandoned() {
	s.reaping.Do(func() {
		s.tasks.Go(func(ctx context.Context) {
			ctx, cancel := context.WithTimeout(ctx, s.patience)
			defer cancel()
			if sessions, _ := s.abandoned(ctx); len(sessions) > 0 { // after a failure the waiting write calls again
				_ = s.admin(ctx, command("killSessions", sessions)).Err()
			}
		})
	})
}

// abandoned lists the sessions with such transactions. Only those of the same user can be ended.
func (s *Store) abandoned(ctx context.Context) (sessions []bson.Raw, _ error) {
	cursor, err := s.db.Client().Database("admin").RunCommandCursor(ctx, command("aggregate", 1, "cursor", bson.D{}, "pipeline", []bson.D{
		command("$currentOp", command("idleSessions", true)),
		command("$match", command("type", "idleSession", "appName", appName(s.db.Name()),
			"transaction.timeInactiveMicros", command("$gt", abandonedAfter.Microseconds()), "transaction.timePreparedMicros", command("$exists", false))),
		command("$project", command("_id", 0, "id", "$lsid.id")),
	}))
	if err != nil {
		return nil, err
	}
	err = cursor.All(ctx, &sessions)
	return slices.DeleteFunc(sessions, func(session bson.Raw) bool {
		_, own := s.transacting.Load(sessionID(session)) // it is idle on one shard while another is slow
		return own
	}), err
}

func sessionID(session bson.Raw) string { return string(session.Lookup("id").Value) }
