package message_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// Another service chooses the causation id, and an erasure makes store keys of its ref. So only a valid ref comes
// out, and each valid one comes back from its own id.
func FuzzCausingCommit(f *testing.F) {
	for _, text := range []string{
		"sales.order/(0)/17@1", "a.b/50%25/x@y@9223372036854775807", "a.b/t/x@9223372036854775808", "a.b/t/%2F@1", "a.b/%/x@1",
		"a.b.c/t/x@1", "a." + strings.Repeat("b", 65) + "/t/x@1", "50%@2", "",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		requireRoundTrip := func(ref domain.Ref, version int64) {
			again, at, ok := message.CausingCommit(fmt.Sprintf("%s@%d", ref, version))
			require.Equal(t, []any{ref, version, true}, []any{again, at, ok})
		}
		if ref, version, ok := message.CausingCommit(text); ok {
			require.NoError(t, message.CheckSubject(&ref))
			requireRoundTrip(ref, version)
		}
		if domain.CheckID(text) == nil {
			requireRoundTrip(domain.Ref{Kind: domain.Kind{Context: "sales", Name: "order"}, Tenant: text, ID: text}, 1)
		}
	})
}
