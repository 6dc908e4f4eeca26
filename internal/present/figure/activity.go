package figure

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"opsemu.example/opsemu/units"
)

// A Doing is something on which a job spends time.
type Doing struct {
	Letter byte // in the rows of an Activity
	Name   string
	Time   units.Seconds // in a Budget
}

// doingColours are for the doings of a picture, in their order.
var doingColours = []color.Color{green, blue, orange, vermilion, purple}

func doingsLegend(doings []Doing, shown func(Doing) bool) (l legend) {
	var entries []entry
	for i, d := range doings {
		if shown(d) {
			entries = append(entries, entry{d.Name, markerRoom, func(c draw.Canvas, at vg.Point) {
				half := vg.Point{X: 3.5, Y: 3.5}
				c.FillPolygon(doingColours[i], box(at.Sub(half), at.Add(half)))
			}})
		}
	}
	l.add(entries...)
	return l
}

// A block is a stretch of time in one row.
type block struct {
	row, doing int
	from, to   units.Seconds
}

// blocks is a plot.Plotter.
type blocks []block

func (all blocks) Plot(c draw.Canvas, p *plot.Plot) {
	const half = 0.42 // of a row's height
	for _, b := range all {
		corner := func(time units.Seconds, y float64) vg.Point {
			return vg.Point{X: c.X(p.X.Norm(float64(time))), Y: c.Y(p.Y.Norm(y - float64(b.row)))}
		}
		c.FillPolygon(doingColours[b.doing], box(corner(b.from, -half), corner(b.to, half)))
	}
}

func jobTime(end units.Seconds) scale {
	return Axis{Label: "Time", Unit: Seconds}.linear(0, float64(end)).padded()
}

// A Budget shows a bar for each of up to five doings.
type Budget []Doing

// Draw returns the picture of a budget that has some time in it.
func (b Budget) Draw() Picture {
	var names []string
	var bars blocks
	var longest units.Seconds
	for i, d := range b {
		names, longest = append(names, d.Name), max(longest, d.Time)
		bars = append(bars, block{row: i, doing: i, to: d.Time})
	}
	return render(jobTime(longest), rows("", names), axisHeight+24*vg.Length(len(b)), bars, nil)
}

// An Activity shows what each rank of a job does over time.
type Activity struct {
	Doings   []Doing
	Names    []string // of the rows
	Rows     []string // a letter for each interval; one that no doing has is blank
	Interval units.Seconds
	End      units.Seconds // within the last interval
}

// Draw returns the picture of an activity that has rows.
func (a Activity) Draw() Picture {
	var runs blocks
	for row, letters := range a.Rows {
		for from, to := 0, 0; from < len(letters); from = to {
			for to < len(letters) && letters[to] == letters[from] {
				to++
			}
			for i, d := range a.Doings {
				if d.Letter == letters[from] {
					runs = append(runs, block{row, i, units.Seconds(from) * a.Interval, min(units.Seconds(to)*a.Interval, a.End)})
				}
			}
		}
	}
	const mostLabels = 16
	y := rows("Rank", a.Names)
	var ticks []plot.Tick
	for i := 0; i < len(y.ticks); i += (len(y.ticks)-1)/mostLabels + 1 {
		ticks = append(ticks, y.ticks[i])
	}
	y.ticks = ticks
	all := strings.Join(a.Rows, "")
	l := doingsLegend(a.Doings, func(d Doing) bool { return strings.IndexByte(all, d.Letter) >= 0 })
	return render(jobTime(a.End), y, axisHeight+11*vg.Length(min(max(len(a.Rows), 8), mostLabels+2)), runs, l)
}
