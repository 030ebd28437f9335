// Package cli is the command line of troupe: its flags, help, tables and exit codes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/troupe/troupe/cmd/troupe/internal/screen"
)

// The exit codes.
const (
	exitOK       = 0
	exitFailed   = 1
	exitUsage    = 2
	exitRejected = 3
)

const description = `Operates services that run on troupe.

Examples:

	troupe send --url http://localhost:8080 orders.jsonl
	export TROUPE_ADMIN=http://localhost:8081
	troupe parked
	troupe resume sales/order 536365
	troupe verify ./troupe-data

The exit code is 0 if all was done, 1 if not, and 2 for a wrong command line. For send, 3 says that all lines were decided and some were rejected.`

var groups = kong.Groups{
	"bulk": "Commands in bulk:", "look": "Look at a running service:", "act": "Act on a running service:", "erase": "Erase data:", "stores": "Stores:",
}

type grammar struct {
	JSON    bool             `name:"json" help:"Write JSON instead of tables: one object on each line."`
	Version kong.VersionFlag `help:"Show the version."`

	Send sendCommand `cmd:"" group:"bulk" help:"Send a file of commands, each at most once."`

	Import importCommand `cmd:"" group:"bulk" help:"Store the history of another system, with its original times."`

	Members      membersCommand      `cmd:"" group:"look" help:"List the nodes, with what each has counted."`
	Partitions   partitionsCommand   `cmd:"" group:"look" help:"List each partition's owner and length."`
	Lag          lagCommand          `cmd:"" group:"look" help:"Show how far sagas, projections and timers are behind."`
	Parked       parkedCommand       `cmd:"" group:"look" help:"List parked aggregates, with the reasons."`
	Skips        skipsCommand        `cmd:"" group:"look" help:"List the commits that were skipped, and by whom."`
	Timers       timersCommand       `cmd:"" group:"look" help:"List pending timers, the earliest first."`
	Aggregates   aggregatesCommand   `cmd:"" group:"look" help:"List the aggregates of a kind, the most recently changed first."`
	State        stateCommand        `cmd:"" group:"look" help:"Show an aggregate's state, and what is open for it."`
	History      historyCommand      `cmd:"" group:"look" help:"List the commands that an aggregate has decided."`
	Caused       causedCommand       `cmd:"" group:"look" help:"Show all that one request caused."`
	Projections  projectionsCommand  `cmd:"" group:"look" help:"Show how far each projection is built."`
	Rows         rowsCommand         `cmd:"" group:"look" help:"List a projection's rows, by key or by an index."`
	Builds       buildsCommand       `cmd:"" group:"look" help:"List the running builds, and what waits for another."`
	Declarations declarationsCommand `cmd:"" group:"look" help:"Write what the store remembers of its builds, as JSON."`

	Resume  resumeCommand  `cmd:"" group:"act" help:"Have the held commits of parked aggregates handled."`
	Skip    skipCommand    `cmd:"" group:"act" help:"Drop the commit at which aggregates are parked, and go on with the rest."`
	Rebuild rebuildCommand `cmd:"" group:"act" help:"Build a projection's rows anew."`
	Retire  retireCommand  `cmd:"" group:"act" help:"Stop a declared thing for all builds, and let them lack it."`
	Revive  reviveCommand  `cmd:"" group:"act" help:"Undo a retirement."`
	Ignore  ignoreCommand  `cmd:"" group:"act" help:"Let builds that lack a field read its event without it."`
	Backup  backupCommand  `cmd:"" group:"act" help:"Save an archive of the embedded store."`

	Forget       forgetCommand       `cmd:"" group:"erase" help:"Remove an aggregate's personal values, and keep the rest of its history."`
	Delete       deleteCommand       `cmd:"" group:"erase" help:"Delete an aggregate with all its history."`
	DeleteTenant deleteTenantCommand `cmd:"" group:"erase" help:"Delete all data of a tenant."`
	Erasures     erasuresCommand     `cmd:"" group:"erase" help:"Show how far erasures are, and what they wait for."`
	Reapply      reapplyCommand      `cmd:"" group:"erase" help:"Apply a saved list of erasures again, as after a restore."`

	Verify  verifyCommand  `cmd:"" group:"stores" help:"Check that a store is whole and readable."`
	Copy    copyCommand    `cmd:"" group:"stores" help:"Copy a stopped service's store, as from Pebble to PostgreSQL."`
	Restore restoreCommand `cmd:"" group:"stores" help:"Make a store from a backup, and verify it."`
}

// errRejected only selects the exit code. The rejections have already been reported.
var errRejected = errors.New("some lines were rejected")

// usageError is a mistake in the command line that is found only when the command runs.
type usageError struct{ error }

// Run runs a command line, and returns its exit code.
func Run(ctx context.Context, args []string, in io.Reader, out, notes io.Writer) int {
	var flags grammar
	helped := false
	parser := kong.Must(&flags, kong.Name("troupe"), kong.Description(description), kong.Vars{"version": version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 120}), kong.Writers(out, notes),
		kong.Exit(func(int) { helped = true }), kong.BindFor(ctx), groups)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	t := &terminal{Screen: screen.New(out, notes), in: in, out: out, json: flags.JSON, hangUp: func() {}}
	if helped {
		return exitOK
	}
	if err != nil {
		t.fail(err)
		t.Notef("Add --help to see how it is used.")
		return exitUsage
	}

	err = command.Run(t)
	t.EndProgress()
	t.hangUp()
	switch err = cmp.Or(t.Err(), err); {
	case err == nil:
		return exitOK
	case errors.Is(err, errRejected):
		return exitRejected
	case errors.As(err, new(usageError)):
		t.fail(err)
		return exitUsage
	default:
		t.fail(err)
		return exitFailed
	}
}

// password matches a password in a URL, even a malformed one, or in a database's parameters.
var password = regexp.MustCompile(`(://[^:/\s]*:)\S*(@)|(password\s*=\s*)(?:'[^']*'|[^&\s]*)`)

// fail reports an error. It masks passwords, because the error may quote a misplaced argument.
func (t *terminal) fail(err error) {
	t.Notef("troupe: %s", password.ReplaceAllString(strings.ReplaceAll(err.Error(), "\n", "; "), "${1}${3}xxxxx${2}"))
}

// version returns the module's version, which the go command takes from a tag or a commit.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return "troupe " + build.Main.Version + " " + build.GoVersion
	}
	return "troupe"
}
