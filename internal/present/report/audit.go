package report

import (
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/manifest"
)

// withContracts adds the contracts to an answer: first if the design enforces them, and otherwise
// last, and only those that fail.
func withContracts(answer []string, r *opsemu.Result, cards []manifest.Card) []string {
	breaches := show.Breaches("The design", r)
	switch {
	case r.Unmet() != nil:
		remedy := show.Remedy(r, cards)
		if len(cards) > 0 {
			remedy += " " + cards[0].Outcome
		}
		return slices.Concat([]string{strings.Join(breaches, " "), remedy}, answer)
	case r.Design.Contracts != nil:
		subject := "The design"
		if show.Enforcement(r) != "" {
			subject = "So changed, it"
		}
		return slices.Concat([]string{subject + " meets every contract that it enforces."}, answer, breaches)
	case breaches != nil:
		breaches[len(breaches)-1] += " With a contracts section, opsemu would look for a change that mends it."
	}
	return append(answer, breaches...)
}

func contracts(r *opsemu.Result) section {
	s := section{Heading: "Contracts"}
	t := table{{{Text: "Contract", Label: true}, {Text: "Verdict", Label: true}, {Text: "Why"}}}
	for _, c := range r.Contracts {
		verdict := cell{Text: show.Verdict(r, c), Label: true}
		if c.Status != opsemu.NotApplicable {
			verdict.Class = verdict.Text
			if c.Enforced {
				verdict.Remark = "enforced"
			}
		}
		name := cell{Text: c.ID, Remark: string(c.Name), Label: true}
		t = append(t, []cell{name, verdict, {Text: c.Reason + ".", Class: "prose"}})
	}
	s.tabulate(t)
	return s
}

// bounds sets each worst case beside the worst that was measured.
func bounds(r *opsemu.Result) section {
	s, b := section{Heading: "Bounds"}, r.Bounds
	longest := func(q opsemu.Quantity) string {
		if v, ok := r.Quantiles[q]; ok {
			return v.Max.String()
		}
		return absent
	}
	t := table{head("Figure", "Correct form", "As often quoted", "Measured")}
	add := func(name, meaning, correct, quoted, measured string) {
		if correct != absent || quoted != absent {
			label := cell{Text: name, Remark: meaning, Label: true}
			t = append(t, append([]cell{label}, cells(correct, quoted, measured)...))
		}
	}
	add("d_max", "longest wait", seconds(b.DMax), seconds(b.DMaxApprox), longest(opsemu.LatQ))
	if b.BMax != nil {
		backlog := absent
		if r.Backlog != nil {
			backlog = show.Plural(r.Backlog.Max, "packet")
		}
		add("b_max", "largest backlog", show.Amount(*b.BMax)+" bytes", absent, backlog)
	}
	add("w_shaper", "longest in a shaper", seconds(b.WShaper), seconds(b.WShaperApprox), longest(opsemu.LatAccess))
	if b.InputBurst != nil {
		s.Facts = append(s.Facts, show.Fact{Label: "w_shaper", Text: "holds for traffic that gets at most " +
			show.Amount(*b.InputBurst) + " bytes ahead of the shaper's rate, as this run's did."})
	}
	add("t_guard_needed", "least guard that passes", seconds(b.TGuardNeeded), absent, absent)
	add("t_guard_budget", "d_max and twice the jitter", seconds(b.TGuardBudget), absent, absent)
	if p := b.Path; p != nil {
		wait := show.Value(opsemu.LatQ, r.Metrics[opsemu.LatQ].Measured)
		add("path mean", "from the hops", p.Mean.String(), absent, wait)
		add("path p95", "from the hops", p.P95.String(), p.P95Approx.String(), r.Quantiles[opsemu.LatQ].P95.String())
		s.Facts = append(s.Facts, show.Fact{Label: "path", Text: p.Convention + "."})
	}
	s.tabulate(t)
	return s
}

// steadiness gives the SLIs.
func steadiness(s *opsemu.SLIs) []show.Fact {
	if s == nil {
		return nil
	}
	var figures []string
	if s.DeltaFormQueueP95 != nil {
		figures = append(figures, "delta_form_queue_p95 "+s.DeltaFormQueueP95.String())
	}
	if s.RhoP95 != nil {
		figures = append(figures, "rho_p95 "+show.Ratio(float64(*s.RhoP95)))
	}
	if s.ThroughputStability != nil {
		figures = append(figures, "throughput_stability "+show.Ratio(float64(*s.ThroughputStability)))
	}
	if figures == nil {
		return nil
	}
	return []show.Fact{{Label: "slis", Text: show.List(figures) + "."}}
}
