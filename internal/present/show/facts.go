package show

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A Fact is a sentence about a result, under a label.
type Fact struct{ Label, Text string }

// Facts returns what the tables leave unsaid.
func Facts(r *opsemu.Result) (facts []Fact) {
	say := func(label, format string, args ...any) {
		facts = append(facts, Fact{label, fmt.Sprintf(format, args...)})
	}
	if p := r.Packets; p != nil {
		say("packets", "%s delivered, %s dropped%s.", Count(p.Delivered), Count(p.Dropped), reasons(p.Drops))
		say("intervals", "%s.", intervals(r))
	}
	if speedup := r.Window.Speedup; speedup > 0 && r.Design.Traffic.Load > 0 {
		say("speed-up", "%.6g, to reach traffic.load.", speedup)
	}
	if s := r.Splitting; s != nil {
		say("rare loss", "%s", splitting(s))
	}
	if f := r.Flows; f != nil {
		fates := fmt.Sprintf("%s completed, %s lost a packet for good", Count(f.Completed), Count(f.Incomplete))
		if f.NeverStarted > 0 {
			fates += fmt.Sprintf(", and %s never started", Count(f.NeverStarted))
		}
		ideal := rate(units.Rate(r.IdealRate))
		if slices.ContainsFunc(r.Links, func(f opsemu.Fibre) bool { return f.Rate != 0 }) {
			ideal += ", or a slower link on the route"
		}
		say("flows", "%s. Slowdown is against %s.", fates, ideal)
	}
	if b := r.Bursts; b != nil {
		say("bursts", "%s, of %.3g packets and %s bytes on average; %s dropped.",
			Count(b.Count), b.MeanPackets, Amount(b.MeanBytes), Count(b.Dropped))
	}
	if b := r.Backlog; b != nil && b.Max > 0 {
		say("backlog", "at most %s at one queue, drained %v later.", Plural(b.Max, "packet"), b.DrainTime)
	}
	if b := r.Backlog; b != nil && b.PortBytes != nil && *b.PortBytes > 0 {
		say("at the ports", "at most %s bytes waited at one port, over all its queues.", Count(*b.PortBytes))
	}
	if b := r.Backlog; b != nil && b.AtInput != nil && *b.AtInput > 1 {
		say("at the inputs", "up to %s waited on one input, before the node%s.",
			Plural(*b.AtInput, "packet"), inFirstReplication(r))
	}
	facts = append(facts, NetworkFacts(r)...)
	return append(facts, Fact{"exact", Exact(r)}, Fact{"approximation", Approx(r)})
}

func reasons(drops map[string]int64) string {
	names := slices.Sorted(maps.Keys(drops))
	if len(names) == 0 {
		return ""
	}
	for i, reason := range names {
		if len(names) > 1 {
			names[i] += " " + Count(drops[reason])
		}
	}
	return " (" + strings.Join(names, ", ") + ")"
}

func intervals(r *opsemu.Result) string {
	w := r.Window
	uncertain := func(m opsemu.Metric) bool { return m.Measured != nil && (m.CI95 == nil || m.CI95[0] < m.CI95[1]) }
	switch {
	case r.Design.Traffic.Traits().Once && !slices.ContainsFunc(slices.Collect(maps.Values(r.Metrics)), uncertain):
		text := "none, since the traffic is fixed and plays once"
		if rivals := r.Metrics[opsemu.PCont].Measured; rivals != nil && *rivals > 0 {
			text += ". Ties are drawn at random, so another seed may change the figures"
		}
		return text
	case w.Batches > 0 && r.Design.Traffic.Model == traffic.Pcap:
		return fmt.Sprintf("from %d time batches of one replication, so they know nothing of which hosts share a port. "+
			"Set run.replications, such as 20, to hash them afresh in each", w.Batches)
	case r.Design.Traffic.Model == traffic.Pcap:
		return fmt.Sprintf("from %s of the capture, each with its own hashes", Plural(w.Replications, "replication"))
	case w.Batches > 0:
		return fmt.Sprintf("from %d time batches of one run of %v", w.Batches, w.Duration)
	}
	return fmt.Sprintf("from %s of %v, each after %v of warm-up", Plural(w.Replications, "replication"), w.Duration,
		w.Warmup)
}

func splitting(s *opsemu.Splitting) string {
	if s.Packets == 0 {
		return "these packets settle it, so none was split."
	}
	text := fmt.Sprintf("by splitting %s, in %s. All else is from the unsplit packets above.",
		Plural(s.Packets, "more packet"), Plural(s.Replications, "replication"))
	if s.PlainPackets != nil {
		text += fmt.Sprintf(" Plain emulation would need at least %s packets.", Amount(*s.PlainPackets))
	}
	return text
}

// NetworkFacts names the worst fibre and the worst route, or else the busiest fibre.
func NetworkFacts(r *opsemu.Result) []Fact {
	if r.Packets == nil || len(r.Links) == 0 || len(r.Routes) == 0 {
		return nil
	}
	fibre := slices.MaxFunc(r.Links, func(a, b opsemu.Fibre) int {
		return cmp.Or(cmp.Compare(Share(a.Dropped, a.Offered), Share(b.Dropped, b.Offered)),
			cmp.Compare(a.Utilization, b.Utilization))
	})
	use := fmt.Sprintf("is in use %s of the time.", Percent(float64(fibre.Utilization)))
	if fibre.Dropped == 0 {
		return []Fact{{"busiest fibre", fmt.Sprintf("%s to %s, which %s", fibre.From, fibre.To, use)}}
	}
	route := slices.MaxFunc(r.Routes, func(a, b opsemu.Route) int {
		return cmp.Compare(Share(a.Dropped, a.Offered), Share(b.Dropped, b.Offered))
	})
	loses := func(dropped, offered int64) string {
		return fmt.Sprintf("loses %s (%s of %s)", Ratio(Share(dropped, offered)), Count(dropped), Count(offered))
	}
	return []Fact{
		{"worst fibre", fmt.Sprintf("%s to %s, which %s and %s", fibre.From, fibre.To,
			loses(fibre.Dropped, fibre.Offered), use)},
		{"worst route", fmt.Sprintf("%s to %s, of %s, which %s.",
			route.From, route.To, Plural(route.Hops, "hop"), loses(route.Dropped, route.Offered))},
	}
}

// Share returns a part over its whole, or 0 if there is nothing.
func Share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

func facts(r *opsemu.Result) (text string) {
	for _, fact := range Facts(r) {
		text += Wrap(fact.Label+": ", fact.Text)
	}
	return text + courseFacts(r)
}
