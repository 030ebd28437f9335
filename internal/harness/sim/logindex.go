package sim

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// logIndex is what the logs hold now, for the checks.
type logIndex struct {
	logs     [][]store.Record
	records  map[string]*store.Record // by command id
	requests map[requestKey]*store.Record
	folds    map[domain.Ref]*fold
}

// requestKey names a request. Its id is unique only within its aggregate.
type requestKey struct {
	ref domain.Ref
	id  string
}

func newLogIndex(partitions int) logIndex {
	return logIndex{make([][]store.Record, partitions), map[string]*store.Record{}, map[requestKey]*store.Record{}, map[domain.Ref]*fold{}}
}

func (x *logIndex) add(record store.Record, after *fold) {
	in := x.partitionOf(record.Ref)
	x.logs[in] = append(x.logs[in], record)
	x.records[record.CommandID], x.requests[requestKey{record.Ref, record.RequestID}], x.folds[record.Ref] = &record, &record, after
}

func (x *logIndex) partitionOf(ref domain.Ref) int { return store.PartitionOf(ref, len(x.logs)) }

func (x *logIndex) head(in int) store.Head {
	if log := x.logs[in]; len(log) > 0 {
		return log[len(log)-1].Head
	}
	return store.Head{}
}

func (x *logIndex) holds(in int, head store.Head) bool {
	return head == store.Head{} || head.Position <= uint64(len(x.logs[in])) && x.logs[in][head.Position-1].Head == head
}

func (x *logIndex) foldOf(ref domain.Ref) *fold {
	if f := x.folds[ref]; f != nil {
		return f
	}
	return &fold{}
}

// recordsOf yields an aggregate's records.
func (x *logIndex) recordsOf(ref domain.Ref) func(func(*store.Record) bool) {
	return func(yield func(*store.Record) bool) {
		log := x.logs[x.partitionOf(ref)]
		for i := 0; i < len(log) && (log[i].Ref != ref || yield(&log[i])); {
			i++
		}
	}
}
