package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Map shows a network, with its fibres coloured by loss and sized by use.
type Map struct {
	Names  []string     // "" for a node that is not to be named
	Places [][2]float64 // east and north of each node, in any unit; if nil, the map finds some
	Wraps  bool         // the places are a grid whose opposite edges are joined
	Fibres []Fibre
	Worst  int // the place in Fibres of the one to mark, if it lost anything
}

// A Fibre joins two nodes of a Map, in one direction.
type Fibre struct {
	From, To  int
	Loss, Use float64
}

const mapHeight vg.Length = 230

// mostNamed nodes have room for their names.
const mostNamed = 64

// lossColours run from the least loss to the most, and from light to dark for grey print.
var lossColours = []color.Color{
	color.RGBA{0xf0, 0xc8, 0x50, 0xff}, orange, vermilion, color.RGBA{0x7a, 0x1f, 0x1f, 0xff},
}

// Draw returns the picture.
func (m Map) Draw() Picture {
	if m.Places == nil {
		m.Places = m.layOut()
	}
	steps := m.lossSteps()
	keys := []entry{{text: "Loss:"}, {"none seen", lineRoom, lineSample(pen{colour: sky}.line(2.5))}}
	for i, step := range steps {
		keys = append(keys, entry{fmt.Sprintf("up to %.2g", step), lineRoom,
			lineSample(pen{colour: lossColours[i]}.line(2.5))})
	}
	if steps != nil {
		keys = append(keys, entry{"the worst", lineRoom, func(c draw.Canvas, at vg.Point) { markWorst(c, at, across) }})
	}
	var l legend
	l.add(keys...)
	return paint(mapHeight, l, func(c draw.Canvas) {
		at := m.fit(draw.Crop(c, 22, -22, 18, -18))
		lines := make([][]vg.Point, len(m.Fibres))
		for i, f := range m.Fibres {
			colour := color.Color(sky)
			if f.Loss > 0 {
				step, _ := slices.BinarySearch(steps, f.Loss)
				colour = lossColours[step]
			}
			thickness := m.scale() * vg.Length(0.4+3*min(f.Use, 1))
			lines[i] = m.course(f, at, thickness)
			c.StrokeLines(pen{colour: colour}.line(thickness), lines[i])
		}
		for _, place := range at {
			pen{colour: ink}.marker(c, place, 9*m.scale()/4)
		}
		var taken []vg.Rectangle
		if steps != nil {
			from, to := lines[m.Worst][0], lines[m.Worst][1]
			middle := from.Add(to.Sub(from).Scale(0.38)) // fibres often cross at their very middles
			markWorst(c, middle, to.Sub(from).Scale(1/max(distance(from, to), 1e-6)))
			taken = append(taken, around(middle, worstRadius))
		}
		if m.named() <= mostNamed {
			nameNodes(c, m.Names, at, lines, taken)
		}
	})
}

func (m Map) named() (nodes int) {
	for _, name := range m.Names {
		if name != "" {
			nodes++
		}
	}
	return nodes
}

const worstRadius vg.Length = 5.5

// markWorst draws a ring, and in it an arrowhead that points along a direction of length 1.
func markWorst(c draw.Canvas, at, along vg.Point) {
	pen{colour: ink}.hollow(c, at, worstRadius)
	tail, wing := at.Sub(along.Scale(2.5)), rightOf(along).Scale(2.8)
	c.FillPolygon(lossColours[len(lossColours)-1], []vg.Point{at.Add(along.Scale(4)), tail.Add(wing), tail.Sub(wing)})
}

// rightOf turns a direction a quarter to the right.
func rightOf(d vg.Point) vg.Point { return vg.Point{X: d.Y, Y: -d.X} }

// scale thins the marks of a crowded map.
func (m Map) scale() vg.Length { return vg.Length(min(math.Sqrt(36/float64(len(m.Names))), 1)) }

// course returns the two ends of a fibre's line.
func (m Map) course(f Fibre, at []vg.Point, thickness vg.Length) []vg.Point {
	from, to := at[f.From], at[f.To]
	steps := math.Hypot(m.Places[f.From][0]-m.Places[f.To][0], m.Places[f.From][1]-m.Places[f.To][1])
	if m.Wraps && steps > 1.5 { // it leaves by the edge, and is drawn as a stub
		to = from.Add(from.Sub(to).Scale(16 / distance(from, to)))
	}
	right := rightOf(to.Sub(from)).Scale((thickness/2 + 0.2) / max(distance(from, to), 1e-6))
	return []vg.Point{from.Add(right), to.Add(right)}
}

// lossSteps returns the upper end of each colour's losses. They rise in equal ratios to the worst.
func (m Map) lossSteps() (steps []float64) {
	losses := span{math.Inf(1), 0}
	for _, f := range m.Fibres {
		if f.Loss > 0 {
			losses.add(f.Loss)
		}
	}
	if losses.high == 0 {
		return nil
	}
	ratio := max(math.Pow(losses.high/losses.low, 1/float64(len(lossColours))), 1.5)
	for i := range lossColours {
		steps = append(steps, losses.high/math.Pow(ratio, float64(len(lossColours)-1-i)))
	}
	return steps
}

// fit returns the places on a canvas, as large as they fit without distortion.
func (m Map) fit(c draw.Canvas) (at []vg.Point) {
	east, north := span{math.Inf(1), math.Inf(-1)}, span{math.Inf(1), math.Inf(-1)}
	for _, p := range m.Places {
		east.add(p[0])
		north.add(p[1])
	}
	zoom := min(float64(c.Size().X)/max(east.high-east.low, 1e-9), float64(c.Size().Y)/max(north.high-north.low, 1e-9))
	for _, p := range m.Places {
		at = append(at, c.Center().Add(vg.Point{
			X: vg.Length(zoom * (p[0] - (east.low+east.high)/2)),
			Y: vg.Length(zoom * (p[1] - (north.low+north.high)/2)),
		}))
	}
	return at
}

// layOut places the nodes so that their distances follow the hops between them. It starts them on a
// circle and pulls each pair towards its distance (stress majorization), which needs no random numbers.
func (m Map) layOut() [][2]float64 {
	n := len(m.Names)
	hops := m.hops()
	places := make([][2]float64, n)
	for i := range places {
		places[i][0], places[i][1] = math.Sincos(2 * math.Pi * float64(i) / float64(n))
	}
	for range min(300, 30e6/(n*n)) {
		for i := range places {
			var x, y, total float64
			for j, other := range places {
				if i == j {
					continue
				}
				dx, dy := places[i][0]-other[0], places[i][1]-other[1]
				weight, stretch := 1/(hops[i][j]*hops[i][j]), hops[i][j]/max(math.Sqrt(dx*dx+dy*dy), 1e-9)
				x += weight * (other[0] + stretch*dx)
				y += weight * (other[1] + stretch*dy)
				total += weight
			}
			places[i] = [2]float64{x / total, y / total}
		}
	}
	return places
}

// hops returns the hops between each two nodes, in either direction. Those with no path lie well apart.
func (m Map) hops() [][]float64 {
	neighbours := make([][]int, len(m.Names))
	for _, f := range m.Fibres {
		neighbours[f.From] = append(neighbours[f.From], f.To)
		neighbours[f.To] = append(neighbours[f.To], f.From)
	}
	apart := math.Sqrt(float64(len(m.Names))) + 0.01
	hops := make([][]float64, len(m.Names))
	for from := range hops {
		hops[from] = slices.Repeat([]float64{apart}, len(m.Names))
		hops[from][from] = 0
		for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
			for _, next := range neighbours[queue[0]] {
				if hops[from][next] == apart {
					hops[from][next] = hops[from][queue[0]] + 1
					queue = append(queue, next)
				}
			}
		}
	}
	return hops
}
