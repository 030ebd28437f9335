package check

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/store"
)

const page = 2000

// Evidence is what a run leaves.
type Evidence struct {
	// Store is one that nobody writes to any more.
	Store     store.Store
	Histories iter.Seq2[History, error]
	Failovers []Failover
	// Start is the time that those count from.
	Start time.Time
	// Live is what the projections made of the commits as they came, and Rebuilt what they made of the whole log.
	Live, Rebuilt bank.Views
	// Feed is nil if the run had no consumer of the feed.
	Feed *Feed
}

// Report is what an audit covered, and what it found.
type Report struct {
	Accounts, Attempts, Records, Commits, Notes, Rings int
	// Discounted counts the answers that a failover may have undone, and Lost the acknowledged commits that one did.
	Discounted, Lost int
	// Orphans counts the saga's notes of lost commits, and Overtaken those that it made again after later ones.
	Orphans, Overtaken int
	Violations         []error
}

// audit holds a few numbers for each aggregate and commit, and one history at a time.
type audit struct {
	Report
	Evidence
	// unclaimed has the aggregates in the logs that no history has accounted for yet.
	unclaimed map[domain.Ref]extent
	// tallies and committed are what the projections must show of the histories so far.
	tallies   map[string]bank.Tally
	committed []Attempt
}

// extent is how much of an aggregate its partition's log holds.
type extent struct {
	records int
	version int64
}

// Audit checks the clients' histories, the store and the projections' rows against
// each other. An error says that it could not.
func Audit(ctx context.Context, evidence Evidence) (Report, error) {
	a := &audit{Evidence: evidence, unclaimed: map[domain.Ref]extent{}, tallies: map[string]bank.Tally{}}
	for p := range a.Store.Info().Partitions {
		if err := a.walk(ctx, p); err != nil {
			return a.Report, err
		}
	}
	for history, err := range a.Histories {
		if err == nil {
			err = a.account(ctx, history)
		}
		if err != nil {
			return a.Report, err
		}
	}
	a.compareViews("live", a.Live)
	a.compareViews("rebuilt", a.Rebuilt)
	if a.Feed != nil {
		for _, violation := range checkFeed(a.Feed, a.committed, a.Failovers) {
			a.violate("feed: %w", violation)
		}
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
		tail, err := store.ReadTail(ctx, a.Store, store.Span{Partition: p, After: last, Limit: page})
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
	query := store.Query{Partition: store.PartitionOf(ref, a.Store.Info().Partitions), Ref: ref, Limit: page}
	for record, err := range store.Records(ctx, a.Store, query) {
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

// account checks an account and its diary, and notes what the projections must show of it.
func (a *audit) account(ctx context.Context, history History) error {
	records, err := a.claim(ctx, bank.AccountKind.Ref(history.Account))
	if err != nil {
		return err
	}
	discounted := discount(history.Attempts, a.Failovers)
	changes, committed, violations := checkAccount(history.Attempts, records)
	entries, err := a.claim(ctx, bank.DiaryKind.Ref(history.Account))
	if err != nil {
		return err
	}
	diary, more := checkTimers(entries)
	if err := checkNotes(a.excuse(diary.notes, records), changes); err != nil {
		more = append(more, err)
	}
	for _, violation := range append(violations, more...) {
		a.violate("account %s: %w", history.Account, violation)
	}
	var tally bank.Tally
	for _, change := range changes {
		tally.Count(change)
	}
	a.tallies[history.Account] = tally
	a.tallies[bank.SharedRow] = bank.Tally{Commits: a.tallies[bank.SharedRow].Commits + tally.Notable}
	a.committed = append(a.committed, committed...)

	a.Accounts++
	a.Attempts += len(history.Attempts)
	a.Commits += len(changes)
	a.Notes += len(diary.notes)
	a.Rings += diary.rings
	a.Discounted += len(discounted)
	a.Lost += countLost(discounted, committed)
	return nil
}

func (a *audit) compareViews(name string, views bank.Views) {
	either := maps.Clone(a.tallies)
	maps.Copy(either, views.Tallies)
	for key := range either {
		if row, due := views.Tallies[key], a.tallies[key]; row != due {
			a.violate("%s projection: the row %q is %+v, and the log gives %+v", name, key, row, due)
		}
	}
	if views.Unranked {
		return
	}
	if err := checkOrder(a.committed, views.Ranks); err != nil {
		a.violate("%s projection: %w", name, err)
	}
}
