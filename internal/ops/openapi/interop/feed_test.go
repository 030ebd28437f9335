package interop_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/wire"
)

type charge struct {
	Cents map[string]int64 `json:"cents"`
	Due   time.Time        `json:"due"`
}

func TestCloudEventsSDKReadsTheFeed(t *testing.T) {
	kind := domain.Kind{Context: "billing", Name: "invoice"}
	issue, issued := domain.NewCommand[charge](kind, "issue", domain.MayCreate), domain.NewEvent[charge](kind, "issued")
	s := start(t, troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(kind,
		domain.Handle(issue, func(_ struct{}, c charge) (domain.Events, error) { return issued.Of(c), nil }),
		domain.Apply(issued, func(*struct{}, charge) {}),
	).Publishes(issued)}})
	sent := charge{map[string]int64{"tea\nand \"cake\"": 1 << 60}, time.Date(2027, 1, 2, 3, 4, 5, 6, time.UTC)}
	for _, request := range []domain.Request{issue.To("é 1", sent), domain.Forget(kind).To("é 1", domain.Empty{})} {
		_, err := s.Send(t.Context(), request)
		require.NoError(t, err)
	}
	get := func(url, accept string) *http.Response {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		request.Header.Set("Accept", accept)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		return response
	}
	check := func(events []event.Event) {
		require.Len(t, events, 2)
		for i, name := range []string{"issued", "wow.forgotten"} {
			e := events[i]
			require.NoError(t, e.Validate())
			assert.Equal(t, []any{"1.0", "/billing/invoice", "billing.invoice." + name, "é 1", "(0)", int32(i + 1)},
				[]any{e.SpecVersion(), e.Source(), e.Type(), e.Subject(), e.Extensions()["tenant"], e.Extensions()["version"]})
			assert.WithinDuration(t, time.Now(), e.Time(), time.Minute)
		}
		var got charge
		require.NoError(t, events[0].DataAs(&got))
		assert.Equal(t, sent, got)
	}

	page := get(s.url+"/wow/feed", event.ApplicationCloudEventsBatchJSON) // by way of the check against the OpenAPI document
	defer page.Body.Close()
	paged, err := cehttp.NewEventsFromHTTPResponse(page)
	require.NoError(t, err)
	check(paged)

	stream := get("http://"+s.Addresses().Public+"/wow/feed", "text/event-stream")
	defer stream.Body.Close()
	var streamed []event.Event
	for sent, err := range wire.ReadEvents(stream.Body) {
		require.NoError(t, err)
		var e event.Event
		require.NoError(t, json.Unmarshal(sent.Data, &e))
		assert.Equal(t, []any{paged[len(streamed)].ID(), paged[len(streamed)].Extensions()["cursor"]}, []any{e.ID(), sent.ID})
		if streamed = append(streamed, e); len(streamed) == len(paged) {
			break
		}
	}
	check(streamed)

	goWith(t, map[string]string{"billing": s.client(t, "billing")}, "build", "./testdata/billing")
}
