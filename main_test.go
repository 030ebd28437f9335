package troupe_test

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/troupe/troupe/internal/harness/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, rig.IgnoreLastProbe()) }
