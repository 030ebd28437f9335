package strictjson_test

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// A real build under the experiment would compile the standard library anew.
func TestGo126sJSONExperimentStopsTheBuild(t *testing.T) {
	plain := build.Default
	plain.ReleaseTags, plain.ToolTags = []string{"go1.25", "go1.26"}, nil
	experiment := plain
	experiment.ToolTags = []string{"goexperiment.jsonv2"}
	without, err := plain.ImportDir(".", 0)
	require.NoError(t, err)
	with, err := experiment.ImportDir(".", 0)
	require.NoError(t, err)
	added := slices.DeleteFunc(with.GoFiles, func(name string) bool { return slices.Contains(without.GoFiles, name) })
	require.Len(t, added, 1)

	files := token.NewFileSet()
	file, err := parser.ParseFile(files, added[0], nil, 0)
	require.NoError(t, err)
	_, err = new(types.Config).Check("strictjson", files, []*ast.File{file}, nil)
	require.ErrorContains(t, err, "GOEXPERIMENT=jsonv2")
}
