package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/troupe/troupe/cmd/troupe/internal/screen"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/store/anystore"
	"github.com/troupe/troupe/store/pebble"
)

type backupCommand struct {
	File string `arg:"" help:"The gzipped tar archive to make, or - for standard output."`
	adminPort
}

func (*backupCommand) Help() string {
	return `The service goes on meanwhile. The file appears only once it is whole, and never replaces another. Back up a store in PostgreSQL or MongoDB with that server's own tools.

Examples:

	troupe backup monday.tar.gz
	set -o pipefail; troupe backup - | gpg --symmetric > monday.tar.gz.gpg`
}

func (c *backupCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	var size int64
	download := func(to io.Writer) (err error) {
		size, err = client.Backup(ctx, io.MultiWriter(to, &byteMeter{terminal: t, step: "backing up", total: -1}))
		return err
	}
	if c.File == "-" {
		if screen.IsTerminal(t.out) {
			return errors.New("an archive is not for a terminal; name a file, or redirect the output")
		}
		return download(t.out)
	}
	if err := writeWhole(c.File, download); err != nil {
		return err
	}
	t.show(map[string]any{"file": c.File, "bytes": size}, "Saved %d bytes in %s.", size, c.File)
	return nil
}

// writeWhole creates a file atomically: the file gets its name only once all of it is on disk.
func writeWhole(name string, write func(io.Writer) error) error {
	if err := checkAbsent(name); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer dir.Close()
	file, err := os.CreateTemp(dir.Name(), filepath.Base(name)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(write(file), file.Sync(), file.Close(), checkAbsent(name)); err != nil { // the write may have taken hours
		return err
	}
	return cmp.Or(os.Rename(file.Name(), name), dir.Sync())
}

func checkAbsent(name string) error {
	if _, err := os.Lstat(name); err == nil {
		return fmt.Errorf("%s exists already", name)
	}
	return nil
}

type restoreCommand struct {
	File string `arg:"" help:"An archive from troupe backup, or - for standard input."`
	Dir  string `arg:"" help:"A new or empty directory for the store."`
}

func (*restoreCommand) Help() string {
	return `Examples:

	troupe restore monday.tar.gz ./troupe-data
	gpg --decrypt monday.tar.gz.gpg | troupe restore - ./troupe-data`
}

func (c *restoreCommand) Run(ctx context.Context, t *terminal) error {
	if isDatabase, err := anystore.IsDatabase(c.Dir); isDatabase || err != nil {
		return errors.New("a backup is restored into a directory; troupe copy takes it from there to a database")
	}
	archive, size, err := t.open(c.File)
	if err != nil {
		return err
	}
	defer archive.Close()
	// Reading through a pipe lets an interrupt end the restore, which then cleans up, even if the input is blocked.
	reader, writer := io.Pipe()
	defer reader.Close()
	defer context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })()
	go func() {
		_, err := io.Copy(writer, archive)
		writer.CloseWithError(err)
	}()
	if err := pebble.Restore(io.TeeReader(reader, &byteMeter{terminal: t, step: "restoring", total: size}), c.Dir); err != nil {
		return err
	}
	return (&verifyCommand{Store: c.Dir}).Run(ctx, t)
}

// byteMeter reports the number of bytes written to it as progress.
type byteMeter struct {
	terminal    *terminal
	step        string
	done, total int64
}

func (m *byteMeter) Write(data []byte) (int, error) {
	m.done += int64(len(data))
	m.terminal.Progress(m.step, m.done, m.total)
	return len(data), nil
}
