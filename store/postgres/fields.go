package postgres

import (
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// The column "fields" joins a record's texts, in a way that SQL can take apart: see records.sql.
// Nodes put neither of these characters in a text, but the store must keep any.
const fieldSeparator, fieldEscape = '\x1f', '\x1b'

var unescaper = strings.NewReplacer("\x1bs", "\x1f", "\x1be", "\x1b")

func appendEscaped[T string | []byte](to []byte, field T) []byte {
	start := 0
	for i := range len(field) {
		switch field[i] {
		case fieldSeparator:
			to, start = append(append(to, field[start:i]...), fieldEscape, 's'), i+1
		case fieldEscape:
			to, start = append(append(to, field[start:i]...), fieldEscape, 'e'), i+1
		}
	}
	return append(to, field[start:]...)
}

// appendPrefix adds what the fields of all of an aggregate's records start with.
func appendPrefix(to []byte, ref domain.Ref) []byte {
	for _, field := range [...]string{ref.Kind.Context, ref.Kind.Name, ref.Tenant, ref.ID} {
		to = append(appendEscaped(to, field), fieldSeparator)
	}
	return to
}

func appendFields(to []byte, r *store.Record, eventNames string) []byte {
	to = appendPrefix(to, r.Ref)
	for _, field := range [...]string{r.RequestID, r.Command, r.CommandID, eventNames} {
		to = append(appendEscaped(to, field), fieldSeparator)
	}
	to = appendEscaped(append(appendEscaped(to, r.Origin), fieldSeparator), r.Rejection)
	if len(r.Reply) > 0 {
		to = appendEscaped(append(to, fieldSeparator), r.Reply)
	}
	return to
}

// splitFields undoes appendFields. A field that is missing is empty.
func splitFields(fields string, r *store.Record) (eventNames string) {
	var origin, rejection, reply string
	escaped := strings.IndexByte(fields, fieldEscape) >= 0
	for _, field := range [...]*string{
		&r.Ref.Kind.Context, &r.Ref.Kind.Name, &r.Ref.Tenant, &r.Ref.ID, &r.RequestID, &r.Command, &r.CommandID, &eventNames, &origin, &rejection, &reply,
	} {
		if *field, fields, _ = strings.Cut(fields, string(fieldSeparator)); escaped {
			*field = unescaper.Replace(*field)
		}
	}
	r.Origin, r.Rejection = append([]byte(nil), origin...), append([]byte(nil), rejection...)
	r.Reply = append([]byte(nil), reply...)
	return eventNames
}
