package pgtest

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// notStatements matches pg_dump's comments, which name the server, and its lines for psql.
var notStatements = regexp.MustCompile(`(?m)^((--|\\(un)?restrict ).*\n+)+`)

// Dump returns a database as plain SQL, which [Exec] can load into an empty one on any server.
func Dump(ctx context.Context, url string) (string, error) {
	bin, err := serverPrograms()
	if err != nil {
		return "", err
	}
	var notes strings.Builder
	command := exec.CommandContext(ctx, filepath.Join(bin, "pg_dump"), //nolint:gosec // an installed program
		"--rows-per-insert=1000", "--no-owner", "--no-privileges", "--no-toast-compression", url)
	command.Stderr = &notes
	dump, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("pg_dump: %w\n%s", err, &notes)
	}
	return notStatements.ReplaceAllString(string(dump), ""), nil
}
