package core

import (
	"slices"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// maxTenantScans bounds the tenants of one lane whose backlogs are listed in one call.
const maxTenantScans = 4

// backlogs is how a lane shares its window among tenants, and finds the cursors that wait for room.
//
// A tenant may have as many active tracks as there is room for, and its equal share even if there
// is none. Beyond that its tracks spill to the store. From then on all its new ones do, and a scan
// takes them back in rounds, until a round has met no new one.
type backlogs struct {
	tenants map[string]*tenant // those with active or spilled tracks
	spilled []*tenant          // in the order of their turns
	// stored counts the commits that the stored cursors cover, without the parked ones.
	stored int64

	// A new session first scans for the tenants that have stored cursors. Discovered is the last key
	// that it has passed, and undiscovered the time of the oldest commit that it may find.
	discovering  bool
	discovered   string
	undiscovered int64
}

// tenant is one tenant's part of a lane.
type tenant struct {
	name   string
	active int

	spilled bool
	// after is the last key that this round has taken back. Again says that a track has spilled since
	// the round began, so another is needed.
	after string
	again bool
	// oldest is the time of the oldest commit that waits, and oldestAgain that among those for the next round.
	oldest, oldestAgain int64
}

func (l *lane) tenant(name string) *tenant {
	t := l.tenants[name]
	if t == nil {
		if l.tenants == nil {
			l.tenants = map[string]*tenant{}
		}
		t = &tenant{name: name}
		l.tenants[name] = t
	}
	return t
}

// dropIfUnused forgets a tenant that has no work. It keeps the lane's only one, which is likely to be back at once.
func (l *lane) dropIfUnused(t *tenant) {
	if t.active == 0 && !t.spilled && len(l.tenants) > 1 {
		delete(l.tenants, t.name)
	}
}

// room returns how many more of a tenant's tracks may be active.
func (l *lane) room(t *tenant) int {
	return max(l.window()-l.active, l.window()/len(l.tenants)-t.active)
}

func (l *lane) mayHaveBacklog(tenant string) bool {
	return l.discovering || len(l.spilled) > 0 && l.tenants[tenant] != nil && l.tenants[tenant].spilled
}

// offer activates a resting track that has work, if it is its turn.
func (l *lane) offer(t *track) {
	if tenant := l.tenant(t.Ref.Tenant); !tenant.spilled && l.room(tenant) > 0 {
		l.activate(t)
		return
	}
	l.spill(t)
	l.session.addUnsaved()
}

// spill has a track stored soon, where it waits for room.
func (l *lane) spill(t *track) {
	l.markSpilled(t.Ref.Tenant, t.Time)
	l.session.saveNow()
}

// markSpilled notes that a tenant has a cursor which waits for room, with a commit from some time.
func (l *lane) markSpilled(name string, since int64) {
	t := l.tenant(name)
	if !t.spilled {
		t.spilled, t.after, t.oldest, l.spilled = true, "", since, append(l.spilled, t)
	}
	if !t.again {
		t.again, t.oldestAgain = true, since
	}
	t.oldest, t.oldestAgain = min(t.oldest, since), min(t.oldestAgain, since)
}

// backlogScans returns the scans of stored cursors that the lane has room for now.
func (l *lane) backlogScans() (scans []scan) {
	page := l.session.config.Sizes.Scan
	if space, partition := l.name.Backlogs(), l.session.partition; l.discovering {
		asked := store.Range{Prefix: space.In(partition), After: l.discovered, Limit: page}
		return []scan{{asked, func(cells []store.Cell) error { return l.discover(asked, cells) }}}
	}
	for _, t := range l.spilled {
		if room := l.room(t); room > 0 && len(scans) < maxTenantScans {
			asked := store.Range{Prefix: l.name.Backlogs().Of(l.session.partition, t.name), After: t.after, Limit: min(room+page/8, page)}
			scans = append(scans, scan{asked, func(cells []store.Cell) error { return l.takeBack(t, asked, cells) }})
		}
	}
	return scans
}

// discover activates what there is room for, and steps over the rest of a tenant that has more.
func (l *lane) discover(asked store.Range, cells []store.Cell) error {
	for _, cell := range cells {
		if cell.Key <= l.discovered {
			continue
		}
		cursor, err := progress.DecodeCursor(cell)
		if err != nil {
			return err
		}
		tenant := l.tenant(cursor.Ref.Tenant)
		if l.discovered = cell.Key; tenant.spilled || !l.bringBack(tenant, &cursor, cell) {
			l.markSpilled(tenant.name, l.undiscovered)
			l.discovered = l.name.Backlogs().Of(l.session.partition, tenant.name) + "~" // which sorts after every kind
		}
		l.dropIfUnused(tenant)
	}
	l.discovering = !asked.IsLast(cells)
	return nil
}

// takeBack activates the next page of a tenant's spilled cursors, as far as there is room.
func (l *lane) takeBack(t *tenant, asked store.Range, cells []store.Cell) error {
	l.spilled = append(slices.DeleteFunc(l.spilled, func(other *tenant) bool { return other == t }), t)
	for _, cell := range cells {
		cursor, err := progress.DecodeCursor(cell)
		if err != nil || !l.bringBack(t, &cursor, cell) {
			return err
		}
		t.after = cell.Key
	}
	switch {
	case !asked.IsLast(cells):
	case t.again:
		t.after, t.again, t.oldest = "", false, t.oldestAgain
	default:
		t.spilled, l.spilled = false, l.spilled[:len(l.spilled)-1]
		l.dropIfUnused(t)
	}
	return nil
}

// bringBack activates the track of a stored cursor, if that waits. It reports false if there is no room.
func (l *lane) bringBack(tenant *tenant, cursor *progress.Cursor, cell store.Cell) bool {
	t := l.tracks[cursor.Ref]
	if t != nil && (t.active || t.Parking != nil || t.IsEmpty()) {
		return true
	}
	if l.room(tenant) <= 0 {
		return false
	}
	if t == nil {
		t = l.restore(cursor, cell)
	}
	l.activate(t)
	return true
}

// oldest returns the time of the oldest commit that is unfinished and not parked, given that of the tracks in memory.
func (l *lane) oldest(inMemory int64) int64 {
	if l.discovering {
		inMemory = min(inMemory, l.undiscovered)
	}
	for _, t := range l.spilled {
		inMemory = min(inMemory, t.oldest)
	}
	return inMemory
}
