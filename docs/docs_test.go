// Package docs_test keeps the manual true: its examples are compiled and run here.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")
	code    = regexp.MustCompile("(?s)```.*?```|`.*?`")
	link    = regexp.MustCompile(`\]\(([^)#:]+)(?:#[^)]*)?\)`)
)

// read returns the project's files with an extension, by path.
func read(t *testing.T, extension string) map[string]string {
	t.Helper()
	project, files := os.DirFS(".."), map[string]string{}
	require.NoError(t, fs.WalkDir(project, ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Base(name) == "node_modules" {
			return fs.SkipDir
		}
		if err == nil && path.Ext(name) == extension {
			var text []byte
			text, err = fs.ReadFile(project, name)
			files[name] = string(text)
		}
		return err
	}))
	return files
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestEveryGoBlockIsQuotedFromCodeThatRuns(t *testing.T) {
	var examples strings.Builder
	for name, text := range read(t, ".go") {
		if strings.HasPrefix(name, "docs/") || strings.HasPrefix(name, "examples/") {
			examples.WriteString(words(text))
		}
	}
	for page, text := range read(t, ".md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			assert.True(t, strings.Contains(examples.String(), words(block[1])), "%s has a block that no example has:\n%s", page, block[1])
		}
	}
}

func TestEveryLinkLeadsToAFile(t *testing.T) {
	for page, text := range read(t, ".md") {
		for _, target := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			_, err := os.Stat(path.Join("..", path.Dir(page), target[1]))
			assert.NoError(t, err, page)
		}
	}
}
