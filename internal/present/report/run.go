package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/manifest"
)

// A RunPage is one run and what came of it.
type RunPage struct {
	Source
	Result *opsemu.Result
	// Amended is the result that --enforce mended to get this one, or nil.
	Amended *opsemu.Result
	Cards   []manifest.Card
}

// Run returns the report.html of a run. For its timeline it runs the start of the design again.
func Run(ctx context.Context, p RunPage) ([]byte, error) {
	r := p.Result
	output := timeline(ctx, r)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	recipe, err := newRecipe(p.Source, []opsemu.Design{cmp.Or(p.Amended, r).Design})
	if err != nil {
		return nil, err
	}
	recipe.Seed = &r.Design.Seed
	answer := sentences(driftInWords(r), jobInWords(r), lossInWords(r), momentInWords(r), classesInWords(r),
		splittingInWords(r.Splitting), delayInWords(r), modelsInWords(r))
	about := []string{show.Headline(r.Design)}
	if r.Design.Conditions != "" {
		about = append(about, "Conditions: "+r.Design.Conditions)
	}
	title := cmp.Or(r.Design.Name, show.Switch(r.Design))
	answer = withContracts(answer, r, p.Cards)
	if change := show.Enforcement(r); change != "" {
		title += show.AsChanged
		answer = slices.Insert(answer, 0, change)
	}
	return page{
		Kind: "run", Title: title, About: about, Answer: answer,
		Sections: []section{
			{Heading: "Warnings", Notes: r.Warnings},
			course(r), conversations(r), figures(r), contracts(r),
			{Heading: "What would mend it", Cards: p.Cards},
			jobs(r), classes(r), flows(r), topology(r), delays(r), ports(r), hops(r), output, bounds(r),
		},
		Recipe: recipe,
	}.html()
}

// sentences leaves out the empty ones.
func sentences(all ...string) (kept []string) {
	for _, sentence := range all {
		if sentence != "" {
			kept = append(kept, sentence)
		}
	}
	return kept
}

// item is what a design's traffic is made of.
func item(d opsemu.Design) string {
	if d.Traffic.Traits().Calls {
		return "call"
	}
	return "packet"
}

func driftInWords(r *opsemu.Result) string {
	if r.Window.Settled {
		return ""
	}
	return "This run has not settled: its figures were still drifting, and may be far off. The warnings say more."
}

func jobInWords(r *opsemu.Result) string {
	if !slices.Contains(show.Shown(r), opsemu.CompletionTime) || r.Metrics[opsemu.CompletionTime].Measured == nil {
		return ""
	}
	return "The job takes " + show.Measured(opsemu.CompletionTime,
		r.Metrics[opsemu.CompletionTime]) + ", from its start to its last bit."
}

func classesInWords(r *opsemu.Result) string {
	var losses []string
	for _, class := range r.Classes {
		losses = append(losses, show.Measured(opsemu.Loss, class.Metrics[opsemu.Loss])+" for "+class.Name)
	}
	if len(losses) < 2 || r.Packets.Dropped == 0 && r.Splitting == nil {
		return ""
	}
	return "The loss is " + show.List(losses) + "."
}

func lossInWords(r *opsemu.Result) string {
	m, noun := r.Metrics[opsemu.Loss], item(r.Design)
	switch {
	case m.Measured == nil:
		return "No loss was measured."
	case unseen(m):
		where := "in " + show.Plural(r.Packets.Offered, noun)
		if r.Design.Run.Method == opsemu.Rare {
			where = "even by splitting"
		}
		text := fmt.Sprintf("No loss was seen %s, so the loss is below %s with 95%% confidence.",
			where, show.Ratio(m.CI95[1]))
		if m.Exact != nil {
			text += " The exact model puts it at " + show.Ratio(*m.Exact) + "."
		}
		return text
	case *m.Measured == 0:
		return fmt.Sprintf("No %s was lost, of %s offered.", noun, show.Count(r.Packets.Offered))
	}
	text := fmt.Sprintf("This design loses about 1 %s in %s, a loss of %s",
		noun, show.Amount(1 / *m.Measured + 0.5), show.Ratio(*m.Measured))
	value := show.Ratio
	if *m.Measured >= 0.01 {
		value = func(share float64) string { return show.Ratio(100*share) + "%" }
		text = fmt.Sprintf("This design loses %s of its %ss", value(*m.Measured), noun)
	}
	if m.CI95 != nil {
		text += fmt.Sprintf(" (95%% interval: %s to %s)", value(m.CI95[0]), value(m.CI95[1]))
	}
	return text + "."
}

func splittingInWords(s *opsemu.Splitting) string {
	if s == nil || s.Packets == 0 {
		return ""
	}
	text := "The rare method measured the loss by splitting, with the work of " + show.Plural(s.Packets, "packet") + "."
	if s.PlainPackets != nil {
		text += " Plain emulation would need at least " + show.Amount(*s.PlainPackets) + "."
	}
	return text + " All counts, and the delays, come from unsplit packets."
}

func delayInWords(r *opsemu.Result) string {
	wait, whole := r.Metrics[opsemu.LatQ].Measured, r.Metrics[opsemu.LatEndToEnd].Measured
	var text string
	switch {
	case r.Design.Traffic.Traits().Calls || r.Packets.Delivered == 0:
		return ""
	case wait == nil:
		return "The delay has no steady value, because a queue grows without end. The warnings say which."
	case *wait == 0:
		text = "No delivered packet waits in the switch."
	default:
		text = fmt.Sprintf("A delivered packet waits %s in the switch on average, and 99%% wait at most %v.",
			show.Value(opsemu.LatQ, wait), r.Quantiles[opsemu.LatQ].P99)
	}
	if whole != nil {
		text += " From end to end, the mean delay is " + show.Value(opsemu.LatEndToEnd, whole) + "."
	}
	if fct, ok := r.Quantiles[opsemu.FCT]; ok {
		text += " " + completionInWords(fct, r.Flows)
	}
	return text
}

func completionInWords(fct opsemu.Quantiles, flows *opsemu.Flows) string {
	if !fct.P99.IsEndless() {
		return fmt.Sprintf("Half of the flows take at most %v, and 99%% at most %v.", fct.P50, fct.P99)
	}
	incomplete := show.Percent(float64(flows.Incomplete) / float64(flows.Started))
	if fct.P50.IsEndless() {
		return "Of the flows, " + incomplete + " never complete."
	}
	return fmt.Sprintf("Half of the flows take at most %v, and %s never complete.", fct.P50, incomplete)
}

func modelsInWords(r *opsemu.Result) string {
	text := "The exact answer: " + show.Exact(r)
	var gaps []string
	for _, q := range []opsemu.Quantity{opsemu.Loss, opsemu.LatQ} {
		if m := r.Metrics[q]; m.Approx != nil && show.Gap(*m.Approx, best(m)) != "" {
			gaps = append(gaps, string(q)+" as "+show.Approximated(q, m))
		}
	}
	if gaps != nil {
		text += " The usual approximation gives " + show.List(gaps) + "."
	}
	return text
}

// named is the first cell of a quantity's row.
func named(q opsemu.Quantity) cell {
	return cell{Text: string(q), Remark: q.Definition().Meaning, Label: true}
}

func figures(r *opsemu.Result) section {
	s := section{Heading: "Measured and modelled"}
	t := table{head("Figure", "Measured ("+show.Confidence(r)+")", "Exact", "Approximation")}
	for _, q := range show.Shown(r) {
		m := r.Metrics[q]
		t = append(t, []cell{
			named(q),
			{Text: show.Measured(q, m)},
			{Text: show.Value(q, m.Exact)},
			{Text: show.Value(q, m.Approx), Remark: show.ApproxGap(m)},
		})
	}
	s.tabulate(t)
	s.Facts = append(show.Facts(r), steadiness(r.SLIs)...)
	return s
}
