package gateway_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

func TestIfNoneMatchLetsACommandOnlyCreate(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	const mismatch = "wow.aggregate.version-mismatch"
	onlyNew := header{"If-None-Match": "*", "Wow-Request-Id": "first"}
	b.public.post(addPath, one, onlyNew).Is(200, members{"version": 1})
	b.public.post(addPath, one, onlyNew).Is(200, members{"version": 1, "duplicate": true})
	b.public.post(addPath, one, header{"If-None-Match": "*"}).IsProblem(412, mismatch, "none")
	b.public.post("/bank/counter/c/open", one, header{"If-None-Match": "*"}).IsProblem(412, mismatch, "none")
	b.public.post(addPath, one, header{"If-None-Match": "*", "If-Match": `"1"`}).IsProblem(412, mismatch, "none")
	b.public.post("/bank/counter/d/add", one, header{"If-None-Match": "*", "If-Match": "*"}).IsProblem(412, mismatch, "none")
	b.public.post(addPath, one, header{"If-None-Match": `"1"`}).IsProblem(400, "wow.request.malformed", "none")
	assert.Len(t, b.Log("c"), 1)
}

func TestA401SaysHowToAuthenticate(t *testing.T) {
	t.Parallel()
	b := startBank(t, func(config *troupe.Config) {
		config.Authenticate = func(*http.Request) (domain.Principal, error) { return domain.Principal{}, errors.New("no token") }
	})
	assert.Equal(t, "Bearer", b.public.post(addPath, one, nil).Is(401, nil).Header.Get("WWW-Authenticate"))
}
