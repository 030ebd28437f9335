package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/store"
)

// patience is how long porcupine gets for one account.
const patience = time.Minute

// checkAccount holds the clients' attempts on an account against each other, the
// model and the account's records. It returns the changes that were committed,
// and the operations that committed them.
func checkAccount(attempts []Attempt, records []store.Record) (changes []bank.Change, committed []Attempt, violations []error) {
	requests, violations := fold(attempts)
	for i := range records {
		record := &records[i]
		change, outcome, err := decode(record)
		if err == nil {
			err = requests[change.Op].match(record, change, outcome)
		}
		if err != nil {
			violations = append(violations, fmt.Errorf("%w: op %d with %s, at position %d", err, change.Op, outcome, record.Head.Position))
		}
		if len(record.Events) > 0 {
			changes = append(changes, change)
		}
	}
	var operations []Attempt
	for _, r := range requests {
		if r.isLost() {
			violations = append(violations, fmt.Errorf("lost: %s, and the log has no record of it", r.first))
		}
		if operation, ok := r.operation(); ok {
			operations = append(operations, operation)
			if r.recorded != nil && commits(r.Request, *r.recorded) {
				committed = append(committed, operation)
			}
		}
	}
	if err := linearize(operations, patience); err != nil {
		violations = append(violations, err)
	}
	return changes, committed, violations
}

// decode reads an account's record. Of the change, one that is no commit has only the op.
func decode(record *store.Record) (change bank.Change, outcome bank.Outcome, err error) {
	outcome.Version = record.Version
	switch len(record.Events) {
	case 0:
		op, _ := strconv.ParseUint(record.RequestID, 10, 64) // no client sends op 0
		change.Op = bank.Op(op)
	case 1:
		err = json.Unmarshal(record.Events[0].Data, &change)
	default:
		err = fmt.Errorf("%d events in one commit", len(record.Events))
	}
	if err == nil && len(record.Rejection) > 0 {
		var rejection domain.Error
		err = json.Unmarshal(record.Rejection, &rejection)
		outcome.Code = rejection.Code
	}
	return change, outcome, err
}

// match notes a record as that of the request, which is nil if no client made it.
func (r *request) match(record *store.Record, change bank.Change, outcome bank.Outcome) error {
	isCommit := len(record.Events) > 0
	switch {
	case r == nil || r.Read:
		return errors.New("phantom, which no client sent")
	case r.recorded != nil:
		return fmt.Errorf("doubled, after %s", r.recorded)
	}
	r.recorded = &outcome
	switch {
	case r.cause() == nil:
		return errors.New("phantom, since every attempt was refused")
	case isCommit != commits(r.Request, outcome) || isCommit && change != r.Change || r.Anonymous == (record.RequestID == r.Op.String()):
		return fmt.Errorf("altered, from %s", r.Request)
	case r.first != nil && r.first.Answer.Outcome != outcome:
		return fmt.Errorf("altered, since %s", r.first)
	}
	return nil
}

// isLost reports whether a client was told an outcome that must have a record, and has none.
func (r *request) isLost() bool {
	return r.first != nil && r.recorded == nil && !r.Read && (!r.Anonymous || commits(r.Request, r.first.Answer.Outcome))
}
