package pebble

import (
	"testing"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/journal"
	"github.com/troupe/troupe/store/storetest"
)

func TestConformance(t *testing.T) { storetest.Run(t, openWith(journal.DefaultLimits)) }

func TestConformanceWithTinySegments(t *testing.T) { storetest.Run(t, openWith(tinyLimits)) }

func openWith(l journal.Limits) storetest.Open {
	return func(t *testing.T, partitions int) storetest.Subject {
		t.Helper()
		d := newDisk()
		return storetest.Subject{
			Store:    d.open(t, partitions, l),
			Reopen:   func() store.Store { return d.open(t, 0, l) },
			Crash:    func() store.Store { d = d.crash(); return d.open(t, 0, l) },
			HoldSync: func() (<-chan struct{}, func()) { return d.holdSync() },
		}
	}
}
