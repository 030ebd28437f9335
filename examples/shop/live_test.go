package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
)

func TestTheLiveShopParksAnOrderThatAResumeEnds(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	stopped := rig.Go(func() (any, error) {
		defer out.Close()
		return nil, live(ctx, out, generateTrade(600, 100))
	})
	defer func() {
		interrupt()
		_, err := stopped()
		assert.NoError(t, err)
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	go io.Copy(io.Discard, printed) //nolint:errcheck // it ends with the shop
	require.NoError(t, err)
	sales, err := admin.NewClient(strings.Fields(line)[1], admin.Options{})
	require.NoError(t, err)
	defer sales.Close()

	var stuck domain.Parked
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		page, err := sales.Parked(ctx, admin.Filter{}, admin.Paging{})
		require.NoError(t, err)
		require.NotEmpty(t, page.Items)
		stuck = page.Items[0]
	}, rig.Patience, 50*time.Millisecond)
	assert.Contains(t, stuck.Reason, "certificate is being renewed")

	_, err = sales.Resume(ctx, admin.Selection{All: true})
	require.NoError(t, err)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		order, err := sales.Aggregate(ctx, stuck.Ref)
		require.NoError(t, err)
		assert.Regexp(t, `"status":"(confirmed|cancelled)"`, string(order.State))
	}, rig.Patience, 50*time.Millisecond)
}
