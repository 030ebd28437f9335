package sim

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// An account's holder is personal. It gets into an event, a reply, a rejection and the body of an alarm.
// This file has that part of the service, of its clients and of the model, which masks Go values where a node masks JSON.

// BrokenMarks takes the marks of personal fields out of the stored declarations.
const BrokenMarks = "marks"

const named = "named"

// naming is the body of the command "name", of its event and of its reply. The last two repeat
// how long the former holder's name was, so that a decision on a state that is not masked shows.
type naming struct {
	Holder string `json:"holder,omitzero" troupe:"personal"`
	Former int    `json:"former,omitzero"`
}

var (
	renaming = domain.NewReply[naming]()
	rename   = domain.NewCommand[naming](account, "name", domain.MayCreate)

	errSameHolder = domain.NewRejection(account, "same-holder")
)

// naming declares the command "name".
func (b *build) naming() []domain.Rule[wallet] {
	kind := b.kind(account)
	event, unchanged := domain.NewEvent[naming](kind, named), domain.NewRejection(kind, "same-holder")
	return []domain.Rule[wallet]{
		domain.Handle(domain.NewCommand[naming](kind, "name", domain.MayCreate, domain.Replies(renaming)), func(w wallet, n naming) (domain.Events, error) {
			if n.Former = len(w.Holder); n.Holder == w.Holder {
				return nil, unchanged.Withf("it is %s already", n.Holder)
			}
			return event.Of(n).And(renaming.Of(n)), nil
		}),
		domain.Apply(event, func(w *wallet, n naming) { w.Holder = n.Holder }),
	}
}

// drawErasing returns a command that stores personal values or erases them. Deleting is rare, since it ends an account's story.
func (cs *clients) drawErasing(ref domain.Ref) message.Command {
	switch n := cs.random.IntN(20); {
	case n == 0:
		return commandOf(ref, domain.Delete(account).With(domain.Empty{}))
	case n < 7:
		return commandOf(ref, domain.Forget(account).With(domain.Empty{}))
	}
	return commandOf(ref, rename.With(naming{Holder: pick(cs.World, "Ann", "Carla")}))
}

// repeatErased sends again a request that an account has decided before it was erased.
func (cs *clients) repeatErased(ref domain.Ref) {
	var erased []*command
	for earlier := range cs.db.foldOf(ref).records {
		if c := earlier.command; c.Name == rename.Contract().Name {
			erased = append(erased, c)
		}
	}
	if len(erased) > 0 {
		c := pick(cs.World, erased...)
		cs.try(message.Command{Ref: c.Ref, Name: c.Name, RequestID: c.RequestID, Body: c.Body, Value: c.Value}, 1, func() {})
	}
}

// textOf returns the part of an outcome that an erasure changes.
func textOf(reply []byte, err *domain.Error) string {
	switch {
	case err == nil:
		return string(reply)
	case firstCode(err.Code) == errSameHolder.Error():
		return err.Message
	case err.Is(domain.ErrNotFound) && strings.HasSuffix(err.Message, saysDeleted):
		return saysDeleted
	}
	return ""
}

const saysDeleted = "was deleted"

// erase gives the events of a built-in command, for a new fold.
func (f *fold) erase() (events domain.Events, _ error) {
	cmd, version := f.command, f.verdict.version
	switch deletes := cmd.Name == model.DeleteCommand; {
	case f.deleted:
		return nil, nil
	case version == 0 && (!deletes || f.before.before == nil):
		return nil, domain.ErrNotFound
	case !deletes:
		f.erasedAt = version + 1
		return domain.Forgotten(account).Of(domain.Empty{}), nil
	}
	f.erasedAt, f.deleted, events = version+1, true, domain.Deleted(account).Of(domain.Empty{})
	for _, slot := range slices.Sorted(maps.Keys(f.timers)) {
		timer, key, _ := strings.Cut(slot, "/")
		events = events.And(domain.NewTimer[naming](account, timer).For(key).Cancel())
	}
	return events, nil
}

// erases reports whether an earlier fold's record is erased by now.
func (f *fold) erases(earlier *fold) bool { return earlier.verdict.version < f.erasedAt || f.deleted }

// erasedText is what is left of [textOf] a record.
func (f *fold) erasedText(v verdict) string {
	switch {
	case v.text == "" || v.code == "" && f.deleted:
		return ""
	case v.code != "":
		return "the reason was erased"
	}
	var reply naming
	must(0, strictjson.Unmarshal([]byte(v.text), &reply))
	return string(must(strictjson.Marshal(masked(&reply))))
}

// masked returns the value of an event, a reply or an alarm without what is personal.
func masked(value any) any {
	if n, ok := value.(*naming); ok {
		return &naming{Former: n.Former}
	}
	return value
}

// isSetBeforeErasure reports whether a command is the firing of a setting whose body is masked.
func (f *fold) isSetBeforeErasure(cmd *command) bool {
	for _, live := range f.timers {
		if live.setBy == cmd.cause && live.version < f.erasedAt {
			return isFiring(&cmd.Command)
		}
	}
	return false
}

// breakMarks returns the binding that a process starts with.
func (p *process) breakMarks(binding *declarations.Binding) *declarations.Binding {
	if p.Broken != BrokenMarks {
		return binding
	}
	ctx := context.Background()
	unmarked := bytes.ReplaceAll(binding.Ledger.Encode(), []byte(`"personal":true`), []byte(`"personal":false`))
	must(0, store.SwapOne(ctx, p.db, store.Swap{Cells: []store.Cell{{Key: "declarations/ledger", Value: unmarked, Revision: store.AnyRevision}}}))
	return must(binding.Refresh(ctx, p.db, p.now))
}

func (v verdict) withText(text string) string {
	if v.text == "" {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, v.text)
}
