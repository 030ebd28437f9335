package mongo

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/troupe/troupe/internal/base/async"
)

const (
	// A command of several statements has up to commandBytes. Each counts statementBytes beyond its content, which covers the longest key twice.
	commandBytes, statementBytes = 12 << 20, 5 << 10
	// abortTimeout bounds the wait for an abort. A transaction that outlasts it is abandoned.
	abortTimeout = 500 * time.Millisecond
)

// verb is a kind of write. Those of a transaction run in this order.
type verb int

const (
	inserting verb = iota
	updating
	deleting
)

// statement writes one document. If it finds none to write, or its _id is taken, another writer has come first.
type statement struct {
	verb  verb
	body  any
	bytes int
}

func insert(document any, bytes int) statement { return statement{inserting, document, bytes} }

func update(filter, change bson.D, bytes int) statement {
	return statement{updating, command("q", filter, "u", change), bytes}
}

func upsert(filter, change bson.D, bytes int) statement {
	return statement{updating, command("q", filter, "u", change, "upsert", true), bytes}
}

func remove(filter bson.D) statement { return statement{deleting, command("q", filter, "limit", 1), 0} }

// batch is statements of one verb that fit into a command.
type batch []statement

// batches keeps the order of each verb's statements.
func batches(statements []statement) (all []batch) {
	slices.SortStableFunc(statements, func(a, b statement) int { return int(a.verb - b.verb) })
	for len(statements) > 0 {
		count, bytes := 1, statements[0].bytes
		for ; count < len(statements) && statements[count].verb == statements[0].verb; count++ {
			if bytes += statements[count].bytes + statementBytes; bytes > commandBytes {
				break
			}
		}
		all, statements = append(all, statements[:count]), statements[count:]
	}
	return all
}

func (b batch) command(options ...any) bson.D {
	bodies := make([]any, len(b))
	for i := range b {
		bodies[i] = b[i].body
	}
	names := [...][2]string{inserting: {"insert", "documents"}, updating: {"update", "updates"}, deleting: {"delete", "deletes"}}[b[0].verb]
	return command(append([]any{names[0], data, names[1], bodies}, options...)...)
}

// errRaced says that nothing was written, because what was read has changed or is being changed.
var errRaced = errors.New("other writers keep coming first")

// send runs a batch, all of whose statements must write.
func (s *Store) send(ctx context.Context, b batch, options ...any) error {
	reply, err := s.db.RunCommand(ctx, b.command(options...)).Raw()
	if failure, ok := errors.AsType[mongo.WriteException](err); ok && failure.WriteConcernError == nil && mongo.IsDuplicateKeyError(err) {
		return errRaced
	}
	if written, _ := reply.Lookup("n").AsInt64OK(); err == nil && int(written) != len(b) {
		return errRaced
	}
	return err
}

// commit runs statements all or none, and returns once a journaled majority has them.
func (s *Store) commit(ctx context.Context, statements []statement) error {
	if len(statements) != 1 {
		return s.transact(ctx, batches(statements))
	}
	err := s.send(ctx, statements, "writeConcern", durable())
	if err != nil && !errors.Is(err, errRaced) {
		return doubtError{err}
	}
	return err
}

func (s *Store) transact(ctx context.Context, writes []batch) error {
	if len(writes) == 0 {
		return nil
	}
	session, err := s.db.Client().StartSession(options.Session().SetCausalConsistency(false))
	if err != nil {
		return err
	}
	id := sessionID(session.ID())
	s.transacting.Store(id, nil)
	defer func() {
		s.transacting.Delete(id)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
		defer cancel()
		session.EndSession(ctx) // which aborts, unless a commit was sent
	}()
	// It only writes, and each statement has its own condition, so the shards need no common snapshot.
	err = session.StartTransaction(options.Transaction().SetReadConcern(readconcern.Local()).
		SetWriteConcern(&writeconcern.WriteConcern{W: writeconcern.WCMajority, Journal: new(true)}))
	for i := 0; i < len(writes) && err == nil; i++ {
		err = s.send(mongo.NewSessionContext(ctx, session), writes[i])
	}
	if err == nil {
		// The label on a server's own answer says that the transaction is aborted for good.
		if err = session.CommitTransaction(ctx); err != nil && (!isTransient(err) || mongo.IsNetworkError(err)) {
			return doubtError{err}
		}
	}
	if isTransient(err) && ctx.Err() == nil {
		return errRaced
	}
	return err
}

func isTransient(err error) bool {
	labelled, ok := errors.AsType[mongo.LabeledError](err)
	return ok && labelled.HasErrorLabel("TransientTransactionError") && !labelled.HasErrorLabel("UnknownTransactionCommitResult")
}

// contend runs a read and its write until no other writer comes between the two.
func (s *Store) contend(ctx context.Context, partitions []int, attempt func(_ context.Context, first bool) error) error {
	defer every(abandonedAfter/2, s.abortAbandoned)()
	return s.on(ctx, partitions, func(ctx context.Context) error {
		for try := 0; ; try++ {
			err := attempt(ctx, try == 0)
			if !errors.Is(err, errRaced) || ctx.Err() != nil {
				return err
			}
			if pause := min(try/2, 50); pause > 0 {
				async.Sleep(ctx, rand.N(time.Duration(pause)*time.Millisecond)) //nolint:gosec // nothing is secret
			}
		}
	})
}

// writeEach runs the parts of a call, each on its own shards. Unless none has written, a failure leaves the call in doubt.
func writeEach[T any](parts []T, write func(T) error) error {
	failures := make([]error, len(parts))
	first := inParallel(upTo(len(parts)), func(i int) error {
		failures[i] = write(parts[i])
		return failures[i]
	})
	if first != nil && !inDoubt(first) && slices.ContainsFunc(failures, func(err error) bool { return err == nil || inDoubt(err) }) {
		return doubtError{first}
	}
	return first
}
