package troupe_test

import (
	"go/version"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// Before Go 1.26.6, a server that takes unencrypted HTTP/2 does not apply its ReadHeaderTimeout.
func TestModuleNeedsAGoWhosePlainPortsTimeOut(t *testing.T) {
	module, err := os.ReadFile("go.mod")
	require.NoError(t, err)
	least := "go" + string(regexp.MustCompile(`(?m)^go (\S+)`).FindSubmatch(module)[1])
	require.GreaterOrEqual(t, version.Compare(least, "go1.26.6"), 0, least)
}
