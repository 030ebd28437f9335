package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/troupe/troupe"

// shell runs programs in a directory, with additions to the environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) run(program string, args ...string) string {
	s.t.Helper()
	var notes strings.Builder
	command := exec.CommandContext(s.t.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = s.dir, append(os.Environ(), s.env...), &notes
	out, err := command.Output()
	require.NoError(s.t, err, "%s %s\n%s", program, args, &notes)
	return strings.TrimSpace(string(out))
}

func TestToolsRunFromAModuleThatDependsOnAClone(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	clone := t.TempDir()
	checkout := shell{t, "../..", []string{"GIT_DIR=" + clone, "GIT_WORK_TREE=.", "GIT_CONFIG_GLOBAL=" + os.DevNull}}
	checkout.run("git", "init", "--quiet")
	checkout.run("git", "add", "--all")
	checkout.run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--quiet", "--message", "The working tree")

	// Only the clone is fetched, into a module cache of the test's own.
	fetcher := shell{t, t.TempDir(), []string{
		"GOPRIVATE=" + module, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + clone + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GIT_ALLOW_PROTOCOL=file", "GOWORK=off", "GOPROXY=off", "GOFLAGS=-modcacherw", "GOMODCACHE=" + t.TempDir(),
	}}
	var fetched struct{ Version, Dir string }
	require.NoError(t, json.Unmarshal([]byte(fetcher.run("go", "mod", "download", "-json", module+"@HEAD")), &fetched))

	checkout.run("go", "mod", "graph") // so that the usual cache has the requirements of every module
	offline := shell{t, fetcher.dir, []string{"GOWORK=off", "GOPROXY=off", "GOSUMDB=off"}}
	offline.run("go", "mod", "init", "example.com/mine")
	offline.run("go", "mod", "edit", "-require", module+"@"+fetched.Version, "-replace", module+"="+fetched.Dir)
	offline.run("go", "get", "-tool", module+"/cmd/troupe@"+fetched.Version, module+"/examples/shop@"+fetched.Version)

	// What was fetched has all the files that the tools are made of. So they can be built from the checkout, which is compiled already.
	files := func() string {
		return offline.run("go", "list", "-deps", "-f", "{{.ImportPath}} {{.GoFiles}} {{.EmbedFiles}}", module+"/cmd/troupe", module+"/examples/shop")
	}
	inModule := files()
	root, err := filepath.Abs(checkout.dir)
	require.NoError(t, err)
	offline.run("go", "mod", "edit", "-replace", module+"="+root)
	require.Equal(t, files(), inModule)
	require.Contains(t, inModule, "page/index.html")

	// `go tool` would ignore the compiler's flags in GOFLAGS, and so compile every package again.
	for pkg, usage := range map[string]string{module + "/cmd/troupe": "Usage: troupe <command>", module + "/examples/shop": "Usage: shop"} {
		require.Contains(t, strings.Fields(offline.run("go", "list", "tool")), pkg)
		require.Contains(t, offline.run("go", "run", pkg, "--help"), usage)
	}
}

func TestClientsAndDeclarationsLinkNoRuntime(t *testing.T) {
	const runtime = `(?m)protoactor|memberlist|opentelemetry|prometheus|pebble|jackc|mongodb|^` + module + `/(actor|partition|internal/core/.*|store/.*)$`
	linked := func(pkg string) string { return shell{t: t, dir: "../.."}.run("go", "list", "-deps", pkg) }
	require.Regexp(t, runtime, linked("./partition"))
	for _, pkg := range []string{"./remote/client", "./remote/auth", "./remote/discovery", "./saga"} {
		require.Empty(t, regexp.MustCompile(runtime).FindAllString(linked(pkg), -1), pkg)
	}
}

func TestTheReadmesProgramLinksOnlyWhatItUses(t *testing.T) {
	linked := func(program string) string {
		return shell{t: t, dir: "../.."}.run("go", "list", "-deps", program) + "\n"
	}
	const pgx = "github.com/jackc/pgx/"
	require.Contains(t, linked("./cmd/troupe"), pgx)
	bank := linked("./examples/bank")
	require.Contains(t, bank, module+"/store/pebble\n")
	require.NotContains(t, bank, pgx)
	const mongo = "go.mongodb.org/"
	require.Contains(t, linked("./cmd/troupe"), mongo)
	require.NotContains(t, bank+linked("./store/postgres"), mongo)
	require.NotContains(t, bank, module+"/console")
}
