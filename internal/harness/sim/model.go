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
}

func verdictOf(outcome *message.Outcome) verdict {
	v := verdict{version: outcome.Version, commits: outcome.Position > 0 && !outcome.Duplicate, duplicate: outcome.Duplicate}
	if outcome.Err != nil {
		v.code = firstCode(outcome.Err.Code)
	}
	if outcome.State != nil {
		v.state = string(outcome.State.Value)
	}
	return v
}

func verdictIn(record *store.Record) verdict {
	var rejection domain.Error
	if len(record.Rejection) > 0 {
		must(0, strictjson.Unmarshal(record.Rejection, &rejection))
	}
	return verdict{version: record.Version, code: firstCode(rejection.Code), commits: len(record.Events) > 0}
}

func (v verdict) String() string {
	switch text := fmt.Sprint("version ", v.version); {
	case v.duplicate:
		return "a duplicate of " + verdict{version: v.version, code: v.code}.String()
	case v.code != "":
		return v.code + " at " + text
	case v.commits:
		return "the new " + text
	default:
		return strings.TrimSpace(text + " " + v.state)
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
	case cmd.IsRead():
		return f, verdict{version: version, state: string(must(strictjson.Marshal(f.replay(cmd.declared().Type))))}
	}
	for earlier := range f.records {
		if earlier.command.RequestID == cmd.RequestID {
			return f, earlier.repeat(cmd)
		}
	}
	next := &fold{before: f, command: cmd, verdict: verdict{version: version}, timers: maps.Clone(f.timers)}
	if isFiring(&cmd.Command) && !next.useUpTimer() {
		return f, next.verdict
	}
	events, err := f.judge(cmd)
	if rejection, ok := errors.AsType[*domain.Error](err); ok && rejection.Decided() {
		next.verdict.code = rejection.Code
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

func (f *fold) repeat(cmd *command) verdict {
	if !isFiring(&cmd.Command) && (cmd.Name != f.command.Name || !bytes.Equal(cmd.Body, f.command.Body)) {
		return verdict{code: domain.ErrRequestIDReused.Error()}
	}
	return verdict{version: f.verdict.version, code: f.verdict.code, duplicate: true}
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
	case cmd.Expected != nil && *cmd.Expected != version:
		return nil, domain.ErrVersionMismatch
	}
	decider, state := handler.Type.Deciders[cmd.Name], f.replay(handler.Type)
	body := must(decider.Decode(cmd.Body, nil))
	defer func() {
		if recover() != nil || !reflect.DeepEqual(state, f.replay(handler.Type)) {
			events, err = nil, domain.ErrFailed
		}
	}()
	events, err = decider.Decide(state, body)
	(&fold{before: f, events: events}).replay(handler.Type) // an apply function may panic too
	return events, err
}

// commit gives a new fold its events. Cancelling a timer that is not set is none.
func (f *fold) commit(events domain.Events) {
	f.events = slices.DeleteFunc(events, func(event model.Event) bool { return event.Value == nil && f.timers[slotOf(event)] == liveTimer{} })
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
func (f *fold) replay(t *aggregate.Type) any {
	if f.before == nil {
		return t.State.New()
	}
	state := f.before.replay(t)
	for _, event := range f.events {
		if event.Timer == nil {
			t.Appliers[event.Type.Stored].Apply(state, event.Value)
		}
	}
	return state
}
