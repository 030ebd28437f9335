package gateway_test

import (
	"testing"

	"go.uber.org/goleak"
)

// After it refuses an oversized request, net/http lingers for half a second
// before it closes the connection, so that the peer reads the refusal.
func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("net/http.(*conn).closeWriteAndWait"))
}
