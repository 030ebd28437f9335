package stores

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/store"
)

// maxFaults bounds the faults that a report lists.
const maxFaults = 100

// Report is what [Verify] found. The store is sound if FaultCount is 0.
type Report struct {
	StoreID    string `json:"storeId"`
	Partitions int    `json:"partitions"`
	Aggregates int64  `json:"aggregates"`
	Records    int64  `json:"records"`
	Events     int64  `json:"events"`
	Cells      int64  `json:"cells"`
	// Erased counts the records that an erasure has replaced, and Unscrubbed the aggregates of which one has yet to replace some.
	Erased     int64 `json:"erased,omitzero"`
	Unscrubbed int64 `json:"unscrubbed,omitzero"`
	// Faults lists the first faults, and FaultCount counts all of them.
	Faults     []string `json:"faults"`
	FaultCount int64    `json:"faultCount"`
}

func (r *Report) faultf(format string, args ...any) {
	if r.FaultCount++; len(r.Faults) < maxFaults {
		r.Faults = append(r.Faults, fmt.Sprintf(format, args...))
	}
}

// Verify reads everything that a store held when the call began, and reports its faults. An error means that the
// check could not be completed.
func Verify(ctx context.Context, s store.Store, progress Progress) (*Report, error) {
	report, err := verifyContent(ctx, s, progress)
	if err != nil {
		return nil, err
	}
	if err := store.CheckComplete(ctx, s); err != nil {
		report.faultf("%v", err)
	}
	return report, nil
}

func verifyContent(ctx context.Context, s store.Store, progress Progress) (*Report, error) {
	heads, err := s.Heads(ctx)
	if err != nil {
		return nil, err
	}
	report := &Report{StoreID: s.Info().ID, Partitions: s.Info().Partitions}
	done := &meter{tell: progress, step: "verifying", total: countRecords(heads)}
	for p, head := range heads {
		v := verifier{store: s, report: report, partition: p, head: head}
		if err := v.checkLog(ctx, done); errors.Is(err, store.ErrDamaged) {
			report.faultf("partition %d: %v", p, err)
		} else if err != nil {
			return nil, fmt.Errorf("partition %d: %w", p, err)
		}
	}
	for cells, err := range store.CellPages(ctx, s, store.Range{Limit: cellPage}) {
		if errors.Is(err, store.ErrDamaged) {
			report.faultf("%v", err)
		} else if err != nil {
			return nil, err
		}
		report.Cells += int64(len(cells))
	}
	return report, nil
}

// verifier checks one partition, without keeping all of its aggregates in memory.
//
// It reads the log by position. At an aggregate's first record, it reads that aggregate's whole history through the
// index, as a node would. Both ways must yield the same records, which it checks by comparing their tallies.
type verifier struct {
	store     store.Store
	report    *Report
	partition int
	head      store.Head

	number         uint64 // of the last record that was checked
	inLog, inIndex tally
}

// tally is a checksum of a set of records that does not depend on their order.
type tally struct{ count, sum uint64 }

func (t *tally) add(record *store.Record) { t.count, t.sum = t.count+1, t.sum+fingerprint(record).Lo }

func (v *verifier) faultf(position uint64, format string, args ...any) {
	v.report.faultf("partition %d, position %d: %s", v.partition, position, fmt.Sprintf(format, args...))
}

func (v *verifier) checkLog(ctx context.Context, done *meter) error {
	var last store.Head
	for last.Position < v.head.Position {
		records, err := readLog(ctx, v.store, v.partition, last.Position, v.head.Position)
		if err != nil {
			return err
		}
		for i := range records {
			v.checkRecord(&records[i])
		}
		if err := v.checkHistories(ctx, records); err != nil {
			return err
		}
		last = records[len(records)-1].Head
		done.add(len(records))
	}
	if last != v.head {
		v.faultf(last.Position, "the log's head is not that of its last record")
	}
	if v.inLog != v.inIndex {
		v.report.faultf("partition %d: the %d records in its aggregates' histories are not the %d in its log",
			v.partition, v.inIndex.count, v.inLog.count)
	}
	return nil
}

func (v *verifier) checkRecord(r *store.Record) {
	v.inLog.add(r)
	v.report.Records++
	v.report.Events += int64(len(r.Events))
	at := r.Head.Position
	if r.Number < max(v.number, 1) {
		v.faultf(at, "its order number is %d, after %d", r.Number, v.number)
	}
	v.number = r.Number
	v.checkErased(r)
	if home := store.PartitionOf(r.Ref, v.report.Partitions); home != v.partition {
		v.faultf(at, "%s belongs in partition %d", r.Ref, home)
	}
	if len(r.Origin) > 0 && !jsontext.Value(r.Origin).IsValid() {
		v.faultf(at, "the origin is not JSON")
	}
	if len(r.Rejection) > 0 && !jsontext.Value(r.Rejection).IsValid() {
		v.faultf(at, "the rejection is not JSON")
	}
	if len(r.Reply) > 0 && !jsontext.Value(r.Reply).IsValid() {
		v.faultf(at, "the reply is not JSON")
	}
	for _, event := range r.Events {
		if !jsontext.Value(event.Data).IsValid() {
			v.faultf(at, "the event %q is not JSON", event.Name)
		}
	}
}
