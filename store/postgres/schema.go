package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/troupe/troupe/store"
)

//go:embed sql
var scripts embed.FS

// labelID is the id in the table "label", which every call names.
func labelID(format int, id string) string {
	if format == 1 {
		return id
	}
	return strconv.Itoa(format) + "/" + id
}

// resume reads the label of an existing store, and migrates one of format 1.
func (s *Store) resume(ctx context.Context, tx pgx.Tx, partitions int) error {
	var format int
	if err := tx.QueryRow(ctx, "SELECT format, id, partitions FROM label").Scan(&format, &s.info.ID, &s.info.Partitions); err != nil {
		return fmt.Errorf("its label is unreadable: %w", err)
	}
	s.info.ID = strings.TrimPrefix(s.info.ID, labelID(format, ""))
	if err := s.info.Check(format, partitions); err != nil || format == store.Format {
		return err
	}
	if err := s.install(ctx, tx, "migrate_begin", "records", "migrate_end"); err != nil {
		return fmt.Errorf("migrate it from format %d: %w", format, err)
	}
	return nil
}

func (s *Store) create(ctx context.Context, tx pgx.Tx, partitions int, hasSchema bool) (err error) {
	if s.info, err = store.NewInfo(partitions); err != nil {
		return err
	}
	if !hasSchema { // even with IF NOT EXISTS, this would need the right to create schemas
		_, err = tx.Exec(ctx, "CREATE SCHEMA "+s.schema)
	}
	if err == nil {
		err = s.install(ctx, tx, "tables", "records")
	}
	if err != nil {
		return fmt.Errorf("make its tables: %w", err)
	}
	return nil
}

// install runs the scripts that leave the tables in place, and adds the indexes, the functions and the label.
func (s *Store) install(ctx context.Context, tx pgx.Tx, tables ...string) error {
	var all strings.Builder
	for _, name := range append(tables, "indexes", "guards", "append", "logs", "cells", "erase", "plans") {
		script, err := scripts.ReadFile("sql/" + name + ".sql")
		if err != nil {
			return err
		}
		all.Write(script)
	}
	_, err := tx.Exec(ctx, all.String())
	if err == nil {
		_, err = tx.Exec(ctx, "INSERT INTO label VALUES ($1, $2, $3)", store.Format, labelID(store.Format, s.info.ID), s.info.Partitions)
	}
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok && answer.Detail != "" { // which names what is in the way
		return fmt.Errorf("%w: %s", err, answer.Detail)
	}
	return err
}
