package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/troupe/troupe/cmd/troupe/internal/screen"
	"github.com/troupe/troupe/domain"
)

// terminal is what a command reads from and writes to.
type terminal struct {
	*screen.Screen
	in   io.Reader
	out  io.Writer // for binary output
	json bool
	// hangUp drops the connections to the admin port.
	hangUp func()
}

// open opens a file, or standard input for "-". Its size is -1 if that is not known.
func (t *terminal) open(name string) (input io.ReadCloser, size int64, err error) {
	if name == "-" {
		return io.NopCloser(t.in), -1, nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if info.IsDir() {
		return nil, 0, fmt.Errorf("%s is a directory, not a file", name)
	}
	if size = info.Size(); !info.Mode().IsRegular() {
		size = -1
	}
	input, err = os.Open(name) //nolint:gosec // the user names it
	return input, size, err
}

// show writes a value as JSON, or else writes one line of text.
func (t *terminal) show(value any, format string, args ...any) {
	if t.json {
		t.JSON(value)
	} else {
		t.Linef(format, args...)
	}
}

// list writes items as lines of JSON, or else as a table.
func list[T any](t *terminal, items []T, heading []any, row func(T) []any) {
	rows := [][]any{heading}
	for _, item := range items {
		if t.json {
			t.JSON(item)
		} else {
			rows = append(rows, row(item))
		}
	}
	if len(rows) > 1 {
		t.Table(rows)
	} else if !t.json {
		t.Notef("There are none.")
	}
}

// named formats an aggregate's ref like the commands' arguments.
func named(ref domain.Ref) string {
	text := ref.Kind.Context + "/" + ref.Kind.Name + " " + ref.ID
	if ref.Tenant != domain.DefaultTenant && ref.Tenant != "" {
		text += " (tenant " + ref.Tenant + ")"
	}
	return text
}

func moment(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}

func seconds(length float64, precision time.Duration) time.Duration {
	return time.Duration(length * float64(time.Second)).Round(precision)
}
