package traffic

import (
	"fmt"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
)

// pattern returns who sends how much to whom. No input may have a load above most, for the
// reason given.
func (c *Config) pattern(f wire.Fabric, files demand.Files, most float64, reason string) (demand.Pattern, error) {
	pattern := make(demand.Pattern, f.Inputs)
	load := float64(c.Load)
	for i := range pattern {
		switch next := (i + 1) % f.Outputs; c.Destinations {
		case Uniform:
			pattern[i] = demand.Spread(load, 0, f.Outputs, c.skip(i))
		case Hotspot:
			pattern[i] = demand.Hotspot(load, float64(*c.HotShare), f.Outputs, c.skip(i))
		case Permutation:
			pattern[i] = demand.Spread(load, next, next+1, c.skip(i))
		}
	}
	if c.Destinations == Matrix {
		if err := c.fillFromMatrix(pattern, f, files); err != nil {
			return nil, err
		}
	}
	for i := range pattern {
		row := &pattern[i]
		switch {
		case row.Load <= most*(1+1e-9): // a row of decimals that add up to 1 may miss it by rounding
			row.Load = min(row.Load, most)
		case c.Destinations != Matrix:
			return nil, fault.Key("traffic.load", "%v is too high, because %s", c.Load, reason).
				Advise("write %.4g or less", roundDown(most))
		case c.Load > 0:
			return nil, fault.Key("traffic.load", "%s then gives input %d a load of %.4g, but %s",
				c.matrixKey(), i, row.Load, reason).Advise("write %.4g or less", roundDown(load*most/peak(pattern)))
		default:
			return nil, fault.Key(c.matrixKey(), "input %d has a load of %.4g, but %s", i, row.Load, reason).Advise("lower its row, or set traffic.load to scale the matrix")
		}
	}
	return pattern, nil
}

// roundDown keeps advice valid once it is printed to four digits.
func roundDown(x float64) float64 {
	scale := math.Pow(10, 3-math.Floor(math.Log10(x)))
	return math.Floor(x*scale) / scale
}

func peak(pattern demand.Pattern) (load float64) {
	for i := range pattern {
		load = max(load, pattern[i].Load)
	}
	return load
}

// skip returns the output that an input must not send to, or -1.
func (c *Config) skip(input int) int {
	if c.SkipSelf {
		return input
	}
	return -1
}

func (c *Config) matrixKey() string {
	if c.MatrixFile != "" {
		return "traffic.matrix_file"
	}
	return "traffic.matrix"
}

func (c *Config) fillFromMatrix(pattern demand.Pattern, f wire.Fabric, files demand.Files) error {
	entries, err := c.matrixEntries(f, files)
	if err != nil {
		return err
	}
	for len(entries) > 0 {
		input := entries[0].Input
		var load float64
		var outputs []uint16
		var weights []float64
		for ; len(entries) > 0 && entries[0].Input == input; entries = entries[1:] {
			if e := entries[0]; e.Output != c.skip(input) { // the diagonal stays at home
				load += e.Weight
				outputs, weights = append(outputs, uint16(e.Output)), append(weights, e.Weight)
			}
		}
		pattern[input] = demand.Weighted(load, slices.Clip(outputs), weights)
	}
	total := pattern.Total()
	if total == 0 || math.IsInf(total, 0) {
		return fault.Key(c.matrixKey(), "the entries that cross the switch add up to %v", total).
			Advise("give some input a load for another port")
	}
	for i := range pattern {
		if c.Load > 0 {
			pattern[i].Load = pattern[i].Load / total * float64(c.Load) * float64(f.Inputs)
		} else if c.share > 0 {
			pattern[i].Load *= c.share
		}
	}
	return nil
}

// matrixEntries returns the entries above 0, in order of input and output.
func (c *Config) matrixEntries(f wire.Fabric, files demand.Files) (entries []demand.Entry, err error) {
	if c.MatrixFile != "" {
		return files.Matrix, nil
	}
	if len(c.Matrix) != f.Inputs {
		return nil, fault.Key("traffic.matrix", "it has %d rows, but switch.inputs is %d", len(c.Matrix), f.Inputs).
			Advise("write a row per input")
	}
	for input, row := range c.Matrix {
		if len(row) != f.Outputs {
			return nil, fault.Key(fmt.Sprintf("traffic.matrix[%d]", input), "it has %d entries for %d outputs",
				len(row), f.Outputs).Advise("write one per output, with a point for decimals")
		}
		for output, weight := range row {
			if weight > 0 {
				entries = append(entries, demand.Entry{Input: input, Output: output, Weight: float64(weight)})
			}
		}
	}
	return entries, nil
}
