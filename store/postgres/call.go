package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/troupe/troupe/store"
)

// statement is one of a transaction's. If each is set, it is called for each row.
type statement struct {
	sql       string
	arguments [][]byte
	each      func(row) error
}

// These set the isolation level explicitly, whatever the database's default. A write must see what was committed
// while it waited for its locks, and a read must see a single snapshot.
const (
	beginWrite = "BEGIN ISOLATION LEVEL READ COMMITTED"
	beginRead  = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"
)

// call selects columns from one of the schema's functions.
func (s *Store) call(columns, function string, each func(row) error, arguments ...[]byte) statement {
	sql := []byte("SELECT " + columns + " FROM " + s.schema + "." + function + "(")
	for n := range arguments {
		sql = append(strconv.AppendInt(append(sql, '$'), int64(n+1), 10), ',')
	}
	return statement{strings.TrimSuffix(string(sql), ",") + ")", arguments, each}
}

// transact runs statements as one transaction, in one round trip.
func (s *Store) transact(ctx context.Context, within share, begin string, statements ...statement) error {
	conn, release, err := s.acquire(ctx, within)
	if err != nil {
		return err
	}
	defer release()
	return commit(ctx, conn, slices.Concat([]statement{{sql: begin}}, s.enter, statements))
}

const (
	dataCorrupted, indexCorrupted = "XX001", "XX002"
	// unconfirmedMark flags a connection whose last COMMIT did not wait for the synchronous standbys.
	unconfirmedMark = "troupe.unconfirmed"
)

var errUnconfirmed = errors.New("the wait for the synchronous standby was cancelled, so a failover could lose the commit")

// markUnconfirmed is called for each notice. If a COMMIT's wait for the standbys is cancelled, the server reports
// success with only a warning, so this flags the connection.
func markUnconfirmed(link *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" && notice.SeverityUnlocalized == "WARNING" {
		link.CustomData()[unconfirmedMark] = true
	}
}

// commit sends statements followed by a COMMIT.
func commit(ctx context.Context, conn *pgx.Conn, statements []statement) (err error) {
	batch, inBinary := new(pgconn.Batch), []int16{pgx.BinaryFormatCode}
	for _, st := range statements {
		formats := inBinary[:min(len(st.arguments), 1)]
		batch.ExecParams(st.sql, st.arguments, nil, formats, inBinary)
	}
	batch.ExecParams("COMMIT", nil, nil, nil, nil)

	link := conn.PgConn()
	delete(link.CustomData(), unconfirmedMark)
	results := link.ExecBatch(ctx, batch)
	for i := 0; i < len(statements) && err == nil && results.NextResult(); i++ {
		err = statements[i].read(results.ResultReader())
	}
	err = cmp.Or(results.Close(), err)
	if _, marked := link.CustomData()[unconfirmedMark]; marked && err == nil {
		return errUnconfirmed
	}
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok && (answer.Code == dataCorrupted || answer.Code == indexCorrupted) {
		err = fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	// Only this status proves that the COMMIT did not run. An error alone does not, because a pooler also reports
	// one when it loses its server.
	if err != nil && !link.IsClosed() && link.TxStatus() == 'E' {
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return err
}

// read leaves the server's error to the reader of the whole batch.
func (st *statement) read(rows *pgconn.ResultReader) (err error) {
	for err == nil && st.each != nil && rows.NextRow() {
		err = st.each(rows.Values())
	}
	_, _ = rows.Close()
	return err
}

// hasCode returns the server's error behind err, if it has an SQLSTATE.
func hasCode(err error, code string) (*pgconn.PgError, bool) {
	answer, ok := errors.AsType[*pgconn.PgError](err)
	return answer, ok && answer.Code == code
}
