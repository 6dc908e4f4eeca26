package tally

import "opsemu.example/opsemu/internal/emulate/wire"

// AtLinks returns the counter of the outcomes at each node of a network or a path, or else nil.
func (t *Tally) AtLinks() func(firstLink int, outcomes []wire.Outcome) {
	switch {
	case t.rules.Graph != nil:
		return t.carried
	case t.rules.Hops > 1:
		return t.crossed
	}
	return nil
}

// crossed counts packets at one node of a path.
func (t *Tally) crossed(firstLink int, outcomes []wire.Outcome) {
	hop := firstLink / t.rules.Outputs
	for i := range outcomes {
		o := &outcomes[i]
		c := t.Classes[o.Class]
		if c.Overruns(o.Start) || !c.measures(o.Born) {
			continue
		}
		h := &c.totals.Hops[hop]
		if o.Fate != wire.Delivered {
			h.Dropped++
			continue
		}
		wait := o.Start - o.At - o.Head()
		h.Delivered++
		h.Waited.Add(wait)
		h.Wait.Add(wait)
	}
}

// carried counts packets, slots or bursts at the fibres that leave one node of a network.
func (t *Tally) carried(firstFibre int, outcomes []wire.Outcome) {
	r := t.rules
	for i := range outcomes {
		o := &outcomes[i]
		fibre, measured := firstFibre+int(o.Output), r.measures(o.Born)
		if o.Fate != wire.Delivered {
			if measured && o.Fate != wire.NoRoute {
				t.Classes[o.Class].totals.Links[fibre].Dropped++
			}
			continue
		}
		from, to := o.Start, o.Start-o.Head()+r.timingOf(fibre).Hold(o.Size)
		if !r.Once {
			from, to = max(from, r.From), min(to, r.Until)
		}
		if !measured && (r.Once || to <= from) {
			continue
		}
		link := &t.Classes[o.Class].totals.Links[fibre]
		link.Busy.Add(max(to-from, 0))
		if measured {
			link.Delivered++
		}
	}
}
