package partition

import "github.com/troupe/troupe/store"

// decision is an outcome that waits for the store to confirm what it rests on.
// One with no job is a barrier: it only tells the owner when all decisions
// before it are settled, and makes the lane notice other writers.
type decision struct {
	job      *job
	resident *resident
	sequence uint64
	outcome  Outcome
	basis    basis
	held     int64 // its weight, if that is counted in the host's backlog

	// What the record holds besides the command, if the basis is recorded.
	time      int64
	events    []store.Event
	rejection []byte
	snapshot  *store.Snapshot

	trial *trial // nearly always nil
}

// basis is what must hold in the store for a decision's outcome to be true.
type basis uint8

const (
	onHead   basis = iota // the head is in the log: enough for what can never change
	onState               // and nobody else has touched the aggregate
	recorded              // and the decision's record is stored
)

func (d *decision) record() store.Record {
	cmd := d.job.cmd
	return store.Record{
		Ref: cmd.Ref, Version: d.outcome.Version, Time: d.time,
		Command: cmd.Name, CommandID: cmd.ID, RequestID: cmd.RequestID, Digest: cmd.Digest,
		Origin: d.job.origin, Events: d.events, Rejection: d.rejection, Snapshot: d.snapshot,
	}
}

// weight is the memory that the decision holds besides its command's.
func (d *decision) weight() (bytes int) {
	for _, event := range d.events {
		bytes += len(event.Data)
	}
	if d.snapshot != nil {
		bytes += len(d.snapshot.Data)
	}
	if d.outcome.State != nil {
		bytes += len(d.outcome.State.Value)
	}
	return bytes
}
