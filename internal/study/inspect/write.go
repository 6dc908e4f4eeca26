package inspect

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"opsemu.example/opsemu/internal/input/table"
	"opsemu.example/opsemu/internal/input/workload"
	"opsemu.example/opsemu/units"
)

// WriteTable writes s for a person, on one screen.
func (s *Summary) WriteTable(w io.Writer) error {
	var page bytes.Buffer
	fmt.Fprintf(&page, "%s: %s\n", s.File, s.headline())
	for _, section := range []func(io.Writer){s.writeFacts, s.writeSizeMix, s.writeBurstiness, s.writeTalkers} {
		var text bytes.Buffer
		columns := tabwriter.NewWriter(&text, 12, 0, 3, ' ', 0)
		section(columns)
		if columns.Flush(); text.Len() > 0 {
			fmt.Fprintf(&page, "\n%s", &text)
		}
	}
	if len(s.Warnings) > 0 {
		fmt.Fprintf(&page, "\nwarning: %s\n", strings.Join(s.Warnings, "\nwarning: "))
	}
	s.writeTraffic(&page)
	s.writeStructure(&page)
	_, err := page.WriteTo(w)
	return err
}

func (s *Summary) headline() string {
	var parts []string
	switch {
	case s.Kind == workload.KindFlowSizes:
		return "a distribution of flow sizes"
	case s.Kind == workload.KindMatrix:
		return "a traffic matrix with " + counted(int64(s.Pairs), "busy pair")
	case s.Kind == workload.KindSchedule:
		parts = append(parts, fmt.Sprintf("a schedule of %s, which joins %s", counted(int64(s.Slots), "slot"),
			counted(int64(s.Pairs), "pair")))
	case s.Kind == kindTopology:
		return fmt.Sprintf("a topology of %d nodes and %s, whose longest route has %s",
			s.Nodes, counted(int64(s.Links), "link"), counted(int64(s.LongestRoute), "hop"))
	case s.Ranks > 0:
		parts = append(parts, fmt.Sprintf("a GOAL job of %s and %s, with %s", counted(int64(s.Ranks), "rank"),
			counted(int64(s.Operations), "operation"), counted(*s.Flows, "send")))
	case s.Waiting > 0:
		parts = append(parts, fmt.Sprintf("a job of %s, of which %d wait for others", counted(*s.Flows, "flow"), s.Waiting))
	case s.Flows != nil:
		parts = append(parts, "a list of "+counted(*s.Flows, "flow"))
	default:
		kind := map[workload.Kind]string{kindCapture: "a capture", workload.KindTrace: "a trace",
			workload.KindDepartures: "the departures"}[s.Kind]
		parts = append(parts, kind+" of "+counted(*s.Packets, "packet"))
	}
	if s.Bytes != nil {
		parts = append(parts, scaled(float64(*s.Bytes), "B"))
	}
	if s.Duration != nil && *s.Duration > 0 {
		parts = append(parts, "over "+s.Duration.String())
	}
	return strings.Join(parts, ", ")
}

func (s *Summary) writeFacts(w io.Writer) {
	if len(s.LinkTypes) > 0 {
		fmt.Fprintf(w, "link\t%s; %s IP\n", strings.Join(s.LinkTypes[:min(len(s.LinkTypes), 8)], ", "),
			percent(units.Ratio(*s.IPPackets)/units.Ratio(*s.Packets)))
	}
	if s.Inputs > 0 {
		fmt.Fprintf(w, "ports\tinputs up to %d, outputs up to %d\n", s.Inputs-1, s.Outputs-1)
	}
	if s.Computing > 0 {
		fmt.Fprintf(w, "computing\t%s on the busiest rank\n", s.Computing)
	}
	if s.Names != nil {
		fmt.Fprintf(w, "nodes\t%s\n", table.List(s.Names))
	}
	if s.Rate > 0 {
		fmt.Fprintf(w, "mean rate\t%s, a load of %.3g on one %s channel\n", scaled(s.Rate, "b/s"), s.Load,
			scaled(referenceRate, "b/s"))
	}
	if s.Rate > 0 && *s.Duration > s.ReplayDuration*1.001 {
		fmt.Fprintf(w, "replay\t%s, with long silences cut; the rates are those of the replay\n", s.ReplayDuration)
	}
	if s.Tick > 0 {
		fmt.Fprintf(w, "clock tick\t%s\n", s.Tick)
	}
	if s.Kind == workload.KindFlowSizes {
		s.writeFlowSizes(w)
	} else if s.MeanBytes > 0 {
		fmt.Fprintf(w, "size\tmean %s, largest %s\n", scaled(s.MeanBytes, "B"), scaled(s.MaxBytes, "B"))
	}
	if s.Loss != nil {
		s.writeDepartures(w)
	}
}

func (s *Summary) writeFlowSizes(w io.Writer) {
	size := func(value float64) string {
		if s.Traffic.FileUnit != "" {
			return fmt.Sprintf("%.6g packets", value)
		}
		return scaled(value, "B")
	}
	fmt.Fprintf(w, "mean\t%s, or %s with interpolation: step\n", size(s.MeanBytes), size(s.MeanBytesStep))
	for _, point := range s.SizeQuantiles {
		fmt.Fprintf(w, "p%.0f\t%s\n", 100*point.Share, size(point.Size))
	}
	fmt.Fprintf(w, "largest\t%s\n", size(s.MaxBytes))
}

func (s *Summary) writeDepartures(w io.Writer) {
	fmt.Fprintf(w, "loss\t%.3g (%d of %d)\n", *s.Loss, *s.Dropped, *s.Packets)
	for _, reason := range slices.Sorted(maps.Keys(s.Drops)) {
		fmt.Fprintf(w, "\t%d %s\n", s.Drops[reason], reason)
	}
	if d := s.Delay; d != nil {
		fmt.Fprintf(w, "mean delay\t%s\np50\t%s\np95\t%s\np99\t%s\np99.9\t%s\nmax\t%s\n", d.Mean, d.P50, d.P95, d.P99,
			d.P999, d.Max)
	}
}

func (s *Summary) writeSizeMix(w io.Writer) {
	if len(s.SizeMix) == 0 {
		return
	}
	things, limit := "packets", func(size int64) string { return fmt.Sprint(size, " B") }
	if s.Flows != nil {
		things, limit = "flows", func(size int64) string { return scaled(float64(size), "B") }
	}
	fmt.Fprintf(w, "size\t%s\tbytes\n", things)
	for _, class := range s.SizeMix {
		fmt.Fprintf(w, "%s to %s\t%s\t%s\n", limit(class.From), limit(class.To), percent(class.Share),
			percent(class.ByteShare))
	}
}

func (s *Summary) writeBurstiness(w io.Writer) {
	if len(s.Burstiness) == 0 {
		return
	}
	fmt.Fprintln(w, "window\tpeak rate\tover the mean")
	for _, peak := range s.Burstiness {
		fmt.Fprintf(w, "%s\t%s\t%sx\n", peak.Window, scaled(peak.Rate, "b/s"), short(float64(peak.PeakToMean)))
	}
}

func (s *Summary) writeTalkers(w io.Writer) {
	if len(s.TopTalkers) == 0 {
		return
	}
	cells := func(top []Talker, i int) string {
		if i >= len(top) {
			return "\t"
		}
		return top[i].Name + "\t" + percent(top[i].Share)
	}
	fmt.Fprintln(w, "top senders\tshare\ttop receivers\tshare")
	for i := range max(len(s.TopTalkers), len(s.TopReceivers)) {
		fmt.Fprintf(w, "%s\t%s\n", cells(s.TopTalkers, i), cells(s.TopReceivers, i))
	}
}

// writeTraffic quotes paths as Go does: YAML's double quotes take the same escapes.
func (s *Summary) writeTraffic(w io.Writer) {
	t := s.Traffic
	if t == nil {
		return
	}
	fmt.Fprint(w, "\nTo use it, paste this into a design")
	if ports := max(s.Inputs, s.Outputs); ports > 0 {
		fmt.Fprintf(w, " whose switch has %s", counted(int64(ports), "port"))
	}
	fmt.Fprint(w, ":\n\ntraffic:\n")
	if t.MatrixFile != "" {
		fmt.Fprintf(w, "  destinations: matrix\n  matrix_file: %q\n", t.MatrixFile)
	} else {
		fmt.Fprintf(w, "  model: %s\n  file: %q\n", t.Model, t.File)
	}
	if t.FileUnit != "" {
		fmt.Fprintf(w, "  file_unit: %s\n", t.FileUnit)
	}
	if s.needsUnit {
		fmt.Fprintln(w, "  # time_unit: us    # a run needs the unit of the times: s, ms, us, ns or ps")
	}
	if t.Load > 0 {
		fmt.Fprintf(w, "  load: %s\n", t.Load)
	} else if s.Rate > 0 {
		fmt.Fprintf(w, "  # load: %g        # rescales its time to this load on each input\n", suggestedLoad)
	}
	if s.Kind == kindCapture && len(s.TopTalkers) > 0 && s.TopTalkers[0].Share > 0.25 {
		fmt.Fprintln(w, "  # ports_by: flow   # spreads the top sender over the ports")
	}
}

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func percent(share units.Ratio) string { return fmt.Sprintf("%.1f%%", 100*share) }

// short gives three digits, or more where that avoids an exponent.
func short(value float64) string {
	if value >= 999.5 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

// scaled gives a size or a rate with a decimal prefix: 1.5 kB.
func scaled(value float64, unit string) string {
	prefixes := []string{"", "k", "M", "G", "T", "P"}
	for len(prefixes) > 1 && value >= 999.5 {
		value, prefixes = value/1000, prefixes[1:]
	}
	return short(value) + " " + prefixes[0] + unit
}
