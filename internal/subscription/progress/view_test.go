package progress_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

func declared(revision int, variant string, tables bool) *progress.Declared {
	return &progress.Declared{Base: "bank/sums", Variants: []progress.Edition{{Revision: revision, Variant: variant}}, Tables: tables}
}

// Builds take turns in any order, and some get as far as the switch.
func TestNoTwoSetsOfRowsGetOneNameAndNoTablesAreBuiltTwice(t *testing.T) {
	builds := []*progress.Declared{declared(1, "a", false), declared(1, "b", false), declared(2, "a", true), declared(3, "a", false), declared(4, "a", true)}
	for seed := range uint64(500) {
		random, view := rand.New(rand.NewPCG(seed, 0)), progress.View{Edition: builds[0].Latest()}
		named, served := map[string]bool{"bank/sums@1": true}, map[int]bool{}
		for range 20 {
			build := builds[random.IntN(len(builds))]
			view.Rebuilding = view.Rebuilding || !build.Tables && random.IntN(8) == 0
			next := build.Plan(view)
			require.Equal(t, next, build.Plan(next), "planning again changes nothing")
			name := progress.Name{Base: build.Base, Edition: next.Next}.String()
			switch {
			case !next.IsBuilding() || next.Next == view.Next:
			case build.Tables:
				assert.False(t, served[next.Next.Revision], "seed %d builds %s again", seed, name)
				assert.Zero(t, next.Next.Rebuild)
			default:
				assert.False(t, named[name], "seed %d names %s twice", seed, name)
				named[name] = true
			}
			if view = next; view.IsBuilding() && random.IntN(2) == 0 {
				view = build.Switch(view)
				served[view.Revision] = true
			}
		}
	}
}

func TestRowsOfFormat1AreNotTakenForRowsPerOwner(t *testing.T) {
	for variant, adopted := range map[string]bool{"v": true, "v-per-owner": false} {
		d := &progress.Declared{Base: "bank/sums", Variants: []progress.Edition{{Revision: 1, Variant: variant}}}
		v, err := d.DecodeView(store.Cell{Value: []byte(`{"revision":1}`)})
		require.NoError(t, err)
		assert.Equal(t, adopted, d.Runs(v.Edition))
		assert.Equal(t, !adopted, d.Plan(v).IsBuilding())
	}
}
