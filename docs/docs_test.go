// Package docs_test keeps the manual true: its examples are compiled and run here.
package docs_test

import (
	"cmp"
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
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	unsaid  = regexp.MustCompile(`[^a-z0-9 _-]`)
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
		if strings.HasPrefix(name, "docs/") || strings.HasPrefix(name, "examples/") || path.Base(name) == "example_test.go" {
			examples.WriteString(words(text))
		}
	}
	for page, text := range read(t, ".md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			assert.True(t, strings.Contains(examples.String(), words(block[1])), "%s has a block that no example has:\n%s", page, block[1])
		}
	}
}

func TestEveryLinkLeadsToItsFileAndHeading(t *testing.T) {
	pages := read(t, ".md")
	for page, text := range pages {
		for _, target := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			file := path.Join(path.Dir(page), cmp.Or(target[1], path.Base(page)))
			_, err := os.Stat(path.Join("..", file))
			assert.NoError(t, err, page)
			if target[2] != "" {
				assert.Contains(t, anchors(pages[file]), target[2], "%s links to %s", page, file)
			}
		}
	}
}

func anchors(page string) (all []string) {
	for _, title := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(unsaid.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return all
}
