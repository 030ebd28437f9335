package owner

import (
	"slices"

	"github.com/troupe/troupe/store"
)

const (
	// MaxFlushes is how many flushes a node should have under way. One partition is never in all of them, so if
	// its appends are stuck, the others still have one.
	MaxFlushes = 5
	// maxFlushBytes is the size of decisions beyond which further partitions wait for the next flush.
	maxFlushBytes = 32 << 20
	// backoffFlushes is for how many flushes nothing is pipelined, after that has led to a conflict.
	backoffFlushes = 256
)

// CommitQueue is a node's group commit. It joins the batches of all partitions into one write:
// whatever has gathered since the last flush began makes the next.
//
// Several flushes may be under way. Each goes through [CommitQueue.Take], [Flush.Appends],
// the store, [Flush.Conclude] and [CommitQueue.Done], and they may end in any order.
//
// # Pipelining
//
// A partition need not wait for the answer to its last append. The next one names the head that the last will make,
// and is [store.Append.AtEnd]. So it is stored only if the last is stored first, just where it was meant to go. In every
// other case it meets a conflict, which halts the generation as any conflict does.
//
// An append with no record makes no head, so the next could overtake it, and its commands would be decided
// again out of their order. It is therefore followed only once it is answered, unless it has nothing but reads of states.
//
// If an append is stuck, so is each flush that has its partition. Pipelined appends therefore get flushes of their own,
// unless most partitions are in a flush already, and there is little left to protect.
type CommitQueue struct {
	tokens sequence
	logs   []log
	// ready lists the partitions that could go into a flush when they were last looked at.
	ready []int
	// writing counts the partitions that are in a flush.
	writing int
	// backoff counts down the flushes until appends are pipelined again.
	backoff int
}

// log is the queue's part for one partition.
type log struct {
	waiting []*Batch
	listed  bool
	// underWay counts its appends that have no answer yet. They are all of one generation.
	underWay int
	// closed says that no append may be pipelined behind those.
	closed bool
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
	l.waiting = append(l.waiting, b)
	q.list(b.Partition)
	return true
}

func (q *CommitQueue) list(partition int) {
	if l := &q.logs[partition]; !l.listed && q.canAppend(l) {
		l.listed, q.ready = true, append(q.ready, partition)
	}
}

func (q *CommitQueue) canAppend(l *log) bool {
	if len(l.waiting) == 0 {
		return false
	}
	return l.underWay == 0 || !l.closed && l.underWay < MaxFlushes-1 && q.backoff == 0 && l.waiting[0].generation == l.generation
}

// HasWork reports whether [CommitQueue.Take] may find anything.
func (q *CommitQueue) HasWork() bool { return len(q.ready) > 0 }

// Take fills a flush with what is waiting.
func (q *CommitQueue) Take(f *Flush) {
	f.appends, f.ends = f.appends[:0], f.ends[:0]
	isIdle := func(partition int) bool { return q.logs[partition].underWay == 0 }
	pipelines := 2*q.writing > len(q.logs) || !slices.ContainsFunc(q.ready, isIdle)
	left, bytes := q.ready[:0], 0
	for _, partition := range q.ready {
		switch l := &q.logs[partition]; {
		case !q.canAppend(l):
			l.listed = false
		case bytes < maxFlushBytes && (pipelines || l.underWay == 0):
			l.listed, bytes = false, bytes+q.addAppend(f, partition)
		default:
			left = append(left, partition)
		}
	}
	q.ready, q.backoff = left, max(q.backoff-1, 0)
}

// addAppend moves a partition's waiting batches into a flush, and returns their size.
func (q *CommitQueue) addAppend(f *Flush, partition int) (bytes int) {
	l, taken := &q.logs[partition], len(f.Batches)
	if first := l.waiting[0]; first.generation != l.generation {
		l.generation, l.head, l.halted = first.generation, first.base, false
	}
	f.Batches = l.takeGeneration(f.Batches)
	f.appends, f.ends = slices.Grow(f.appends, 1)[:len(f.appends)+1], append(f.ends, len(f.Batches))
	a := &f.appends[len(f.appends)-1]
	*a = store.Append{
		Partition: partition, Base: l.head, Token: q.tokens.next(), AtEnd: l.underWay > 0,
		Records: a.Records[:0], Reads: a.Reads[:0], Absent: a.Absent[:0],
	}
	for _, b := range f.Batches[taken:] {
		if bytes += b.bytes; b.records > 0 {
			l.head = store.Head{Position: l.head.Position + b.records, Token: a.Token}
		}
	}
	l.closed = l.head == a.Base && slices.ContainsFunc(f.Batches[taken:], (*Batch).hasCommands)
	if l.underWay++; l.underWay == 1 {
		q.writing++
	}
	return bytes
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

// Done lets the partitions of a concluded flush go on. It adds to the flush the batches that waited behind a halted one.
func (q *CommitQueue) Done(f *Flush) {
	for i := range f.appends {
		a, last := &f.appends[i], f.Batches[f.ends[i]-1]
		l := &q.logs[a.Partition]
		if last.Halted() && !l.halted {
			if l.halted, f.Batches = true, l.takeGeneration(f.Batches); a.AtEnd && last.fate == returned {
				q.backoff = backoffFlushes // it may have overtaken the append before it, as is likely on a busy machine
			}
		}
		if l.underWay--; l.underWay == 0 {
			q.writing--
		}
		q.list(a.Partition)
	}
}
