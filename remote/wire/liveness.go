package wire

import (
	"net/http"
	"time"
)

// Liveness returns the settings with which either end of an HTTP/2 connection
// drops it when the other has been silent, or has not read, for timeout. By
// default a dead connection would be used for ever.
//
// Pings are answered by the connection's reader, whatever commands do. They go
// out early, to leave a busy peer most of the time for its answer.
func Liveness(timeout time.Duration) *http.HTTP2Config {
	return &http.HTTP2Config{SendPingTimeout: timeout / 4, PingTimeout: timeout - timeout/4, WriteByteTimeout: timeout}
}
