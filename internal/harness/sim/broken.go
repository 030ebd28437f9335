package sim

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// The mechanisms that a run can switch off, from outside the cores.
const (
	// BrokenFence stores progress without checking that its heads are still in the log.
	BrokenFence = "fence"
	// BrokenOrder gives all records one number.
	BrokenOrder = "order"
	// BrokenSwap stores progress over whatever another node has stored.
	BrokenSwap = "swap"
	// BrokenBases keeps from the core what a saga's own calls rest on.
	BrokenBases = "bases"
	// BrokenCursors saves a checkpoint without the cursors of what is unfinished.
	BrokenCursors = "cursors"
	// BrokenAudit hides from an idle node that its stored progress was lost.
	BrokenAudit = "audit"

	// BrokenBase stores records whatever the log has gained or lost since they were decided.
	BrokenBase = "base"
	// BrokenReads confirms an outcome that has no record without checking its aggregate.
	BrokenReads = "reads"
	// BrokenAtEnd lets a pipelined append go past records, even those of the append before it.
	BrokenAtEnd = "at-end"
	// BrokenAbsent stores an optimistic create without checking that its aggregate is new.
	BrokenAbsent = "absent"
	// BrokenLookup finds no record for a request id.
	BrokenLookup = "lookup"
	// BrokenHalt appends the batches that waited behind one that was not stored.
	BrokenHalt = "halt"
	// BrokenCatchUp hides from an owner which aggregates other writers have touched.
	BrokenCatchUp = "catch-up"
	// BrokenStateCheck lets a decide function's change to its state last.
	BrokenStateCheck = "state-check"
	// BrokenRecovery gives the owner that replaces a stuck one none of its jobs.
	BrokenRecovery = "recovery"
	// BrokenDeadline ends no job at its deadline.
	BrokenDeadline = "deadline"
	// BrokenDue lets the firing of a lost timer use up the setting that has taken its version.
	BrokenDue = "due"
	// BrokenUnsent takes a forward that got no reply for one that was never sent.
	BrokenUnsent = "unsent"
	// BrokenGoodbye ends the streams of a stopping node without a word.
	BrokenGoodbye = "goodbye"
	// BrokenSlots gives each channel one slot too many.
	BrokenSlots = "slots"

	// BrokenDeclarations stores progress without checking that the declarations are those that its node has read.
	BrokenDeclarations = "declarations"
	// BrokenNames routes and stores a command under the names that its sender has used, which a rename changes.
	BrokenNames = "names"
	// BrokenExecutable trusts the snapshots of other executables.
	BrokenExecutable = "executable"
)

// Mechanisms lists them.
func Mechanisms() []string {
	return []string{
		BrokenFence, BrokenOrder, BrokenSwap, BrokenBases, BrokenCursors, BrokenAudit,
		BrokenBase, BrokenReads, BrokenAtEnd, BrokenAbsent, BrokenLookup, BrokenHalt, BrokenCatchUp, BrokenStateCheck, BrokenRecovery, BrokenDeadline, BrokenDue,
		BrokenUnsent, BrokenGoodbye, BrokenSlots,
		BrokenDeclarations, BrokenNames, BrokenExecutable,
	}
}

func (w *World) breakNumber(number uint64) uint64 {
	if w.Broken == BrokenOrder {
		return 1
	}
	return number
}

func (w *World) breakBases(bases []core.Basis) []core.Basis {
	if w.Broken == BrokenBases {
		return nil
	}
	return bases
}

func (w *World) breakSwaps(swaps []store.Swap) []store.Swap {
	swaps = slices.Clone(swaps)
	for i := range swaps {
		s := &swaps[i]
		switch s.Cells = slices.Clone(s.Cells); w.Broken {
		case BrokenFence:
			s.RestsOn = nil
		case BrokenSwap:
			for j := range s.Cells {
				s.Cells[j].Revision, s.Cells[j].Was = store.AnyRevision, nil
			}
		case BrokenDeclarations:
			s.Unchanged = slices.DeleteFunc(slices.Clone(s.Unchanged), func(cell store.Cell) bool { return cell.Key == declarations.RevisionKey })
		case BrokenCursors:
			s.Cells = slices.DeleteFunc(s.Cells, func(cell store.Cell) bool { return strings.HasPrefix(cell.Key, "backlog/") })
		}
	}
	return swaps
}

// breakCall returns the store that a call is performed on.
func (w *World) breakCall(call core.Call) store.Store {
	if get, ok := call.(*core.Get); ok && w.Broken == BrokenAudit && slices.Contains(get.Asked, progress.DoorbellKey) {
		return noProgress{w.db}
	}
	return w.db
}

// noProgress cannot read the cells that hold progress.
type noProgress struct{ store.Store }

func (s noProgress) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	if slices.ContainsFunc(keys, func(key string) bool {
		return key != progress.DoorbellKey && key != declarations.RevisionKey && !strings.HasPrefix(key, progress.ViewSpace)
	}) {
		return nil, store.ErrDamaged
	}
	return s.Store.Get(ctx, keys)
}

func (w *World) breakAppend(a store.Append) store.Append {
	switch {
	case w.Broken == BrokenBase && len(a.Records) > 0:
		a.Base = w.db.head(a.Partition)
	case w.Broken == BrokenReads:
		a.Reads = nil
	case w.Broken == BrokenAtEnd:
		a.AtEnd = false
	case w.Broken == BrokenAbsent:
		a.Absent = nil
	}
	return a
}

func (w *World) breakQuery(query store.Query) store.Query {
	if w.Broken == BrokenLookup {
		query.RequestIDs = nil
	}
	return query
}

// breakHalt moves the batches that a flush did not take, and is to return, to a queue that knows of no halt.
func (c *committer) breakHalt(flush *owner.Flush, taken int) {
	if c.Broken != BrokenHalt || len(flush.Batches) == taken {
		return
	}
	unaware := owner.NewCommitQueue(c.Partitions, c.random.Uint64())
	for _, b := range flush.Batches[taken:] {
		unaware.Add(b)
	}
	flush.Batches = flush.Batches[:taken]
	c.write(unaware, new(owner.Flush), func() {})
}

func (w *World) breakTail(tail store.Tail) store.Tail {
	for i := 0; i < len(tail.Records) && w.Broken == BrokenCatchUp; i++ {
		tail.Records[i].Ref.ID = "nobody"
	}
	return tail
}

func (w *World) breakStateCheck() aggregate.StateCheck {
	if w.Broken == BrokenStateCheck {
		return aggregate.CheckNever
	}
	return w.StateCheck
}

func (w *World) breakRecovery(jobs []*owner.Job) []*owner.Job {
	if w.Broken == BrokenRecovery {
		return nil
	}
	return jobs
}

func (w *World) breakDeadline(due time.Time) time.Time {
	if w.Broken == BrokenDeadline {
		return time.Time{}
	}
	return due
}

func (p *process) breakDue(cmd *message.Command) {
	w := p.World
	if w.Broken != BrokenDue || cmd.Due == 0 {
		return
	}
	for _, live := range w.db.foldOf(cmd.Ref).timers {
		commit := w.db.records[live.setBy]
		change := must(aggregate.DecodeTimerChange(commit.Events[0].Data))
		if firing, _ := change.Firing(commit, p.catalog.Binding()); firing.RequestID == cmd.RequestID {
			cmd.Due = change.Due
		}
	}
}

func (w *World) breakReport(report router.Report) router.Report {
	for _, f := range report.Ended {
		if w.Broken == BrokenUnsent && f.Fate == router.Unanswered {
			f.Fate = router.Unsent
		}
	}
	return report
}

func (w *World) breakGoodbye(line []byte) []byte {
	if w.Broken == BrokenGoodbye {
		return nil
	}
	return line
}

func (w *World) breakNames(stored, sent *message.Command) *message.Command {
	if w.Broken == BrokenNames {
		return sent
	}
	return stored
}

func (w *World) breakExecutable(hash uint64) uint64 {
	if w.Broken == BrokenExecutable {
		return 0
	}
	return hash
}

func (w *World) breakSlots(slots int) int {
	if w.Broken == BrokenSlots {
		return slots + 1
	}
	return slots
}
