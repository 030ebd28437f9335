package main

import (
	"bufio"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe/config"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, rig.IgnoreLastProbe()) }

var (
	savedFile = regexp.MustCompile("(?s)Save this as `([\\w.]+)`:\n\n```\\w+\n(.*?)```")
	// An exchange is commands to the running bank, and what they print.
	exchange = regexp.MustCompile("```sh\n((?:curl|export|go tool) [^`]*)```\n\n```text\n([^`]*)```")
	changes  = regexp.MustCompile(`--json`)
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

func TestThePageShowsTheseFilesWhole(t *testing.T) {
	files := savedFile.FindAllStringSubmatch(read(t, "../../docs/tutorial.md"), -1)
	assert.Len(t, files, 5)
	for _, file := range files {
		assert.Equal(t, read(t, file[1]), file[2])
	}
}

// moveIn makes a folder for the bank, and gives it free ports.
func moveIn(t *testing.T) {
	t.Helper()
	settings := read(t, "troupe.toml")
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("troupe.toml", []byte(settings), 0o600))
	t.Setenv("TROUPE_PUBLIC_ADDRESS", ":0")
	t.Setenv("TROUPE_ADMIN_ADDRESS", ":0")
}

func TestTheProgramServesUntilItIsToldToStop(t *testing.T) {
	moveIn(t)
	logged, logs := io.Pipe()
	defer log.SetOutput(log.Writer())
	log.SetOutput(logs)
	go func() {
		defer logs.Close()
		main()
	}()
	served := false
	for lines := bufio.NewScanner(logged); lines.Scan(); {
		if strings.Contains(lines.Text(), "serving on 127.0.0.1:") {
			served = true
			require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
		}
	}
	assert.True(t, served)
}

func TestThePagesCommandsPrintWhatItSays(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	alone, grown, _ := strings.Cut(read(t, "../../docs/tutorial.md"), "Grow to two nodes")
	tool := filepath.Join(t.TempDir(), "troupe")
	run(t, "go", "build", "-o", tool, "../../cmd/troupe")
	moveIn(t)

	node := start(t)
	assert.Equal(t, 7, follow(t, alone, node, tool))
	require.NoError(t, node.Stop(t.Context()))

	t.Run("on two nodes", func(t *testing.T) {
		database := pgtest.Database(t)
		run(t, tool, "copy", "troupe-data", database)
		t.Setenv("TROUPE_STORE", database)
		t.Setenv("TROUPE_GOSSIP_ADDRESS", ":0")
		t.Setenv("TROUPE_GOSSIP_SEEDS", start(t).Addresses().Gossip)
		assert.Equal(t, 1, follow(t, grown, start(t), tool))
	})
}

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	require.NoError(t, err, string(output))
}

func start(t *testing.T) *config.Node {
	t.Helper()
	node, err := config.Start(t.Context(), "troupe.toml", service)
	require.NoError(t, err)
	t.Cleanup(func() { _ = node.Stop(t.Context()) })
	return node
}

// follow types a page's exchanges, and returns how many there were. One that only reads is repeated until the sagas have caught up.
func follow(t *testing.T, page string, node *config.Node, tool string) int {
	t.Helper()
	at := node.Addresses()
	t.Setenv("TROUPE_ADMIN", "http://"+at.Admin)
	here := strings.NewReplacer("localhost:8080", at.Public, "localhost:8090", at.Public, "localhost:8081", at.Admin, "go tool troupe", tool)
	exchanges := exchange.FindAllStringSubmatch(page, -1)
	for _, e := range exchanges {
		shown := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(e[2]), "")), "…", ".*")
		check := func(c *assert.CollectT) {
			printed, err := exec.CommandContext(t.Context(), "sh", "-ec", here.Replace(e[1])).Output()
			assert.NoError(c, err)
			assert.Regexp(c, "^"+shown, strings.Join(strings.Fields(string(printed)), ""))
		}
		pause := 50 * time.Millisecond
		if changes.MatchString(e[1]) {
			pause = time.Hour
		}
		require.EventuallyWithT(t, check, 30*time.Second, pause, e[1])
	}
	return len(exchanges)
}
