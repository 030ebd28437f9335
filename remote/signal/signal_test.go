package signal_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/remote/signal"
	"github.com/troupe/troupe/remote/wire"
)

var outcome = (&message.Command{Ref: domain.Kind{Context: "a", Name: "b"}.Ref("c"), ID: "c", RequestID: "r"}).EndsWith(nil)

func address(url string) string { return strings.TrimPrefix(url, "http://") }

func TestSignalsThatGatherGoTogetherAndInOrder(t *testing.T) {
	t.Parallel()
	gathered := make(chan struct{})
	node := webtest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		<-gathered
		w.WriteHeader(http.StatusNoContent)
	})
	sender := signal.NewSender("sales", nil, slog.New(slog.DiscardHandler))
	var sent, got []string
	for i := range 1000 { // more than fit into one post
		sent = append(sent, fmt.Sprint(i))
		sender.Send(address(node.URL), sent[i], outcome)
	}
	close(gathered)
	sender.Stop(t.Context())

	for _, post := range node.Seen() {
		assert.LessOrEqual(t, len(post.Text), message.MaxSize)
		signals, err := wire.DecodeSignals([]byte(post.Text))
		require.NoError(t, err)
		for _, s := range signals {
			got = append(got, s.WaitID)
		}
	}
	assert.Equal(t, sent, got)
	assert.Less(t, len(node.Seen()), 100)
}

func TestSignalThatFailsIsDroppedAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	node := webtest.Serve(t, webtest.HangUp, webtest.Answer(http.StatusNoContent, ""))
	sender := signal.NewSender("sales", nil, r.Logger("sender"))
	sender.Send(address(webtest.Refusing(t)), "refused", outcome)
	sender.Send(address(node.URL), "lost", outcome)
	r.Await("both to fail", func() bool { return len(r.Logs("not delivered")) == 2 })
	sender.Send(address(node.URL), "next", outcome)
	sender.Stop(t.Context())
	sender.Send(address(node.URL), "late", outcome)

	require.Len(t, node.Seen(), 2)
	webtest.Members{"waitId": "next"}.In(t, strings.Trim(node.Seen()[1].Text, "[]"))
}
