package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestTheDemosBooksBalanceThoughNodesStop(t *testing.T) {
	var out strings.Builder
	require.NoError(t, demo(t.Context(), &out, generateTrade(600, 100)))
	assert.Contains(t, out.String(), "stopping a sales node")
	assert.Contains(t, out.String(), "stopping a warehouse node")
	assert.Regexp(t, `books balance: \d+ confirmed, [1-9]\d* cancelled, 30 rejected`, out.String())
}
