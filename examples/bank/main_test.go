package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func run(t *testing.T) string {
	t.Helper()
	out, err := os.CreateTemp(t.TempDir(), "stdout")
	require.NoError(t, err)
	defer out.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = out
	main()
	printed, err := os.ReadFile(out.Name())
	require.NoError(t, err)
	return string(printed)
}

func TestTheReadmeShowsThisProgramAndWhatItPrints(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	source, err := os.ReadFile("main.go")
	require.NoError(t, err)
	_, program, _ := strings.Cut(string(source), "\n") // without the package's comment
	assert.Contains(t, string(readme), "```go\n"+program+"```")
	lines := strings.FieldsFunc(program, func(r rune) bool { return r == '\n' })
	assert.LessOrEqual(t, len(lines), 45)

	t.Chdir(t.TempDir())
	first := run(t)
	assert.Equal(t, `version: 1 duplicate: false error: <nil>
version: 1 duplicate: true error: <nil>
version: 1 duplicate: false error: bank.account.overdrawn: only 100 left
`, first)
	assert.Contains(t, string(readme), first)
	assert.Equal(t, strings.Replace(first, "false", "true", 1), run(t), "the request id outlives the process")
}
