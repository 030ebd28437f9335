package wide

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

// samples is a profile of CPU time or of delays.
type samples []sample

type sample struct {
	// stack names the functions, from the outermost.
	stack []string
	// nanoseconds are for each command.
	nanoseconds float64
}

func readSamples(file string, commands int64) (s samples, err error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	parsed, err := profile.ParseData(content)
	if err != nil {
		return nil, err
	}
	for _, p := range parsed.Sample {
		var stack []string
		for _, location := range p.Location {
			for _, line := range location.Line {
				stack = append(stack, line.Function.Name)
			}
		}
		slices.Reverse(stack)
		s = append(s, sample{stack, float64(p.Value[1]) / float64(commands)}) // the first value is a count
	}
	return s, nil
}

// total adds up the samples whose stacks match, with a line for each function.
func (s samples) total(stack *regexp.Regexp) time.Duration {
	var sum float64
	for _, sample := range s {
		if stack.MatchString(strings.Join(sample.stack, "\n") + "\n") {
			sum += sample.nanoseconds
		}
	}
	return time.Duration(sum)
}

var (
	plumbing = regexp.MustCompile(`^(runtime|sync|internal/sync)\.`)
	// clutter is type arguments, and the major version in a module's path.
	clutter = regexp.MustCompile(`\[.*\]|/v\d+`)
)

// bySite adds up the samples by the innermost function that is not the runtime's own.
func (s samples) bySite() map[string]float64 {
	sites := map[string]float64{}
	for _, sample := range s {
		site := "the Go runtime"
		for _, function := range sample.stack {
			if !plumbing.MatchString(function) {
				site = path.Base(clutter.ReplaceAllString(function, ""))
			}
		}
		sites[site] += sample.nanoseconds
	}
	return sites
}
