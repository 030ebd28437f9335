// Package telemetry traces and measures a node with OpenTelemetry.
//
// It wraps the node's parts from outside, so they know nothing of it, and a node
// without telemetry runs none of this code.
package telemetry

import (
	"context"
	"net/http"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/store"
)

// scope is troupe's instrumentation scope.
const scope = "github.com/troupe/troupe"

type (
	// Route is [partition.Router.Route].
	Route = func(context.Context, *message.Command) message.Outcome
	// Accept is [partition.Host.Accept].
	Accept = func(*message.Command, func(*message.Outcome)) error
)

// Layer wraps each part of a node that is watched: see [Tracer] and [Meter].
type Layer interface {
	Handler(next http.Handler) http.Handler
	Route(next Route) Route
	Accept(next Accept) Accept
	Store(next store.Store) store.Store
	Caller(next subscription.Caller) subscription.Caller
	subscription.Watcher
}

// watchedStore is a store whose appends go through a function.
type watchedStore struct {
	store.Store
	append func(context.Context, []store.Append) ([]store.Appended, error)
}

func (s watchedStore) Append(ctx context.Context, appends []store.Append) ([]store.Appended, error) {
	return s.append(ctx, appends)
}

// watchedCaller is a caller whose calls go through a function.
type watchedCaller struct {
	subscription.Caller
	call func(context.Context, *domain.Contract, *message.Command) message.Outcome
}

func (c watchedCaller) Call(ctx context.Context, contract *domain.Contract, cmd *message.Command) message.Outcome {
	return c.call(ctx, contract, cmd)
}

// watchRequests passes clients' requests to watch. It skips health checks and all under /wow/ but the feed, since a
// peer's channel is one request that lasts as long as the peer.
func watchRequests(next http.Handler, watch func(*response, *http.Request)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path := r.URL.Path; path == wire.PathHealth || path == wire.PathReady || strings.HasPrefix(path, "/wow/") && path != wire.PathFeed {
			next.ServeHTTP(w, r)
		} else {
			watch(&response{w, http.StatusOK}, r)
		}
	})
}

// response notes the status of an answer.
type response struct {
	http.ResponseWriter
	status int
}

func (r *response) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an event stream flush, by way of [http.ResponseController].
func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }
