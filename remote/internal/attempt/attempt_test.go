package attempt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/remote/internal/attempt"
)

func TestABadURLIsQuotedUnlessItMayHoldASecret(t *testing.T) {
	_, err := attempt.BaseURL("localhost:8080")
	require.EqualError(t, err, `"localhost:8080" is not an http or https URL`)

	for _, bad := range []string{
		"htp://ann:hunter2@localhost", "ann:hunter2@localhost", "http://ann:hunter2#@localhost", "http://ann:hunter2", "http://localhost?hunter2",
	} {
		_, err := attempt.BaseURL(bad)
		require.ErrorContains(t, err, "is not an http or https URL")
		require.NotContains(t, err.Error(), "hunter2")
	}
}
