package mongo

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/mongo"
)

// encoded is an append with its blocks. A check has none.
type encoded struct {
	*appending
	blocks []*block
}

func (e encoded) end() end {
	if len(e.blocks) == 0 {
		return e.after
	}
	return e.blocks[len(e.blocks)-1].end()
}

// insertTogether stores appends all or none.
func (g *appendGroup) insertTogether(ctx context.Context, appends []encoded) error {
	var inserts []statement
	for _, a := range appends {
		for _, b := range a.blocks {
			inserts = append(inserts, insert(b, b.size()))
		}
	}
	err := g.transact(ctx, batches(inserts))
	for i := 0; i < len(appends) && err == nil; i++ {
		appends[i].succeed(appends[i].end())
	}
	return err
}

// insertEach stores appends of one block each. It settles all but those whose _id is taken.
func (g *appendGroup) insertEach(ctx context.Context, appends []encoded) error {
	inserts := make([]statement, len(appends))
	for i, a := range appends {
		inserts[i] = insert(a.blocks[0], a.blocks[0].size())
	}
	for _, write := range batches(inserts) {
		sent := appends[:len(write)]
		appends = appends[len(write):]
		err := g.db.RunCommand(ctx, write.command("ordered", false, "writeConcern", durable())).Err()
		answer, answered := errors.AsType[mongo.WriteException](err)
		if err != nil && (!answered || answer.WriteConcernError != nil) {
			return doubtError{err}
		}
		failures := make([]*mongo.WriteError, len(sent))
		for i := range answer.WriteErrors {
			failures[answer.WriteErrors[i].Index] = &answer.WriteErrors[i]
		}
		for i, a := range sent {
			switch {
			case failures[i] == nil:
				a.succeed(a.end())
			case failures[i].Code == codeDuplicateKey:
				// The server has waited until a majority had the other block. A view at the time of its answer
				// spares a round trip, in which a busy rival would come first again.
				a.refused, g.next = new(a.end()), &view{Store: g.Store, exact: true, time: timeOf(answer.Raw)}
			default:
				a.fail(doubtError{failures[i]}) // a router reports in this way that it has lost the shard
			}
		}
	}
	return nil
}
