package gateway_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/internal/webtest"
)

func untilCancelled(r *http.Request) (auth.Principal, error) {
	<-r.Context().Done()
	return auth.Principal{}, r.Context().Err()
}

func TestAuthenticateThatBlocksIsNamedAndItsClientToldToRetry(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		deaf := func(*http.Request) (auth.Principal, error) {
			<-t.Context().Done()
			return auth.Principal{}, nil
		}
		for _, authenticate := range []auth.Authenticate{untilCancelled, deaf} {
			r, start := rig.New(t), time.Now()
			listener := servePipes(t, gateway.New(gateway.Config{Authenticate: authenticate, Logger: r.Logger("port")}).Public())
			answerOn(t, ask(t, listener, posting(addPath, "\r\n{}"))).IsProblem(429, "wow.command.busy", "same-request")
			assert.Equal(t, 10*time.Second, time.Since(start))
			assert.Len(t, r.Logs("Authenticate did not return"), 1)
		}
	})
}

func TestClosingAPortEndsTheContextOfAuthenticate(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		listener, returned := webtest.Listen(), make(chan time.Time, 1)
		p := gateway.PortOn(listener)
		p.Serve(gateway.New(gateway.Config{Logger: slog.New(slog.DiscardHandler), Authenticate: func(r *http.Request) (auth.Principal, error) {
			defer func() { returned <- time.Now() }()
			return untilCancelled(r)
		}}).Public(), nil, slog.New(slog.DiscardHandler))
		ask(t, listener, posting(addPath, "\r\n{}"))
		synctest.Wait()

		p.Close(rig.New(t).Within(time.Second))
		closed := time.Now()
		assert.Equal(t, closed, <-returned)
	})
}

func TestBodyThatOthersReadFirstIsNotTakenForAnEmptyOne(t *testing.T) {
	t.Parallel()
	b := startBank(t, func(config *troupe.Config) {
		config.Authenticate = func(r *http.Request) (auth.Principal, error) {
			_, err := io.ReadAll(r.Body)
			assert.ErrorContains(t, err, "cannot read the body")
			return auth.Principal{}, nil
		}
	})
	b.public.post(addPath, one, nil).Is(200, members{"version": 1})

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		b.Nodes[0].Handler().ServeHTTP(w, r)
	}))
	defer server.Close()
	port{t, server.URL}.post(addPath, one, header{"Wow-Request-Id": "r"}).IsProblem(500, "wow.command.failed", "none")
	assert.Equal(t, 1, b.Stored(b.Store))
}

func TestPrincipalThatCannotTravelIsRefused(t *testing.T) {
	t.Parallel()
	principals := map[string]auth.Principal{
		"Latin-1":     {Owner: "andr\xe9"},
		"a NUL":       {Operator: "ann\x00"},
		"a long fact": {Facts: map[string]string{"agent": strings.Repeat("a", 4<<10)}},
	}
	b := startBank(t, func(config *troupe.Config) {
		config.Authenticate = func(r *http.Request) (auth.Principal, error) {
			return principals[r.Header.Get("Authorization")], nil
		}
	})
	refusals := map[string]refusal{}
	for name := range principals {
		refusals[name] = refusal{header: as(name), status: 400, code: badRequest}
	}
	assertRefused(t, b.Service, b.public, refusals)
}
