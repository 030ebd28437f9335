package partition

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// foldAll adds records of one aggregate to its image, as [Host.supervise] does.
func (h *Host) foldAll(m *image, records []store.Record) error {
	if len(records) == 0 {
		return nil
	}
	return h.supervise(records[0].Ref, m, func(fold func(*store.Record) error) (err error) {
		for i := 0; i < len(records) && err == nil; i++ {
			err = fold(&records[i])
		}
		return err
	})
}

// supervise runs work, which folds records into an image, on a goroutine of its own. It gives
// up when one record takes too long, however long they all take. After an error, the
// image may still be changing, and must not be touched.
func (h *Host) supervise(ref domain.Ref, m *image, work func(fold func(*store.Record) error) error) error {
	if why, stuck := h.unreturned.Load(ref); stuck {
		return why.(error)
	}
	var sentry actor.Sentry[store.Record]
	var err error
	ended := make(chan struct{})
	culprit, why := sentry.Watch(patience, func() {
		defer close(ended)
		err = work(func(record *store.Record) error { return sentry.Lend(record, func() error { return m.fold(record) }) })
	})
	if culprit == nil {
		return cmp.Or(why, err)
	}
	if why = errApplying(culprit, why); errors.Is(why, actor.ErrOverdue) {
		h.unreturned.Store(ref, why)
		go func() {
			<-ended
			h.unreturned.Delete(ref)
		}()
	}
	return why
}

func errApplying(record *store.Record, why error) error {
	var names []string
	for _, event := range record.Events[:min(len(record.Events), 8)] {
		names = append(names, event.Name)
	}
	return fmt.Errorf("applying the events %q of version %d %w", names, record.Version, why)
}
