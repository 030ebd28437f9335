package pebble

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/internal/harness/residue"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/journal"
)

// person is an aggregate in the first partition, with a marker in all that the store has of it.
type person struct{ id, marker string }

func newPerson() person { return person{rand.Text(), rand.Text() + "@example.org"} }

// write adds a commit with an event of about that size, a rejection, and cells.
func (p person) write(ctx context.Context, s *Store, size int) error {
	value, ref := []byte(strconv.Quote(p.marker)), ledgerRef.Kind.Ref(p.id)
	records := []store.Record{
		{
			Ref: ref, RequestID: rand.Text(), Origin: value, Reply: value, Snapshot: &store.Snapshot{Shape: 1, Data: value},
			Events: []store.Event{{Name: "named", Data: append(bytes.Repeat([]byte(" "), size), value...)}},
		},
		{Ref: ref, RequestID: rand.Text(), Rejection: value},
	}
	heads, err := s.Heads(ctx)
	if err != nil {
		return err
	}
	results, err := s.Append(ctx, []store.Append{{Base: heads[0], Token: 1, Records: records}})
	if err != nil {
		return err
	}
	return errors.Join(results[0].Err, p.swap(ctx, s, value, []byte{}))
}

// swap sets the person's row, and index cells that are the first and the last of all.
func (p person) swap(ctx context.Context, s *Store, row, index []byte) error {
	return store.SwapOne(ctx, s, store.Swap{Cells: []store.Cell{
		{Key: "row/" + p.id, Value: row, Revision: store.AnyRevision},
		{Key: "a/" + p.marker, Value: index, Revision: store.AnyRevision},
		{Key: "z/" + p.marker, Value: index, Revision: store.AnyRevision},
	}})
}

func (p person) records(ctx context.Context, s *Store) (all []store.Record, err error) {
	for record, err := range store.Records(ctx, s, store.Query{Ref: ledgerRef.Kind.Ref(p.id), Limit: 100}) {
		if err != nil {
			return nil, err
		}
		all = append(all, *record)
	}
	return all, nil
}

func (p person) erase(ctx context.Context, s *Store) error {
	records, err := p.records(ctx, s)
	erasure := store.Erasure{Ref: ledgerRef.Kind.Ref(p.id)}
	for _, was := range records {
		now := store.Record{Erased: true}
		if len(was.Events) > 0 {
			now.Events = []store.Event{{Name: "named", Data: []byte("null")}}
		}
		erasure.Records = append(erasure.Records, store.Replacement{Was: was, Now: now})
	}
	return errors.Join(err, store.EraseOne(ctx, s, erasure), p.swap(ctx, s, []byte("null"), nil))
}

// traces returns the files of a disk that hold the person's marker.
func (p person) traces(t *testing.T, d *disk) []string {
	t.Helper()
	found, err := residue.InFS(d.MemFS, "/data", p.marker)
	require.NoError(t, err)
	return found
}

// requireGone looks at the disk as it is, as a power failure would leave it, and at a new backup.
func (p person) requireGone(t *testing.T, d *disk, s *Store) {
	t.Helper()
	require.Empty(t, p.traces(t, d))
	require.Empty(t, p.traces(t, d.crash()))
	var backup bytes.Buffer
	require.NoError(t, s.Backup(t.Context(), &backup))
	found, err := residue.InBackup(&backup, p.marker)
	require.NoError(t, err)
	require.Empty(t, found)
}

func compactAll(t *testing.T, s *Store) {
	t.Helper()
	require.NoError(t, s.db.Compact(t.Context(), []byte{0}, []byte{0xff}, false))
}

func TestPurgeLeavesNoTrace(t *testing.T) {
	for name, c := range map[string]struct {
		settle func(*testing.T, *Store)
		in     []string
	}{
		"in the log":          {func(*testing.T, *Store) {}, []string{".log"}},
		"in new tables":       {func(t *testing.T, s *Store) { require.NoError(t, s.db.Flush()) }, []string{".log", ".sst", ".blob", "MANIFEST"}},
		"at the lowest level": {compactAll, []string{".log", ".sst", ".blob", "MANIFEST"}},
	} {
		for _, crash := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", crash ", crash), func(t *testing.T) {
				ctx, d, ann, bob := t.Context(), newDisk(), newPerson(), person{"bob", "0"}
				s := d.open(t, 1, tinyLimits)
				for _, size := range []int{10, 5000, 10} {
					require.NoError(t, errors.Join(ann.write(ctx, s, size), bob.write(ctx, s, size)))
					c.settle(t, s)
				}
				kept, err := bob.records(ctx, s)
				require.NoError(t, errors.Join(err, ann.erase(ctx, s)))
				// A later snapshot hides that the old one was deleted.
				later := store.Record{Ref: ledgerRef.Kind.Ref(ann.id), Snapshot: &store.Snapshot{Shape: 1, Data: []byte("{}")}}
				_, err = s.Append(ctx, []store.Append{{Base: kept[len(kept)-1].Head, Records: []store.Record{later}}})
				require.NoError(t, err)
				for _, kind := range c.in {
					require.Contains(t, strings.Join(ann.traces(t, d), " "), kind)
				}
				if crash {
					d = d.crash()
					require.NoError(t, s.Close())
					s = d.open(t, 0, tinyLimits)
				}
				defer s.Close()

				require.NoError(t, s.Purge(ctx))

				ann.requireGone(t, d, s)
				found, err := bob.records(ctx, s)
				require.NoError(t, err)
				require.Equal(t, kept, found)
			})
		}
	}
}

// Such a key is in no table but the one that has its deletion, which nothing else would rewrite.
func TestPurgeRemovesAKeyThatLivedBriefly(t *testing.T) {
	ctx, d, ann := t.Context(), newDisk(), newPerson()
	s := d.open(t, 1, tinyLimits)
	defer s.Close()
	cells := []store.Cell{{Key: ann.marker, Value: []byte{}}}
	for i := range 100 {
		cells = append(cells, store.Cell{Key: fmt.Sprint("row/", i), Value: []byte(rand.Text())})
	}
	require.NoError(t, store.SwapOne(ctx, s, store.Swap{Cells: cells}))
	require.NoError(t, store.SwapOne(ctx, s, store.Swap{Cells: []store.Cell{{Key: ann.marker, Revision: 1}}}))

	require.NoError(t, s.Purge(ctx))

	ann.requireGone(t, d, s)
}

func TestPurgeUnderLoad(t *testing.T) {
	ctx, d := t.Context(), newDisk()
	s := d.open(t, 2, journal.Limits{SegmentRecords: 64, SegmentAge: 1 << 20, ShortHistory: 2})
	defer func() { require.NoError(t, s.Close()) }()
	people := make([]person, 6)
	for i := range people {
		people[i] = newPerson()
	}
	for round, p := range people {
		var load errgroup.Group
		var stop atomic.Bool
		keep := func(work func(i int) error) {
			load.Go(func() (err error) {
				for i := 0; err == nil && !stop.Load() && i < 300; i++ {
					err = work(i)
				}
				return err
			})
		}
		for _, other := range people[round:] { // so each is in the files that earlier purges have rewritten
			require.NoError(t, other.write(ctx, s, mathrand.N(3000)))
		}
		keep(func(i int) error {
			passer := newPerson()
			return errors.Join(passer.write(ctx, s, i%3*1000), passer.erase(ctx, s))
		})
		keep(func(int) error {
			_, err := store.ReadTail(ctx, s, store.Span{Limit: 100})
			return errors.Join(err, flushIfOpen(s))
		})
		require.NotEmpty(t, p.traces(t, d))

		require.NoError(t, p.erase(ctx, s))
		require.NoError(t, s.Purge(ctx))
		purged := d.crash()
		stop.Store(true)
		require.NoError(t, load.Wait())

		require.Empty(t, p.traces(t, purged))
		p.requireGone(t, d, s)
		for _, other := range people[round+1:] {
			records, err := other.records(ctx, s)
			require.NoError(t, err)
			require.Len(t, records, 2*(round+1))
			require.Contains(t, string(records[0].Events[0].Data), other.marker)
		}
		if round%2 == 1 {
			d = d.crash()
			require.NoError(t, s.Close())
			s = d.open(t, 0, tinyLimits)
		}
	}
}

func TestPurgeThatACrashCutShortIsFinishedByTheNext(t *testing.T) {
	ctx, d, ann, bob := t.Context(), newDisk(), newPerson(), newPerson()
	s := d.open(t, 1, tinyLimits)
	require.NoError(t, errors.Join(ann.write(ctx, s, 2000), bob.write(ctx, s, 2000), s.db.Flush(), ann.erase(ctx, s)))
	kept, err := bob.records(ctx, s)
	require.NoError(t, err)
	var mu sync.Mutex
	var crashes []*disk
	d.intercept(func(op errorfs.Op) error {
		if isSync(op) {
			mu.Lock()
			defer mu.Unlock()
			crashes = append(crashes, d.crash())
		}
		return nil
	})
	require.NoError(t, errors.Join(s.Purge(ctx), s.Close()))

	require.Greater(t, len(crashes), 20)
	for i := mathrand.N(3); i < len(crashes); i += 3 {
		s := crashes[i].open(t, 0, tinyLimits)
		require.NoError(t, s.Purge(ctx))
		require.Empty(t, ann.traces(t, crashes[i]), "crash %d", i)
		found, err := bob.records(ctx, s)
		require.NoError(t, errors.Join(err, s.Close()))
		require.Equal(t, kept, found)
	}
}

func TestPurgeSparesWhatWasNotErased(t *testing.T) {
	ctx, d, ann, bob := t.Context(), newDisk(), newPerson(), newPerson()
	s := d.open(t, 1, tinyLimits)
	defer s.Close()
	require.NoError(t, errors.Join(ann.write(ctx, s, 2000), bob.write(ctx, s, 2000), s.db.Flush()))
	for range 3 { // into the next window of the journal
		require.NoError(t, errors.Join(bob.write(ctx, s, 17<<20), s.db.Flush()))
	}
	compactAll(t, s)
	// spared returns the blob files, and the tables of later pages and of the aggregates' index.
	spared := func() (files []string) {
		names, err := d.List(s.path(dbDir))
		require.NoError(t, err)
		files = slices.DeleteFunc(names, func(name string) bool { return path.Ext(name) != ".blob" })
		levels, err := s.db.SSTables()
		require.NoError(t, err)
		for _, table := range slices.Concat(levels...) {
			if first := string(table.Smallest.UserKey); first >= "J\x00\x00\x00\x00\x02" && first < "c" {
				files = append(files, table.FileNum.String())
			}
		}
		slices.Sort(files)
		return files
	}
	before := spared()

	require.NoError(t, errors.Join(ann.erase(ctx, s), bob.write(ctx, s, 10), s.Purge(ctx)))

	after := spared()
	require.Len(t, before, 7)
	require.Len(t, slices.DeleteFunc(before, func(file string) bool { return slices.Contains(after, file) }), 1, "only Ann's blob file is rewritten")
}

// stalledWriter takes nothing until it is released.
type stalledWriter struct {
	io.Writer
	reached, released chan struct{}
}

func (w stalledWriter) Write(data []byte) (int, error) {
	select {
	case w.reached <- struct{}{}:
		<-w.released
	case <-w.released:
	}
	return w.Writer.Write(data)
}

func TestPurgeWaitsForWhatReadsOldFiles(t *testing.T) {
	for name, hold := range map[string]func(*testing.T, *Store) (release func()){
		"an iterator": func(t *testing.T, s *Store) func() {
			iter, err := s.db.NewIter(nil)
			require.NoError(t, err)
			return func() { require.NoError(t, iter.Close()) }
		},
		"a backup": func(t *testing.T, s *Store) func() {
			var backup bytes.Buffer
			to, done := stalledWriter{&backup, make(chan struct{}), make(chan struct{})}, make(chan error)
			go func() { done <- s.Backup(t.Context(), to) }()
			<-to.reached
			return func() {
				close(to.released)
				require.NoError(t, <-done)
				require.NoError(t, Restore(&backup, t.TempDir()))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, d, ann := t.Context(), newDisk(), newPerson()
			s := d.open(t, 1, tinyLimits)
			defer s.Close()
			d.intercept(func(op errorfs.Op) error { // as on a file system without hard links
				if op.Kind == errorfs.OpLink {
					return errors.ErrUnsupported
				}
				return nil
			})
			require.NoError(t, errors.Join(ann.write(ctx, s, 2000), newPerson().write(ctx, s, 2000), s.db.Flush()))
			release := hold(t, s)
			require.NoError(t, ann.erase(ctx, s))

			short, cancel := context.WithTimeout(ctx, waitForNothing)
			defer cancel()
			require.ErrorIs(t, s.Purge(short), context.DeadlineExceeded)
			require.NoError(t, newPerson().write(ctx, s, 10))
			release()

			require.NoError(t, s.Purge(ctx))
			ann.requireGone(t, d, s)
		})
	}
}

// waitForNothing is how long a call that must not return is given to. No length fails a correct store.
const waitForNothing = 300 * time.Millisecond

func TestAppendsGoOnWhileAPurgeIsStuckAndCloseEndsIt(t *testing.T) {
	ctx, d, ann := t.Context(), newDisk(), newPerson()
	s := d.open(t, 1, tinyLimits)
	require.NoError(t, errors.Join(ann.write(ctx, s, 2000), newPerson().write(ctx, s, 2000), s.db.Flush(), ann.erase(ctx, s)))
	reached, released := make(chan struct{}), make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	d.intercept(func(op errorfs.Op) error {
		if isSync(op) && path.Ext(op.Path) == ".blob" {
			reach()
			<-released
		}
		return nil
	})
	purged := make(chan error)
	go func() { purged <- s.Purge(ctx) }()
	<-reached

	for range 110 { // more tables than Pebble lets pile up without a compaction
		require.NoError(t, errors.Join(ann.swap(ctx, s, []byte{}, nil), s.db.Flush()))
	}
	require.NoError(t, newPerson().write(ctx, s, 10))

	closed := make(chan error)
	go func() { closed <- s.Close() }()
	require.ErrorContains(t, <-purged, "closed")
	close(released)
	require.NoError(t, <-closed)
}

func TestPurgeFailsWhileAFileCannotBeRemoved(t *testing.T) {
	ctx, d, ann := t.Context(), newDisk(), newPerson()
	s := d.open(t, 1, tinyLimits)
	defer s.Close()
	require.NoError(t, errors.Join(ann.write(ctx, s, 2000), newPerson().write(ctx, s, 2000), s.db.Flush(), ann.erase(ctx, s)))
	d.intercept(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpRemove && (path.Ext(op.Path) == ".sst" || path.Ext(op.Path) == ".blob") {
			return errorfs.ErrInjected
		}
		return nil
	})
	require.ErrorIs(t, s.Purge(ctx), errorfs.ErrInjected)

	d.hook.Store(nil)
	require.NoError(t, s.Purge(ctx))
	ann.requireGone(t, d, s)
}
