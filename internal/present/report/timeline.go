package report

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/units"
)

// An excerpt is a few packets to one output, around the one that fared worst.
type excerpt struct {
	packets []opsemu.Departure
	focus   int
}

const (
	excerptBefore = 13
	excerptLength = 20
	mostWatched   = 300_000 // packets, to find an excerpt in
)

var errSeenEnough = errors.New("seen enough")

// timeline shows an excerpt. It is an illustration, so a report goes on without it if it fails.
func timeline(ctx context.Context, r *opsemu.Result) section {
	s := section{Heading: "One output, packet by packet"}
	if r.Design.Traffic.Traits().Calls || r.Design.Network != nil {
		return s
	}
	e, err := watch(ctx, r)
	if err != nil {
		s.Text = []string{"There is no timeline, because the design could not be run again: " + err.Error()}
	}
	if err != nil || len(e.packets) == 0 {
		return s
	}
	d, focus := r.Design, e.packets[e.focus]
	rows := e.rows(d.Switch.Rate)
	caption := fmt.Sprintf("%s to output %d", show.Plural(len(rows), "packet"), focus.Output)
	if d.Link.Hops > 1 {
		caption += " of one node"
	}
	if d.Switch.Wavelengths > 1 {
		caption += ", which has " + show.Plural(d.Switch.Wavelengths, "wavelength")
	}
	switch {
	case focus.Drop != "":
		caption += ", around an early loss (" + focus.Drop + ")."
	case focus.FirstBit > focus.Time:
		caption += ", around the longest wait in the first part of the run, where none was lost."
	default:
		caption += ". No packet waited or was lost in the first part of the run."
	}
	if best(r.Metrics[opsemu.LatAccess]) > 0 {
		caption += " Waiting includes the time before the node."
	}
	s.Plates = []plate{{picture: rows.Draw(), Caption: caption}}
	return s
}

// watch runs the start of a design, until it has seen a loss with the packets around it. If none
// comes soon, the longest wait has to do.
func watch(ctx context.Context, r *opsemu.Result) (excerpt, error) {
	d := r.Design
	d.Run.Method, d.Run.Precision, d.Run.MaxPackets, d.Run.Replications = opsemu.Plain, 0, 0, 1
	d.Contracts, d.Link.Hops = nil, 1
	if r.Window.Replications > 1 && r.Window.Duration > 0 && !d.Traffic.Traits().SomeOnce {
		// Only the first is run, so that the packets are among those measured.
		d.Run.Packets, d.Run.Duration = 0, r.Window.Duration.Time()
	}
	var (
		recent  = map[int][]opsemu.Departure{} // by output
		found   excerpt
		worst   units.Time = -1
		watched int
	)
	_, err := opsemu.Runner{Departures: func(p opsemu.Departure) error {
		earlier := recent[p.Output]
		harm := p.FirstBit - p.Time
		if p.Drop != "" { // a loss is worse than any wait, and tells more if its causes are seen
			harm = units.MaxTime + units.Time(len(earlier))
		}
		if harm > worst {
			found, worst = excerpt{append(slices.Clone(earlier), p), len(earlier)}, harm
		} else if p.Output == found.packets[0].Output && len(found.packets) < excerptLength {
			found.packets = append(found.packets, p)
		}
		if len(earlier) == excerptBefore {
			earlier = slices.Delete(earlier, 0, 1)
		}
		recent[p.Output] = append(earlier, p)
		watched++
		complete := worst == units.MaxTime+excerptBefore && len(found.packets) == excerptLength
		if complete || watched == mostWatched {
			return errSeenEnough
		}
		return nil
	}}.Run(ctx, d)
	if errors.Is(err, errSeenEnough) {
		err = nil
	}
	return found, err
}

// rows returns the excerpt without the packets beyond a long silence, which would shrink the rest
// to dots.
func (e excerpt) rows(rate units.Rate) (rows figure.Timeline) {
	var stay units.Time // the longest
	for _, p := range e.packets {
		stay = max(stay, max(p.FirstBit-p.Time, 0)+rate.Time(p.Size))
	}
	near := func(i int) bool { return (e.packets[i+1].Time-e.packets[i].Time)/12 <= stay }
	from, to := e.focus, e.focus
	for from > 0 && near(from-1) {
		from--
	}
	for to < len(e.packets)-1 && near(to) {
		to++
	}
	origin := e.packets[from].Time
	for _, p := range e.packets[from : to+1] {
		row := figure.Passage{Name: fmt.Sprint(p.Input), Arrival: (p.Time - origin).Seconds(), Lost: p.Drop != ""}
		if !row.Lost {
			row.Start = (p.FirstBit - origin).Seconds()
			row.End = row.Start + rate.Time(p.Size).Seconds()
		}
		rows = append(rows, row)
	}
	return rows
}
