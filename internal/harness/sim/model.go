package sim

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// fold is the sequential specification of an aggregate, as of one of its records. It runs the service's pure
// functions and none of an owner's code. It never changes, and the zero value is an aggregate with no record.
type fold struct {
	before  *fold
	command *command
	verdict verdict
	events  domain.Events
	timers  map[string]liveTimer // by slot
	// erasedAt is the version of the latest commit that has forgotten or deleted it.
	erasedAt int64
	deleted  bool
}

// liveTimer is a setting that is still to fire. A failover can give its version to another, so only the id of its command names it.
type liveTimer struct {
	version int64
	setBy   string
}

// verdict is the part of an outcome that the specification fixes.
type verdict struct {
	version int64
	code    string // of the error
	// commits says that this command has made the version.
	commits, duplicate bool
	state              string
	text               string // see [textOf]
}

func verdictOf(outcome *message.Outcome) verdict {
	v := verdict{version: outcome.Version, commits: outcome.Position > 0 && !outcome.Duplicate, duplicate: outcome.Duplicate}
	if v.text = textOf(outcome.Reply, outcome.Err); outcome.Err != nil {
		v.code = firstCode(outcome.Err.Code)
	}
	if outcome.State != nil {
		v.state = string(outcome.State.Value)
	}
	return v
}

func verdictIn(record *store.Record) verdict {
	v := verdict{version: record.Version, commits: len(record.Events) > 0, text: string(record.Reply)}
	if len(record.Rejection) > 0 {
		var rejection domain.Error
		must(0, strictjson.Unmarshal(record.Rejection, &rejection))
		v.code, v.text = firstCode(rejection.Code), textOf(nil, &rejection)
	}
	return v
}

func (v verdict) String() string {
	switch text := fmt.Sprint("version ", v.version); {
	case v.duplicate:
		return "a duplicate of " + verdict{version: v.version, code: v.code, text: v.text}.String()
	case v.code != "":
		return v.withText(v.code + " at " + text)
	case v.commits:
		return v.withText("the new " + text)
	default:
		return v.withText(strings.TrimSpace(text + " " + v.state))
	}
}

// models has a catalog for each way in which the functions of builds differ.
var models sync.Map

// declared returns the model's handler of a command, with the functions of the build that has decided that.
func (c *command) declared() *aggregate.Handler {
	key := [...]edit{setField, newApply, retireTimer}
	for i, e := range key {
		if !c.build.has(e) {
			key[i] = ""
		}
	}
	catalog, found := models.Load(key)
	if !found {
		b := build{edits: append([]edit{newEvent, eventRevision, newField}, key[:]...)}
		catalog, _ = models.LoadOrStore(key, must(aggregate.NewCatalog(b.aggregates(true))))
	}
	handler, _ := catalog.(*aggregate.Catalog).Handler(c.Ref.Kind, c.Name)
	return handler
}

func isFiring(cmd *message.Command) bool { return strings.HasPrefix(cmd.Name, model.TimerCommand) }

// isDropping reports whether a command only uses up a setting of a retired timer.
func isDropping(cmd *message.Command) bool {
	return isFiring(cmd) && cmd.Name != model.TimerCommand+"alarm"
}

// firstCode gives a rejection the first name of its aggregate.
func firstCode(code string) string {
	return strings.Replace(code, "."+laterNames[account.Name]+".", "."+account.Name+".", 1)
}

// decide returns a command's verdict and the fold after it. That is f itself if the command leaves no record.
func (f *fold) decide(cmd *command) (*fold, verdict) {
	version := f.verdict.version
	switch {
	case cmd.IsRead() && version == 0:
		return f, verdict{code: domain.ErrNotFound.Error()}
	case cmd.IsRead() && f.deleted:
		return f, verdict{code: domain.ErrNotFound.Error(), text: saysDeleted}
	case cmd.IsRead() && cmd.build == nil: // it got no state, so it does not belong here
		return f, verdict{version: version}
	case cmd.IsRead():
		return f, verdict{version: version, state: string(must(strictjson.Marshal(f.replay(cmd.declared().Type))))}
	}
	for earlier := range f.records {
		if earlier.command.RequestID == cmd.RequestID {
			return f, f.repeat(earlier, cmd)
		}
	}
	next := &fold{before: f, command: cmd, verdict: verdict{version: version}, timers: maps.Clone(f.timers), erasedAt: f.erasedAt, deleted: f.deleted}
	if isFiring(&cmd.Command) && !next.useUpTimer() {
		return f, next.verdict
	}
	judge := func() (domain.Events, error) { return f.judge(cmd) }
	if model.IsErasureCommand(cmd.Name) {
		judge = next.erase
	}
	events, err := judge()
	if rejection, ok := errors.AsType[*domain.Error](err); ok && rejection.Decided() {
		next.verdict.code, next.verdict.text = rejection.Code, textOf(nil, rejection)
	} else if err != nil {
		return f, verdict{code: domain.ErrFailed.Error()}
	}
	if next.commit(events); len(next.events) == 0 && cmd.Anonymous {
		return f, next.verdict
	}
	return next, next.verdict
}

// records yields the fold as of each record, the latest first.
func (f *fold) records(yield func(*fold) bool) {
	for f.before != nil && yield(f) {
		f = f.before
	}
}

func (f *fold) repeat(first *fold, cmd *command) verdict {
	if !isFiring(&cmd.Command) && (cmd.Name != first.command.Name || !bytes.Equal(cmd.Body, first.command.Body) && !f.erases(first)) {
		return verdict{code: domain.ErrRequestIDReused.Error()}
	}
	v := verdict{version: first.verdict.version, code: first.verdict.code, text: first.verdict.text, duplicate: true}
	if f.erases(first) {
		v.text = f.erasedText(v)
	}
	return v
}

// useUpTimer reports whether the setting that a new fold's command fires was live.
func (f *fold) useUpTimer() bool {
	maps.DeleteFunc(f.timers, func(_ string, live liveTimer) bool { return live.setBy == f.command.cause })
	return len(f.timers) < len(f.before.timers)
}

func (f *fold) judge(cmd *command) (events domain.Events, err error) {
	handler, version := cmd.declared(), f.verdict.version
	switch {
	case isDropping(&cmd.Command):
		return nil, nil
	case version == 0 && handler.Contract.Creation == domain.CreationNone:
		return nil, domain.ErrNotFound
	case f.deleted:
		return nil, domain.ErrDeleted
	case cmd.Expected != nil && *cmd.Expected != version:
		return nil, domain.ErrVersionMismatch
	}
	decider, state := handler.Type.Deciders[cmd.Name], f.replay(handler.Type)
	body := must(decider.Decode(cmd.Body, nil))
	if f.isSetBeforeErasure(cmd) {
		body = masked(body)
	}
	defer func() {
		if recover() != nil || !reflect.DeepEqual(state, f.replay(handler.Type)) {
			events, err = nil, domain.ErrFailed
		}
	}()
	events, err = decider.Decide(state, body)
	(&fold{before: f, events: events, erasedAt: f.erasedAt}).replay(handler.Type) // an apply function may panic too
	return events, err
}

// commit gives a new fold its events. Cancelling a timer that is not set is none.
func (f *fold) commit(events domain.Events) {
	if i := slices.IndexFunc(events, model.Event.IsReply); i >= 0 {
		f.verdict.text = string(must(strictjson.Marshal(events[i].Value)))
	}
	f.events = slices.DeleteFunc(events, func(event model.Event) bool {
		return event.IsReply() || event.Value == nil && f.timers[slotOf(event)] == liveTimer{}
	})
	if f.verdict.commits = len(f.events) > 0; f.verdict.commits {
		f.verdict.version++
	}
	for _, event := range f.events {
		switch {
		case event.Timer == nil:
		case event.Value == nil:
			delete(f.timers, slotOf(event))
		case f.timers == nil:
			f.timers = map[string]liveTimer{slotOf(event): {f.verdict.version, f.command.ID}}
		default:
			f.timers[slotOf(event)] = liveTimer{f.verdict.version, f.command.ID}
		}
	}
}

func slotOf(event model.Event) string { return event.Type.FirstName + "/" + event.Timer.Key }

// replay returns the state, made anew from all events.
func (f *fold) replay(t *aggregate.Type) any { return f.replayMasked(t, f.erasedAt) }

// replayMasked masks the events of the commits before a version.
func (f *fold) replayMasked(t *aggregate.Type, before int64) any {
	if f.before == nil {
		return t.State.New()
	}
	state := f.before.replayMasked(t, before)
	for _, event := range f.events {
		if event.Timer != nil || event.IsReply() || model.IsErasureEvent(event.Type.Name) {
			continue
		}
		if f.before.verdict.version+1 < before {
			event.Value = masked(event.Value)
		}
		t.Appliers[event.Type.Stored].Apply(state, event.Value)
	}
	return state
}
