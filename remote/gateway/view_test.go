package gateway_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/saga"
)

func TestPublishedRowsAreServedWithinTheCallersTenant(t *testing.T) {
	t.Parallel()
	byText := func(name string) *saga.Projection[rig.Count] {
		return saga.NewProjection("bank", name, saga.Project(rig.NewCounter("bank").Added, func(rows *saga.Rows[rig.Count], step rig.Step) error {
			rows.Put(step.Text, rig.Count{Total: step.By})
			return nil
		}))
	}
	b := startBank(t, func(c *troupe.Config) {
		c.Projections = []saga.AnyProjection{byText("texts").Published(), byText("private")}
		c.Authenticate = func(r *http.Request) (auth.Principal, error) {
			return auth.Principal{Tenant: r.Header.Get("Authorization")}, nil
		}
	})
	ann, bob := header{"Authorization": "ann"}, header{"Authorization": "bob"}
	for _, body := range []string{`{"by":1,"text":"a/b c"}`, `{"by":2,"text":"a2"}`, `{"by":3,"text":"z"}`} {
		members{"function.kind": "project", "hop.subscription": "texts"}.In(t, b.public.post(addPath, body, ann.With("Wow-Wait", "handled(texts)")).Body)
	}
	b.public.post(addPath, `{"by":4,"text":"z"}`, bob.With("Wow-Wait", "handled(private)"))

	const row1, row2 = `{"total":1,"text":""}`, `{"total":2,"text":""}`
	for path, want := range map[string]string{
		"texts/a%2Fb%20c":                  row1,
		"texts/a/b%20c":                    row1,
		"texts?prefix=a&limit=1":           `{"rows":[{"key":"a/b c","value":` + row1 + `}],"next":"a/b c"}`,
		"texts?prefix=a&after=a%2Fb%20c":   `{"rows":[{"key":"a2","value":` + row2 + `}]}`,
		"texts?prefix=none":                `{"rows":[]}`,
		"texts?key=a2&key=none&key=a2":     `{"rows":[{"key":"a2","value":` + row2 + `}]}`,
		"texts?order=desc&after=z&limit=1": `{"rows":[{"key":"a2","value":` + row2 + `}],"next":"a2"}`,
	} {
		assert.JSONEq(t, want, b.public.get("/bank/views/"+path, ann).Body, path)
	}
	for path, status := range map[string]int{
		"texts/a2": 404, "private/z": 404, "unknown/z": 404,
		"texts/": 400, "texts/z?limit=1": 400, "texts?limit=0": 400, "texts?limit=1001": 400, "texts?sort=up": 400, "texts?prefix=%00": 400,
		"texts?key=a&limit=1": 400, "texts?order=up": 400, "texts?total.eq=1": 400, "texts?index=none": 400, "texts?index=": 400,
	} {
		assert.Equal(t, status, b.public.get("/bank/views/"+path, bob).Status, path)
	}
	assert.Equal(t, 405, b.public.post("/bank/views/texts/z", "", bob).Status)
}
