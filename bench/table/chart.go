package table

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"time"

	"github.com/troupe/troupe/bench/load"
)

//go:embed chart.svg.tmpl
var chartSource string

var chart = template.Must(template.New("chart").Parse(chartSource))

const (
	chartTop   = 40
	rowHeight  = 44
	longestBar = 340
)

type chartRow struct {
	Y                  int
	Name, About, Ratio string
	Troupe, Peer       bar
}

type bar struct {
	Width int
	Label string
}

// Chart draws outcomes as SVG, in colours that read on light and dark backgrounds.
// Each row has its own scale, since their rates lie hundreds of times apart.
func Chart(w io.Writer, outcomes []Outcome) error {
	rows := make([]chartRow, len(outcomes))
	for i, o := range outcomes {
		rows[i] = chartRow{
			Y: chartTop + i*rowHeight, Name: o.Name, About: o.about, Troupe: o.bar(o.Troupe), Peer: o.bar(o.Peer),
			Ratio: fmt.Sprintf("%.2f×", o.Ratio),
		}
	}
	return chart.Execute(w, struct {
		Height int
		Rows   []chartRow
	}{chartTop + len(rows)*rowHeight, rows})
}

func (o Outcome) bar(speed float64) bar {
	b := bar{Width: max(1, int(longestBar*speed/max(o.Troupe, o.Peer))), Label: load.Number(load.Rounded(speed)) + "/s"}
	if o.lone {
		b.Label = load.Time(time.Duration(float64(time.Second) / speed))
	}
	return b
}
