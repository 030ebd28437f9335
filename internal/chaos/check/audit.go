package check

import (
	"context"
	"fmt"
	"iter"
	"maps"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/chaos/bank"
	"github.com/troupe/troupe/store"
)

const page = 2000

// Report is what an audit covered, and what it found.
type Report struct {
	Accounts, Attempts, Records, Commits, Notes, Rings int
	Violations                                         []error
}

// audit holds a few numbers for each aggregate, and one history at a time.
type audit struct {
	Report
	store store.Store
	// unclaimed has the aggregates in the logs that no history has accounted for yet.
	unclaimed map[domain.Ref]extent
}

// extent is how much of an aggregate its partition's log holds.
type extent struct {
	records int
	version int64
}

// Audit checks the clients' histories, a store that nobody writes to any more,
// and the projection's rows against each other. An error says that it could not.
func Audit(ctx context.Context, from store.Store, histories iter.Seq2[History, error], rows map[string]bank.Tally) (Report, error) {
	a := &audit{store: from, unclaimed: map[domain.Ref]extent{}}
	for p := range from.Info().Partitions {
		if err := a.walk(ctx, p); err != nil {
			return a.Report, err
		}
	}
	rows = maps.Clone(rows)
	var shared bank.Tally
	for history, err := range histories {
		var tally bank.Tally
		if err == nil {
			tally, err = a.account(ctx, history)
		}
		if err != nil {
			return a.Report, err
		}
		a.compareRow(rows, history.Account, tally)
		shared.Commits += tally.Notable
	}
	a.compareRow(rows, bank.SharedRow, shared)
	for key := range rows {
		a.compareRow(rows, key, bank.Tally{})
	}
	for ref := range a.unclaimed {
		a.violate("phantom: the log has records of %s, which no client addressed", ref)
	}
	return a.Report, nil
}

func (a *audit) violate(format string, args ...any) {
	a.Violations = append(a.Violations, fmt.Errorf(format, args...))
}

// walk reads a partition's log, and checks that neither positions nor versions have gaps.
func (a *audit) walk(ctx context.Context, p int) error {
	for last := uint64(0); ; {
		tail, err := store.ReadTail(ctx, a.store, store.Span{Partition: p, After: last, Limit: page})
		if err != nil {
			return fmt.Errorf("read partition %d: %w", p, err)
		}
		if len(tail.Records) == 0 {
			if head := tail.Head; head.Position != last {
				a.violate("gap: partition %d ends at position %d, and its head is at %d", p, last, head.Position)
			}
			return nil
		}
		for _, record := range tail.Records {
			if record.Head.Position != last+1 {
				a.violate("gap: in partition %d, position %d follows %d", p, record.Head.Position, last)
			}
			seen := a.unclaimed[record.Ref]
			if record.Version != seen.version+int64(min(len(record.Events), 1)) {
				a.violate("gap: %s has a record of version %d with %d events after version %d", record.Ref, record.Version, len(record.Events), seen.version)
			}
			last, a.unclaimed[record.Ref] = record.Head.Position, extent{seen.records + 1, record.Version}
			a.Records++
		}
	}
}

// claim loads an aggregate's records, which must be as many as the log has.
func (a *audit) claim(ctx context.Context, ref domain.Ref) (records []store.Record, err error) {
	query := store.Query{Partition: store.PartitionOf(ref, a.store.Info().Partitions), Ref: ref, Limit: page}
	for record, err := range store.Records(ctx, a.store, query) {
		if err != nil {
			return nil, fmt.Errorf("load %s: %w", ref, err)
		}
		records = append(records, *record)
	}
	if logged := a.unclaimed[ref].records; logged != len(records) {
		a.violate("gap: the logs have %d records of %s, and a load gives %d", logged, ref, len(records))
	}
	delete(a.unclaimed, ref)
	return records, nil
}

// account checks an account and its diary, and returns the row that it must have.
func (a *audit) account(ctx context.Context, history History) (tally bank.Tally, err error) {
	records, err := a.claim(ctx, bank.AccountKind.Ref(history.Account))
	if err != nil {
		return tally, err
	}
	changes, violations := checkAccount(history.Attempts, records)
	if records, err = a.claim(ctx, bank.DiaryKind.Ref(history.Account)); err != nil {
		return tally, err
	}
	diary, more := checkDiary(changes, records)
	for _, violation := range append(violations, more...) {
		a.violate("account %s: %w", history.Account, violation)
	}
	for _, change := range changes {
		tally.Count(change)
	}
	a.Accounts++
	a.Attempts += len(history.Attempts)
	a.Commits += len(changes)
	a.Notes += len(diary.notes)
	a.Rings += diary.rings
	return tally, nil
}

// compareRow takes a row out of rows.
func (a *audit) compareRow(rows map[string]bank.Tally, key string, due bank.Tally) {
	if rows[key] != due {
		a.violate("projection: the row %q is %+v, and the log gives %+v", key, rows[key], due)
	}
	delete(rows, key)
}
