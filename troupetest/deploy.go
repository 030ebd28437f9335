package troupetest

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
)

// acceptVariable has [CheckDeploy] bring its file up to date.
const acceptVariable = "TROUPE_TEST_ACCEPT"

// CheckDeploy fails the test if a store with the declarations in a file would refuse the build. It logs
// and returns what would be rebuilt, held or retired.
//
// It also fails if the file does not have this build yet. Run the test with TROUPE_TEST_ACCEPT=1 to add it, and
// check the file in. To start from a running service instead, make the file with "troupe declarations".
func CheckDeploy(tb testing.TB, config troupe.Config, file string) deploy.Plan {
	tb.Helper()
	stored, err := os.ReadFile(file) //nolint:gosec // the test names it
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		tb.Fatal(err)
	}
	if err == nil && len(bytes.TrimSpace(stored)) == 0 { // any build would pass
		tb.Fatalf("%s is empty, as after an export that failed; export it again or, for a new service, delete it", file)
	}
	plan, err := troupe.PlanDeploy(config, stored)
	switch {
	case err != nil || plan.Err() != nil:
		tb.Fatalf("%s: %v", file, errors.Join(err, plan.Err()))
	case plan.Known:
		tb.Log(&plan)
	case os.Getenv(acceptVariable) != "1":
		tb.Fatalf("%s does not have this build's declarations. Deploying it is safe:\n%s\nRun the test with %s=1 to add them.", file, &plan, acceptVariable)
	default:
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o750), os.WriteFile(file, plan.Declarations, 0o600)); err != nil {
			tb.Fatal(err)
		}
		tb.Log(&plan)
	}
	return plan
}
