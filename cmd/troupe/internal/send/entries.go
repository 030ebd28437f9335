package send

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/cmd/troupe/internal/jsonl"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/admin"
)

// timeLayouts are RFC 3339 and what databases write in its place. Each takes a fraction of a second too.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07",
	"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07",
}

// Entries reads the lines of an import.
type Entries struct {
	Input io.Reader
	// Progress is told of each line, with about how many bytes of the input are read.
	Progress func(line int, offset int64)

	// recent has the lines of the latest entries. An import reads at most two batches beyond what it has stored.
	recent [2*message.MaxEntries + 1]int
	count  int64
	// aggregate is that of the last line, and kind the same parsed.
	aggregate string
	kind      domain.Kind
}

// entryLine is what a line of an import says.
type entryLine struct {
	target
	Tenant   string         `json:"tenant"`
	Version  *int64         `json:"version"`
	Time     string         `json:"time"`
	Event    string         `json:"event"`
	Body     jsontext.Value `json:"body"`
	Owner    string         `json:"owner"`
	Space    string         `json:"space"`
	Operator string         `json:"operator"`
}

// All yields the entries. An error is the last thing that it yields.
func (r *Entries) All(yield func(domain.Entry, error) bool) {
	for l, err := range jsonl.Lines(r.Input) {
		var entry domain.Entry
		if err == nil {
			r.count++
			r.recent[r.count%int64(len(r.recent))] = l.Number
			r.Progress(l.Number, l.Offset)
			if entry, err = r.parse(l); err != nil {
				err = &domain.EntryError{Number: r.count, Reason: err.Error()}
			}
		}
		if !yield(entry, err) || err != nil {
			return
		}
	}
}

// LineOf returns the line of the entry at which an import has stopped.
func (r *Entries) LineOf(bad *domain.EntryError) int {
	return r.recent[bad.Number%int64(len(r.recent))]
}

func (r *Entries) parse(l jsonl.Line) (entry domain.Entry, err error) {
	var e entryLine
	switch err = l.Decode(&e); {
	case err != nil:
		return entry, err
	case e.Aggregate == "" || e.ID == "" || e.Event == "" || e.Time == "":
		return entry, errors.New(`it needs an "aggregate", an "id", an "event" and a "time"`)
	case e.Version != nil && *e.Version < 1:
		return entry, fmt.Errorf("its version is %d, and versions start at 1", *e.Version)
	case e.Aggregate != r.aggregate:
		if r.kind, err = admin.ParseKind(e.Aggregate); err != nil {
			return entry, fmt.Errorf(`its aggregate %.200q is not of the form "context/name"`, e.Aggregate)
		}
		r.aggregate = e.Aggregate
	}
	entry = domain.Entry{Ref: domain.Ref{Kind: r.kind, Tenant: e.Tenant, ID: e.ID}, Event: e.Event, Owner: e.Owner, Space: e.Space, Operator: e.Operator}
	if e.Version != nil {
		entry.Version = *e.Version
	}
	if e.Body.Kind() != 'n' {
		entry.Body = []byte(e.Body)
	}
	entry.Time, err = parseTime(e.Time)
	return entry, err
}

// parseTime guesses no zone and no order of day and month.
func parseTime(text string) (time.Time, error) {
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("its time %.200q needs the form 2019-03-01T09:30:00Z, with Z or an offset such as +01:00", text)
}
