package admin

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// answerTimeout bounds each request but a backup.
	answerTimeout = 30 * time.Second
	maxSelection  = 2 << 20
)

// Operations is the node's implementation of the routes. Its methods mirror those of [Client], and get validated
// arguments with the defaults filled in. Only a [*domain.Error] is shown to the operator; any other error is logged.
type Operations interface {
	Service(ctx context.Context) (Service, error)
	Cluster(ctx context.Context) (Cluster, error)
	Stats(ctx context.Context) (Stats, error)
	Subscriptions(ctx context.Context) (Page[Subscription], error)
	Parked(ctx context.Context, filter Filter, paging Paging) (Page[domain.Parked], error)
	Resume(ctx context.Context, selection Selection) (Changes, error)
	// Skip is told who asks, for the aggregates' histories.
	Skip(ctx context.Context, selection Selection, by string) (Changes, error)
	Timers(ctx context.Context, paging Paging) (Page[Timer], error)
	Skips(ctx context.Context, paging Paging) (Page[Skipped], error)
	Aggregates(ctx context.Context, kind domain.Kind, tenant string, paging Paging) (Page[Changed], error)
	Aggregate(ctx context.Context, ref domain.Ref) (Aggregate, error)
	History(ctx context.Context, ref domain.Ref, paging Paging) (Page[Record], error)
	RecentHistory(ctx context.Context, ref domain.Ref, version int64, paging Paging) (Page[Record], error)
	Caused(ctx context.Context, cause Cause) (Tree, error)
	Projections(ctx context.Context) (Page[domain.ProjectionStatus], error)
	Rows(ctx context.Context, projection, tenant string, selection url.Values, paging Paging) (Page[Row], error)
	Rebuild(ctx context.Context, projection string) (domain.ProjectionStatus, error)
	Builds(ctx context.Context) (Builds, error)
	Declarations(ctx context.Context) (jsontext.Value, error)
	Apply(ctx context.Context, change deploy.Change) error
	// Erase is told who asks, for the aggregate's history.
	Erase(ctx context.Context, request domain.ErasureRequest, by string) (domain.ErasureStatus, error)
	Erasure(ctx context.Context, ref domain.Ref) (domain.ErasureStatus, error)
	Erasures(ctx context.Context, paging Paging) (Page[domain.ErasureStatus], error)
	Backup(ctx context.Context, to io.Writer) error
	// Import stores one batch. With an error, the counts are those of the entries before it.
	Import(ctx context.Context, batch []domain.Entry) (domain.Imported, error)
}

// Config configures the admin port's handler.
type Config struct {
	Operations Operations
	Access     Access
	// Metrics and Console may be nil. The console is served without credentials.
	Metrics, Console http.Handler
	Logger           *slog.Logger
}

// route is one endpoint. Its answer function returns a value to encode as JSON, or nil if it has written the
// response itself.
type route struct {
	method, path string
	answer       func(*exchange) (any, error)
}

var routes = []route{
	{http.MethodGet, "/api/service", plain(Operations.Service)},
	{http.MethodGet, "/api/cluster", plain(Operations.Cluster)},
	{http.MethodGet, "/api/stats", plain(Operations.Stats)},
	{http.MethodGet, "/api/subscriptions", plain(Operations.Subscriptions)},
	{http.MethodGet, "/api/parked", (*exchange).parked},
	{http.MethodPost, "/api/parked/resume", change("resume", (*exchange).resume)},
	{http.MethodPost, "/api/parked/skip", change("skip", (*exchange).skip)},
	{http.MethodGet, "/api/timers", paged(Operations.Timers)},
	{http.MethodGet, "/api/skips", paged(Operations.Skips)},
	{http.MethodGet, "/api/aggregates/{context}/{name}", (*exchange).aggregates},
	{http.MethodGet, "/api/aggregates/{context}/{name}/{id}", (*exchange).aggregate},
	{http.MethodGet, "/api/aggregates/{context}/{name}/{id}/history", (*exchange).history},
	{http.MethodGet, "/api/aggregates/{context}/{name}/{id}/caused", (*exchange).caused},
	{http.MethodGet, "/api/caused", (*exchange).correlated},
	{http.MethodGet, "/api/projections", plain(Operations.Projections)},
	{http.MethodGet, "/api/projections/{context}/{name}/rows", (*exchange).rows},
	{http.MethodPost, "/api/projections/{context}/{name}/rebuild", (*exchange).rebuild},
	{http.MethodGet, "/api/builds", plain(Operations.Builds)},
	{http.MethodGet, "/api/declarations", plain(Operations.Declarations)},
	apply(deploy.Retires), apply(deploy.Revives), apply(deploy.Ignores),
	{http.MethodPost, "/api/erase", (*exchange).erase},
	{http.MethodGet, "/api/erasure", (*exchange).erasure},
	{http.MethodGet, "/api/erasures", paged(Operations.Erasures)},
	{http.MethodGet, "/api/backup", (*exchange).backup},
	{http.MethodPost, "/api/import", (*exchange).importBatch},
}

type handler struct {
	Config
	authenticator *gateway.Authenticator
}

// NewHandler returns the handler of the admin port. A node calls it itself.
func NewHandler(config Config) http.Handler {
	h, mux := &handler{config, gateway.NewAuthenticator(config.Access.Authenticate, config.Logger)}, http.NewServeMux()
	for _, r := range routes {
		mux.Handle(r.path, h.serve(r))
	}
	mux.Handle("/metrics", h.serve(route{http.MethodGet, "", (*exchange).metrics}))
	unknown := func(w http.ResponseWriter, _ *http.Request) {
		wire.WriteStatus(w, http.StatusNotFound, "the admin port has no such route; see /api/service, or set Admin.Console")
	}
	mux.HandleFunc("/api/", unknown)
	if config.Console != nil {
		mux.Handle("/", config.Console)
	} else {
		mux.HandleFunc("/", unknown)
	}
	return config.Access.guard(mux)
}

// exchange is one request from an operator who has been admitted.
type exchange struct {
	*handler
	w        http.ResponseWriter
	r        *http.Request
	ctx      context.Context //nolint:containedctx // the request's, with the answer's deadline
	operator string
}

func (h *handler) serve(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		operator, refusal := h.admit(r)
		switch {
		case refusal != nil:
			if refusal.Is(domain.ErrUnauthenticated) {
				w.Header().Set("WWW-Authenticate", "Bearer")
			}
			wire.WriteError(w, refusal)
		case r.Method != route.method:
			w.Header().Set("Allow", route.method)
			wire.WriteStatus(w, http.StatusMethodNotAllowed, "this route takes "+route.method)
		default:
			ctx, cancel := context.WithTimeout(r.Context(), answerTimeout)
			defer cancel()
			x := &exchange{h, w, r, ctx, operator}
			x.reply(route.answer(x))
		}
	}
}

func (x *exchange) reply(answer any, err error) {
	var body []byte
	if err == nil && answer != nil {
		body, err = json.Marshal(answer, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	}
	switch shown, ok := errors.AsType[*domain.Error](err); {
	case err == nil && answer == nil:
	case err == nil:
		wire.Write(x.w, http.StatusOK, wire.TypeJSON, body)
	case x.ctx.Err() != nil:
		wire.WriteError(x.w, domain.ErrWaitTimeout.Withf("there was no answer within %s", answerTimeout))
	case ok:
		wire.WriteError(x.w, shown)
	default:
		x.Logger.Error("an operator's request failed", "route", x.r.Pattern, "error", err)
		wire.WriteError(x.w, domain.ErrStorageUnavailable.Withf("the store failed; the node's log says how"))
	}
}

// audit logs an action, whether or not it succeeded.
func (x *exchange) audit(action string, err error, facts ...any) {
	if err != nil {
		facts = append(facts, "error", err)
	}
	x.Logger.With("action", action, "operator", x.operator, "from", x.r.RemoteAddr).Info("an operator acted", facts...)
}

func (x *exchange) readBody(what string, into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(x.w, x.r.Body, maxSelection))
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), into, json.RejectUnknownMembers(true))
	}
	if err != nil {
		return domain.ErrRequestMalformed.Withf("the body is no %s: %.300v", what, err)
	}
	return nil
}

func (x *exchange) readSelection() (selection Selection, _ error) {
	if err := x.readBody("selection", &selection); err != nil {
		return selection, err
	}
	return selection, selection.normalise()
}
