package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

const seriesFile = "series.svg"

// momentInWords says when most was lost, and why.
func momentInWords(r *opsemu.Result) string {
	if len(r.WorstMoments) == 0 {
		return ""
	}
	var dropped int64
	for _, row := range r.Series {
		dropped += row.Dropped
	}
	worst, whose := r.WorstMoments[0], "all"
	if r.Window.Replications > 1 {
		whose = "the first replication's"
	}
	return fmt.Sprintf("The worst moment has %s of %s losses: %s.",
		show.Percent(show.Share(worst.Dropped, dropped)), whose, show.WorstMoment(r))
}

// course shows a run over time, with its worst moments and the conversations that lost most.
func course(r *opsemu.Result) section {
	s := section{Heading: "When packets were lost"}
	if len(r.WorstMoments) == 0 {
		s.Heading = "Over time"
	}
	if strips, caption, ok := overTime([]string{""}, []*opsemu.Result{r}); ok {
		for i, m := range r.WorstMoments {
			strips.Marks = append(strips.Marks, figure.Mark{From: float64(m.From), To: float64(m.To), Name: fmt.Sprint(i + 1)})
		}
		s.Plates = []plate{{picture: strips.Draw(), Caption: caption, Large: true}}
	}
	moments := table{head("Worst moments", "Lasting", "Output", "Inputs", "Lost")}
	for i, m := range r.WorstMoments {
		name := cell{Text: fmt.Sprintf("%d: at %s, %s", i+1, show.When(m.Stretch), m.Reason), Label: true}
		figures := cells(show.Lasting(m.Stretch).String(), fmt.Sprint(m.Output), fmt.Sprint(m.Inputs), show.Count(m.Dropped))
		moments = append(moments, append([]cell{name}, figures...))
		if m.Filter != "" {
			s.Commands = append(s.Commands, show.Fact{Label: fmt.Sprintf("Moment %d in Wireshark", i+1), Text: m.Filter})
		}
	}
	s.tabulate(moments)
	return s
}

func conversations(r *opsemu.Result) section {
	s := section{Heading: "Who lost"}
	t := table{head("Conversation", "Offered", "Lost", "Loss")}
	for _, c := range r.Conversations {
		name := cell{Text: show.Conversation(c), Class: "prose", Label: true}
		figures := cells(show.Count(c.Offered), show.Lost(c), show.Ratio(show.Share(c.Dropped, c.Offered)))
		t = append(t, append([]cell{name}, figures...))
	}
	s.tabulate(t)
	return s
}

// overTime plots the series of some results together. It leaves out a quantity that is 0 throughout.
func overTime(names []string, results []*opsemu.Result) (s figure.Strips, caption string, ok bool) {
	first := results[0]
	if slices.ContainsFunc(results, func(r *opsemu.Result) bool { return len(r.Series) < 2 }) {
		return s, "", false
	}
	var trimmed bool
	add := func(y figure.Axis, value func(opsemu.Interval) float64) {
		strip, tells := figure.Strip{Y: y}, false
		for i, r := range results {
			track := figure.Track{Name: names[i], Filled: len(results) == 1}
			rows := withoutStrays(r.Series)
			trimmed = trimmed || len(rows) < len(r.Series)
			for _, row := range rows {
				track.Levels = append(track.Levels, levelOf(row, value(row)))
				tells = tells || value(row) > 0
			}
			strip.Tracks = append(strip.Tracks, track)
		}
		if tells {
			s.Strips = append(s.Strips, strip)
		}
	}
	add(figure.Axis{Label: "Load"}, func(row opsemu.Interval) float64 { return float64(row.Load) })
	length := first.Series[0].Duration
	if slices.ContainsFunc(results, func(r *opsemu.Result) bool { return r.Series[0].Duration != length }) {
		add(figure.Axis{Label: "Loss"}, func(row opsemu.Interval) float64 { return show.Share(row.Dropped, row.Offered) })
		caption = "Interval by interval"
	} else {
		add(figure.Axis{Label: "Packets lost", Whole: true}, func(row opsemu.Interval) float64 { return float64(row.Dropped) })
		caption = fmt.Sprintf("In intervals of %v", length)
	}
	add(figure.Axis{Label: "Wait", Unit: figure.Seconds}, func(row opsemu.Interval) float64 {
		return float64(*cmp.Or(row.LatQ, new(units.Seconds)))
	})
	before := len(s.Strips)
	add(figure.Axis{Label: "Peak backlog", Whole: true}, func(row opsemu.Interval) float64 { return float64(row.PeakBacklog) })
	if len(results) == 1 && len(s.Strips) > before {
		addEndingBacklog(&s.Strips[before], first.Series)
	}
	for _, r := range results {
		for _, outage := range r.Outages {
			s.Outages = append(s.Outages, figure.Level{From: float64(outage.From), To: float64(outage.To)})
		}
	}
	s.Time, caption = timeLabel(first.Design), caption+courseCaption(first, trimmed)
	return s, caption, s.Strips != nil
}

// addEndingBacklog draws what waits at the end of each interval over the peaks.
func addEndingBacklog(strip *figure.Strip, series []opsemu.Interval) {
	ending := figure.Track{Name: "at an interval's end", Black: true}
	for _, row := range withoutStrays(series) {
		ending.Levels = append(ending.Levels, levelOf(row, float64(row.Backlog)))
	}
	strip.Y.Label = "Backlog"
	strip.Tracks[0].Name = "peak backlog"
	strip.Tracks = append(strip.Tracks, ending)
}

func levelOf(row opsemu.Interval, value float64) figure.Level {
	return figure.Level{From: float64(row.Time), To: float64(row.Time + row.Duration), Value: value}
}

func timeLabel(d opsemu.Design) string {
	switch source := d.Traffic.Traits(); {
	case source.Replayed && d.Traffic.PortsBy != traffic.ByCopies:
		return "Time in the file"
	case source.Once:
		return "Time"
	}
	return "Time since the warm-up"
}

func courseCaption(r *opsemu.Result, trimmed bool) string {
	parts := []string{". Load is a share of what all inputs carry. Wait is the mean, and backlog the packets, in all queues."}
	if r.Window.Replications > 1 {
		parts = append(parts, "This is the first replication.")
	}
	if trimmed {
		parts = append(parts, "Stray packets that lie far from the rest are left out.")
	}
	return strings.Join(parts, " ")
}

// withoutStrays leaves out, at either end, the rows beyond a silence that would crush the rest, if they
// hold under a tenth of the packets.
func withoutStrays(rows []opsemu.Interval) []opsemu.Interval {
	var offered, before int64
	for _, row := range rows {
		offered += row.Offered
	}
	from, to := 0, len(rows)
	for i, row := range rows {
		if i > 0 && row.Time-rows[i-1].Time > 10*row.Duration*units.Seconds(len(rows)) {
			if 10*before < offered {
				from = i
			} else if 10*(offered-before) < offered {
				to = min(to, i)
			}
		}
		before += row.Offered
	}
	return rows[from:to]
}
