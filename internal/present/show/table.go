package show

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/result"
)

// Result writes a result as the terminal shows it.
func Result(w io.Writer, r *opsemu.Result) error {
	var page strings.Builder
	if Enforcement(r) != "" {
		page.WriteString(Text(cmp.Or(r.Design.Name, "The design")) + AsChanged + "\n")
	} else if r.Design.Name != "" {
		page.WriteString(Text(r.Design.Name) + "\n")
	}
	headline := Headline(r.Design)
	if r.Packets != nil {
		headline += "; " + Plural(r.Packets.Offered, "packet")
	}
	page.WriteString(Wrap("", headline))
	sections := []string{
		metrics(r), quantiles(r), gridOf(Classes(r)), gridOf(FlowSizes(r.FlowSizes)), hops(r),
		facts(r) + audit(r), Warnings(r.Warnings),
	}
	for _, section := range sections {
		if section != "" {
			page.WriteString("\n" + section)
		}
	}
	_, err := io.WriteString(w, page.String())
	return err
}

// AsChanged follows the title of a design that --enforce changed.
const AsChanged = ", as changed by --enforce"

// Enforcement says how --enforce changed a result's design, or is empty if it did not.
func Enforcement(r *opsemu.Result) string {
	for _, w := range r.WarningDetails {
		if w.Kind == fault.Enforced {
			return w.Text
		}
	}
	return ""
}

// Grid lines up rows of cells.
func Grid(rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	w.Flush()
	return text.String()
}

// Warnings lists them as footnotes.
func Warnings(warnings []string) (text string) {
	for i, warning := range warnings {
		text += Wrap(fmt.Sprintf("[%d] ", i+1), warning)
	}
	return text
}

// Shown returns the quantities that tell something of r, most telling first. It leaves out those
// that are zero by design, or that only repeat another.
func Shown(r *opsemu.Result) []opsemu.Quantity {
	best := func(q opsemu.Quantity) float64 {
		m := r.Metrics[q]
		return *cmp.Or(m.Measured, m.Exact, m.Approx, new(-1.0))
	}
	order := opsemu.Quantities()
	slices.SortStableFunc(order, func(a, b opsemu.Quantity) int { return a.Definition().Place - b.Definition().Place })
	for _, g := range Derived(r) {
		order = append(order, g.Quantity)
	}
	return slices.DeleteFunc(order, func(q opsemu.Quantity) bool {
		switch shown := q.Definition().Shown; {
		case shown == result.Always || q.IsDerived():
			return false
		case q == opsemu.ByteLoss && segments(r):
			return false
		case q == opsemu.ByteLoss:
			return best(q) <= 0 || math.Abs(best(q)-best(opsemu.Loss)) <= 0.05*best(q)
		case shown == result.IfNotLoss:
			return best(q) < 0 || best(q) == best(opsemu.Loss)
		case q == opsemu.CompletionTime:
			return best(q) < 0 || !hasFlows(r)
		case q == opsemu.FCT, q == opsemu.Slowdown: // incomplete flows leave them no mean
			return best(q) <= 0 && r.Flows == nil
		case q == opsemu.LatEndToEnd:
			return best(q) < 0 || best(opsemu.LatAccess) == 0
		case q == opsemu.GuardViolation:
			return best(q) <= 0 && r.Design.Link.Jitter == 0
		}
		return best(q) <= 0
	})
}

func metrics(r *opsemu.Result) string {
	rows := [][]string{{"", "", "measured (" + Confidence(r) + ")", "exact", "approximation"}}
	for _, q := range Shown(r) {
		m := r.Metrics[q]
		rows = append(rows, []string{string(q), q.Definition().Meaning, Measured(q, m), Value(q, m.Exact), Approximated(q, m)})
	}
	for i := 0; r.Packets == nil && i < len(rows); i++ {
		rows[i] = slices.Delete(rows[i], 2, 3)
	}
	return Grid(rows)
}

func quantiles(r *opsemu.Result) string {
	rows := [][]string{{"", "p50", "p95", "p99", "p99.9", "max"}}
	shown := Shown(r)
	for _, q := range []opsemu.Quantity{opsemu.LatQ, opsemu.LatTotal, opsemu.LatEndToEnd, opsemu.FCT} {
		if v, ok := r.Quantiles[q]; ok && slices.Contains(shown, q) {
			rows = append(rows, append([]string{string(q)}, Quantiles(v)...))
		}
	}
	return gridOf(rows)
}

func hops(r *opsemu.Result) string {
	if len(r.Hops) == 0 {
		return ""
	}
	rows := [][]string{{"", "loss", "lat_q", "p95"}}
	for i, hop := range r.Hops {
		row := []string{fmt.Sprint("hop ", i+1), Ratio(Share(hop.Dropped, hop.Offered)), "-", "-"}
		if hop.LatQ != nil {
			row[2], row[3] = hop.LatQ.String(), hop.Quantiles.P95.String()
		}
		rows = append(rows, row)
	}
	if len(rows) > 9 { // the JSON has them all
		rows = slices.Replace(rows, 5, len(rows)-2, []string{"...", "", "", ""})
	}
	return Grid(rows)
}

// Confidence qualifies the measured figures, in the head of their column.
func Confidence(r *opsemu.Result) string {
	if r.Packets != nil && !r.Window.Settled {
		return "NOT SETTLED"
	}
	return "95%"
}

// gridOf is Grid for a table that may have only its head, and is then left out.
func gridOf(rows [][]string) string {
	if len(rows) < 2 {
		return ""
	}
	return Grid(rows)
}
