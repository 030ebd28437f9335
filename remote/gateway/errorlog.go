package gateway

import (
	"log/slog"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// faultInterval limits how often a fault is logged that could recur with each request.
const faultInterval = 10 * time.Second

// errorLog receives what net/http logs. Clients cause most of that, such as failed TLS handshakes, and they must
// not be able to flood a node's log.
type errorLog struct {
	logger *slog.Logger
	faults rate.Sometimes
}

func (l *errorLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	if _, what, _ := strings.Cut(text, ": "); strings.HasPrefix(what, "panic serving") || strings.HasPrefix(what, "Accept error") {
		l.faults.Do(func() { l.logger.Error("a port has failed a client", "error", text) })
	} else {
		l.logger.Debug("a client's connection failed", "error", text)
	}
	return len(line), nil
}
