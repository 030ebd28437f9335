package sim

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// edit is one change to the service's code.
type edit string

const (
	// newEvent adds the command "refund" and its event, which the sagas and the projection handle.
	newEvent edit = "event"
	// eventRevision evolves the event "changed".
	eventRevision edit = "event-revision"
	// newField gives that event a fee, which stays zero. SetField also charges one for larger amounts.
	newField edit = "field"
	setField edit = "set-field"
	// newApply counts an account's turnover in another way, and changes no declaration.
	newApply edit = "apply"
	// newSaga adds the saga late, which starts at the beginning.
	newSaga edit = "saga"
	// newHandler has the saga mail handle two events that all builds write. One shares its commits with "changed".
	newHandler edit = "handler"

	renameSagas     edit = "rename-sagas"
	renameAggregate edit = "rename-aggregate"
	renameCommands  edit = "rename-commands"

	retireTimer edit = "retire-timer"
	// retireSaga drops mail, and reviveSaga brings it back.
	retireSaga edit = "retire-saga"
	reviveSaga edit = "revive-saga"

	// projectionEvents has the projection apply the event "rang" too. That has a personal field, so it must handle erasures.
	projectionEvents   edit = "projection-events"
	projectionRow      edit = "projection-row"
	projectionRevision edit = "projection-revision"

	// A store must refuse these. They drop the saga notes, the timer and an event's fields, and declare no change.
	dropSaga   edit = "drop-saga"
	dropTimer  edit = "drop-timer"
	dropFields edit = "drop-fields"
)

var (
	safeEdits = []edit{
		newEvent, eventRevision, newField, setField, newApply, newSaga, newHandler, renameSagas, renameAggregate, renameCommands,
		retireTimer, retireSaga, reviveSaga, projectionEvents, projectionRow, projectionRevision,
	}
	unsafeEdits = []edit{dropSaga, dropTimer, dropFields}

	// laterNames has what the renames make of each first name.
	laterNames = map[string]string{notes: "bank/journal", mail: "bank/post", account.Name: "wallet", "change": "adjust", "note": "jot"}
)

// build is one version of the service's code. Any node can be started with any build.
type build struct {
	// number names it in traces and scripts, and stands for its executable. A later build has a higher one.
	number int
	// edits are all since the first build.
	edits []edit
	// only, unless nil, has the first names of the subscriptions that it keeps.
	only []string
}

// subscription is a saga, the timers, or one revision of the projection.
type subscription struct {
	declarations.Subscription
	fromStart bool
}

// newBuilds returns the first build, and one more for each release.
func newBuilds(releases [][]edit) []*build {
	builds := []*build{{number: 1}}
	for _, edits := range releases {
		builds = append(builds, builds[len(builds)-1].with(edits...))
	}
	return builds
}

func (b *build) with(edits ...edit) *build {
	return &build{b.number + 1, slices.Concat(b.edits, edits), b.only}
}

// has reports whether the build has any of the edits.
func (b *build) has(edits ...edit) bool {
	return slices.ContainsFunc(edits, func(e edit) bool { return slices.Contains(b.edits, e) })
}

func (b *build) hasMail() bool { return !b.has(retireSaga) || b.has(reviveSaga) }

// name returns what the build calls a thing that an edit renames.
func (b *build) name(rename edit, first string) string {
	if later := laterNames[first]; later != "" && b.has(rename) {
		return later
	}
	return first
}

func (b *build) kind(first domain.Kind) domain.Kind {
	return domain.Kind{Context: first.Context, Name: b.name(renameAggregate, first.Name)}
}

func (b *build) events(kind domain.Kind, names ...string) (events []string) {
	for _, name := range names {
		events = append(events, b.kind(kind).String()+"."+name)
	}
	return events
}

func (b *build) subscriptions() (all []subscription) {
	add := func(first string, s subscription) {
		if s.Name = b.name(renameSagas, first); b.only == nil || slices.Contains(b.only, first) {
			all = append(all, s)
		}
	}
	handling := func(events ...[]string) declarations.Subscription {
		return declarations.Subscription{Events: slices.Concat(events...)}
	}
	when := func(e edit, events ...string) []string {
		if !b.has(e) {
			return nil
		}
		return b.events(account, events...)
	}
	movements := append(b.events(account, changed), when(newEvent, refunded)...)
	if !b.has(dropSaga) {
		add(notes, subscription{Subscription: handling(movements)})
	}
	if b.hasMail() {
		add(mail, subscription{Subscription: handling(movements, when(newHandler, ignored, evened))})
	}
	add(idle, subscription{Subscription: handling(b.events(diary, ignored))})
	add(progress.Timers, subscription{})
	if b.has(newSaga) {
		add(late, subscription{handling(movements), true})
	}
	projection := handling(movements, b.events(diary, noted), when(projectionEvents, rang, model.ForgottenEvent, model.DeletedEvent))
	if projection.Revision, projection.Row = 1, plainRow; b.has(projectionRow) {
		projection.Row = markedRow
	}
	if add(trail, subscription{projection, true}); b.has(projectionRevision) {
		projection.Revision = 2
		add(trail, subscription{projection, true})
	}
	return all
}

// The projection's row lists the ids of commands. In its later shape, each has a mark.
var plainRow, markedRow = declarations.ShapeOf(reflect.TypeFor[struct{ IDs []string }]()), declarations.ShapeOf(reflect.TypeFor[struct{ Marked []string }]())

const rowMark = "*"

func (b *build) changes() (all []deploy.Change) {
	rename := func(e edit, sort deploy.Sort, prefix, first string) {
		if b.has(e) {
			all = append(all, deploy.Rename(sort, prefix+first, prefix+laterNames[first]))
		}
	}
	rename(renameSagas, deploy.Saga, "", notes)
	rename(renameSagas, deploy.Saga, "", mail)
	rename(renameAggregate, deploy.Aggregate, account.Context+".", account.Name)
	rename(renameCommands, deploy.Command, b.kind(account).String()+".", "change")
	rename(renameCommands, deploy.Command, diary.String()+".", "note")
	if b.has(retireTimer) {
		all = append(all, deploy.Retire(deploy.Timer, alarmName))
	}
	if b.has(reviveSaga) {
		all = append(all, deploy.Revive(deploy.Saga, b.name(renameSagas, mail)))
	} else if b.has(retireSaga) {
		all = append(all, deploy.Retire(deploy.Saga, mail))
	}
	return all
}

func (b *build) set(aggregates []domain.Definition) *declarations.Set {
	var all []declarations.Subscription
	for _, s := range b.subscriptions() {
		if s.Name != progress.Timers {
			all = append(all, s.Subscription)
		}
	}
	return declarations.NewSet("bank", aggregates, all, b.changes())
}

// canRead reports whether the build can read all of an event. It needs to have heard of the fee to tell that one is zero.
func (b *build) canRead(event store.Event, heardOfFee bool) bool {
	switch {
	case event.Name == refunded:
		return b.has(newEvent)
	case strings.Contains(event.Name, "@"):
		return b.has(eventRevision)
	case event.Name != changed || b.has(newField, setField) || !bytes.Contains(event.Data, []byte(`"fee":`)):
		return true
	}
	return heardOfFee && bytes.Contains(event.Data, []byte(`"fee":0`))
}
