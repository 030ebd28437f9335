package gateway

import (
	"encoding/hex"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/live"
	"github.com/troupe/troupe/internal/live/reads"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// reconnectSoon tells a browser to reconnect after a second. It would wait for several.
	reconnectSoon = "retry: 1000\n\n"
	// noValue is the id of a problem, so that a client that resumes from there is sent the value again.
	noValue = "0"
)

// ConnectionLimit returns how many connections a port takes.
func ConnectionLimit() int { return connectionLimit() }

// asksToWatch reports whether a read is to be answered with server-sent events.
func (x *exchange) asksToWatch() bool {
	if x.internal || x.r.Method != http.MethodGet {
		return false
	}
	x.w.Header().Set("Cache-Control", "private, no-cache") // for a refusal
	x.w.Header().Add("Vary", "Accept")
	stream, _ := x.prefersStream()
	return stream
}

func (x *exchange) watchState(ref domain.Ref) {
	if x.r.URL.RawQuery != "" {
		x.refuse(domain.ErrQueryInvalid.Withf("a watch of a state takes no parameter"))
		return
	}
	reader := x.command(ref)
	x.serveWatch(func() (*live.Watcher, *domain.Error) { return x.Watches.State(reader) })
}

func (x *exchange) watchView(contextName, name string, key []string) {
	read, refusal := x.viewRead(key)
	if !x.passes(refusal) {
		return
	}
	reader, rows := x.command(domain.Ref{Tenant: x.tenant}), reads.Rows{Context: contextName, Name: name, Read: read, Single: len(key) > 0}
	x.serveWatch(func() (*live.Watcher, *domain.Error) { return x.Watches.Rows(reader, rows) })
}

// serveWatch answers a read with server-sent events: its current value, and then each change.
//
// An event's id is the tag of its value, so a client that resumes is not sent what it has.
func (x *exchange) serveWatch(begin func() (*live.Watcher, *domain.Error)) {
	if err := x.checkReady(); err != nil {
		x.refuseWatch(err)
		return
	}
	w, err := begin()
	if err != nil {
		x.refuseWatch(err)
		return
	}
	defer w.Close()
	value, err := w.Next(x.r.Context())
	if err != nil {
		x.refuseWatch(err)
		return
	}
	ctx, stream := x.openEndlessStream()
	defer stream.close()
	if !stream.sendEncoded([]byte(reconnectSoon)) {
		return
	}
	if x.r.Header.Get(wire.HeaderLastEventID) == hex.EncodeToString(value.Tag[:]) {
		value, err = w.Next(ctx)
	}
	// A stop is no problem for the client, which reconnects to another node.
	for ctx.Err() == nil && x.Ready() && x.sendOutcome(stream, value, err) && !w.Ended(err) {
		value, err = w.Next(ctx)
	}
}

// refuseWatch answers as an ordinary read would. But a browser gives up for good on any
// status but 200. So if it resumes, a problem that may pass is sent as an event, and it tries again.
func (x *exchange) refuseWatch(err *domain.Error) {
	if err.Is(domain.ErrBusy) {
		err = busy(x.r, err.Message)
	}
	if !err.Retryable() || x.r.Header.Get(wire.HeaderLastEventID) == "" {
		x.refuse(err)
		return
	}
	_, stream := x.openEndlessStream()
	defer stream.close()
	x.sendOutcome(stream, live.Value{}, err)
}

// sendOutcome reports whether the stream can go on.
func (x *exchange) sendOutcome(stream *eventStream, value live.Value, err *domain.Error) bool {
	id := hex.EncodeToString(value.Tag[:])
	switch size := bulkOf(len(value.Data)); {
	case err != nil:
		return stream.send(noValue, wire.EventProblem, wire.EncodeProblem(err))
	case value.Data == nil:
		return stream.send(id, wire.EventAbsent, []byte("null"))
	case size == 0:
	case x.bulk.Acquire(size):
		defer x.bulk.Release(size)
	default:
		x.sendOutcome(stream, live.Value{}, errNoBulk(x.r))
		return false
	}
	return stream.send(id, wire.EventValue, value.Data)
}

// serveChanges tells a peer which keys this node has written, for the peer's watches.
func (x *exchange) serveChanges() {
	if !x.allowSignal() {
		return
	}
	body, ok := x.readBody()
	if !ok {
		return
	}
	var fetch live.Fetch
	if err := json.Unmarshal(body, &fetch); err != nil {
		x.refuse(domain.ErrRequestMalformed.Withf("the fetch is unreadable: %v", err))
		return
	}
	changes, refusal := x.Watches.Hub.Serve(x.r.Context(), fetch)
	if !x.passes(refusal) {
		return
	}
	if body, err := json.Marshal(changes); err != nil {
		x.refuse(domain.ErrFailed.Withf("the changes cannot be written: %v", err))
	} else {
		wire.Write(x.w, http.StatusOK, wire.TypeJSON, body)
	}
}
