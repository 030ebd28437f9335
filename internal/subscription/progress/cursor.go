package progress

import (
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Cursor is one aggregate's unfinished work in one subscription. The commits themselves
// stay in the log. It is stored among the parked cursors if Parking is set, and among
// the backlogs otherwise.
type Cursor struct {
	Ref domain.Ref `json:"ref"`
	// It covers the aggregate's commits at the positions From to Through. For the
	// timers it covers Timers instead, in the order in which they fire.
	From    uint64      `json:"from,omitzero"`
	Through uint64      `json:"through,omitzero"`
	Timers  []HeldTimer `json:"timers,omitempty"`
	// Held counts what it covers. A build with other handlers may find more or fewer.
	Held int64 `json:"held"`
	// Version and Time, in Unix milliseconds, are those of the first unfinished commit, or
	// just before it. Size is that of the latest, by which reads of the others are sized.
	Version int64 `json:"version"`
	Time    int64 `json:"time,omitzero"`
	Size    int   `json:"size,omitzero"`
	// Generations belong to the first unfinished commit.
	Generations Generations `json:"generations,omitempty"`
	Parking     *Parking    `json:"parking,omitzero"`
}

// Generations counts, by a call's first id, how often an operator has had it decided afresh.
type Generations map[string]int

// Parking says why a cursor rests, and when it is tried again. Its fields mean what
// those of [domain.Parked] do.
type Parking struct {
	Code        string    `json:"code"`
	Reason      string    `json:"reason"`
	Since       time.Time `json:"since"`
	Retries     int       `json:"retries,omitzero"`
	NextRetry   time.Time `json:"nextRetry,omitzero"`
	Awaits      string    `json:"awaits,omitzero"`
	Failures    int       `json:"failures,omitzero"`
	LastFailure time.Time `json:"lastFailure,omitzero"`
	// A saga starts a resume only once Resuming is stored. So no skip can cross it, and
	// it survives a crash. Operators change only a cursor that is not resuming.
	Resuming bool `json:"resuming,omitzero"`
	// ClaimedBy is the stamp of the node that began a slow retry. Others leave it alone until ClaimedUntil.
	ClaimedBy    uint64    `json:"claimedBy,omitzero"`
	ClaimedUntil time.Time `json:"claimedUntil,omitzero"`
	// RejectedCall is the first id of the call whose rejection is the cause, if one is.
	RejectedCall string `json:"rejectedCall,omitzero"`
	// Outdated names the build and the declarations that could not handle the commit. Any others try it at once.
	Outdated string `json:"outdated,omitzero"`
}

// IsEmpty reports whether the cursor covers nothing.
func (c *Cursor) IsEmpty() bool { return len(c.Timers) == 0 && (c.Through == 0 || c.From > c.Through) }

// Covers reports whether the aggregate's commit at a position is unfinished.
func (c *Cursor) Covers(position uint64) bool { return c.From <= position && position <= c.Through }

// Add extends the cursor to a later commit.
func (c *Cursor) Add(commit *store.Record) {
	if c.IsEmpty() {
		c.Held = 0
		c.StartAt(commit)
	}
	c.Through, c.Size = commit.Head.Position, commit.Size()
	c.Held++
}

// StartAt notes which commit is the first unfinished one.
func (c *Cursor) StartAt(commit *store.Record) {
	c.From, c.Version, c.Time = commit.Head.Position, commit.Version, commit.LogTime()
}

// AddTimer extends the cursor to a timer that is due.
func (c *Cursor) AddTimer(timer HeldTimer, size int) {
	c.Timers, c.Size = append(c.Timers, timer), size
	c.countTimers()
}

// Advance moves the cursor past its first timer, or past the commit at From.
func (c *Cursor) Advance() {
	if c.Generations = nil; len(c.Timers) > 0 {
		c.Timers = c.Timers[1:]
		c.countTimers()
		return
	}
	c.Version, c.Held = c.Version+1, max(c.Held-1, 1)
	c.SkipTo(c.From + 1)
}

// SkipTo notes that the cursor has no commit before a position.
func (c *Cursor) SkipTo(position uint64) {
	if c.From = min(position, c.Through+1); c.IsEmpty() {
		c.Held = 0
	}
}

func (c *Cursor) countTimers() {
	if c.Held = int64(len(c.Timers)); c.Held > 0 {
		c.Version, c.Time = c.Timers[0].Version, c.Timers[0].Due
	}
}

// Clone returns a copy whose parking can be changed.
func (c *Cursor) Clone() *Cursor {
	clone := *c
	if c.Parking != nil {
		clone.Parking = new(*c.Parking)
	}
	return &clone
}

// Encode returns the value of the cursor's cell, or nil if it is empty and needs none.
func (c *Cursor) Encode() []byte {
	if c.IsEmpty() {
		return nil
	}
	return encode(c)
}

// DecodeCursor reads a cell that exists.
func DecodeCursor(cell store.Cell) (Cursor, error) { return decode[Cursor](cell) }

// Describe returns a parked cursor as operators see it.
func (c *Cursor) Describe(subscription Name) domain.Parked {
	p := c.Parking
	return domain.Parked{
		Subscription: subscription.String(), Ref: c.Ref, Version: c.Version, Held: c.Held, Code: p.Code, Reason: p.Reason,
		Since: p.Since, Retries: p.Retries, NextRetry: p.NextRetry, Awaits: p.Awaits, Resuming: p.Resuming,
		Failures: p.Failures, LastFailure: p.LastFailure,
	}
}

// WaitError is what a client that waits for one of a parked cursor's commits is told.
// The reason is left out: it is a handler's own words, or another tenant's.
func (c *Cursor) WaitError(subscription Name) *domain.Error {
	return domain.ErrParked.Withf("%s has parked the aggregate at version %d", subscription, c.Version)
}

// Space is the start of some cursors' keys. A whole key goes on with the partition and
// then the tenant, so that either can be listed alone.
type Space string

const backlogSpace, parkedSpace = "backlog/", "parked/"

// Backlogs is the space of a subscription's cursors that are not parked.
func (n Name) Backlogs() Space { return Space(backlogSpace + n.key() + "/") }

// Parked is the space of its parked cursors.
func (n Name) Parked() Space { return Space(parkedSpace + n.key() + "/") }

// In is what the keys in one partition start with.
func (s Space) In(partition int) string { return string(s) + partitionPart(partition) + "/" }

// Of is what the keys of one tenant in one partition start with.
func (s Space) Of(partition int, tenant string) string { return s.In(partition) + tenant + "/" }

// Key is the key of an aggregate's cursor.
func (s Space) Key(partition int, ref domain.Ref) string { return s.In(partition) + refPart(ref) }

// refPart needs no escapes, since no valid name or id holds a "/".
func refPart(ref domain.Ref) string {
	return ref.Tenant + "/" + ref.Kind.Context + "." + ref.Kind.Name + "/" + ref.ID
}
