package compare

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/report"
	"opsemu.example/opsemu/internal/present/show"
)

// answer says how a design stands beside the first.
func (c *Comparison) answer(design int) string {
	var clauses []string
	for _, g := range c.leading() {
		if g.Quantity == opsemu.Goodput && c.bothComplete(design) {
			continue // over one time, two jobs that complete have the same goodput however long each takes
		}
		clauses = append(clauses, c.clause(design, g))
	}
	text := fmt.Sprintf("Beside %s, %s has %s.", c.Names[0], c.Names[design], show.List(clauses))
	loss, _ := c.Difference(design, show.Gauge{Quantity: opsemu.Loss})
	delay, _ := c.Difference(design, show.Gauge{Quantity: opsemu.LatEndToEnd})
	if loss.Verdict == Higher && delay.Verdict == Lower || loss.Verdict == Lower && delay.Verdict == Higher {
		text += " Delays count only delivered packets, which favours the design that drops more."
	}
	if !c.Results[0].Window.Settled || !c.Results[design].Window.Settled {
		text += " A run has not settled, so these figures may be far off."
	}
	return text
}

// bothComplete reports whether a design and the first both deliver a whole job, and nothing else.
func (c *Comparison) bothComplete(design int) bool {
	job := show.Gauge{Quantity: opsemu.CompletionTime}
	_, timed := c.Difference(design, job)
	goodput, _ := c.Difference(design, show.Gauge{Quantity: opsemu.Goodput})
	return timed && goodput.Verdict == Same && slices.Contains(c.leading(), job)
}

func (c *Comparison) clause(design int, g show.Gauge) string {
	d, ok := c.Difference(design, g)
	if !ok {
		return "no " + g.String() + " to compare"
	}
	value := func(r *opsemu.Result) string {
		m := g.Of(r)
		if *m.Measured == 0 && m.CI95 != nil && m.CI95[1] > 0 {
			return "none seen"
		}
		return show.Value(g.Quantity, m.Measured)
	}
	results := c.compared()
	own, first := value(results[design]), value(results[0])
	switch {
	case d.Verdict == Same:
		return "the same " + g.String()
	case d.Verdict == WithinNoise && own == first:
		return fmt.Sprintf("a %s that is the same within noise", g)
	case d.Verdict == WithinNoise:
		return fmt.Sprintf("a %s that this run cannot tell apart (%s against %s)", g, own, first)
	case own == first: // the difference lies beyond the digits that are shown
		return fmt.Sprintf("a slightly %s %s (by %s, in %s)",
			d.Verdict, g, show.Value(g.Quantity, new(math.Abs(d.Value))), first)
	}
	return fmt.Sprintf("a %s %s (%s against %s)", d.Verdict, g, own, first)
}

// breaches says which contracts each design does not meet.
func (c *Comparison) breaches() (sentences []string) {
	for i, r := range c.Results {
		sentences = append(sentences, show.Breaches(c.Names[i], r)...)
	}
	return sentences
}

// String gives the difference with its sign and the reach of its interval: -1.20e-2 ± 3.10e-4.
func (d Difference) String() string {
	if d.Verdict == Same {
		return string(Same)
	}
	text := show.Value(d.gauge.Quantity, &d.Value)
	if d.Value > 0 {
		text = "+" + text
	}
	if d.CI95 != nil && d.CI95[0] < d.CI95[1] {
		text += " ± " + show.Value(d.gauge.Quantity, new(max(d.CI95[1]-d.Value, d.Value-d.CI95[0])))
	}
	return text
}

// shown returns the gauges that tell something of any design, the leading ones first.
func (c *Comparison) shown() []show.Gauge {
	shown := c.leading()
	for _, q := range opsemu.Quantities() {
		g := show.Gauge{Quantity: q}
		tells := func(r *opsemu.Result) bool { return slices.Contains(show.Shown(r), q) }
		if !slices.Contains(shown, g) && slices.ContainsFunc(c.Results, tells) {
			shown = append(shown, g)
		}
	}
	return shown
}

// notes returns the comparison's warnings and then the results', each under its design's name
// unless all have it.
func (c *Comparison) notes() []string {
	notes := slices.Clone(c.Warnings)
	for i, r := range c.Results {
		for _, warning := range r.Warnings {
			lacks := func(r *opsemu.Result) bool { return !slices.Contains(r.Warnings, warning) }
			if slices.ContainsFunc(c.Results, lacks) {
				notes = append(notes, c.Names[i]+": "+warning)
			} else if i == 0 {
				notes = append(notes, warning)
			}
		}
	}
	return notes
}

// rows words each quantity in the first design and in another.
func (c *Comparison) rows(design int) (rows []report.Row) {
	results := c.compared()
	for _, g := range c.shown() {
		row := report.Row{
			Gauge:      g,
			First:      show.Measured(g.Quantity, g.Of(results[0])),
			Other:      show.Measured(g.Quantity, g.Of(results[design])),
			Difference: "-",
		}
		if d, ok := c.Difference(design, g); ok {
			row.Difference = d.String()
			if d.Verdict == WithinNoise {
				row.Doubt = string(WithinNoise)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Table writes a comparison as the terminal shows it.
func Table(w io.Writer, c *Comparison) error {
	var page strings.Builder
	first := c.Results[0]
	for i, r := range c.Results {
		page.WriteString(show.Wrap(show.Text(c.Names[i])+": ", show.Switch(r.Design)))
	}
	offered := show.Plural(first.Packets.Offered, "packet")
	page.WriteString(show.Wrap("arrivals: ", show.Traffic(first.Design)+"; "+offered))
	for design := 1; design < len(c.Results); design++ {
		page.WriteString("\n" + show.Wrap("", c.answer(design)) + "\n" + c.grid(design))
	}
	if remarks := append(c.breaches(), c.notes()...); len(remarks) > 0 {
		page.WriteString("\n" + show.Warnings(remarks))
	}
	_, err := io.WriteString(w, page.String())
	return err
}

func (c *Comparison) grid(design int) string {
	rows := [][]string{{"", show.Text(c.Names[0]), show.Text(c.Names[design]), "paired difference (95%)"}}
	for _, row := range c.rows(design) {
		if row.Doubt != "" {
			row.Difference += ", " + row.Doubt
		}
		rows = append(rows, []string{row.Gauge.String(), row.First, row.Other, row.Difference})
	}
	for _, q := range []opsemu.Quantity{opsemu.LatEndToEnd, opsemu.FCT} {
		a, inFirst := c.Results[0].Quantiles[q]
		if b, ok := c.Results[design].Quantiles[q]; ok && inFirst {
			rows = append(rows,
				[]string{string(q) + "_p50", a.P50.String(), b.P50.String(), "-"},
				[]string{string(q) + "_p99", a.P99.String(), b.P99.String(), "-"})
		}
	}
	return show.Grid(rows)
}
