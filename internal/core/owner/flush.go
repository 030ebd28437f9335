package owner

import (
	"errors"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// Flush is one write to the store. It can be used again and again.
type Flush struct {
	// Batches are those that the flush has taken. After [CommitQueue.Done] they all go back to their cores.
	Batches []*Batch
	// Runs has what the flush has stored, for subscriptions.
	Runs []Run

	appends []store.Append
	// ends holds, for each append, where its batches end.
	ends []int
}

// Run is the records of one append.
type Run struct {
	Partition int
	// Start is the head before them. Its token is 0 if they went past another writer's records.
	Start   store.Head
	Records []store.Record
}

// batchesOf returns the batches that make up an append.
func (f *Flush) batchesOf(i int) []*Batch {
	if i == 0 {
		return f.Batches[:f.ends[0]]
	}
	return f.Batches[f.ends[i-1]:f.ends[i]]
}

// Appends returns what to give the store. Like [Flush.Conclude], it does not touch the queue.
func (f *Flush) Appends() []store.Append {
	for i := range f.appends {
		a := &f.appends[i]
		for _, b := range f.batchesOf(i) {
			for _, j := range b.jobs {
				switch j.Condition {
				case aggregate.OnRecord:
					a.Records = append(a.Records, j.Record())
					if j.optimistic {
						a.Absent = append(a.Absent, j.Command.Ref)
					}
				case aggregate.OnState:
					a.Reads = append(a.Reads, j.Command.Ref)
				default:
				}
			}
		}
	}
	return f.appends
}

// Conclude takes in what the store has returned. It returns the cause if an append has failed.
func (f *Flush) Conclude(results []store.Appended, err error) (failure error) {
	for i := range f.appends {
		result := store.Appended{Err: err}
		if err == nil {
			result = results[i] //nolint:gosec // a store has a result for each append
		}
		switch {
		case result.Err == nil:
			f.confirm(&f.appends[i], f.batchesOf(i), result)
		case !errors.Is(result.Err, store.ErrConflict):
			failure = result.Err
			fail(f.batchesOf(i), failure)
		}
	}
	return failure
}

// confirm notes where an append's records have landed.
func (f *Flush) confirm(a *store.Append, batches []*Batch, result store.Appended) {
	start, fate := a.Base, stored
	if position := result.Head.Position - uint64(len(a.Records)); position != start.Position {
		start, fate = store.Head{Position: position}, storedLate
	}
	if len(a.Records) > 0 {
		f.Runs = append(f.Runs, Run{a.Partition, start, a.Records})
	}
	position, records := start.Position, a.Records
	for _, b := range batches {
		b.fate, b.head, b.token = fate, result.Head, a.Token
		for _, j := range b.jobs {
			j.Outcome.Basis = message.Basis{Position: result.Head.Position, Token: result.Head.Token, Generation: b.generation}
			if j.Condition != aggregate.OnRecord {
				continue
			}
			position++
			if records[0].Head, records[0].Number = (store.Head{Position: position, Token: a.Token}), result.Number; len(records[0].Events) > 0 {
				j.Outcome.Position = position
			}
			records = records[1:]
		}
	}
}

func fail(batches []*Batch, err error) {
	notStored := message.StoreUnavailable(err)
	inDoubt := domain.ErrUnknown.Withf("the store did not confirm the commit").WithCause(err)
	for _, b := range batches {
		b.fate = failed
		for _, j := range b.jobs {
			if j.Outcome = (message.Outcome{Err: notStored}); j.Condition == aggregate.OnRecord && !errors.Is(err, store.ErrUnavailable) {
				j.Outcome.Err = inDoubt
			}
		}
	}
}

// Reset lets go of all that the flush holds, once its batches are back and its runs are read.
func (f *Flush) Reset() {
	for i := range f.appends {
		clear(f.appends[i].Records)
		clear(f.appends[i].Reads)
		clear(f.appends[i].Absent)
	}
	clear(f.Batches)
	f.Batches, f.Runs = f.Batches[:0], f.Runs[:0]
}
