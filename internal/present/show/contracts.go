package show

import (
	"fmt"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/manifest"
	"opsemu.example/opsemu/units"
)

// audit gives the bounds that say something, and the contracts.
func audit(r *opsemu.Result) (text string) {
	for _, fact := range bounds(r) {
		text += Wrap(fact.Label+": ", fact.Text)
	}
	return text + contracts(r)
}

func bounds(r *opsemu.Result) (facts []Fact) {
	b := r.Bounds
	delay := func(label string, q opsemu.Quantity, correct, quoted *units.Seconds) {
		text := fmt.Sprintf("%s has no bound here", q)
		switch {
		case correct != nil && *correct > 0:
			text = fmt.Sprintf("%s is at most %v", q, *correct)
		case quoted == nil:
			return
		}
		if measured, ok := r.Quantiles[q]; ok {
			text += fmt.Sprintf("; the longest measured is %v", measured.Max)
		}
		if quoted != nil {
			text += fmt.Sprintf(". The usual formula gives %v", *quoted)
		}
		facts = append(facts, Fact{label, text + "."})
	}
	delay("d_max", opsemu.LatQ, b.DMax, b.DMaxApprox)
	if b.BMax != nil {
		facts = append(facts, Fact{"b_max", fmt.Sprintf("at most %s bytes wait at one queue.", Amount(*b.BMax))})
	}
	delay("w_shaper", opsemu.LatAccess, b.WShaper, b.WShaperApprox)
	if p := b.Path; p != nil {
		facts = append(facts, Fact{"path", fmt.Sprintf("the hops' mean waits add up to %v. Convolved, "+
			"their p95 is %v; added, %v.", p.Mean, p.P95, p.P95Approx)})
	}
	return facts
}

// Finding is what a contract's status is called when it only says that an approximation is poor.
const Finding = "finding"

// Verdict words a contract's status. An approximation is not meant to hold everywhere, so its gap to
// the measurement is a [Finding] about the formula, unless the design enforces a tolerance.
func Verdict(r *opsemu.Result, c opsemu.Contract) string {
	if c.Name != opsemu.ModelGapContract || c.Status != opsemu.Fail || c.Enforced {
		return string(c.Status)
	}
	if judged, err := gauge.Parse(c.Figure); err == nil && judged.Of(&r.Figures).Exact == nil {
		return Finding
	}
	return string(c.Status)
}

// Failed returns the contracts that a reader must hear of: those that are enforced and unmet, and
// any other that fails.
func Failed(r *opsemu.Result) []opsemu.Contract {
	unmet := r.Unmet()
	return slices.DeleteFunc(slices.Clone(r.Contracts), func(c opsemu.Contract) bool {
		return !slices.Contains(unmet, c) && Verdict(r, c) != string(opsemu.Fail)
	})
}

// Breach names a contract that is not met, and gives its figure and its limit.
func Breach(c opsemu.Contract) string {
	status := string(c.Status)
	if !c.Enforced {
		status += ", not enforced"
	}
	return fmt.Sprintf("%s %s (%s): %s", c.ID, c.Name, status, c.Reason)
}

// Breaches says in a sentence for each of [Failed] that a subject, such as "It", does not meet it.
func Breaches(subject string, r *opsemu.Result) (sentences []string) {
	for _, c := range Failed(r) {
		sentences = append(sentences, subject+" does not meet "+Breach(c)+".")
	}
	return sentences
}

// Remedy says what would mend a result's unmet contracts, given the cards that were found for them.
func Remedy(r *opsemu.Result, cards []manifest.Card) string {
	fails := slices.ContainsFunc(r.Unmet(), func(c opsemu.Contract) bool { return c.Status == opsemu.Fail })
	const longer = "a longer run, or a longer file of traffic, may decide it"
	if len(cards) == 0 && fails {
		return "No change was found, so no card mends it."
	}
	if len(cards) == 0 {
		return "No change was found, so no card mends it; " + longer + "."
	}
	change := fmt.Sprintf("add %s (the card %s)", CommandLine(Flags("--set", cards[0].Set)), cards[0].Action)
	if fails {
		return "To mend it, " + change + "."
	}
	return "Nothing has failed, and " + longer + ". To pass in a run this short, " + change + "."
}

// contracts gives a line to each contract that is enforced or needs a look, and counts the rest.
func contracts(r *opsemu.Result) string {
	var lines string
	var applying, passed int
	for _, c := range r.Contracts {
		if c.Status == opsemu.NotApplicable {
			continue
		}
		verdict := Verdict(r, c)
		if verdict != Finding {
			applying++
		}
		if c.Status == opsemu.Pass {
			passed++
		}
		// A guard can pass and still be overrun now and then.
		overrun := c.Name == opsemu.GuardContract && r.Design.Link.Jitter > 0
		if c.Status == opsemu.Pass && !c.Enforced && !overrun {
			continue
		}
		reason := c.Reason + "."
		if !c.Enforced && r.Design.Contracts != nil {
			reason += " Only contracts.tolerance enforces it."
		}
		lines += Wrap(fmt.Sprintf("  %s %-11s %-12s ", c.ID, c.Name, verdict), reason)
	}
	if applying == 0 {
		return ""
	}
	summary := fmt.Sprintf("contracts: %d of the %d that apply pass.", passed, applying)
	if r.Design.Contracts == nil {
		summary += " None is enforced."
	}
	return summary + "\n" + lines
}

// Cards lists what would mend a design, as flags to paste.
func Cards(cards []manifest.Card) (text string) {
	if len(cards) > 0 {
		text = "\nEach of these cards mends the design, as a run has shown:\n"
	}
	for _, c := range cards {
		text += fmt.Sprintf("  %-14s %s\n", c.Action, Text(CommandLine(Flags("--set", c.Set))))
		text += Wrap(strings.Repeat(" ", 17), c.Outcome)
	}
	return text
}
