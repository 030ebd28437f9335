package gateway_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/remote/internal/webtest"
)

func TestEventsFollowAWaitHopByHop(t *testing.T) {
	t.Parallel()
	s := startShop(t, 1, time.Hour)
	s.stock("mug")
	p := public(t, s.sales.Nodes[0])
	for name, c := range map[string]struct {
		chain, body string
		events      []string // each is "stage context status"
	}{
		"the whole chain":   {"accepted > " + wholeChain, `{"by":1,"text":"mug"}`, []string{"accepted sales succeeded", "committed sales succeeded", "handled sales succeeded", "committed warehouse succeeded"}},
		"the default":       {webtest.Absent, `{"text":"ignore"}`, []string{"committed sales succeeded"}},
		"a rejection":       {wholeChain, `{"by":-1}`, []string{"committed sales rejected"}},
		"a later rejection": {wholeChain, `{"by":9,"text":"mug"}`, []string{"committed sales succeeded", "handled sales succeeded", "committed warehouse rejected"}},
		"a parked hop":      {wholeChain, `{"text":"park"}`, []string{"committed sales succeeded", "handled sales failed"}},
	} {
		reply := p.post("/sales/counter/add", c.body, waiting(c.chain).With("Accept", "text/event-stream"))
		require.Equal(t, 200, reply.Status, reply.Body)
		assert.Equal(t, "text/event-stream", reply.Header.Get("Content-Type"))
		const keepAlive = ": keep-alive\n\n"
		require.True(t, strings.HasPrefix(reply.Body, keepAlive), reply.Body)

		blocks := strings.Split(strings.ReplaceAll(reply.Body, keepAlive, ""), "\n\n")
		require.Len(t, blocks, len(c.events)+2, "%s: %s", name, reply.Body)
		for i, event := range c.events {
			want := strings.Fields(event)
			data, ok := strings.CutPrefix(blocks[i], fmt.Sprintf("id: %d\nevent: %s\ndata: ", i, want[0]))
			require.True(t, ok, "%s: %s", name, blocks[i])
			members{"hop.stage": want[0], "hop.context": want[1], "status": want[2]}.In(t, data)
		}
		assert.Equal(t, []string{"event: end\ndata: " + `{"reason":"complete","resumable":false}`, ""}, blocks[len(c.events):])
	}
	p.post("/sales/counter/add", `{`, header{"Accept": "text/event-stream"}).IsProblem(400, badCommand, "none")
}
