// Package importer is the sender's side of an import, in a node and in the admin client. It gives
// entries their versions, and has them stored a batch at a time while it reads the next.
package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// batchBytes is the size at which a batch is full.
const batchBytes = 2 << 20

// Store stores a batch, and keeps nothing of the slice. With an error it counts the entries
// before the fault. [domain.ErrMalformed] says that the entry after those is bad.
type Store func(ctx context.Context, batch []domain.Entry) (domain.Imported, error)

// Run imports entries in order, up to the first error. It ranges over them on the
// caller's goroutine, at most two batches ahead of what is stored.
func Run(ctx context.Context, entries iter.Seq2[domain.Entry, error], store Store) (domain.Imported, error) {
	w := writer{store: store}
	var counter versions
	var unread error
	for entry, err := range entries {
		if unread = cmp.Or(context.Cause(ctx), err); unread != nil {
			break
		}
		if err := cmp.Or(counter.number(&entry), message.CheckEntry(&entry)); err != nil {
			unread = &domain.EntryError{Number: counter.entries, Reason: err.Error()}
			break
		}
		if w.add(ctx, &entry); w.err != nil {
			break
		}
	}
	w.flush(ctx)
	w.await()
	return w.done, cmp.Or(w.err, unread) // the writer's fault is at an earlier entry
}

// writer has one batch being stored while the next is filled.
type writer struct {
	store          Store
	filling, spare []domain.Entry
	bytes          int
	answer         chan answer // nil unless a batch is being stored

	done domain.Imported
	err  error
}

type answer struct {
	domain.Imported
	err error
}

func (w *writer) add(ctx context.Context, e *domain.Entry) {
	e.Body = bytes.Clone(e.Body) // the source may use its buffer again
	w.filling = append(w.filling, *e)
	w.bytes += len(e.Body) + len(e.Ref.ID) + len(e.Ref.Tenant) + len(e.Owner) + len(e.Space) + len(e.Operator)
	if len(w.filling) == message.MaxEntries || w.bytes >= batchBytes {
		w.flush(ctx)
	}
}

// flush starts on a batch only once the one before is stored, which keeps the input's order.
func (w *writer) flush(ctx context.Context) {
	if w.await(); w.err != nil || len(w.filling) == 0 {
		return
	}
	batch, answered := w.filling, make(chan answer, 1)
	w.filling, w.spare, w.bytes, w.answer = w.spare[:0], batch, 0, answered
	go func() {
		counts, err := w.store(ctx, batch)
		answered <- answer{counts, err}
	}()
}

func (w *writer) await() {
	if w.answer == nil {
		return
	}
	a := <-w.answer
	w.done.Stored, w.done.Duplicates = w.done.Stored+a.Stored, w.done.Duplicates+a.Duplicates
	w.answer, w.err = nil, a.err
	if refusal, ok := errors.AsType[*domain.Error](a.err); ok && refusal.Is(domain.ErrMalformed) {
		w.err = &domain.EntryError{Number: w.done.Stored + w.done.Duplicates + 1, Reason: refusal.Message}
	}
}

// versions numbers the entries of an input that brings no versions.
type versions struct {
	entries int64
	// last is by the hash of an aggregate's key, which is smaller and holds no pointer. It is nil if the input has versions.
	last map[xxh3.Uint128]int64
}

func (v *versions) number(e *domain.Entry) error {
	if v.entries++; v.entries == 1 && e.Version == 0 {
		v.last = map[xxh3.Uint128]int64{}
	}
	if counts := v.last != nil; counts != (e.Version == 0) {
		return errors.New("either all entries have a version, or none has")
	} else if !counts {
		return nil
	}
	ref := e.Ref
	ref.Tenant = cmp.Or(ref.Tenant, domain.DefaultTenant)
	var buffer [192]byte
	key := xxh3.Hash128(ref.AppendKey(buffer[:0]))
	e.Version = v.last[key] + 1
	v.last[key] = e.Version
	return nil
}
