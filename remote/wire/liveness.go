package wire

import (
	"net/http"
	"time"
)

// Liveness returns HTTP/2 settings that drop a connection once the other end has been silent, or has not read, for
// timeout. They work for both client and server. By default a dead connection would be used for ever.
//
// The connection's reader answers pings, so slow commands do not delay them. A ping is sent early, to leave a busy
// peer most of the timeout for its answer.
func Liveness(timeout time.Duration) *http.HTTP2Config {
	return &http.HTTP2Config{SendPingTimeout: timeout / 4, PingTimeout: timeout - timeout/4, WriteByteTimeout: timeout}
}
