package load

import (
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
)

// Heading starts a table of results.
func Heading(w io.Writer, title string) {
	fmt.Fprintf(w, "\n%-44s %10s %10s %10s %10s\n", title, "per second", "p50", "p99", "allocs/op")
}

// Print writes a result as a line of a table.
func (r Result) Print(w io.Writer, label string) {
	fmt.Fprintf(w, "  %-42s %10s %10s %10s %10.1f", label, Number(r.PerSecond), Time(r.P50), Time(r.P99), r.Allocations)
	if r.Busy > 0 {
		fmt.Fprintf(w, "  (%s busy, and sent again)", Number(r.Busy))
	}
	fmt.Fprintln(w)
}

// Number writes a whole number with commas.
func Number[N int | int64 | float64](n N) string { return humanize.Comma(int64(n)) }

// Time writes a duration with about three digits.
func Time(d time.Duration) string {
	value, prefix := humanize.ComputeSI(Rounded(d.Seconds()))
	return fmt.Sprintf("%.3g %ss", value, prefix)
}

// Rounded keeps the first three digits of a figure.
func Rounded(figure float64) (rounded float64) {
	_, _ = fmt.Sscan(fmt.Sprintf("%.3g", figure), &rounded) // it reads what it wrote
	return rounded
}
