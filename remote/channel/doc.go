// Package channel carries forwards between the nodes of one service.
//
// Each node keeps one long-lived duplex HTTP/2 stream to each peer. Forwards
// travel on it as JSON lines and are answered out of order, by id, so a slow
// command holds up no other, and whatever gathers during one write goes out
// with the next. A [Channel] is the sending end and a [Server] the receiving one.
//
// A forward may be lost with its connection, but is never repeated.
package channel
