package workload

import (
	"math"
	"regexp"
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/table"
)

const maxPoints = 1 << 22

var thousands = regexp.MustCompile(`^[0-9]{3}$`)

var flowSizesLayout = table.Layout{
	Columns: []table.Column{
		column(table.Size, sizeNames, "packets pkts flowlength x"),
		column(table.Share, "cdf probability prob p fraction percent percentage percentile quantile % cumulative cum "+
			"cumulativeprobability cumprob cumulativefraction cumulativepercent y"),
	},
	Orders:  map[int][]int{2: {0, 1}, 3: {0, 2}}, // pFabric's files have an unused middle column
	Usage:   "size cdf",
	Lenient: true,
}

// FlowSizes is a distribution of flow sizes, given by points of its CDF. Sizes are in bytes,
// or in packets if the file's are.
//
// Between two points, sizes are spread evenly; or, with step, all have the larger size.
// A first point above probability 0, or a repeated size, is a point mass.
type FlowSizes struct {
	points    []point
	inPackets bool
	stated    float64 // the mean; 0 if the file gives none
	path      string
	unused    fault.Warnings
}

type point struct{ size, cdf float64 }

// ReadFlowSizes reads rows of a size and its cumulative probability, as a fraction or in percent.
// A line that holds only the mean may come first.
func ReadFlowSizes(path string) (FlowSizes, error) {
	r, err := table.Open(path)
	if err != nil {
		return FlowSizes{}, err
	}
	defer r.Close()
	mean, meanLine := r.LoneNumber()
	fields, err := r.Select(flowSizesLayout)
	if err != nil {
		return FlowSizes{}, err
	}
	f := FlowSizes{points: readPoints(r, fields[0], fields[1]), inPackets: fields[0].InPackets(), stated: mean,
		path: path, unused: r.Warnings()}
	// A first row that lost a cell must not pass for the mean.
	if r.Err() == nil && meanLine != 0 && (mean < f.Mean(false)/2 || mean > 2*f.Mean(true)) {
		r.FailAt(meanLine, "%g stands alone, and is not the mean size, %.6g; give it a probability, or put # before it",
			mean, f.Mean(false))
	}
	if err := r.Err(); err != nil {
		return FlowSizes{}, err
	}
	return f, nil
}

func readPoints(r *table.Reader, size, cdf table.Field) (points []point) {
	var last point
	var lastLine int
	for r.Next() {
		p := point{r.Float(size), r.Float(cdf)}
		switch {
		case points == nil && r.HeaderLine() == 0 && r.Width() == 3 && len(r.Text(size)) <= 3 &&
			thousands.Match(r.Text(table.Field{Index: 1})):
			r.Fail("the first two numbers may be one size with its thousands set apart; write it in one piece, " +
				"or name three columns in a header")
		case p.size < 0 || p.cdf < 0:
			r.Fail("the row has a negative number; write a size and its cumulative probability")
		case p.size > float64(flowList.maxSize):
			r.Fail("the size %g is past the limit of %s", p.size, flowList.limit)
		case p.size < last.size:
			r.Fail("the size falls from %g to %g; sort the rows by size", last.size, p.size)
		case p.cdf < last.cdf:
			r.Fail("the probability falls from %g to %g; give cumulative probabilities, in the last column", last.cdf,
				p.cdf)
		case len(points) == maxPoints:
			r.Fail("the file is past the limit of %d points; keep fewer", maxPoints)
		}
		points, last, lastLine = append(points, p), p, r.Line()
	}
	// Published tables are rounded, and some stop just short of 1.
	const slack = 1.001e-3
	if math.Abs(last.cdf-1) > slack && math.Abs(last.cdf/100-1) > slack {
		r.FailAt(lastLine, "the probabilities end at %g; write rows of size and cumulative probability, up to 1 or 100, "+
			`or put the header "cdf size" above columns in that order`, last.cdf)
	}
	for i := range points {
		points[i].cdf /= last.cdf
	}
	if !((FlowSizes{points: points}).Mean(false) > 0) {
		r.FailAt(lastLine, "every flow has size 0; write rows of size and cumulative probability")
	}
	return points
}

// InPackets reports whether the file's header says that its sizes count packets.
func (f FlowSizes) InPackets() bool { return f.inPackets }

// misses returns by what share a reading's mean differs from the stated one.
func (f FlowSizes) misses(step bool) float64 { return math.Abs(f.Mean(step)/f.stated - 1) }

// Steps reports whether the mean that the file states is that of steps, rather than of straight lines.
func (f FlowSizes) Steps() bool {
	return f.stated > 0 && f.misses(true) < min(f.misses(false), meanSlack)
}

// meanSlack allows for a stated mean that is rounded.
const meanSlack = 0.02

// Warnings says what is doubtful about a reading of the file.
func (f FlowSizes) Warnings(step, inPackets bool) fault.Warnings {
	warnings := slices.Clone(f.unused)
	if f.stated > 0 && f.misses(step) > meanSlack {
		warnings.Add("stated-mean", "traffic.interpolation", "%s states a mean of %.6g, "+
			"and its points give %.6g with traffic.interpolation linear and %.6g with step. The load is kept, "+
			"with the mean of the points", f.path, f.stated, f.Mean(false), f.Mean(true))
	}
	if smallestFrame := 64.0; !inPackets && f.Quantile(0.1, true) < smallestFrame {
		warnings.Add("small-sizes", "traffic.file_unit", "%s: many of its sizes are small for bytes", f.path).
			Advise("if they count packets, set traffic.file_unit: packets")
	}
	return warnings
}

// Mean returns the mean size.
func (f FlowSizes) Mean(step bool) float64 {
	var mean float64
	for i, p := range f.points {
		below := f.below(i, step)
		mean += (p.cdf - below.cdf) * (below.size + p.size) / 2
	}
	return mean
}

// Max returns the largest size that can occur.
func (f FlowSizes) Max() float64 { return f.Quantile(1, true) }

// Quantile returns the size that a share u of the flows do not exceed. A uniform u draws a size.
// It is 0 where the file's sizes start at 0.
func (f FlowSizes) Quantile(u float64, step bool) float64 {
	i := sort.Search(len(f.points)-1, func(i int) bool { return f.points[i].cdf >= u && f.points[i].cdf > 0 })
	below, p := f.below(i, step), f.points[i]
	return below.size + (p.size-below.size)*(u-below.cdf)/(p.cdf-below.cdf)
}

// below returns the start of the segment that ends at point i.
func (f FlowSizes) below(i int, step bool) point {
	switch {
	case i == 0:
		return point{f.points[0].size, 0}
	case step:
		return point{f.points[i].size, f.points[i-1].cdf}
	}
	return f.points[i-1]
}
