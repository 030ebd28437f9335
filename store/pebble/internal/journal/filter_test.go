package journal

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/failure"
)

func numbered(i int) domain.Ref { return account.Kind.Ref(strconv.Itoa(i)) }

// create makes some aggregates in the first partition, on condition that they are new.
func create(j *Journal, db *pebble.DB, from, count int) error {
	a := store.Append{Base: j.Heads()[0], Token: 1}
	for i := range count {
		a.Absent = append(a.Absent, numbered(from+i))
		a.Records = append(a.Records, store.Record{Ref: numbered(from + i), Version: 1, Events: []store.Event{{Name: "made"}}})
	}
	results, err := j.Append(db, []store.Append{a})
	if err != nil {
		return err
	}
	return results[0].Err
}

func TestFilterHidesNoAggregateAndRulesOutMostOthers(t *testing.T) {
	const batch, total = 100, 12_000 // which fills the filter three times
	j, db := filled(t)
	for from := 0; from < total; from += batch {
		if from == total/2 {
			var err error
			j, err = Recover(db, info, new(failure.Latch))
			require.NoError(t, err)
		}
		j.Limits = Limits{SegmentRecords: 3 * batch, SegmentAge: math.MaxUint64, ShortHistory: 4}
		var both errgroup.Group
		both.Go(func() error { return create(j, db, from, batch) })
		both.Go(func() error {
			for i := from / batch; i < from; i += 311 {
				found, err := j.Load(db, []store.Query{{Ref: numbered(-i), Limit: 1}, {Ref: numbered(i), Limit: 1}})
				if err != nil || len(found[0].Records) != 0 || len(found[1].Records) != 1 {
					return fmt.Errorf("aggregate %d: %v, %w", i, found, err)
				}
			}
			return nil
		})
		require.NoError(t, both.Wait())
	}

	passed := 0
	for i := range total {
		require.ErrorIs(t, create(j, db, i, 1), store.ErrConflict)
		if !j.filters[0].lacks(j.hasher.aggregate(numbered(total + i))) {
			passed++
		}
	}
	require.Less(t, passed, total/50)
}

func TestFilterIsNotBuiltFromAViewThatMissesAnEarlierSegment(t *testing.T) {
	var f filter
	aggregate := hash{Hi: 1, Lo: 2}
	f.addSegment([]hash{aggregate}, 8)

	f.extend(4, func(uint64) ([]hash, uint64) { return nil, math.MaxUint64 })

	require.False(t, f.lacks(aggregate))
}
