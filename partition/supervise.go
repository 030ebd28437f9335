package partition

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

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
	var folding atomic.Pointer[store.Record] // whoever takes a record out of it reports on that record
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if record := folding.Swap(nil); record != nil {
				err = errApplying(record, errExited)
			}
			done <- err
		}()
		err = work(func(record *store.Record) error {
			folding.Store(record)
			err := m.fold(record)
			if folding.Swap(nil) == nil {
				runtime.Goexit()
			}
			return err
		})
	}()

	ticks := time.NewTicker(lookInterval)
	defer ticks.Stop()
	var seen *store.Record
	for looks := 0; ; looks++ {
		select {
		case err := <-done:
			return err
		case <-ticks.C:
		}
		if record := folding.Load(); record == nil || record != seen {
			seen, looks = record, 0
		} else if looks >= maxLooks && folding.CompareAndSwap(record, nil) {
			why := errApplying(record, errOverdue)
			h.unreturned.Store(ref, why)
			go func() {
				<-done //nolint:errcheck // it comes too late
				h.unreturned.Delete(ref)
			}()
			return why
		}
	}
}

func errApplying(record *store.Record, why error) error {
	var names []string
	for _, event := range record.Events[:min(len(record.Events), 8)] {
		names = append(names, event.Name)
	}
	return fmt.Errorf("applying the events %q of version %d %w", names, record.Version, why)
}
