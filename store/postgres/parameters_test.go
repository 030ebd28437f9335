//go:build linux

package postgres_test

import (
	"context"
	"net"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/postgres"
)

func TestParametersOfLibpqTakeEffect(t *testing.T) {
	url := pgtest.Database(t)
	config, err := pgxpool.ParseConfig(url + "&pool_max_conns=1&keepalives=1&keepalives_idle=31&keepalives_interval=7&keepalives_count=3" +
		"&fallback_application_name=shop&gssencmode=disable&sslcompression=0&tcp_user_timeout=9000&channel_binding=prefer")
	require.NoError(t, err)
	var link net.Conn
	config.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		link, err = new(net.Dialer).DialContext(ctx, network, address)
		return link, err
	}

	s, err := postgres.OpenConfig(t.Context(), config, postgres.Options{})

	require.NoError(t, err)
	defer s.Close()
	require.Contains(t, column[string](t, url, "SELECT application_name FROM pg_stat_activity"), "shop")
	socket, err := link.(*net.TCPConn).SyscallConn()
	require.NoError(t, err)
	for option, want := range map[int]int{syscall.TCP_KEEPIDLE: 31, syscall.TCP_KEEPINTVL: 7, syscall.TCP_KEEPCNT: 3} {
		require.NoError(t, socket.Control(func(fd uintptr) {
			value, err := syscall.GetsockoptInt(int(fd), syscall.IPPROTO_TCP, option)
			require.NoError(t, err)
			require.Equal(t, want, value)
		}))
	}
}

func TestBadParameterIsRefusedByName(t *testing.T) {
	url := pgtest.Database(t)
	for parameter, cause := range map[string]string{
		"keepalives_idle=1m": "keepalives_idle must be a whole number",
		"assume_durable=yes": "assume_durable must be true",
		"gssencmode=require": "gssencmode can only be",
		"sslcrl=revoked.pem": "sslcrl is one of libpq's",
	} {
		_, err := postgres.Open(t.Context(), url+"&"+parameter, postgres.Options{})
		require.ErrorContains(t, err, cause)
	}
}

func TestServerWithoutFsyncIsUsedOnlyByWhoSaysThatItIsDurable(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	exec(t, server.URL(), "ALTER SYSTEM SET fsync = off")
	require.NoError(t, server.Restart(t.Context()))
	url, err := server.Bouncer(t.Context())
	pgtest.Need(t, err)

	s := open(t, url+"&assume_durable=true")

	for call, err := range everyCall(t.Context(), s) {
		require.NoError(t, err, call)
	}
	tx, err := s.Begin(t.Context(), "ledger")
	require.NoError(t, err)
	require.NoError(t, tx.Commit(t.Context(), store.Swap{Cells: newCell}))
	tx.Rollback()
	_, err = postgres.Open(t.Context(), url, postgres.Options{}) // in the sessions that the first has used
	require.ErrorContains(t, err, "assume_durable")
}
