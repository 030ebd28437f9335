package admin

import (
	"bufio"
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/wire"
)

// stallTimeout is how long a backup waits for a client that has stopped reading.
const stallTimeout = time.Minute

func (x *exchange) query(ps ...parameter) error { return parameters(ps).decode(x.r.URL.RawQuery) }

// ref parses the aggregate in the path, and the query, which has its tenant.
func (x *exchange) ref(ps ...parameter) (ref domain.Ref, err error) {
	ref.Kind, ref.ID = domain.Kind{Context: x.r.PathValue("context"), Name: x.r.PathValue("name")}, x.r.PathValue("id")
	err = cmp.Or(x.query(append(ps, text("tenant", &ref.Tenant))...), normaliseRef(&ref))
	return ref, err
}

func plain[T any](read func(Operations, context.Context) (T, error)) func(*exchange) (any, error) {
	return func(x *exchange) (any, error) {
		if err := x.query(); err != nil {
			return nil, err
		}
		return read(x.Operations, x.ctx)
	}
}

func (x *exchange) parked() (any, error) {
	var filter Filter
	var paging Paging
	if err := cmp.Or(x.query(append(filter.parameters(), paging.parameters()...)...), filter.normalise(), paging.normalise()); err != nil {
		return nil, err
	}
	return x.Operations.Parked(x.ctx, filter, paging)
}

func change(action string, act func(*exchange, Selection) (Changes, error)) func(*exchange) (any, error) {
	return func(x *exchange) (any, error) {
		selection, err := x.readSelection()
		if err = cmp.Or(x.query(), err); err != nil {
			return nil, err
		}
		changes, err := act(x, selection)
		x.audit(action, err, append(selection.facts(), "changed", changes.Changed, "refused", len(changes.Refused))...)
		return changes, err
	}
}

func (x *exchange) resume(selection Selection) (Changes, error) {
	if selection.AllHeld {
		return Changes{}, invalid("allHeld goes only with a skip")
	}
	if selection.Shown != nil {
		return Changes{}, invalid("shown goes only with a skip")
	}
	return x.Operations.Resume(x.ctx, selection)
}

func (x *exchange) skip(selection Selection) (Changes, error) {
	return x.Operations.Skip(x.ctx, selection, strings.ToValidUTF8(x.operator+" at "+x.r.RemoteAddr, "\uFFFD"))
}

func paged[T any](read func(Operations, context.Context, Paging) (Page[T], error)) func(*exchange) (any, error) {
	return func(x *exchange) (any, error) {
		var paging Paging
		if err := cmp.Or(x.query(paging.parameters()...), paging.normalise()); err != nil {
			return nil, err
		}
		return read(x.Operations, x.ctx, paging)
	}
}

func (x *exchange) aggregates() (any, error) {
	var tenant string
	var paging Paging
	kind, err := ParseKind(x.r.PathValue("context") + "/" + x.r.PathValue("name"))
	if err = cmp.Or(err, x.query(append(paging.parameters(), text("tenant", &tenant))...), paging.normalise()); err != nil {
		return nil, err
	}
	return x.Operations.Aggregates(x.ctx, kind, tenant, paging)
}

func (x *exchange) aggregate() (any, error) {
	ref, err := x.ref()
	if err != nil {
		return nil, err
	}
	return x.Operations.Aggregate(x.ctx, ref)
}

func (x *exchange) history() (any, error) {
	var paging Paging
	var order string
	var version int64
	ref, err := x.ref(append(paging.parameters(), text("order", &order), number("version", &version))...)
	switch err = cmp.Or(err, paging.normalise()); {
	case err != nil:
		return nil, err
	case order != "" && order != "asc" && order != "desc":
		return nil, invalid("the order is asc or desc, not %.80q", order)
	case version < 0 || version > 0 && order != "desc":
		return nil, invalid("a version counts from 1, and goes only with order=desc")
	case order == "desc":
		return x.Operations.RecentHistory(x.ctx, ref, version, paging)
	}
	return x.Operations.History(x.ctx, ref, paging)
}

func (x *exchange) caused() (_ any, err error) {
	var cause Cause
	cause.Ref, err = x.ref(cause.parameters()...)
	if err = cmp.Or(err, cause.normalise()); err != nil {
		return nil, err
	}
	return x.Operations.Caused(x.ctx, cause)
}

func (x *exchange) correlated() (any, error) {
	var cause Cause
	if err := cmp.Or(x.query(cause.parameters()...), cause.normalise()); err != nil {
		return nil, err
	}
	return x.Operations.Caused(x.ctx, cause)
}

func (x *exchange) rebuild() (any, error) {
	if err := x.query(); err != nil {
		return nil, err
	}
	name := x.r.PathValue("context") + "/" + x.r.PathValue("name")
	status, err := x.Operations.Rebuild(x.ctx, name)
	x.audit("rebuild", err, "projection", name)
	return status, err
}

func (x *exchange) metrics() (any, error) {
	if x.Metrics == nil {
		wire.WriteStatus(x.w, http.StatusNotFound, "this node serves no metrics; set Telemetry.Prometheus")
	} else {
		x.Metrics.ServeHTTP(x.w, x.r)
	}
	return nil, nil
}

func (x *exchange) backup() (any, error) {
	if err := x.query(); err != nil {
		return nil, err
	}
	sent := &download{w: x.w}
	buffered := bufio.NewWriterSize(sent, 256<<10)
	err := x.Operations.Backup(x.r.Context(), buffered)
	if err == nil {
		err = buffered.Flush()
	}
	x.audit("backup", err, "bytes", sent.size)
	if err != nil && sent.begun {
		panic(http.ErrAbortHandler) // the only way left to tell the client
	}
	return nil, err
}

// download writes a response that may take any time, as long as the client keeps reading.
type download struct {
	w     http.ResponseWriter
	begun bool
	size  int
}

func (d *download) Write(data []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", typeArchive)
		d.w.Header().Set("Content-Disposition", `attachment; filename="troupe-`+time.Now().UTC().Format("20060102-150405")+`.tar.gz"`)
	}
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(stallTimeout)) // net/http's own writer supports it
	n, err := d.w.Write(data)
	d.size += n
	return n, err
}
