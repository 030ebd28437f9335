package progress

import (
	"cmp"
	"context"
	"time"

	"github.com/troupe/troupe/store"
)

// Enrolment says where subscriptions start that the store does not know.
type Enrolment struct {
	// Stamp is for the cells that are written.
	Stamp uint64
	// Since is set by a running node, to the time when it started. If one of its subscriptions is missing,
	// the store has lost it, as in a restore. It then starts at that time, so no later commit is passed over.
	Since time.Time
	// Runs is set by the node that runs a projection, which alone plans its next edition.
	Runs bool
}

// Saga is a saga, or the timers, as far as enrolling it depends on that.
type Saga struct {
	Name      string
	FromStart bool
}

// EnrolSagas returns where each saga starts, by partition, and stores that for those that are new.
// It is not in the checkpoints, so that enrolling does not disturb the nodes that are running.
func (e Enrolment) EnrolSagas(ctx context.Context, in store.Store, sagas []Saga) (starts [][]store.Head, _ error) {
	keys := make([]string, len(sagas))
	for i, saga := range sagas {
		keys[i] = Name{Base: saga.Name}.ProgressKey()
	}
	err := untilUnraced(ctx, func() error {
		cells, err := in.Get(ctx, keys)
		var swap store.Swap
		var ends []store.Head
		starts = make([][]store.Head, len(sagas))
		for i := 0; i < len(cells) && err == nil; i++ {
			var start Projection
			start, err = DecodeProjection(cells[i], in.Info().Partitions)
			if starts[i] = start.Heads; cells[i].Value != nil {
				continue
			}
			if !sagas[i].FromStart {
				if ends == nil {
					ends, err = e.ends(ctx, in)
				}
				start.Heads, starts[i], swap.RestsOn = ends, ends, Marks(nil, ends)
			}
			swap.Cells = append(swap.Cells, Replace(cells[i], start.Encode()))
		}
		if err != nil || len(swap.Cells) == 0 {
			return err
		}
		return store.SwapOne(ctx, in, swap)
	})
	return starts, err
}

// Opened is a projection's cells as of one moment.
type Opened struct {
	View store.Cell
	// Progress has the cell of each of [Declared.Editions].
	Progress []store.Cell
	// Foreign is that of the served edition, if this build cannot keep that up.
	Foreign store.Cell
}

// OpenProjection stores what is missing of a projection's view and of the editions
// that this build keeps up. A projection that is new serves its latest revision at once.
func (e Enrolment) OpenProjection(ctx context.Context, in store.Store, d *Declared) (opened Opened, _ error) {
	opened.View.Key = d.ViewKey()
	for {
		// The view that was read last, or at first a guess, says which editions to read with the next.
		view, err := d.DecodeView(opened.View)
		if err != nil {
			return opened, err
		}
		if e.Runs {
			view = d.Plan(view)
		}
		keys := []string{d.ViewKey()}
		for _, name := range d.Editions(view) {
			keys = append(keys, name.ProgressKey())
		}
		own := len(keys)
		if !d.Runs(view.Served()) {
			keys = append(keys, Name{d.Base, view.Served()}.ProgressKey())
		}
		cells, err := in.Get(ctx, keys)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return opened, err
		}
		expected := opened.View
		if opened = (Opened{View: cells[0], Progress: cells[1:own]}); !Same(opened.View, expected) {
			continue
		}
		if own < len(cells) {
			opened.Foreign = cells[own]
		}
		swap, err := e.complete(ctx, in, d, view, opened)
		if err != nil || len(swap.Cells) == 0 {
			return opened, err
		}
		if _, err := in.Swap(ctx, []store.Swap{swap}); err != nil { // the next read shows whether it was refused
			return opened, err
		}
	}
}

// complete returns the swap that stores what a projection's cells lack.
func (e Enrolment) complete(ctx context.Context, in store.Store, d *Declared, view View, opened Opened) (swap store.Swap, err error) {
	for i, name := range d.Editions(view) {
		if opened.Progress[i].Value != nil {
			continue
		}
		start := Projection{Stamp: e.Stamp, Heads: make([]store.Head, in.Info().Partitions)}
		// An edition that is to replace another starts at the beginning, or it would replace the rows with none.
		if !d.FromStart && name.Edition == view.Served() {
			if start.Heads, err = e.ends(ctx, in); err != nil {
				return swap, err
			}
			swap.RestsOn = Marks(nil, start.Heads)
		}
		swap.Cells = append(swap.Cells, Replace(opened.Progress[i], start.Encode()))
	}
	if stored, _ := DecodeView(opened.View); stored != view { // it was decoded before
		swap.Cells = append(swap.Cells, Replace(opened.View, view.Encode()))
	} else {
		swap.Unchanged = []store.Cell{Unchanged(opened.View)}
	}
	return swap, nil
}

// Marks names the heads that differ from those before, which may be nil.
func Marks(before, heads []store.Head) (marks []store.Mark) {
	for partition, head := range heads {
		if before == nil || head != before[partition] {
			marks = append(marks, store.Mark{Partition: partition, Head: head})
		}
	}
	return marks
}

// ends returns where a subscription starts that skips the past. With a time to go by, it
// finds each log's last record from before then, by bisection.
func (e Enrolment) ends(ctx context.Context, in store.Store) ([]store.Head, error) {
	heads, err := in.Heads(ctx)
	if err != nil || e.Since.IsZero() {
		return heads, err
	}
	before := make([]store.Head, len(heads))
	for {
		var spans []store.Span
		for partition := range heads {
			if low, high := before[partition].Position, heads[partition].Position; low < high {
				spans = append(spans, store.Span{Partition: partition, After: low + (high-low-1)/2, Limit: 1})
			}
		}
		if len(spans) == 0 {
			return before, nil
		}
		tails, err := in.Tails(ctx, spans)
		if err != nil {
			return nil, err
		}
		for i, span := range spans {
			if records := tails[i].Records; len(records) > 0 && records[0].LogTime() < e.Since.UnixMilli() {
				before[span.Partition] = records[0].Head
			} else {
				heads[span.Partition].Position = span.After
			}
		}
	}
}
