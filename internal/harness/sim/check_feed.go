package sim

import (
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/store"
)

// delivered is what a consumer of the feed has read and got since it last started over.
type delivered struct {
	// logs are as of its last read, and commits has the latest that it has read of each version.
	logs    [][]store.Record
	commits map[commitKey]*store.Record
	read    []store.Mark
	// masked has the commands whose aggregates were deleted by the time that it read their commits.
	masked map[string]bool
	// events has the names of those that it has got, by command id. Last is the latest such command.
	events map[string][]string
	last   *command
	// lastSent is the command among them that was sent last.
	lastSent *command
}

type commitKey struct {
	ref     domain.Ref
	version int64
}

func (d *delivered) reset() {
	*d = delivered{commits: map[commitKey]*store.Record{}, masked: map[string]bool{}, events: map[string][]string{}}
}

func (d *delivered) fetched(tails []store.Tail, logs [][]store.Record) {
	d.logs = logs
	for in, tail := range tails {
		for _, record := range tail.Records {
			logged := &logs[in][record.Head.Position-1]
			if has(&record, model.ErasedEvent) {
				d.masked[record.CommandID] = slices.ContainsFunc(logs[in], func(r store.Record) bool { return r.Ref == record.Ref && has(&r, model.DeletedEvent) })
			}
			if d.read = append(d.read, store.Mark{Partition: in, Head: logged.Head}); len(record.Events) > 0 {
				d.commits[commitKey{record.Ref, record.Version}] = logged
			}
		}
	}
}

// due lists the events of a record that are for the consumer.
func (c *consumer) due(record *store.Record) (names []string) {
	if !c.asked.AllTenants && record.Ref.Tenant != domain.DefaultTenant {
		return nil
	}
	for _, event := range record.Events {
		switch name := firstName(event); {
		case name == ignored || name == aggregate.TimerEvent || name == model.ErasedEvent:
		case c.asked.Events == nil || name == changed || model.IsErasureEvent(name) && record.Ref.Kind == account:
			names = append(names, name)
		}
	}
	return names
}

// checkEvent sees that an event is the next of its commit, and that the commit has overtaken none.
func (c *consumer) checkEvent(event domain.FeedEvent) {
	d := &c.seen
	record := d.commits[commitKey{c.on.catalog.Binding().StoredRef(event.Ref), event.Version}]
	if record == nil {
		c.violate("the feed has %s at version %d, which it has not read", event.Ref, event.Version)
		return
	}
	d.events[record.CommandID] = append(d.events[record.CommandID], event.Name)
	cmd, got := c.history.commands[record.CommandID], d.events[record.CommandID]
	switch due := c.due(record); {
	case len(got) > len(due) || !slices.Equal(got, due[:len(got)]):
		c.violate("the feed has the events %s of %s, where %s are due", got, nameOf(record), due)
	case len(got) > 1 && d.last != cmd:
		c.violate("the feed has another commit between the events of %s", nameOf(record))
	case d.lastSent != nil && cmd.storedAt < d.lastSent.sentAt:
		c.violate("the feed has %s after %s, which was sent when that was stored", nameOf(record), nameOf(d.lastSent.record))
	case event.Ref.Kind != c.on.build.kind(record.Ref.Kind):
		c.violate("the feed of build %d calls the aggregate of %s %s", c.on.build.number, nameOf(record), event.Ref.Kind)
	}
	if d.last = cmd; d.lastSent == nil || cmd.sentAt > d.lastSent.sentAt {
		d.lastSent = cmd
	}
}

// checkCaughtUp sees that a consumer which has caught up has got just what the logs had at its last read.
func (c *consumer) checkCaughtUp() {
	if _, caughtUp := c.reader.CaughtUp(); !caughtUp {
		return
	}
	logged := map[string]bool{}
	for _, log := range c.seen.logs {
		for i := range log {
			record := &log[i]
			if logged[record.CommandID] = true; len(c.seen.events[record.CommandID]) < len(c.due(record)) && !c.service.tombstoned[record.CommandID] && !c.seen.masked[record.CommandID] {
				c.violate("the feed has passed over %s of %s", strings.Join(c.due(record), " or "), nameOf(record))
			}
		}
	}
	for id := range c.seen.events {
		if !logged[id] {
			c.violate("the feed goes on from a commit that is lost")
		}
	}
}

func (c *consumer) checkLost() {
	if !slices.ContainsFunc(c.seen.read, func(mark store.Mark) bool { return c.db.lost[mark] }) {
		c.violate("the feed takes a cursor for lost, though the logs have all that it has read")
	}
}
