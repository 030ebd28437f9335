package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/troupe/troupe/cmd/troupe/internal/send"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
)

// noteInterval is how often a long import says how far it is, for a log that shows no bar.
const noteInterval = 10 * time.Second

type importCommand struct {
	File string `arg:"" help:"A file of JSON Lines, or - for standard input."`
	adminPort
}

func (*importCommand) Help() string {
	return `Each line is one event, and may also have a "tenant", "owner", "space", "operator" and "version":

	{"aggregate": "bank/account", "id": "ann", "event": "credited", "time": "2019-03-01T09:30:00Z", "body": {...}}

Projections see the events in the file's order, and sagas do not see them. The import stops at the first bad line, and all lines before that are stored. Importing a line again changes nothing, so fix the file and import all of it again.

Examples:

	troupe import --admin http://localhost:8081 history.jsonl
	zcat history.jsonl.gz | troupe import -`
}

func (c *importCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	file, size, err := t.open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	input, release := interruptible(ctx, file)
	defer release()

	noted, shown := time.Now(), int64(0)
	entries := &send.Entries{Input: input, Progress: func(line int, offset int64) {
		if offset == shown { // it moves a buffer at a time
			return
		}
		shown = offset
		if t.Progress("importing", offset, size); time.Since(noted) >= noteInterval {
			noted = time.Now()
			t.Notef("Importing line %d.", line)
		}
	}}
	counts, err := client.Import(ctx, entries.All)
	t.EndProgress()
	t.show(map[string]any{"stored": counts.Stored, "duplicates": counts.Duplicates, "complete": err == nil},
		"Stored: %d. Imported before: %d.", counts.Stored, counts.Duplicates)
	switch bad, isBad := errors.AsType[*domain.EntryError](err); {
	case isBad:
		return fmt.Errorf("line %d: %s. The import stopped before that line", entries.LineOf(bad), bad.Reason)
	case err != nil:
		return fmt.Errorf("%w. The import stopped early, and it is safe to import all again", err)
	case counts == domain.Imported{}:
		t.Notef("troupe: the input holds no events")
	}
	return nil
}

// interruptible returns a reader that fails when ctx ends, even if the input is a pipe that has stalled.
func interruptible(ctx context.Context, input io.Reader) (_ io.Reader, release func()) {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	go func() {
		_, err := io.Copy(writer, input)
		writer.CloseWithError(err)
	}()
	return reader, func() {
		stop()
		_ = reader.Close() // it cannot fail
	}
}
