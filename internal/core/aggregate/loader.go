package aggregate

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// PageSize is how many of an aggregate's records are read at a time.
const PageSize = 2048

// Loader makes an instance from its aggregate's history, a page at a time.
type Loader struct {
	// Query asks the store for the next page. Its After is the position of the last record that was folded.
	Query    store.Query
	Instance Instance
	// BadSnapshot says why the snapshot was passed over, if it was.
	BadSnapshot error

	options  *Options
	replayed int
	// pending is an erasure that the instance is not folded for. The loader then only looks for later
	// ones, and starts over at the end. So a history is folded once more, however many it has.
	pending Erasure
}

// slowReplay is the number of records from which a load is worth a line in the log.
const slowReplay = 10_000

// SlowReplay says what would have spared a long replay. It is nil after a short one, or if the user manages revisions.
func (l *Loader) SlowReplay() error {
	if l.replayed < slowReplay || l.Instance.declared.Revision != nil {
		return nil
	}
	return fmt.Errorf("%d records had no snapshot by this executable; declare the aggregate WithRevision to keep its snapshots across deploys", l.replayed)
}

// Load begins to load an aggregate, from its snapshot if it has one.
func (t *Type) Load(ref domain.Ref, partition int, options *Options) Loader {
	return Loader{Query: store.Query{Partition: partition, Ref: ref, Limit: PageSize, Shape: t.shape}, Instance: t.New(options), options: options}
}

// StartOver has the loader fold the whole history, as an erasure leaves it.
func (l *Loader) StartOver(erasure Erasure) {
	l.Instance, l.pending, l.Query.After, l.Query.Shape = l.Instance.declared.New(l.options), Erasure{}, 0, 0
	l.Instance.foldFor(erasure)
}

// Fold takes in the answer to the query, and reports whether there is more to ask for.
func (l *Loader) Fold(page *store.History, watch Watch) (more bool, _ error) {
	l.Query.Shape = 0 // only the first page may start from a snapshot
	if page.Snapshot != nil {
		call := Call{Ref: l.Query.Ref}
		if err := watch.Enter(call); err != nil {
			return false, fmt.Errorf("%s %w", call, err)
		}
		err := l.Instance.fromSnapshot(page.Snapshot, page.SnapshotAt)
		if watch.Leave(); err != nil {
			if l.Instance = l.Instance.declared.New(l.options); !errors.Is(err, errNewMarks) {
				l.BadSnapshot = err
			}
			return true, nil
		}
		l.Query.After = page.SnapshotAt
	}
	if latest := l.pending.Then(page.Records); latest.Version > l.Instance.Erasure().Version {
		if page.More {
			l.pending, l.Query.After = latest, page.Records[len(page.Records)-1].Head.Position
			return true, nil
		}
		isWhole := l.Query.After == 0
		if l.StartOver(latest); !isWhole {
			return true, nil
		}
	}
	for i := range page.Records {
		if err := l.Instance.Fold(&page.Records[i], watch); err != nil {
			return false, err
		}
		l.Query.After = page.Records[i].Head.Position
	}
	l.replayed += len(page.Records)
	return page.More, nil
}

// LoadFailure returns what a client is told of an aggregate whose records cannot be folded.
func LoadFailure(ref domain.Ref, cause error) *domain.Error {
	if errors.Is(cause, declarations.ErrOutdated) {
		return domain.ErrOutdated.Withf("only a node with another build can replay the events of %s %q", ref.Kind.Name, ref.ID).WithCause(cause)
	}
	return domain.ErrFailed.Withf("this node cannot replay the events of %s %q", ref.Kind.Name, ref.ID).WithCause(cause)
}

// ReadFailure does the same for a failed read of them. It tells an aggregate that is damaged from a store that is unavailable.
func ReadFailure(ref domain.Ref, cause error) *domain.Error {
	if errors.Is(cause, store.ErrDamaged) {
		return LoadFailure(ref, cause)
	}
	return message.StoreUnavailable(cause)
}

// CommitOf converts a record to the form that users see.
func CommitOf(record *store.Record) (domain.Commit, error) {
	origin, err := message.DecodeOrigin(record.Origin)
	origin.Wait = nil // it is not part of the cause, and would reveal a node's address
	commit := domain.Commit{
		Ref: record.Ref, Version: record.Version, Time: time.UnixMilli(record.Time).UTC(),
		Command: record.Command, CommandID: record.CommandID, RequestID: record.RequestID, Origin: origin,
	}
	for _, event := range record.Events {
		commit.Events = append(commit.Events, domain.StoredEvent{Name: event.Name, Data: bytes.Clone(event.Data)})
	}
	return commit, err
}
