package sim

import (
	"github.com/anishathalye/porcupine"

	"github.com/troupe/troupe/domain"
)

// checkOutcome runs when a sender is answered.
func (c *command) checkOutcome() {
	w := c.entry.World
	if !c.isSettled() {
		if ranNowhere(c.outcome.Err) && c.record != nil {
			w.violate("%s is answered %v, though it was stored", c, c.outcome.Err)
		}
		return
	}
	basis, told := c.basis(), verdictOf(c.outcome)
	if w.db.lost[basis] {
		return
	}
	record := w.db.requests[requestKey{c.Ref, c.RequestID}]
	switch isOwn := record != nil && record.CommandID == c.ID; {
	case !w.db.holds(basis.Partition, basis.Head):
		w.violate("the answer to %s rests on a head that was never in the log", c)
	case !isOwn && !told.duplicate: // the model says at the end whether it may have no record
	case record == nil || record.Head.Position > basis.Head.Position:
		w.violate("%s is answered %s, which the log does not have at that answer's head", c, told)
	case told.duplicate == isOwn || told.version != record.Version || told.code != verdictIn(record).code:
		w.violate("%s is answered %s, and its request is stored by %s as %s", c, told, record.CommandID, verdictIn(record))
	case len(record.Events) > 0 && c.outcome.Position != record.Head.Position:
		w.violate("%s is told the position %d, and its commit is at %d", c, c.outcome.Position, record.Head.Position)
	}
}

// checkHistory sees that all commands and reads of each aggregate are linearizable, and that none that was acknowledged is lost.
func (w *World) checkHistory() {
	var refs []domain.Ref
	histories := map[domain.Ref][]porcupine.Operation{}
	for _, c := range w.history.inOrder {
		if operation, counts := w.operationOf(c); counts {
			if histories[c.Ref] == nil {
				refs = append(refs, c.Ref)
			}
			histories[c.Ref] = append(histories[c.Ref], operation)
		}
	}
	for _, ref := range refs {
		w.checkLinearizable(ref, histories[ref])
	}
	for _, c := range w.history.inOrder {
		if c.isSettled() && !w.db.lost[c.basis()] && c.needsRecord() && w.db.requests[requestKey{c.Ref, c.RequestID}] == nil {
			w.violate("%s was answered %s, and has no record", c, c.told())
		}
	}
}

// operationOf leaves out an outcome whose head a failover has lost, which is the database's doing.
// If a sender never got its answer, the record stands in for that, as of when it was stored.
func (w *World) operationOf(c *command) (_ porcupine.Operation, counts bool) {
	operation := porcupine.Operation{Input: c, Call: int64(c.sentAt)}
	switch record := w.db.records[c.ID]; {
	case c.isSettled() && !w.db.lost[c.basis()]:
		operation.Output, operation.Return = verdictOf(c.outcome), int64(c.answeredAt)
	case record != nil:
		operation.Output, operation.Return = verdictIn(record), int64(c.storedAt)
	}
	return operation, operation.Output != nil
}

// needsRecord reports whether a settled command must have one. A timer's firing has none if its setting was cancelled.
func (c *command) needsRecord() bool {
	return c.outcome.Position > 0 || !c.Anonymous && !isFiring(&c.Command)
}
