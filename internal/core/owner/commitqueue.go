package owner

import (
	"errors"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// maxFlushBytes is the size of decisions beyond which further partitions wait for the next flush.
const maxFlushBytes = 32 << 20

// CommitQueue is a node's group commit. It joins the batches of all partitions into one write,
// with no timer: whatever gathers during one flush makes the next.
//
// Any number of flushes may be under way, and a partition is in at most one of them. Each goes through
// [CommitQueue.Take], [Flush.Appends], the store, [Flush.Conclude] and [CommitQueue.Done].
type CommitQueue struct {
	tokens sequence
	logs   []log
	// ready lists the partitions that have batches waiting and are in no flush.
	ready []int
}

// log is the queue's part for one partition.
type log struct {
	waiting []*Batch
	// busy says that it is listed as ready, or is in a flush.
	busy bool
	// head is where the generation's next append goes, unless that is halted.
	generation uint64
	head       store.Head
	halted     bool
}

// NewCommitQueue returns an empty queue. The seed must differ for each start of each node.
func NewCommitQueue(partitions int, seed uint64) *CommitQueue {
	return &CommitQueue{tokens: sequence(seed), logs: make([]log, partitions)}
}

// Add queues a batch. If it reports false, the batch must go back to its core at once.
func (q *CommitQueue) Add(b *Batch) bool {
	l := &q.logs[b.Partition]
	if l.halted && l.generation == b.generation {
		return false
	}
	if l.waiting = append(l.waiting, b); !l.busy {
		l.busy, q.ready = true, append(q.ready, b.Partition)
	}
	return true
}

// HasWork reports whether [CommitQueue.Take] would find anything.
func (q *CommitQueue) HasWork() bool { return len(q.ready) > 0 }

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

// Take fills a flush with what is waiting.
func (q *CommitQueue) Take(f *Flush) {
	f.appends, f.ends = f.appends[:0], f.ends[:0]
	for bytes := 0; len(f.appends) < len(q.ready) && bytes < maxFlushBytes; {
		partition := q.ready[len(f.appends)]
		l := &q.logs[partition]
		if first := l.waiting[0]; first.generation != l.generation {
			l.generation, l.head, l.halted = first.generation, first.base, false
		}
		taken := len(f.Batches)
		f.Batches = l.takeGeneration(f.Batches)
		for _, b := range f.Batches[taken:] {
			bytes += b.bytes
		}
		f.appends, f.ends = slices.Grow(f.appends, 1)[:len(f.appends)+1], append(f.ends, len(f.Batches))
		a := &f.appends[len(f.appends)-1]
		*a = store.Append{Partition: partition, Base: l.head, Token: q.tokens.next(), Records: a.Records[:0], Reads: a.Reads[:0]}
	}
	q.ready = slices.Delete(q.ready, 0, len(f.appends))
}

// takeGeneration moves the waiting batches of the log's generation to a list. Those of a later one are behind them.
func (l *log) takeGeneration(to []*Batch) []*Batch {
	count := 0
	for count < len(l.waiting) && l.waiting[count].generation == l.generation {
		count++
	}
	to, l.waiting = append(to, l.waiting[:count]...), slices.Delete(l.waiting, 0, count)
	return to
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

// Done lets the partitions of a concluded flush go on. It adds to the flush the batches that waited behind a halted one.
func (q *CommitQueue) Done(f *Flush) {
	for i := range f.appends {
		partition, last := f.appends[i].Partition, f.Batches[f.ends[i]-1]
		l := &q.logs[partition]
		if l.head, l.halted = last.head, last.Halted(); l.halted {
			f.Batches = l.takeGeneration(f.Batches)
		}
		if l.busy = len(l.waiting) > 0; l.busy {
			q.ready = append(q.ready, partition)
		}
	}
}

// Reset lets go of all that the flush holds, once its batches are back and its runs are read.
func (f *Flush) Reset() {
	for i := range f.appends {
		clear(f.appends[i].Records)
		clear(f.appends[i].Reads)
	}
	clear(f.Batches)
	f.Batches, f.Runs = f.Batches[:0], f.Runs[:0]
}
