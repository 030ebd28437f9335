package erasure_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/crm"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/subscription/progress"
)

func startCluster(t *testing.T, nodes int) *rig.Service {
	t.Helper()
	return rig.New(t).Service("crm", nodes, func(c *troupe.Config) { crm.Configure(c, func(crm.Person) error { return nil }) })
}

func TestItNamesAMemberThatDoesNotConfirm(t *testing.T) {
	s := startCluster(t, 3)
	members := s.Nodes[0].Members()
	last := cluster.NewView("", members).Candidates(progress.Erasures)[2]
	var dead, other *rig.Node
	for _, n := range s.Nodes {
		if n.Address == last {
			dead = n
		} else {
			other = n
		}
	}
	other.Must(crm.Register.To("ann", crm.Person{Email: marker}))
	dead.Crash() // it stays listed
	acme := domain.Ref{Tenant: "acme"}
	_, err := other.Erase(t.Context(), domain.ErasureRequest{Action: domain.ActionDeleteTenant, Ref: acme})
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		status, err := other.Erasure(t.Context(), acme)
		return err == nil && fmt.Sprint(status.WaitsFor) == "[node "+dead.Address+" has yet to confirm]"
	}, rig.Patience, 10*time.Millisecond)
}

// inHeap reports whether any live object has a text, which it is given backwards so that it is not there for the asking.
func inHeap(t *testing.T, backwards []byte) bool {
	t.Helper()
	for range 3 { // pools take two
		runtime.GC()
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "heap"))
	require.NoError(t, err)
	debug.WriteHeapDump(file.Fd())
	require.NoError(t, file.Close())
	dump, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	defer clear(dump) // it is about to hold the text itself
	slices.Reverse(dump)
	return bytes.Contains(dump, backwards)
}

// reversed is not inlined, which keeps its result off the stack of the test.
//
//go:noinline
func reversed(text []byte) string {
	other := make([]byte, len(text))
	for i, c := range text {
		other[len(text)-1-i] = c
	}
	return string(other)
}

func TestNoNodeKeepsTheValueInMemory(t *testing.T) {
	s := startCluster(t, 1)
	backwards := []byte(rand.Text())
	func() {
		p := crm.Person{Email: reversed(backwards), Amount: 1}
		s.Nodes[0].Must(crm.Register.To("ann", p).WaitFor(domain.Handled("crm", "people")))
		s.Nodes[0].Must(crm.Pay.To("ann", p).WaitFor(domain.Handled("crm", "payouts")))
	}()
	// The partition goes to other nodes, or some of the subscriptions do.
	s.Start(nil)
	s.Start(nil)
	s.AwaitAgreement()
	require.True(t, inHeap(t, backwards))

	_, err := s.Nodes[2].Erase(t.Context(), domain.ErasureRequest{Action: domain.ActionForget, Ref: ann})
	require.NoError(t, err)
	_, err = s.Nodes[1].AwaitErasure(s.Within(rig.Patience), ann)
	require.NoError(t, err)
	// A pooled JSON decoder remembers short strings. It goes only if no poll happens to use it between two collections.
	for tries := 1; inHeap(t, backwards); tries++ {
		require.Less(t, tries, 20, "the value is still in the heap")
	}
}
