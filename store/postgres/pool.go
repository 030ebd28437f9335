package postgres

import (
	"cmp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultConnections    = 8
	defaultConnectTimeout = 5 * time.Second
	defaultPingTimeout    = time.Second
)

// adapted returns a copy of a config with the settings that the store needs. The caller's hooks still run.
func adapted(given *pgxpool.Config) *pgxpool.Config {
	config := given.Copy()
	conn := config.ConnConfig
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "troupe")
	conn.RuntimeParams["client_encoding"] = "UTF8"             // pgx assumes it, and does not ask for it
	conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // so that no statement is left prepared in a session
	onNotice, beforeClose := conn.OnNotice, config.BeforeClose
	conn.OnNotice = func(link *pgconn.PgConn, notice *pgconn.Notice) {
		if markUnconfirmed(link, notice); onNotice != nil {
			onNotice(link, notice)
		}
	}

	// If the server disappears without closing its connections, as in a failover, they must not occupy the pool for
	// long.
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, defaultConnectTimeout)
	config.PingTimeout = cmp.Or(config.PingTimeout, defaultPingTimeout)
	config.BeforeClose = func(closing *pgx.Conn) {
		if beforeClose != nil {
			beforeClose(closing)
		}
		if closing.IsClosed() { // pgx would hold its slot in the pool for 15 s, waiting for the server to hang up
			_ = closing.PgConn().Conn().Close()
		}
	}
	return config
}
