package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// nameNodes writes each node's name where it is clearest of the lines, the nodes, what is taken and the
// names before it. Where no place is clear, white behind the name keeps it readable.
func nameNodes(c draw.Canvas, names []string, nodes []vg.Point, lines [][]vg.Point, taken []vg.Rectangle) {
	for _, node := range nodes {
		taken = append(taken, around(node, 2.5))
	}
	for i, node := range nodes {
		if names[i] == "" {
			continue
		}
		name := fit(names[i], width/5)
		place := clearest(c, node, vg.Point{X: lettering.Width(name), Y: fontSize}, lines, taken)
		taken = append(taken, place)
		if crossings(place, lines) > 0 {
			c.FillPolygon(color.NRGBA{0xff, 0xff, 0xff, 0xd8}, box(place.Min, place.Max))
		}
		c.FillText(lettering, place.Min, name)
	}
}

// clearest tries places all around a node, the nearest first, for a box of some size.
func clearest(c draw.Canvas, node, size vg.Point, lines [][]vg.Point, taken []vg.Rectangle) (best vg.Rectangle) {
	const directions = 16
	least := math.Inf(1)
	for _, gap := range []vg.Length{4, 8, 13} {
		for i := range directions {
			sin, cos := math.Sincos(2 * math.Pi * (0.125 + float64(i)/directions))
			outwards := vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}
			// The box touches the circle of the gap with its nearest side or corner.
			shift := vg.Point{X: size.X * min(max(1.5*outwards.X, -1), 1), Y: size.Y * min(max(1.5*outwards.Y, -1), 1)}
			centre := node.Add(outwards.Scale(gap)).Add(shift.Scale(0.5))
			place := vg.Rectangle{Min: centre.Sub(size.Scale(0.5)), Max: centre.Add(size.Scale(0.5))}
			cost := float64(gap)/20 + float64(crossings(place, lines))
			if !c.Contains(place.Min) || !c.Contains(place.Max) {
				cost += 1e6
			}
			for _, other := range taken {
				if overlap(place, other) {
					cost += 100
				}
			}
			if cost < least {
				best, least = place, cost
			}
		}
	}
	return best
}

// crossings counts the lines that pass through a box, or just beside it.
func crossings(place vg.Rectangle, lines [][]vg.Point) int {
	room := vg.Point{X: 1, Y: 1}
	clip := draw.Canvas{Rectangle: vg.Rectangle{Min: place.Min.Sub(room), Max: place.Max.Add(room)}}
	return len(clip.ClipLinesXY(lines...))
}

func overlap(a, b vg.Rectangle) bool {
	return a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y
}

// around returns the square that holds a circle.
func around(centre vg.Point, radius vg.Length) vg.Rectangle {
	corner := vg.Point{X: radius, Y: radius}
	return vg.Rectangle{Min: centre.Sub(corner), Max: centre.Add(corner)}
}
