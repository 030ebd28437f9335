package feeds_test

import (
	"iter"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestConsumerHearsOfErasuresAndGetsNoErasedValue(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := start(t, nil, rig.Portless)
		n.Must(memos.write.To("ann", note{"first second", "ann@example.com"}))
		n.Must(memos.write.To("bob", note{"third", "bob@example.com"}))
		n.Must(letters.to("l", "unasked"))
		next, stop := iter.Pull2(n.Feed(t.Context(), domain.Feed{Events: []domain.AnyEvent{memos.written}}))
		defer stop()
		first, _, _ := next() // so the others have been fetched
		require.Contains(t, string(first.Data), "ann@example.com")

		n.Must(domain.Forget(memos.kind).To("ann", domain.Empty{}))
		n.Must(domain.Delete(memos.kind).To("bob", domain.Empty{}))
		n.Must(domain.Forget(letters.kind).To("l", domain.Empty{}))
		time.Sleep(time.Minute) // for the scrub

		second, _, _ := next()
		assert.Equal(t, []any{`{"text":"second"}`, true}, []any{string(second.Data), second.Erased})
		for _, erasure := range []domain.Event[domain.Empty]{domain.Forgotten(memos.kind), domain.Deleted(memos.kind)} {
			event, _, _ := next()
			_, ok, err := erasure.Match(event)
			assert.Equal(t, []any{true, nil}, []any{ok, err}, event)
		}
		for event, err, more := next(); more; event, err, more = next() {
			assert.Equal(t, []any{"", nil}, []any{event.Name, err})
		}
	})
}
