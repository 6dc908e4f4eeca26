package figure

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"opsemu.example/opsemu/units"
)

// A Timeline shows what became of a few packets: a row for each, in order of arrival.
type Timeline []Passage

// A Passage is one packet's way through an output.
type Passage struct {
	Name       string
	Arrival    units.Seconds
	Start, End units.Seconds // of its sending
	Lost       bool          // and so never sent
}

// Draw returns the picture of a timeline that is not empty.
func (t Timeline) Draw() Picture {
	var names []string
	var end units.Seconds
	for _, p := range t {
		names, end = append(names, p.Name), max(end, p.Arrival, p.End)
	}
	var l legend
	l.add(
		entry{"arrives", func(c draw.Canvas, at vg.Point) { arrives(c, at.Add(across.Scale(4))) }},
		entry{"waits", lineSample(waiting)},
		entry{"is sent", func(c draw.Canvas, at vg.Point) { sends(c, at.Sub(across.Scale(7)), at.Add(across.Scale(7))) }},
		entry{"is lost", func(c draw.Canvas, at vg.Point) { loses(c, at.Add(across.Scale(4))) }},
	)
	x := Axis{Label: "Time", Unit: Seconds}.linear(0, float64(end)).padded()
	y := rows("Packets, by their input", names)
	return render(x, y, max(axisHeight+9.5*vg.Length(len(t)), 130), t, l)
}

// Plot makes a Timeline a plot.Plotter.
func (t Timeline) Plot(c draw.Canvas, p *plot.Plot) {
	for row, packet := range t {
		at := func(time units.Seconds) vg.Point {
			return vg.Point{X: c.X(p.X.Norm(float64(time))), Y: c.Y(p.Y.Norm(-float64(row)))}
		}
		if packet.Lost {
			loses(c, at(packet.Arrival))
			continue
		}
		c.StrokeLines(waiting, []vg.Point{at(packet.Arrival), at(packet.Start)})
		sends(c, at(packet.Start), at(packet.End))
		arrives(c, at(packet.Arrival))
	}
}

var waiting = draw.LineStyle{Color: orange, Width: 1.6}

func arrives(c draw.Canvas, at vg.Point) { pen{colour: ink}.marker(c, at, 1.6) }

func sends(c draw.Canvas, from, to vg.Point) {
	c.FillPolygon(blue, box(from.Sub(vg.Point{Y: 3}), vg.Point{X: max(to.X, from.X+0.8), Y: to.Y + 3}))
}

func loses(c draw.Canvas, at vg.Point) {
	c.StrokeLines(draw.LineStyle{Color: vermilion, Width: 1.4}, dash(at, vg.Point{X: 1, Y: 1}, 2.8), dash(at, vg.Point{X: 1, Y: -1}, 2.8))
}
