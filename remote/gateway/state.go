package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// minVersionWait is how long a read waits for the version that it asks for.
const minVersionWait = 2 * time.Second

// stateQuery holds the optional parameter of a state read.
type stateQuery struct {
	past       *message.Moment
	minVersion int64
}

func (x *exchange) serveState(ref domain.Ref) {
	if !x.Catalog.Has(ref.Kind) {
		x.notFound()
		return
	}
	x.r.Pattern = "/{context}/{aggregate}/{id}/state"
	if x.asksToWatch() {
		x.watchState(ref)
		return
	}
	if !x.allowRead() {
		return
	}
	query, refusal := parseStateQuery(x.r.URL.RawQuery)
	if !x.passes(cmp.Or(refusal, x.checkReady())) {
		return
	}
	outcome := x.read(ref, query)
	if outcome.Err != nil && outcome.Err.Is(domain.ErrBusy) { // reads share their queues with commands
		outcome.Err = busy(x.r, outcome.Err.Message)
	}
	if !x.passes(outcome.Err) {
		return
	}

	body := wire.EncodeState(ref, outcome.State)
	sum := sha256.Sum256(body)
	tag := fmt.Sprintf(`"%d-%x"`, outcome.Version, sum[:8])
	x.w.Header().Set("Etag", tag)
	if x.clientHas(tag) {
		x.w.WriteHeader(http.StatusNotModified)
	} else {
		x.answerRead(body)
	}
}

func (x *exchange) clientHas(tag string) bool {
	for candidate := range strings.SplitSeq(strings.Join(x.r.Header["If-None-Match"], ","), ",") {
		if candidate = strings.TrimPrefix(strings.TrimSpace(candidate), "W/"); candidate == tag || candidate == "*" {
			return true
		}
	}
	return false
}

func (x *exchange) read(ref domain.Ref, query stateQuery) message.Outcome {
	ctx, cancel := context.WithTimeout(x.r.Context(), message.DefaultWait)
	defer cancel()
	if query.past != nil {
		outcome := x.Replay(ctx, x.command(ref), *query.past)
		if outcome.Err == nil && outcome.Version < query.past.Version {
			return message.Outcome{Err: domain.ErrNotFound.Withf("%s %q has no version %d", ref.Kind.Name, ref.ID, query.past.Version)}
		}
		return outcome
	}
	giveUp := time.Now().Add(minVersionWait)
	pauses := backoff.ExponentialBackOff{InitialInterval: time.Millisecond, MaxInterval: 100 * time.Millisecond, Multiplier: 2}
	for {
		outcome := x.Route(ctx, x.command(ref))
		if outcome.Version >= query.minVersion || outcome.Err != nil && !outcome.Err.Is(domain.ErrNotFound) {
			return outcome
		}
		if time.Now().After(giveUp) || !async.Sleep(ctx, pauses.NextBackOff()) {
			return message.Outcome{Err: domain.ErrMinVersionNotReached.
				Withf("the aggregate is at version %d, not yet %d", outcome.Version, query.minVersion).
				WithDetails(map[string]int64{"version": outcome.Version})}
		}
	}
}

func parseStateQuery(raw string) (query stateQuery, refusal *domain.Error) {
	// The offset of an instant is often typed with its plus sign unescaped.
	parameters, err := url.ParseQuery(strings.ReplaceAll(raw, "+", "%2B"))
	if err != nil || len(parameters) > 1 {
		return query, domain.ErrQueryInvalid.Withf("a state read takes at most one of version, at and minVersion")
	}
	for name, values := range parameters {
		version, _ := strconv.ParseUint(values[0], 10, 63)
		at, notInstant := time.Parse(time.RFC3339, values[0])
		switch isVersion := version > 0 && strconv.FormatUint(version, 10) == values[0]; {
		case len(values) > 1:
			return query, domain.ErrQueryInvalid.Withf("the parameter %q is repeated", name)
		case name == "version" && isVersion:
			query.past = &message.Moment{Version: int64(version)}
		case name == "minVersion" && isVersion:
			query.minVersion = int64(version)
		case name == "at" && notInstant == nil && !at.IsZero():
			query.past = &message.Moment{Time: at}
		default:
			return query, domain.ErrQueryInvalid.Withf(
				"%q is neither version nor minVersion with a number from 1, nor at with an instant like 2027-01-02T03:04:05Z", name)
		}
	}
	return query, nil
}
