package pgtest

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Standby is a server that replicates another asynchronously, until it is promoted.
type Standby struct {
	*Server
	primary *Server
}

// NewStandby starts a copy of the server, which may be in use. A server can have only one.
func (s *Server) NewStandby(ctx context.Context) (*Standby, error) {
	// The slot keeps the primary from recycling its log between the copy and the start.
	copied, err := start(ctx, "pg_basebackup", "-d", s.URL(), "--write-recovery-conf", "--create-slot", "--slot=standby", "--checkpoint=fast")
	if err != nil {
		return nil, err
	}
	return &Standby{copied, s}, nil
}

// CatchUp waits until the standby has all that the primary had committed before the call.
func (s *Standby) CatchUp(ctx context.Context) error {
	primary, err := pgx.Connect(ctx, s.primary.URL())
	if err != nil {
		return err
	}
	defer primary.Close(ctx)
	var flushed string
	if err := primary.QueryRow(ctx, "SELECT pg_current_wal_flush_lsn()::text").Scan(&flushed); err != nil {
		return err
	}
	return s.await(ctx, "pg_last_wal_replay_lsn() >= $1::pg_lsn", flushed)
}

// Promote ends the replication, and returns once the standby takes writes. It leaves the primary running.
func (s *Standby) Promote(ctx context.Context) error {
	if err := Exec(ctx, s.URL(), "SELECT pg_promote(wait => false)"); err != nil { // its own wait polls only every 100 ms
		return err
	}
	return s.await(ctx, "NOT pg_is_in_recovery()")
}

// await polls an SQL condition until it holds.
func (s *Standby) await(ctx context.Context, condition string, args ...any) error {
	conn, err := pgx.Connect(ctx, s.URL())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for tick := time.Tick(5 * time.Millisecond); ; <-tick {
		var holds bool
		if err := conn.QueryRow(ctx, "SELECT "+condition, args...).Scan(&holds); err != nil {
			return fmt.Errorf("wait until %s: %w", condition, err)
		} else if holds {
			return nil
		}
	}
}
