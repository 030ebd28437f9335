package client_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/remote/wire"
)

// The consumer pauses in a page, and at the end of one whose successor was fetched ahead.
func TestFeedHandsOutNothingThatItFetchedLongAgo(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const page, total = 2500, 12_100
		var era atomic.Int64
		node := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			after, _ := strconv.Atoi(r.Header.Get(wire.HeaderLastEventID))
			end, events := min(after+page, total), []string{}
			for i := after + 1; i <= end; i++ {
				events = append(events, fmt.Sprintf(`{"type":"a.b.c","cursor":"%d","version":%d,"data":{}}`, i, era.Load()))
			}
			w.Header().Set(wire.HeaderCursor, strconv.Itoa(end))
			w.Header().Set(wire.HeaderCaughtUp, strconv.FormatBool(end == total))
			wire.Write(w, http.StatusOK, wire.TypeCloudEvents, []byte("["+strings.Join(events, ",")+"]"))
		})
		c, err := client.New(client.Config{URLs: []string{"http://gone", "http://node"}, HTTPClient: webtest.Network(t, map[string]http.Handler{"node": node})})
		require.NoError(t, err)
		defer c.Close()
		count := 0
		for event, err := range c.Feed(t.Context(), domain.Feed{}) {
			count++
			if err != nil || event.Cursor != domain.FeedCursor(strconv.Itoa(count)) || event.Version != era.Load() {
				t.Fatalf("event %d of era %d is %+v: %v", count, era.Load(), event, err)
			}
			if count == 2*page || count == 3*page+7 {
				time.Sleep(2 * time.Second)
				era.Add(1)
				time.Sleep(2 * time.Second)
			}
		}
		assert.Equal(t, total, count)
	})
}
