package cli_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/crm"
	"github.com/troupe/troupe/internal/harness/residue"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble"
)

// startCRM runs the service on a directory, and returns the flag that names its admin port.
func startCRM(t *testing.T, dir string) (*troupe.Node, string) {
	t.Helper()
	config := troupe.Config{Dir: dir, Admin: troupe.Admin{Address: "127.0.0.1:0"}, Logger: slog.New(slog.DiscardHandler)}
	crm.Configure(&config, payUnlessNegative)
	node, err := troupe.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = node.Stop(t.Context()) }) // which is as abrupt as a crash by then
	return node, "--admin=http://" + node.Addresses().Admin
}

func mustSend(t *testing.T, node *troupe.Node, requests ...domain.Request) {
	t.Helper()
	for _, request := range requests {
		_, err := node.Send(t.Context(), request)
		require.NoError(t, err)
	}
}

func TestErasingAsksFirstAndSaysWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	node, port := startCRM(t, t.TempDir())
	mustSend(t, node, crm.Register.To("ann", crm.Person{Email: marker}), crm.Pay.To("ann", crm.Person{Email: marker, Amount: -1}))
	for _, answer := range []string{"", "y\n", "bob\n"} {
		refused := runWith(t.Context(), strings.NewReader(answer), "forget", "crm/customer", "ann", port).ended(t, 1)
		require.Contains(t, refused.notes, "This cannot be undone. To go on, type: ann")
	}
	require.Contains(t, run(t, 1, "erasures", "crm/customer", "ann", port).notes, "there is no erasure")
	require.Contains(t, run(t, 2, "delete-tenant", "", "--yes", port).notes, "the tenant id is blank")

	begun := runWith(t.Context(), strings.NewReader("ann\n"), "forget", "crm/customer", "ann", port).ended(t, 0)
	require.Equal(t, "The erasure of crm/customer ann is at the stage sagas.\n", begun.out)
	eventually(t, "the list to name the saga", func() bool {
		return strings.Contains(run(t, 0, "erasures", port).out, "saga crm/payouts has parked version 2 of crm.customer/(0)/ann")
	})
	run(t, 0, "skip", "crm/customer", "ann", port)
	done := decode[domain.ErasureStatus](t, run(t, 0, "erasures", "crm/customer", "ann", "--wait", "--json", port).out)
	require.Equal(t, domain.StageComplete, done[0].Stage)
}

func TestASavedListErasesARestoredStoreAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	backup, list, restored := filepath.Join(dir, "backup.tar.gz"), filepath.Join(dir, "erasures.jsonl"), filepath.Join(dir, "restored")
	node, port := startCRM(t, filepath.Join(dir, "first"))
	secret := crm.Person{Email: marker}
	mustSend(t, node, crm.Register.To("ann", secret), crm.Register.To("bob", secret), crm.Register.To("cy", secret).ForTenant("acme"))
	run(t, 0, "backup", backup, port)
	mustSend(t, node, crm.Register.To("later", secret))
	for _, erase := range [][]string{{"forget", "crm/customer", "ann"}, {"delete", "crm/customer", "bob"}, {"forget", "crm/customer", "later"}, {"delete-tenant", "acme"}} {
		run(t, 0, append(erase, "--yes", port)...)
	}
	saved := run(t, 0, "erasures", "--json", port).out
	require.NoError(t, os.WriteFile(list, []byte(saved), 0o600))

	run(t, 0, "restore", backup, restored)
	node, port = startCRM(t, restored)
	bad := runWith(t.Context(), strings.NewReader(saved+`{"action":"delete","ref":{"tenant":"acme"}}`), "reapply", "-", "--yes", port).ended(t, 1)
	require.Contains(t, bad.notes, "line 5 is no erasure")
	require.Empty(t, run(t, 0, "erasures", "--json", port).out)
	require.Equal(t, "Applied: 3. Not in this store: 1.\n", run(t, 0, "reapply", list, "--yes", "--wait", port).out)
	found, err := residue.InDir(restored, marker)
	require.NoError(t, err)
	require.Empty(t, found)

	mustSend(t, node, crm.Register.To("ann", crm.Person{Email: "new@example.org"}))
	run(t, 0, "reapply", list, "--yes", "--wait", port)
	require.Contains(t, run(t, 0, "state", "crm/customer", "ann", port).out, "new@example.org", "a repeat forgets nothing that has come since")

	// Verify finds a record that a complete erasure has missed.
	require.NoError(t, node.Stop(t.Context()))
	require.Contains(t, run(t, 0, "verify", restored).out, "Erased records: 3. Aggregates that are still to be scrubbed: 0.")
	s, err := pebble.Open(restored, pebble.Options{Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	ref := crm.Customer.Ref("ann")
	partition := store.PartitionOf(ref, s.Info().Partitions)
	histories, err := s.Load(t.Context(), []store.Query{{Partition: partition, Ref: ref, Limit: 1}})
	require.NoError(t, err)
	intact := histories[0].Records[0]
	intact.Erased = false
	require.NoError(t, store.EraseOne(t.Context(), s, store.Erasure{Partition: partition, Ref: ref, Records: []store.Replacement{{Was: histories[0].Records[0], Now: intact}}}))
	require.NoError(t, s.Close())
	require.Contains(t, run(t, 1, "verify", restored).out, "counts as complete, and this record is not erased")
}
