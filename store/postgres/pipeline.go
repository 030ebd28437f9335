package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// runQueries runs queries within a transaction, in two round trips. The first asks for the
// types of each distinct text. The second prepares each text once, runs all queries, and
// closes the prepared statements again. [pgx.Conn.SendBatch] would either have the
// server parse and plan each query, or leave prepared statements in the session.
func runQueries(ctx context.Context, conn *pgx.Conn, queries []*pgx.QueuedQuery) error {
	for _, query := range queries {
		if err := rewrite(ctx, conn, query); err != nil {
			return err
		}
	}
	described, err := describe(ctx, conn.PgConn(), queries)
	if err != nil {
		return err
	}
	pipeline := conn.PgConn().StartPipeline(ctx)
	for _, d := range described {
		pipeline.SendPrepare(d.Name, d.SQL, d.ParamOIDs)
	}
	var encoder pgx.ExtendedQueryBuilder
	for _, query := range queries {
		if err = encoder.Build(conn.TypeMap(), described[query.SQL], query.Arguments); err != nil {
			err = inStatement(query.SQL, err)
			break
		}
		pipeline.SendQueryPrepared(described[query.SQL].Name, encoder.ParamValues, encoder.ParamFormats, encoder.ResultFormats)
	}
	pipeline.SendPipelineSync() // after an error, the server skips all up to here
	for _, d := range described {
		pipeline.SendDeallocate(d.Name)
	}
	err = cmp.Or(err, pipeline.Sync())

	for range described {
		if err == nil {
			_, err = pipeline.GetResults()
		}
	}
	for i := 0; i < len(queries) && err == nil; i++ {
		err = inStatement(queries[i].SQL, answer(pipeline, conn.TypeMap(), queries[i]))
	}
	return cmp.Or(err, pipeline.Close())
}

func inStatement(sql string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w, in the statement %.200q", err, sql)
}

// rewrite applies an option such as [pgx.NamedArgs].
func rewrite(ctx context.Context, conn *pgx.Conn, query *pgx.QueuedQuery) (err error) {
	if len(query.Arguments) > 0 {
		if rewriter, ok := query.Arguments[0].(pgx.QueryRewriter); ok {
			query.SQL, query.Arguments, err = rewriter.RewriteQuery(ctx, conn, query.SQL, query.Arguments[1:])
		}
	}
	return err
}

// describe returns the queries' statements by their texts, with names that no session has.
func describe(ctx context.Context, link *pgconn.PgConn, queries []*pgx.QueuedQuery) (map[string]*pgconn.StatementDescription, error) {
	pipeline, described := link.StartPipeline(ctx), map[string]*pgconn.StatementDescription{}
	var texts []string
	for _, query := range queries {
		if _, seen := described[query.SQL]; !seen {
			described[query.SQL], texts = nil, append(texts, query.SQL)
			pipeline.SendPrepare("", query.SQL, nil)
		}
	}
	err, stem := pipeline.Sync(), "troupe_"+rand.Text()
	for i := 0; i < len(texts) && err == nil; i++ {
		result, failure := pipeline.GetResults()
		if d, ok := result.(*pgconn.StatementDescription); ok {
			d.Name, d.SQL, described[texts[i]] = stem+strconv.Itoa(i), texts[i], d
		}
		err = inStatement(texts[i], failure)
	}
	return described, cmp.Or(err, pipeline.Close())
}

// answer reads the result of the next query, and shows it to that query's callback.
func answer(pipeline *pgconn.Pipeline, types *pgtype.Map, query *pgx.QueuedQuery) error {
	next, err := pipeline.GetResults()
	reader, ok := next.(*pgconn.ResultReader)
	if !ok {
		return cmp.Or(err, errors.New("the server gave no result"))
	}
	if query.Fn != nil {
		err = query.Fn(result{pgx.RowsFromResultReader(types, reader)})
	}
	_, failure := reader.Close()
	return cmp.Or(err, failure)
}

// result is the result of one query, as its callback gets it.
type result struct{ rows pgx.Rows }

func (r result) Query() (pgx.Rows, error) { return r.rows, nil }
func (r result) QueryRow() pgx.Row        { return r }
func (result) Tx() pgx.Tx                 { return nil }

func (r result) Exec() (pgconn.CommandTag, error) {
	err := r.Close()
	return r.rows.CommandTag(), err
}

func (r result) Scan(targets ...any) error {
	if !r.rows.Next() {
		return cmp.Or(r.Close(), pgx.ErrNoRows)
	}
	return cmp.Or(r.rows.Scan(targets...), r.Close())
}

func (r result) Close() error {
	r.rows.Close()
	return r.rows.Err()
}
