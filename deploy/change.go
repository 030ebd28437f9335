// Package deploy says how a build differs from those that ran before it.
//
// A store remembers what its builds have declared. A new build that lacks one of
// those things does not start, unless its config lists a [Change] that explains it:
//
//	Changes: []deploy.Change{
//		deploy.Rename(deploy.Saga, "bank/transfer", "bank/settle"),
//		deploy.Retire(deploy.Timer, "bank.account.reminder"),
//	}
//
// The store remembers changes too, so one can be deleted once every store has seen it.
package deploy

import (
	"fmt"
	"strings"
)

// Sort is a sort of declared thing. The comment on each shows how its things are named.
type Sort string

// The values of Sort.
const (
	Service    Sort = "service"    // bank
	Aggregate  Sort = "aggregate"  // bank.account
	Command    Sort = "command"    // bank.account.deposit
	Event      Sort = "event"      // bank.account.deposited, or bank.account.deposited@2 for a later revision
	Timer      Sort = "timer"      // bank.account.reminder, likewise
	Field      Sort = "field"      // bank.account.deposited:fee, or bank.account.deposited:lines.fee within another
	Saga       Sort = "saga"       // bank/transfer
	Handler    Sort = "handler"    // bank/transfer:bank.account.sent, for a saga's handler of an event
	Projection Sort = "projection" // bank/balances
)

// Verb is what a [Change] does.
type Verb string

// The values of Verb, each named after the function that makes such a change.
const (
	Renames Verb = "Rename"
	Retires Verb = "Retire"
	Revives Verb = "Revive"
	Ignores Verb = "Ignore"
	Marks   Verb = "MarkPersonal"
)

// Change is one statement about a declared thing. It takes effect when a store first accepts its build.
type Change struct {
	Verb Verb
	Sort Sort
	Name string
	// To is set for a rename.
	To string
}

// Rename gives a service, an aggregate, a command, a saga or a projection a new name. It keeps its
// history, its progress and its request ids, and still answers to the old name.
// For events and timers, see domain.Rename and domain.RenameTimer.
func Rename(sort Sort, from, to string) Change { return Change{Renames, sort, from, to} }

// Retire lets a build lack a thing, and all that belongs to it. Nothing stored is deleted.
//
// A retired saga, handler, projection or timer stops on every node, also on one whose build still has it.
// The stored occurrences of a retired event are passed over by the builds that lack it. Those that have
// it, or a retired aggregate, go on as before, with its handlers and timers.
func Retire(sort Sort, name string) Change { return Change{Verb: Retires, Sort: sort, Name: name} }

// Revive undoes [Retire]. A saga or a projection goes on from where it stopped. A handler or
// a timer does not make up for what it missed.
func Revive(sort Sort, name string) Change { return Change{Verb: Revives, Sort: sort, Name: name} }

// Ignore lets the builds that lack a [Field] of an event or a timer read the rest of it, even
// where the field is set. That serves for a field that was removed, and for a new one
// that the build before can do without.
func Ignore(field string) Change { return Change{Verb: Ignores, Sort: Field, Name: field} }

// MarkPersonal does for a stored [Field] what the tag troupe:"personal" does, for one that no Go type of
// the build has any more: a field that is ignored, or one of a retired event or timer. A mark stays for ever.
func MarkPersonal(field string) Change { return Change{Verb: Marks, Sort: Field, Name: field} }

// String returns the Go expression that makes the change.
func (c Change) String() string {
	sort := string(c.Sort)
	if sort != "" {
		sort = strings.ToUpper(sort[:1]) + sort[1:]
	}
	switch c.Verb {
	case Ignores, Marks:
		return fmt.Sprintf("deploy.%s(%q)", c.Verb, c.Name)
	case Renames:
		return fmt.Sprintf("deploy.Rename(deploy.%s, %q, %q)", sort, c.Name, c.To)
	default:
		return fmt.Sprintf("deploy.%s(deploy.%s, %q)", c.Verb, sort, c.Name)
	}
}
