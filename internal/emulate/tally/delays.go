package tally

import (
	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/units"
)

// Delays are the histograms of a class's delays.
type Delays struct {
	// Total and EndToEnd leave out Rules.Offset, so that a long fibre blurs nothing.
	Wait, Total, Access, EndToEnd stats.Histogram
	Completion                    stats.Histogram // of flows

	// Packets with no access delay need fewer than four histograms until Close: those of the usual
	// size need only their wait, and the others their wait and their total.
	usual, prompt stats.Histogram
}

func (d *Delays) histograms() [7]*stats.Histogram {
	return [...]*stats.Histogram{&d.Wait, &d.Total, &d.Access, &d.EndToEnd, &d.Completion, &d.usual, &d.prompt}
}

func (d *Delays) merge(other *Delays) {
	for i, h := range other.histograms() {
		d.histograms()[i].Merge(h, 0)
	}
}

// Close completes the histograms. Nothing may be added afterwards.
func (d *Delays) Close(r *Rules) {
	sending := r.Send(r.UsualSize)
	d.Wait.Merge(&d.usual, 0)
	d.Total.Merge(&d.usual, sending)
	d.EndToEnd.Merge(&d.usual, sending)
	d.Total.Merge(&d.prompt, 0)
	d.EndToEnd.Merge(&d.prompt, 0)
	d.Access.AddMany(0, d.usual.Count()+d.prompt.Count())
}

// Shares are those of the quantiles that a result has.
var Shares = [...]float64{0.5, 0.95, 0.99, 0.999}

// A Section holds the quantiles of one replication, a time for each of [Shares]. A delay that no
// packet had is nil. The spread between sections gives the interval of a whole run's quantile.
type Section struct{ Wait, Total, Access, EndToEnd, Completion []units.Time }

// Cut returns the sections of what the totals of each class have gained since they were last cut:
// that of all classes, and that of each.
func Cut(r *Rules, totals []*Totals) (all Section, classes []Section) {
	var together Delays
	for _, t := range totals {
		t.earlier.merge(&t.Delays)
		if len(totals) > 1 {
			together.merge(&t.Delays)
		}
		classes = append(classes, t.Delays.section(r))
		for _, h := range t.histograms() {
			h.Clear()
		}
	}
	if len(totals) == 1 {
		return classes[0], classes
	}
	return together.section(r), classes
}

func (d *Delays) section(r *Rules) Section {
	d.Close(r)
	read := func(h *stats.Histogram) []units.Time { return h.Quantiles(Shares[:]) }
	return Section{read(&d.Wait), read(&d.Total), read(&d.Access), read(&d.EndToEnd), read(&d.Completion)}
}
