package traffic

import (
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

func init() {
	definitions[Poisson] = definition{
		traits: part.Source{Independent: true, Process: part.Poisson},
		takes:  "load size size_distribution destinations", needs: "load", offer: offerPoisson,
	}
	definitions[Bernoulli] = definition{
		traits: part.Source{Independent: true, FillsSlots: true, NeedsSlots: true, Process: part.Bernoulli,
			Exclusive: shareSlots},
		takes: "load size size_distribution destinations", needs: "load", offer: offerBernoulli,
	}
	definitions[Calls] = definition{
		traits: part.Source{Independent: true, Calls: true, Process: part.Poisson},
		takes:  "load destinations holding", needs: "load holding", offer: offerPoisson,
	}
}

const onePacketAtATime = "a channel sends one packet at a time"

func offerPoisson(c *Config, f wire.Fabric, o *demand.Offer) (err error) {
	o.Framed, o.Overlap = f.Slot > 0, f.Slot == 0
	// Gaps are whole picoseconds, which must stay small beside their mean.
	o.Pattern, err = c.pattern(f, o.Files, o.Gap/10, "packets would come closer than the 1 ps clock can tell")
	perRow(o, func(ch wire.Channel, row *demand.Row) wire.Stream {
		return newRenewal(ch, row, o.Sizes, exponentialGaps(o.Gap/row.Load), 0)
	})
	return err
}

func offerBernoulli(c *Config, f wire.Fabric, o *demand.Offer) (err error) {
	if f.Slot == 0 {
		return fault.Key("traffic.model", "bernoulli fills slots").Advise("set framing.slot, or write poisson")
	}
	if err := c.fillSlots(f, o); err != nil {
		return err
	}
	o.Pattern, err = c.pattern(f, o.Files, 1, onePacketAtATime)
	perRow(o, func(ch wire.Channel, row *demand.Row) wire.Stream {
		return newRenewal(ch, row, o.Sizes, geometricGaps(row.Load, f.Slot), -f.Slot)
	})
	return err
}

// gaps turns exponential variates into the times between events. Rounded to a picosecond they are
// exponential. Rounded up to a slot they are geometric, so idle slots cost nothing.
type gaps struct {
	scale, round, most float64 // in ticks
	tick               units.Time
}

func exponentialGaps(mean float64) gaps {
	return gaps{scale: mean, round: 0.5, tick: 1, most: float64(units.MaxTime)}
}

// geometricGaps are those of trials, one each slot, that succeed with the given chance.
func geometricGaps(chance float64, slot units.Time) gaps {
	return gaps{scale: -1 / math.Log1p(-min(chance, 1)), round: 1, tick: slot, most: float64(units.MaxTime/slot + 2)}
}

func (g *gaps) of(variate float64) units.Time {
	ticks := variate*g.scale + g.round
	if ticks > g.most {
		ticks = g.most
	}
	return units.Time(ticks) * g.tick
}

// A renewal stream has independent gaps, sizes and destinations.
type renewal struct {
	stream      random.Stream
	next, until units.Time
	gaps        gaps
	row         *demand.Row
	sizes       demand.Sizes
	blank       wire.Packet // what all its packets share, their size too if that is fixed
}

func newRenewal(ch wire.Channel, row *demand.Row, sizes demand.Sizes, gaps gaps, origin units.Time) *renewal {
	r := &renewal{stream: ch.Random, until: ch.Until, gaps: gaps, row: row, sizes: sizes}
	r.blank = ch.Packet()
	if sizes.Fixed() {
		r.blank.Size = sizes.Max()
	}
	r.next = origin + gaps.of(r.stream.Exp())
	return r
}

func (r *renewal) Next() units.Time { return before(r.until, r.next) }

func (r *renewal) Fill(batch []wire.Packet, end units.Time, limit int) []wire.Packet {
	for end = min(end, r.until); r.next < end && len(batch) < limit; {
		batch = slices.Grow(batch, 1)
		batch = batch[:len(batch)+r.draw(batch[len(batch):min(cap(batch), limit)], end)]
	}
	return batch
}

// draw writes packets into room, at least one, until one is due at end. It returns how many.
func (r *renewal) draw(room []wire.Packet, end units.Time) int {
	for i := range room {
		p, word := &room[i], r.stream.Uint64() // the word gives both the destination and the next gap
		*p = r.blank
		p.At, p.Born = r.next, r.next
		var ok bool
		if p.Output, ok = r.row.Try(word); !ok {
			p.Output = r.row.Draw(word, &r.stream)
		}
		if r.blank.Size == 0 {
			p.Size = r.sizes.Draw(&r.stream)
		}
		variate, ok := random.TryExp(word)
		if !ok {
			variate = r.stream.ExpFrom(word)
		}
		gap := r.gaps.of(variate)
		if gap >= end-r.next {
			r.next = wire.Later(r.next, gap)
			return i + 1
		}
		r.next += gap
	}
	return len(room)
}

// before returns t if it is before until, and otherwise Never.
func before(until, t units.Time) units.Time {
	if t < until {
		return t
	}
	return wire.Never
}
