package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/examples/shop/stock"
	"github.com/troupe/troupe/remote/client"
)

var readyLine = regexp.MustCompile(`ready .*public=(\S+) .*admin=(\S+)`)

// startWarehouse runs the shop as a process, and returns once it takes commands and shows its console.
func startWarehouse(t *testing.T, binary, dir string) (*exec.Cmd, *client.Client) {
	t.Helper()
	process := exec.CommandContext(t.Context(), binary, "--service", "warehouse", "--store", dir, "--public", ":0", "--admin", ":0")
	log, err := process.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	line, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, readyLine, line)
	go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the process

	ports := readyLine.FindStringSubmatch(line)
	page, err := http.Head("http://" + ports[2]) //nolint:noctx // the process ends with the test
	require.NoError(t, err)
	require.NoError(t, page.Body.Close())
	assert.Contains(t, page.Header.Get("Content-Type"), "text/html")

	c, err := client.New(client.Config{URLs: []string{"http://" + ports[1]}})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return process, c
}

func TestANodeSurvivesAKillAndDrainsOnATerminate(t *testing.T) {
	binary, dir := filepath.Join(t.TempDir(), "shop"), t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", binary, ".")
	build.Stderr = os.Stderr
	require.NoError(t, build.Run())

	for i, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		process, warehouse := startWarehouse(t, binary, dir)
		result, err := warehouse.Send(t.Context(), stock.Receive.To("mug", stock.Receipt{Quantity: 5}).WithRequestID("delivery"))
		require.NoError(t, err)
		assert.Equal(t, i > 0, result.Duplicate)

		refusal, err := exec.CommandContext(t.Context(), binary, "--service", "warehouse", "--store", dir).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(refusal), "locked")

		require.NoError(t, process.Process.Signal(signal))
		assert.Equal(t, signal == syscall.SIGTERM, process.Wait() == nil)
	}
}
