package domain

import (
	"time"

	"github.com/troupe/troupe/internal/base/model"
)

// Timer is a declared timer with a body of type T. An aggregate sets and
// cancels it along with its events, and decides what happens when it is due:
// see [OnTimer].
//
// A timer that is set, and neither cancelled nor set again, fires once, even across crashes. It never fires early.
type Timer[T any] struct {
	stored[T]
	key string
}

// NewTimer declares a timer of the given kind of aggregate. Its name and body
// are stored with each setting, so change them only by [RenameTimer] and [EvolveTimer].
func NewTimer[T any](kind Kind, name string) Timer[T] {
	return Timer[T]{stored: newStored[T]("timer", kind, model.NewLineage[T](name))}
}

// EvolveTimer is [Evolve] for a timer. The bodies of pending timers are upcast when they fire.
func EvolveTimer[Old, New any](previous Timer[Old], revision int, upcast func(Old) New) Timer[New] {
	return Timer[New]{stored: newStored[New]("timer", previous.kind, model.Evolve(previous.lineage, previous.lineage.Name, revision, upcast))}
}

// RenameTimer is [Rename] for a timer. Pending settings fire, and can be cancelled, under the new name.
func RenameTimer[T any](previous Timer[T], name string) Timer[T] {
	return Timer[T]{stored: previous.renamed("timer", name)}
}

// For returns the timer's instance with the given key, so that an aggregate can have many running at once. The key
// follows the rules for an id, and has at most 128 bytes.
func (t Timer[T]) For(key string) Timer[T] {
	t.key = key
	return t
}

// Set makes the timer due some time after the command is decided. It replaces
// an earlier setting.
func (t Timer[T]) Set(after time.Duration, body T) Events {
	return t.change(&body, model.Timer{After: after})
}

// SetAt is [Timer.Set] for an instant. One in the past is due at once.
func (t Timer[T]) SetAt(at time.Time, body T) Events { return t.change(&body, model.Timer{At: at}) }

// Cancel keeps the timer from firing. It does nothing if the timer is not set.
func (t Timer[T]) Cancel() Events { return t.change(nil, model.Timer{}) }

func (t Timer[T]) change(body any, when model.Timer) Events {
	when.Key = t.key
	return Events{{Kind: t.qualifier, Type: t.lineage, Value: body, Timer: &when}}
}
