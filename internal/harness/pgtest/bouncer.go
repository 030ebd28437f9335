package pgtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Server connections are handed out in turn, so that whatever a client leaves in a session goes missing.
const bouncerSettings = `[databases]
* = host=127.0.0.1 port=%d user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
pidfile = bouncer.pid
logfile = bouncer.log
`

// Bouncer starts PgBouncer in front of the server, in transaction mode, and
// returns the URL of the first database by way of it. It ends with the server.
func (s *Server) Bouncer(ctx context.Context) (string, error) {
	program, err := bouncerProgram()
	if err != nil {
		return "", err
	}
	port, err := freePort(ctx)
	if err == nil {
		err = os.WriteFile(filepath.Join(s.dir, "bouncer.ini"), fmt.Appendf(nil, bouncerSettings, s.port, port), 0o644) //nolint:gosec // another user reads it
	}
	if err == nil {
		err = s.run(ctx, program, "--daemon", "bouncer.ini")
	}
	if err != nil {
		return "", err
	}
	url := urlAt(loopback(port))
	return backoff.Retry(ctx, func() (string, error) { return url, Exec(ctx, url, "SELECT") },
		backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
}
