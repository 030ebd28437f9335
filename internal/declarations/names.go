package declarations

import (
	"strings"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// A thing that was renamed has a stored name, for keys, records and derived ids, and is shown under the
// name in this build's code. These methods take any of its names, and leave an unknown one as it is.

type kindNames struct{ stored, shown domain.Kind }

func kindOf(name string) domain.Kind {
	context, name, _ := strings.Cut(name, ".")
	return domain.Kind{Context: context, Name: name}
}

// Stored returns a thing's stored name.
func (b *Binding) Stored(sort deploy.Sort, name string) string {
	if b.renamed {
		if t := b.Ledger.Find(Key{sort, name}); t != nil {
			return t.Name
		}
	}
	return name
}

// Shown returns a thing's name in this build or, if that lacks it, its latest.
func (b *Binding) Shown(sort deploy.Sort, name string) string {
	if b.renamed {
		if t := b.Ledger.Find(Key{sort, name}); t != nil {
			return b.shown(t)
		}
	}
	return name
}

func (b *Binding) shown(t *Thing) string {
	if d := b.own[t]; d != nil {
		return d.Name
	}
	return b.Ledger.LatestName(t)
}

// Names lists all that a thing has had. Those of its parts are the stored ones.
func (b *Binding) Names(sort deploy.Sort, name string) []string {
	if t := b.Ledger.Find(Key{sort, name}); t != nil {
		return t.names()
	}
	return []string{name}
}

// Kinds lists all the names that an aggregate has had, the stored one first.
func (b *Binding) Kinds(kind domain.Kind) (kinds []domain.Kind) {
	for _, name := range b.Names(deploy.Aggregate, kind.String()) {
		kinds = append(kinds, kindOf(name))
	}
	return kinds
}

// Members lists all the names that a command, an event or a timer has had, without its aggregate's.
func (b *Binding) Members(sort deploy.Sort, kind domain.Kind, name string) []string {
	names := b.Names(sort, kind.String()+"."+name)
	for i := range names {
		_, names[i] = splitMember(names[i])
	}
	return names
}

// StoredMember is [Binding.Stored] for a command, an event or a timer, without its aggregate's name.
func (b *Binding) StoredMember(sort deploy.Sort, kind domain.Kind, name string) string {
	if b.renamed {
		_, name = splitMember(b.Stored(sort, kind.String()+"."+name))
	}
	return name
}

// ShownMember is [Binding.Shown] likewise.
func (b *Binding) ShownMember(sort deploy.Sort, kind domain.Kind, name string) string {
	if b.renamed {
		_, name = splitMember(b.Shown(sort, kind.String()+"."+name))
	}
	return name
}

// StoredRef gives a reference the stored name of its aggregate.
func (b *Binding) StoredRef(ref domain.Ref) domain.Ref {
	if names, renamed := b.kinds[ref.Kind]; renamed {
		ref.Kind = names.stored
	}
	return ref
}

// ShownRef gives it the shown one.
func (b *Binding) ShownRef(ref domain.Ref) domain.Ref {
	if names, renamed := b.kinds[ref.Kind]; renamed {
		ref.Kind = names.shown
	}
	return ref
}

// ShownRecord returns a record with the shown names of its aggregate and its command: itself, or else a copy.
func (b *Binding) ShownRecord(record *store.Record) *store.Record {
	if !b.renamed {
		return record
	}
	shown := *record
	shown.Ref, shown.Command = b.ShownRef(record.Ref), b.ShownMember(deploy.Command, record.Ref.Kind, record.Command)
	return &shown
}

// ErrorFor gives a rejection's code, which begins with its aggregate's name, the name by which the sender knows
// that. So a rejection from across a rename still matches the sender's declaration. The error may be nil.
func (b *Binding) ErrorFor(kind domain.Kind, err *domain.Error) *domain.Error {
	if err == nil || len(b.kinds) == 0 {
		return err
	}
	owner, name := splitMember(err.Code)
	if names, renamed := b.kinds[kindOf(owner)]; renamed && names == b.kinds[kind] && kindOf(owner) != kind {
		err = new(*err)
		err.Code = kind.String() + "." + name
	}
	return err
}
