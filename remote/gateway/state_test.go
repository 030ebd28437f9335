package gateway_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/internal/webtest"
)

func TestStateIsAFlatRecordWithATag(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	for range 2 {
		s.Nodes[0].Must(s.Add.To("c", rig.Step{By: 2}))
	}
	log := s.Log("c")
	for _, node := range s.Nodes {
		p := public(t, node)
		reply := p.get(statePath, nil).Is(200, nil)
		assert.JSONEq(t, fmt.Sprintf(`{"tenantId":"(0)","aggregateId":"c","version":2,"ownerId":null,"spaceId":null,"deleted":false,"access":{},
			"firstEventTime":%d,"lastEventTime":%d,"operator":null,"firstOperator":null,"schedules":{},"state":{"total":4,"text":""}}`,
			log[0].Time, log[1].Time), reply.Body)
		sum := sha256.Sum256([]byte(reply.Body))
		tag := fmt.Sprintf(`"2-%x"`, sum[:8])
		assert.Equal(t, tag, reply.Header.Get("Etag"))
		assert.Equal(t, "private, no-cache", reply.Header.Get("Cache-Control"))

		for known, status := range map[string]int{tag: 304, `"1-00", W/` + tag: 304, "*": 304, `"2"`: 200} {
			again := p.get(statePath, header{"If-None-Match": known})
			assert.Equal(t, status, again.Status, known)
			assert.Equal(t, tag, again.Header.Get("Etag"))
		}
		assert.Equal(t, tag, webtest.Do(t, "HEAD", p.url+statePath, "", nil).Header.Get("Etag"))
		p.get("/bank/counter/d/state", nil).IsProblem(404, "wow.aggregate.not-found", "none")
		p.get("/bank/counter/%20/state", nil).IsProblem(400, badCommand, "none")
	}
	assert.Equal(t, 2, s.Stored(s.Store))
}

func TestStateIsReadAtAVersionOrAnInstant(t *testing.T) {
	// The history is made in a bubble, whose clock starts with the year 2000.
	var history bank
	synctest.Test(t, func(t *testing.T) {
		history.Service = rig.New(t).Service("bank", 1, func(config *troupe.Config) { rig.Portless(config); config.Timeouts.Poll = time.Hour })
		for range 3 {
			history.Nodes[0].Must(history.Add.To("c", rig.Step{By: 10}))
			time.Sleep(time.Second)
		}
	})
	b := startBank(t, func(config *troupe.Config) { config.Store = history.Store })
	for query, version := range map[string]int{
		"version=1": 1, "version=3": 3, "minVersion=2": 3, "at=2000-01-01T00:00:00.999Z": 1, "at=2000-01-01T00:00:01Z": 2,
		"at=2000-01-01T01:00:01+01:00": 2, "at=2000-01-01T01:00:01%2B01:00": 2, "at=2100-01-01T00:00:00Z": 3,
	} {
		b.public.get(statePath+"?"+query, nil).Is(200, members{"version": version, "state.total": 10 * version})
	}
	for _, query := range []string{"version=4", "at=1999-12-31T23:59:59Z"} {
		b.public.get(statePath+"?"+query, nil).IsProblem(404, "wow.aggregate.not-found", "none")
	}
	for _, query := range []string{
		"version=0", "version=-1", "version=01", "version=x", "version=", "version=9223372036854775808", "minVersion=0", "at=yesterday",
		"at=2000-01-01", "nope=1", "version=1&version=1", "version=1&minVersion=1", "version=%zz",
	} {
		b.public.get(statePath+"?"+query, nil).IsProblem(400, "wow.query.invalid", "none")
	}
}

func TestReadWaitsTwoSecondsForItsMinVersion(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		catalog, err := aggregate.NewCatalog([]domain.Definition{rig.New(t).Aggregate(rig.NewCounter("bank"), "")})
		require.NoError(t, err)
		start := time.Now()
		handler := gateway.New(gateway.Config{
			Catalog: catalog, Ready: func() bool { return true },
			Route: func(context.Context, *message.Command) message.Outcome {
				if time.Since(start) < time.Second {
					return message.Outcome{Err: domain.ErrNotFound.Withf("not yet")}
				}
				return message.Outcome{Result: domain.Result{Version: 1}, State: &message.State{Value: []byte("{}"), Lifetime: domain.Lifetime{Version: 1}}}
			},
		}).Public()
		read := func(query string) webtest.Reply {
			recorder := httptest.NewRecorder()
			handler.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, statePath+query, nil))
			return webtest.Read(t, recorder.Result())
		}

		read("?minVersion=1").Is(200, members{"version": 1})
		assert.InDelta(t, 1, time.Since(start).Seconds(), 0.1)
		second := time.Now()
		read("?minVersion=2").IsProblem(409, "wow.query.min-version-not-reached", "new-request").Is(409, members{"version": 1})
		assert.InDelta(t, 2, time.Since(second).Seconds(), 0.1)
	})
}
