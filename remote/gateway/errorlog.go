package gateway

import (
	"log/slog"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// faultInterval paces the log of faults that each request may meet again.
const faultInterval = 10 * time.Second

// errorLog takes what net/http logs. Most of that is a client's doing, such as a
// failed TLS handshake, and no client may fill a node's log.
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
