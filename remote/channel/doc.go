// Package channel carries forwarded commands, or forwards, between the nodes of one service.
//
// Each node keeps one long-lived duplex HTTP/2 stream to each peer. Forwards are sent on it as JSON lines and are
// answered by id, in any order, so a slow command does not delay the others. The lines that accumulate during one
// write go out with the next. A [Channel] is the sending end and a [Server] the receiving end.
//
// A forward may be lost with its connection, but is never repeated.
package channel
