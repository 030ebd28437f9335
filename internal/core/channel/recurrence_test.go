package channel

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/message"
)

func TestAForwardedFiringKeepsItsRecurrence(t *testing.T) {
	sent := message.Command{Name: "wow.timer.renewal", Body: []byte(`{}`), Recurrence: &message.Recurrence{
		Timer: "renewal@2", Body: []byte(`{"price":2.50}`),
	}}
	sent.Recurrence.Every.Rule, sent.Recurrence.Every.Zone = "0 0 1 * *", "Europe/London"
	line, err := EncodeForward(nil, 1, &sent)
	require.NoError(t, err)
	var received message.Command
	_, err = new(Parser).Forward(appendForward(nil, line, time.Second), time.Now(), &received)
	require.NoError(t, err)
	require.Equal(t, sent.Recurrence, received.Recurrence)
}
