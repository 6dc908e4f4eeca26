package figure

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// A Unit is what an axis counts. The zero value is a plain number.
type Unit int

// The units.
const (
	Seconds Unit = iota + 1
	Bytes
	BitsPerSecond
)

// multiples lists each unit's names in steps of a thousand, with the size of the first.
var multiples = map[Unit]struct {
	first float64
	names []string
}{
	Seconds:       {1e-12, []string{"ps", "ns", "µs", "ms", "s"}},
	Bytes:         {1, []string{"B", "kB", "MB", "GB", "TB"}},
	BitsPerSecond: {1, []string{"b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s"}},
}

// titled returns the axis's label with the unit that suits a value, and the size of that unit.
func (a Axis) titled(typical float64) (label string, unit float64) {
	m, ok := multiples[a.Unit]
	if !ok {
		return a.Label, 1
	}
	i := 0
	for unit = m.first; i < len(m.names)-1 && typical >= 2000*unit; i++ {
		unit *= 1000
	}
	return a.Label + " (" + m.names[i] + ")", unit
}

// A scale is an axis with its range and its ticks. A log scale is a linear one of logarithms, since
// gonum's own panics at 0.
type scale struct {
	label    string
	log      bool
	rows     bool // of categories, from the top down
	mute     bool // its ticks give a grid, and are not drawn
	min, max float64
	ticks    []plot.Tick
}

// place returns where a value lies along the scale.
func (s scale) place(v float64) float64 {
	switch {
	case s.log:
		return math.Log10(v)
	case s.rows:
		return -v
	}
	return v
}

func (s scale) shows(v float64) bool { return s.min <= s.place(v) && s.place(v) <= s.max }

// padding is the share of a range that is added at each end, as room for a marker.
const padding = 0.035

func (s scale) padded() scale {
	room := padding * (s.max - s.min)
	s.min, s.max = s.min-room, s.max+room
	return s
}

// rows returns a scale of categories.
func rows(label string, names []string) scale {
	s := scale{label: label, rows: true, min: 0.5 - float64(len(names)), max: 0.5}
	for i, name := range abridge(names, width/3) {
		s.ticks = append(s.ticks, plot.Tick{Value: -float64(i), Label: fold(name, width/3)})
	}
	return s
}

// values returns the scale of Y. A linear one holds 0, so that lengths can be compared.
func (a Axis) values(low, high float64) scale {
	if a.Log {
		return a.logarithmic(low, high).padded()
	}
	return a.linear(min(low, 0), max(high, 0)).padded()
}

// positions returns the scale of X, given its distinct values in order.
func (a Axis) positions(xs []float64) scale {
	if len(xs) == 0 {
		xs = []float64{1}
	}
	low, high := xs[0], xs[len(xs)-1]
	if !a.Log {
		return a.linear(low, high).padded()
	}
	if a.Decades || len(xs) == 1 || len(xs) > 9 || high/low > 1e4 {
		return a.logarithmic(low, high).padded()
	}
	label, unit := a.titled(math.Sqrt(low * high))
	s := scale{label: label, log: true, min: math.Log10(low), max: math.Log10(high)}
	for _, x := range xs {
		s.ticks = append(s.ticks, plot.Tick{Value: math.Log10(x), Label: number(x / unit)})
	}
	return s.padded()
}

func (a Axis) linear(low, high float64) scale {
	if high-low <= 1e-7*math.Abs(high) {
		low, high = low-math.Abs(low)/2, cmp.Or(high+math.Abs(high)/2, 1)
	}
	label, unit := a.titled(max(high, -low))
	s := scale{label: label, min: low, max: high}
	step := round((high - low) / unit / 7)
	if step < 1e-3 || step > 1e4 || max(high, -low)/unit > 1e4*step {
		step = round((high - low) / unit / 4) // long labels need more room
	}
	if a.Whole {
		step = max(step, 1)
	}
	s.ticks = steps(low-padding*(high-low), high+padding*(high-low), step, unit)
	return s
}

// steps returns a tick at each multiple of a step, which is counted in a unit.
func steps(low, high, step, unit float64) (ticks []plot.Tick) {
	for n := math.Ceil(low / unit / step); n*step*unit <= high; n++ {
		ticks = append(ticks, plot.Tick{Value: n * step * unit, Label: number(n * step)})
	}
	return ticks
}

// round returns the least of 1, 2, 5, 10 and their like that is not under x.
func round(x float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(x)))
	for _, digit := range []float64{1, 2, 5} {
		if digit*decade >= x*(1-1e-9) {
			return digit * decade
		}
	}
	return 10 * decade
}

// logarithmic returns a scale that starts and ends on a tick. The fewer its decades, the more of
// the ticks between them have labels.
func (a Axis) logarithmic(low, high float64) scale {
	label, unit := a.titled(math.Sqrt(low) * math.Sqrt(high))
	from, to := math.Log10(low/unit), math.Log10(high/unit)
	if from == to {
		from, to = from-0.01, to+0.01
	}
	s := scale{label: label, log: true, min: math.Inf(-1), max: math.Inf(1)}
	decades := to - from
	every := int(math.Ceil(decades/9 + 1e-9))
	plain := (a.Unit != 0 || a.Whole) && from >= -3 && to <= 5 || from >= -2 && to <= 5 && decades < 1.5
	for power := int(math.Floor(from)) - 1; power <= int(to)+1; power++ {
		for digit := 1; digit <= 9 && (digit == 1 || decades < 9); digit++ {
			at := float64(power) + math.Log10(float64(digit))
			tick := plot.Tick{Value: at + math.Log10(unit)}
			named := digit == 1 && power%every == 0 ||
				(decades < 1.5 || plain && decades < 2.5) && (digit == 2 || digit == 5) ||
				decades < 0.5 && (digit == 3 || digit == 7)
			if named && plain {
				tick.Label = number(float64(digit) * math.Pow10(power))
			} else if named {
				tick.Label = scientific(strconv.Itoa(digit), power)
			}
			if end := named || decades >= 1.5; end && at <= from+1e-9 {
				s.min = tick.Value
			} else if end && at >= to-1e-9 {
				s.max = min(s.max, tick.Value)
			}
			s.ticks = append(s.ticks, tick)
		}
	}
	return s
}

// number writes a tick's value without the noise of floating point.
func number(v float64) string {
	if size := math.Abs(v); size != 0 && (size < 1e-4 || size >= 1e7) {
		power := int(math.Floor(math.Log10(size) + 1e-9))
		return scientific(number(v/math.Pow10(power)), power)
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.10g", v), 64)
	if rounded < 0 {
		return "−" + number(-rounded)
	}
	return strconv.FormatFloat(math.Abs(rounded), 'f', -1, 64)
}

// scientific writes a power of ten, for [raised] to draw.
func scientific(digits string, power int) string {
	switch {
	case power == 0:
		return digits
	case digits == "1":
		return "10" + raise + number(float64(power))
	}
	return digits + "×10" + raise + number(float64(power))
}
