package figure

import (
	"fmt"
	"html"
	"image/color"
	"regexp"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Picture is a drawn figure, on white. Users' words in it are escaped, and it refers to nothing
// outside itself.
type Picture struct {
	height vg.Length
	shapes string
}

// File returns the picture as an SVG file. The title is for those who cannot see it.
func (p Picture) File(title string) []byte {
	return []byte(p.element(` xmlns="http://www.w3.org/2000/svg"`, title))
}

// Inline returns the picture as an element of an HTML page.
func (p Picture) Inline(title string) string { return p.element("", title) }

func (p Picture) element(namespace, title string) string {
	const root = `<svg%s role="img" width="%[2]gpt" height="%[3]gpt" viewBox="0 0 %[2]g %[3]g" ` +
		`font-family="Liberation Sans, Arial, Helvetica, sans-serif">`
	escaped := html.EscapeString(strings.Join(words(title), " "))
	return fmt.Sprintf(root+"\n<title>%s</title>\n%s", namespace, width.Points(), p.height.Points(), escaped, p.shapes)
}

// gonumFont opens the style of each text. It names one font and no substitute, so the root's list
// takes its place.
const gonumFont = `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`

// render draws a plot of the given height, and its legend under it.
func render(x, y scale, height vg.Length, data plot.Plotter, l legend) Picture {
	return paint(height, l, newPlot(x, y, height, data).Draw)
}

func newPlot(x, y scale, height vg.Length, data plot.Plotter) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	x.apply(&p.X, width-50)
	y.apply(&p.Y, height)
	p.Y.Tick.Label.YAlign -= 0.09 // centres digits, which have no descenders
	p.Add(frame{x, y}, data)
	return p
}

// paint makes a picture of a drawing of the given height, and its legend under it.
func paint(height vg.Length, l legend, drawing func(draw.Canvas)) Picture {

	below := legendRow * vg.Length(len(l))
	total := height + below + 3*margin
	svg := vgsvg.New(width, total)
	c := draw.New(svg)
	c.SetColor(color.White)
	c.Fill(c.Rectangle.Path())
	drawing(draw.Crop(c, margin, -2*margin, below+2*margin, -margin))
	l.draw(draw.Crop(c, 0, 0, 0, below+margin-total))

	var file strings.Builder
	svg.WriteTo(&file) // which cannot fail
	shapes := file.String()[strings.Index(file.String(), "<g "):]
	shapes = strings.ReplaceAll(shapes, gonumFont, `style="`)
	return Picture{total, textContent.ReplaceAllStringFunc(shapes, pinWidth)}
}

var textContent = regexp.MustCompile(`>[^<>]*</text>`)

// pinWidth holds a long text, or one that an exponent follows, to the width that it was laid out at,
// since a reader who lacks the font may get a wider one.
func pinWidth(content string) string {
	w := lettering.Width(html.UnescapeString(strings.TrimSuffix(content[1:], "</text>")))
	if w < width/5 && !strings.HasSuffix(content, "×10</text>") {
		return content
	}
	return fmt.Sprintf(` textLength="%.1f" lengthAdjust="spacingAndGlyphs"%s`, w.Points(), content)
}

func (s scale) apply(a *plot.Axis, room vg.Length) {
	a.Min, a.Max, a.Padding = s.min, s.max, 0
	a.Label.Text, a.Label.Padding = fit(s.label, room), 4
	a.Tick.Length = 3.5
	var ticks plot.ConstantTicks
	for _, t := range s.ticks {
		if s.min <= t.Value && t.Value <= s.max {
			ticks = append(ticks, t)
		}
	}
	if s.mute {
		ticks = nil
	}
	a.Tick.Marker = ticks
	a.Width, a.Tick.Color = 0, ink // the frame draws the axis's line
	for _, style := range []*draw.TextStyle{&a.Label.TextStyle, &a.Tick.Label} {
		style.Color, style.Font, style.Handler = ink, lettering.Font, lettering.Handler
	}
}

// A frame is the box around a plot, and its grid.
type frame struct{ x, y scale }

func (f frame) Plot(c draw.Canvas, p *plot.Plot) {
	var grid [][]vg.Point
	for _, t := range f.x.ticks {
		if x := c.X(p.X.Norm(t.Value)); !t.IsMinor() && c.ContainsX(x) {
			grid = append(grid, []vg.Point{{X: x, Y: c.Min.Y}, {X: x, Y: c.Max.Y}})
		}
	}
	for _, t := range f.y.ticks {
		if y := c.Y(p.Y.Norm(t.Value)); !t.IsMinor() && c.ContainsY(y) {
			grid = append(grid, []vg.Point{{X: c.Min.X, Y: y}, {X: c.Max.X, Y: y}})
		}
	}
	c.StrokeLines(draw.LineStyle{Color: gridColour, Width: 0.4}, grid...)
	c.SetLineStyle(p.X.Tick.LineStyle)
	c.Stroke(c.Rectangle.Path())
}
