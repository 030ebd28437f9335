package owner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// The core's head stays before an append that went past another writer's record. So a failover can lose that append and keep the head.
func TestACatchUpKeepsALateCommitOnlyIfTheLogStillHasIt(t *testing.T) {
	kind := domain.Kind{Context: "bank", Name: "jar"}
	add, added := domain.NewCommand[struct{}](kind, "add", domain.MayCreate), domain.NewEvent[struct{}](kind, "added")
	catalog, err := aggregate.NewCatalog([]domain.Definition{domain.NewAggregate(kind,
		domain.Handle(add, func(int, struct{}) (domain.Events, error) { return added.Of(struct{}{}), nil }),
		domain.Apply(added, func(count *int, _ struct{}) { *count++ }))})
	require.NoError(t, err)
	others := func(position uint64) store.Record {
		return store.Record{Ref: kind.Ref("other"), Head: store.Head{Position: position, Token: position}}
	}

	for name, test := range map[string]struct {
		log  func(own store.Record) []store.Record
		next int64
	}{
		"kept":                 {func(own store.Record) []store.Record { return []store.Record{others(1), own} }, 2},
		"lost":                 {func(store.Record) []store.Record { return []store.Record{others(1)} }, 1},
		"lost, and written on": {func(store.Record) []store.Record { return []store.Record{others(1), others(2)} }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			options := &aggregate.Options{SnapshotInterval: 100, FilterBytes: 1 << 10}
			c := New(Config{Options: options, Watch: noWatch{}, PendingBytes: 1 << 20, MaxReads: 1, OptimisticAfter: 16, MaxTail: 8}, store.Head{})
			now, ids := time.Unix(1e9, 0), new(message.IDs)
			decide := func() *Batch {
				j := new(Job)
				j.Command = new(message.Command)
				require.Nil(t, j.Command.FromRequest(add.To("a", struct{}{})))
				j.Command.Complete(now, ids)
				j.Handler, _ = catalog.Check(j.Command)
				c.Submit(j)
				c.Decide(now)
				for _, load := range c.Ready().Reads {
					load.Take(new(store.History), noWatch{})
					c.Step(load)
					c.Decide(now)
					c.Ready()
				}
				return c.pending[len(c.pending)-1]
			}

			batch, queue, flush := decide(), NewCommitQueue(1, 1), new(Flush)
			queue.Add(batch)
			queue.Take(flush)
			late := store.Appended{Head: store.Head{Position: 2, Token: flush.Appends()[0].Token}}
			require.NoError(t, flush.Conclude([]store.Appended{late}, nil))
			require.Len(t, batch.TakeFinished(), 1)
			c.Step(batch)

			catchUp, log := c.Ready().CatchUp, test.log(flush.Runs[0].Records[0])
			catchUp.Tail = store.Tail{Records: log, Head: log[len(log)-1].Head}
			c.Step(catchUp)
			assert.Equal(t, test.next, decide().jobs[0].Outcome.Version)
		})
	}
}
