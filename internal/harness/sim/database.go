package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/store"
)

var (
	errDown    = fmt.Errorf("%w: the database is down", store.ErrUnavailable)
	errInDoubt = errors.New("the database did not answer")
)

// database is the shared store, with its faults.
type database struct {
	*World
	*lossy.Store
	// For the checks: the store's logs, their records by command id and by request id, and each aggregate's live timers.
	logs              [][]store.Record
	records, requests map[string]*store.Record
	timers            map[domain.Ref]timers

	down, slow, flaky bool
	// replicated is how many writes the standby has, or -1 while it keeps up. Failovers counts those so far.
	replicated, failovers int

	// An append holds its partition from when it draws its number until it is visible, as on a database server.
	number  uint64
	holding []bool
}

func newDatabase(w *World) *database {
	d := &database{
		World: w, Store: lossy.New(w.Partitions), replicated: -1,
		logs: make([][]store.Record, w.Partitions), holding: make([]bool, w.Partitions),
	}
	d.reindex()
	return d
}

func (d *database) reindex() {
	d.records, d.requests, d.timers = map[string]*store.Record{}, map[string]*store.Record{}, map[domain.Ref]timers{}
	for _, log := range d.logs {
		d.index(log)
	}
}

func (d *database) index(records []store.Record) {
	for i := range records {
		r := &records[i]
		d.records[r.CommandID], d.requests[r.RequestID], d.timers[r.Ref] = r, r, d.timers[r.Ref].after(r)
	}
}

// call has work done at the database, and gives answer the outcome: nil, or why the caller cannot count on it.
func (d *database) call(work func(), answer func(error)) {
	d.after(d.latency(), func() {
		var err error
		switch {
		case d.down || d.flaky && d.oneIn(8):
			err = errDown
		case d.flaky && d.oneIn(8):
			err = errInDoubt
			fallthrough
		default:
			work()
		}
		d.after(d.latency(), func() { answer(err) })
	})
}

// write runs swaps as call does, except that they may also land after their caller has given up.
func (d *database) write(swaps []store.Swap, work func(), answer func(error)) {
	if !d.flaky || !d.oneIn(8) {
		d.call(work, answer)
		return
	}
	d.after(d.latency(), func() { answer(errInDoubt) })
	d.after(d.upTo(2*d.Policy.SaveInterval), func() { _, _ = d.Swap(context.Background(), swaps) })
}

// Swap checks the invariants after each write.
func (d *database) Swap(ctx context.Context, swaps []store.Swap) ([]error, error) {
	before := d.Writes()
	refusals, err := d.Store.Swap(ctx, d.breakSwaps(swaps))
	if d.Writes() > before {
		d.checkStore()
	}
	return refusals, err
}

// appended is the outcome of an append.
type appended struct {
	start   store.Head
	records []store.Record
	// epoch changes when the log may have lost records.
	epoch uint64
}

// append stores what decide returns for a partition, and gives answer the outcome. Decide sees all before it in that log.
func (d *database) append(in int, decide func() []store.Record, answer func(appended, error)) {
	fail := func(err error) { d.after(d.latency(), func() { answer(appended{}, err) }) }
	d.after(d.latency(), func() {
		switch {
		case d.holding[in]:
			d.append(in, decide, answer)
		case d.down || d.flaky && d.oneIn(8):
			fail(errDown)
		default:
			d.holding[in] = true
			d.number++
			number, failovers := d.number, d.failovers
			d.after(d.latency(), func() {
				if d.holding[in] = false; d.failovers != failovers {
					fail(errInDoubt)
				} else if done := d.store(in, number, decide()); d.flaky && d.oneIn(8) {
					fail(errInDoubt)
				} else {
					d.after(d.latency(), func() { answer(done, nil) })
				}
			})
		}
	})
}

func (d *database) store(in int, number uint64, records []store.Record) appended {
	start, token := d.head(in), d.random.Uint64()
	for i := range records {
		records[i].Head, records[i].Time = store.Head{Position: start.Position + uint64(i) + 1, Token: token}, d.now.UnixMilli()
		records[i].Number = d.breakNumber(number)
	}
	// Only a copy lets the number be drawn some time before the records are visible.
	if err := must(d.Append(context.Background(), []store.Append{{Partition: in, Base: start, Records: records, Copy: true}}))[0].Err; err != nil {
		panic(err)
	}
	d.logs[in] = append(d.logs[in], records...)
	d.index(records)
	return appended{start, records, uint64(d.failovers)}
}

func (d *database) head(in int) store.Head {
	if log := d.logs[in]; len(log) > 0 {
		return log[len(log)-1].Head
	}
	return store.Head{}
}

func (d *database) holds(in int, head store.Head) bool {
	return head == store.Head{} || head.Position <= uint64(len(d.logs[in])) && d.logs[in][head.Position-1].Head == head
}

func (d *database) partitionOf(ref domain.Ref) int { return store.PartitionOf(ref, d.Partitions) }

// history yields an aggregate's records.
func (d *database) history(ref domain.Ref) func(func(*store.Record) bool) {
	return func(yield func(*store.Record) bool) {
		log := d.logs[d.partitionOf(ref)]
		for i := 0; i < len(log) && (log[i].Ref != ref || yield(&log[i])); {
			i++
		}
	}
}

// lag makes the standby fall behind from now on.
func (d *database) lag() {
	if d.replicated < 0 {
		d.replicated = d.Writes()
		d.say("db", "the standby falls behind")
	}
}

// failOver loses all that the standby lacks.
func (d *database) failOver() {
	if d.replicated < 0 {
		return
	}
	d.say("db", "fails over, and loses %d writes", d.Writes()-d.replicated)
	d.LoseAfter(d.replicated)
	d.service.skips = slices.DeleteFunc(d.service.skips, func(s skip) bool { return s.write > d.replicated })
	d.replicated, d.failovers, d.number = -1, d.failovers+1, 0
	for in, head := range must(d.Heads(context.Background())) {
		if d.logs[in] = slices.Clip(d.logs[in][:head.Position]); head.Position > 0 {
			d.number = max(d.number, d.logs[in][head.Position-1].Number)
		}
	}
	d.reindex()
	d.checkStore()
}
