package load

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

// Profiles says which profiles to write, and where. With no directory there are none.
type Profiles struct {
	Dir, Name string
	// Kinds are among cpu, allocs, mutex and block.
	Kinds []string
}

var punctuation = regexp.MustCompile(`[^a-z0-9]+`)

// Path returns the file of one kind of profile.
func (p Profiles) Path(kind string) string {
	return filepath.Join(p.Dir, punctuation.ReplaceAllString(strings.ToLower(p.Name), "-")+"."+kind+".prof")
}

// During profiles a function. The allocations are those since the process started.
func (p Profiles) During(run func() error) error {
	if p.Dir == "" {
		return run()
	}
	if slices.Contains(p.Kinds, "mutex") {
		runtime.SetMutexProfileFraction(4)
	}
	if slices.Contains(p.Kinds, "block") {
		runtime.SetBlockProfileRate(int(100 * time.Microsecond))
	}
	var cpu bytes.Buffer
	if slices.Contains(p.Kinds, "cpu") {
		if err := pprof.StartCPUProfile(&cpu); err != nil {
			return err
		}
	}
	err := run()
	pprof.StopCPUProfile()
	runtime.SetMutexProfileFraction(0)
	runtime.SetBlockProfileRate(0)
	runtime.GC() // allocations show only once they have been through a collection
	for _, kind := range p.Kinds {
		content := &cpu
		if kind != "cpu" {
			content = new(bytes.Buffer)
			err = errors.Join(err, pprof.Lookup(kind).WriteTo(content, 0))
		}
		err = errors.Join(err, os.WriteFile(p.Path(kind), content.Bytes(), 0o644))
	}
	return err
}
