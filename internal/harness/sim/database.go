package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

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
	logIndex

	down, slow, flaky bool
	// replicated is how many writes the standby has, or -1 while it keeps up. Failovers counts those so far.
	replicated, failovers int
	// lost holds the heads that failovers have taken out of the logs.
	lost map[store.Mark]bool

	// A write holds its partitions from when it draws its number until it is visible, as on a database server.
	number  uint64
	holding []bool
}

func newDatabase(w *World) *database {
	return &database{
		World: w, Store: lossy.New(w.Partitions), logIndex: newLogIndex(w.Partitions),
		replicated: -1, lost: map[store.Mark]bool{}, holding: make([]bool, w.Partitions),
	}
}

// delay returns how long a message to or from the database takes.
func (d *database) delay() time.Duration { return d.latency(d.slow) }

func (d *database) slips() bool { return d.flaky && d.oneIn(8) }

// call has work done at the database, and gives answer the outcome: nil, or why the caller cannot count on it.
func (d *database) call(work func(), answer func(error)) {
	d.after(d.delay(), func() {
		var err error
		switch {
		case d.down || d.slips():
			err = errDown
		case d.slips():
			err = errInDoubt
			fallthrough
		default:
			work()
		}
		d.after(d.delay(), func() { answer(err) })
	})
}

// write runs swaps as call does, except that they may also land after their caller has given up.
func (d *database) write(swaps []store.Swap, work func(), answer func(error)) {
	if !d.slips() {
		d.call(work, answer)
		return
	}
	d.after(d.delay(), func() { answer(errInDoubt) })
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

// append runs the appends of a node's flush. They too may land after their caller has given up.
func (d *database) append(from string, appends []store.Append, answer func([]store.Appended, error)) {
	appends = slices.Clone(appends) // the caller uses them again
	for i := range appends {
		a := &appends[i]
		a.Records, a.Reads, a.Absent = slices.Clone(a.Records), slices.Clone(a.Reads), slices.Clone(a.Absent)
	}
	reply := func(results []store.Appended, err error) { d.after(d.delay(), func() { answer(results, err) }) }
	if !d.slips() {
		d.after(d.delay(), func() { d.begin(from, appends, reply) })
		return
	}
	reply(nil, errInDoubt)
	d.after(d.upTo(pick(d.World, 10*d.Latency, 2*time.Second)), func() { d.begin(from, appends, func([]store.Appended, error) {}) })
}

// begin waits for the partitions and draws a number. The records become visible a while later.
func (d *database) begin(from string, appends []store.Append, reply func([]store.Appended, error)) {
	hold := func(held bool) {
		for _, a := range appends {
			d.holding[a.Partition] = held
		}
	}
	switch {
	case slices.ContainsFunc(appends, func(a store.Append) bool { return d.holding[a.Partition] }):
		d.after(d.delay(), func() { d.begin(from, appends, reply) })
	case d.down || d.slips():
		reply(nil, errDown)
	default:
		hold(true)
		d.number++
		number, failovers := d.breakNumber(d.number), d.failovers
		d.after(d.delay(), func() {
			if hold(false); d.failovers != failovers {
				reply(nil, errInDoubt)
			} else if results := d.commit(from, appends, number); d.slips() {
				reply(nil, errInDoubt)
			} else {
				reply(results, nil)
			}
		})
	}
}

// commit puts each append to the store's own check. One may fail while the others do not.
func (d *database) commit(from string, appends []store.Append, number uint64) (results []store.Appended) {
	for _, a := range appends {
		if len(appends) > 1 && d.slips() {
			results = append(results, store.Appended{Err: pick(d.World, errDown, errInDoubt)})
			continue
		}
		// Only a copy lets the number be drawn some time before the records are visible.
		a.Copy = true
		for i := range a.Records {
			a.Records[i].Head, a.Records[i].Number = store.Head{Position: uint64(len(d.logs[a.Partition]) + i + 1), Token: a.Token}, number
		}
		result := must(d.Append(context.Background(), []store.Append{d.breakAppend(a)}))[0]
		if result.Err != nil {
			d.say(from, "meets a conflict in partition %d", a.Partition)
		}
		for i := 0; i < len(a.Records) && result.Err == nil; i++ {
			result.Number = number
			d.stored(from, &a.Records[i])
		}
		results = append(results, result)
	}
	return results
}

func (d *database) stored(from string, record *store.Record) {
	if len(record.Events) > 0 {
		d.say(from, "commits %s", nameOf(record))
	} else {
		d.say(from, "stores the outcome of %s on %s", record.CommandID, nameOf(record))
	}
	d.checkRecord(record)
	d.add(*record, d.history.commands[record.CommandID].fold)
}

// load answers a query, in short pages. It may have lost the snapshot, as any store may.
func (d *database) load(query store.Query) *store.History {
	if query.Limit = min(query.Limit, d.Limits.Page); d.sometimes(8) {
		query.Shape = 0
	}
	return &must(d.Load(context.Background(), []store.Query{d.breakQuery(query)}))[0]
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
	logs := d.logs
	d.logIndex = newLogIndex(d.Partitions)
	for in, head := range must(d.Heads(context.Background())) {
		for _, record := range logs[in][:head.Position] {
			d.number = max(d.number, record.Number)
			d.add(record, d.history.commands[record.CommandID].fold)
		}
		for _, record := range logs[in][head.Position:] {
			d.lost[store.Mark{Partition: in, Head: record.Head}] = true
		}
	}
	d.checkStore()
}
