package theory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"opsemu.example/opsemu/units"
)

// PathSpec is a series of hops whose delays are independent.
type PathSpec struct{ Hops []Hop }

// Hop is the distribution of the delay at one hop: a histogram, or samples with a share of 1 each.
type Hop struct{ Delays []Length }

// PathResult is the delay along a whole path.
type PathResult struct {
	Mean      units.Seconds
	P95       units.Seconds // of the convolved distribution
	P95Error  units.Seconds // the most by which rounding delays to a grid can have moved P95
	P95Approx units.Seconds // the sum of the hops' own, which may be too high or too low
}

const (
	pathTail = 0.05
	pathBins = 1 << 14
)

// ComposePath returns the mean and the 95th percentile of the delay over hops that may all differ.
func ComposePath(path PathSpec) (PathResult, error) {
	if len(path.Hops) == 0 {
		return PathResult{}, errors.New("theory: a path needs a hop or more")
	}
	var r PathResult
	hops := make([][]Length, len(path.Hops))
	for i, h := range path.Hops {
		if err := checkLengths(h.Delays); err != nil {
			return PathResult{}, fmt.Errorf("theory: hop %d: %w", i, err)
		}
		hops[i] = normalized(h.Delays)
		slices.SortFunc(hops[i], byTime)
		r.Mean += Service{Lengths: hops[i]}.mean()
		r.P95Approx += exceededBy(hops[i], pathTail).Seconds()
	}
	r.P95, r.P95Error = convolvedP95(hops)
	return r, nil
}

// exceededBy returns the least of the sorted delays that at most the given share lies above.
func exceededBy(delays []Length, share float64) units.Time {
	i := len(delays) - 1
	for above := delays[i].Share; i > 0 && above <= share+rounding; above += delays[i].Share {
		i--
	}
	return delays[i].Time
}

// convolvedP95 adds up the hops on a grid, each measured from its least delay.
func convolvedP95(hops [][]Length) (p95, errorBound units.Seconds) {
	step, exact := pathGrid(hops)
	bins := pathBins + len(hops) + 1 // each hop may round up
	sum := []float64{1}
	for _, h := range hops {
		binned := make([]float64, bins)
		for _, d := range h {
			if bin := math.Round(float64(d.Time-h[0].Time) / step); bin < float64(bins) {
				binned[int(bin)] += d.Share
			}
		}
		sum = convolve(context.Background(), sum, trimmed(binned))
		sum = sum[:min(len(sum), bins)]
		p95 += h[0].Time.Seconds()
	}
	bin := 0
	for below := sum[0]; below < 1-pathTail-rounding && bin+1 < len(sum); below += sum[bin] {
		bin++
	}
	width := units.Seconds(step / float64(units.Second))
	if !exact {
		errorBound = width * units.Seconds(len(hops)) / 2
	}
	return p95 + units.Seconds(bin)*width, errorBound
}

// pathGrid returns a step, in picoseconds, whose bins reach the path's percentile, and whether every
// delay lies on the grid. By the union bound the far tails need no bins.
func pathGrid(hops [][]Length) (step float64, exact bool) {
	var span float64
	var divisor units.Time
	for _, h := range hops {
		span += float64(exceededBy(h, pathTail/float64(len(hops))) - h[0].Time)
		for _, d := range h {
			for rest := d.Time - h[0].Time; rest != 0; {
				divisor, rest = rest, divisor%rest
			}
		}
	}
	finest := float64(max(divisor, 1))
	return max(finest, span/pathBins), span/pathBins <= finest
}
