package partition_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestLoadsThatGatherWhileTheStoreIsBusyShareItsCalls(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const workers, batch = 5, 128
		s := rig.New(t).Service("bank", 1, rig.Portless)
		n, answer := s.Nodes[0], make(chan struct{})
		loads := beforeEachLoad(n, func(int64) { <-answer })
		var sent []func() (domain.Result, error)
		for i := range workers + batch + 1 {
			sent = append(sent, rig.Go(func() (domain.Result, error) { return n.Send(t.Context(), s.Add.To(fmt.Sprint(i), rig.Step{By: 1})) }))
			time.Sleep(time.Microsecond) // in which a further call starts, if it may
		}
		require.EqualValues(t, workers, loads.Load())

		close(answer)
		for _, outcome := range sent {
			_, err := outcome()
			require.NoError(t, err)
		}
		require.EqualValues(t, workers+2, loads.Load())
	})
}
