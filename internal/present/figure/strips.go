package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Strips are plots of several quantities over time, one under another on one axis.
type Strips struct {
	Time    string // the label of that axis
	Strips  []Strip
	Outages []Level // are shaded in all
	Marks   []Mark  // are tinted in all
}

// A Strip is one quantity. Its tracks take their colours in order.
type Strip struct {
	Y      Axis
	Tracks []Track
}

// A Track is the values of a quantity in some intervals, in order of time.
type Track struct {
	Name   string // for the legend; it may be empty
	Filled bool
	Black  bool // it is drawn over a filled track
	Levels []Level
}

// A Level is a value from one time to another, in seconds.
type Level struct{ From, To, Value float64 }

// A Mark is a stretch of time with a short name.
type Mark struct {
	From, To float64
	Name     string
}

const stripHeight vg.Length = 70

var (
	outageColour = color.Gray{0xdc}
	markColour   = color.RGBA{0xfb, 0xd9, 0xb0, 0xff}
)

// Draw returns the picture of strips that have some level.
func (s Strips) Draw() Picture {
	x := s.timeScale()
	plots := make([]*plot.Plot, len(s.Strips))
	for i, strip := range s.Strips {
		own := x
		if i < len(s.Strips)-1 {
			own.label, own.mute = "", true
		}
		y := strip.scale()
		plots[i] = newPlot(own, y, stripHeight, stripPlotter{s, strip, x, y, i == 0})
	}
	const timeAxis, names vg.Length = 24, 10 // room under the last strip, and above the first
	height := stripHeight*vg.Length(len(plots)) + timeAxis + names
	return paint(height, s.legend(), func(c draw.Canvas) {
		// Each strip's frame is moved in to where the one with the widest labels has it.
		var left, right vg.Length = 0, c.Max.X
		for _, p := range plots {
			left = max(left, p.DataCanvas(c).Min.X)
			right = min(right, p.DataCanvas(c).Max.X)
		}
		for i, p := range plots {
			band := c
			band.Max.Y -= names + stripHeight*vg.Length(i)
			if i < len(plots)-1 {
				band.Min.Y = band.Max.Y - stripHeight + 2
			}
			frame := p.DataCanvas(c)
			p.Draw(draw.Crop(band, left-frame.Min.X, right-frame.Max.X, 0, 0))
		}
	})
}

// timeScale counts from the start of a short stretch that lies far from 0, whose ticks would be too long.
func (s Strips) timeScale() scale {
	times := span{math.Inf(1), math.Inf(-1)}
	for _, strip := range s.Strips {
		for _, track := range strip.Tracks {
			for _, l := range track.Levels {
				times.add(l.From)
				times.add(l.To)
			}
		}
	}
	origin, axis := 0.0, Axis{Label: s.Time, Unit: Seconds}
	if math.Abs(times.low) > 50*(times.high-times.low) {
		decade := int(math.Ceil(math.Log10(times.high - times.low)))
		step := math.Pow10(decade)
		origin = math.Floor(times.low/step+1e-6) * step
		axis.Label += ", less " + strconv.FormatFloat(origin, 'f', max(-decade, 0), 64) + " s"
	}
	x := axis.linear(times.low-origin, times.high-origin)
	x.min += origin
	x.max += origin
	for i := range x.ticks {
		x.ticks[i].Value += origin
	}
	return x
}

func (s Strip) scale() scale {
	var most float64
	for _, track := range s.Tracks {
		for _, l := range track.Levels {
			most = max(most, l.Value)
		}
	}
	label, unit := s.Y.titled(most)
	step := round(cmp.Or(most, unit) / unit / 3)
	if s.Y.Whole {
		step = max(step, 1)
	}
	// The room above the last tick keeps its label clear of the strip above.
	top := 1.03 * cmp.Or(most, unit)
	return scale{label: label, max: 1.1 * top, ticks: steps(0, top, step, unit)}
}

func (s Strips) legend() (l legend) {
	var entries []entry
	named := map[string]bool{"": true}
	for _, strip := range s.Strips {
		for i, track := range strip.Tracks {
			if !named[track.Name] {
				named[track.Name] = true
				entries = append(entries, entry{fit(track.Name, width/2), lineRoom, lineSample(track.style(i, 2))})
			}
		}
	}
	if s.Marks != nil {
		entries = append(entries, entry{"worst moments", lineRoom, lineSample(pen{colour: markColour}.line(7))})
	}
	if s.Outages != nil {
		entries = append(entries, entry{"outage", lineRoom, lineSample(pen{colour: outageColour}.line(7))})
	}
	l.add(entries...)
	return l
}

// style gives each track after the first its own dashes too, so that one which covers another shows it.
func (t Track) style(i int, thickness vg.Length) draw.LineStyle {
	if t.Black {
		return pen{colour: ink}.line(thickness * 0.7)
	}
	if i == 0 || t.Filled {
		return penOf(i).line(thickness)
	}
	return penOf(i).line(thickness, vg.Length(1+i), 1)
}

type stripPlotter struct {
	Strips
	strip Strip
	x, y  scale
	top   bool
}

func (s stripPlotter) Plot(c draw.Canvas, _ *plot.Plot) {
	at := func(time, value float64) vg.Point {
		share := min(max((time-s.x.min)/(s.x.max-s.x.min), 0), 1)
		return vg.Point{X: c.X(share), Y: c.Y(value / s.y.max)}
	}
	// What is shorter than a line is wide must still show.
	bar := func(l Level) []vg.Point {
		from, to := at(l.From, 0), at(l.To, l.Value)
		return box(from, vg.Point{X: max(to.X, from.X+0.8), Y: to.Y})
	}
	var named []vg.Rectangle
	for _, m := range s.Marks {
		c.FillPolygon(markColour, bar(Level{m.From, m.To, s.y.max}))
		head := at((m.From+m.To)/2, s.y.max)
		place := around(head, lettering.Width(m.Name)) // any closer, and two names would read as one number
		if s.top && !slices.ContainsFunc(named, func(other vg.Rectangle) bool { return overlap(place, other) }) {
			c.FillText(lettering, head.Add(vg.Point{X: -lettering.Width(m.Name) / 2, Y: 1}), m.Name)
			named = append(named, place)
		}
	}
	for _, outage := range s.Outages {
		if outage.From < s.x.max && outage.To > s.x.min {
			c.FillPolygon(outageColour, bar(Level{outage.From, outage.To, s.y.max}))
		}
	}
	for i, track := range s.strip.Tracks {
		// The outline of its levels, which rests on 0 wherever it has none.
		var outline []vg.Point
		for j, l := range track.Levels {
			corners := bar(l)
			if j == 0 || l.From-track.Levels[j-1].To > (l.To-l.From)/2 {
				if j > 0 {
					outline = append(outline, bar(track.Levels[j-1])[3])
				}
				outline = append(outline, corners[0])
			}
			outline = append(outline, corners[1], corners[2])
		}
		if track.Filled && outline != nil {
			c.FillPolygon(penOf(i).colour, append(outline, bar(track.Levels[len(track.Levels)-1])[3]))
		} else {
			c.StrokeLines(track.style(i, 0.8), outline)
		}
	}
}
