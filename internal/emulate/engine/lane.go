package engine

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A lane is one input channel.
type lane struct {
	stages  []stage       // by class
	outlets []wire.Stream // the framers, or for those that share the channel a mux
}

// A stage is one class on one lane. Any of its parts may be nil.
type stage struct {
	source wire.Stream
	shaper wire.Shaper
	framer wire.Framer

	sender *sender // the source, if the class has flows
	flows  wire.FlowSource
	coming wire.FlowStart // the next of those
	booked units.Time     // of a lead class: when the lane will have sent what its file gave it
}

func (r *replication) newLane(input, wavelength int, state *wire.InputState) lane {
	s, seed := r.Setup, r.seed
	l := lane{stages: make([]stage, len(s.Sources))}
	shared, queue := s.sharesChannel(), &mux{timing: s.Timing}
	for class, source := range s.Sources {
		st := &l.stages[class]
		st.open(s, &r.shares, wire.Channel{
			Input: input, Wavelength: wavelength, Class: uint8(class), From: s.shift(uint8(class)),
			Random: seed.Stream(random.Arrivals, class<<24|input<<8|wavelength), Until: s.sourcesUntil(),
		})
		switch {
		case source.Overlap && source.Framed:
			st.framer = s.Framer(wire.Timing{}, state)
			l.outlets = append(l.outlets, st.framer)
		case source.Overlap:
		case shared:
			st.framer = s.Framer(s.Timing, state)
			queue.waiters = append(queue.waiters, waiter{Framer: st.framer, level: s.Treats[class].Level})
		case source.Framed:
			st.framer = s.Framer(s.Timing, state)
			l.outlets = append(l.outlets, st.framer)
		}
		if gatherer, ok := st.framer.(wire.Gatherer); ok && !s.Classes[class].Once {
			gatherer.Stagger(seed.Stream(random.Phases, class<<24|input<<8|wavelength))
		}
	}
	if shared {
		l.outlets = append(l.outlets, queue)
	}
	return l
}

// sharesChannel reports whether classes may want an input channel at the same time, and must take turns.
func (s *Setup) sharesChannel() bool {
	rivals := slices.DeleteFunc(slices.Clone(s.Sources), func(source Source) bool { return source.Overlap })
	// Classes that one generator draws keep out of each other's way, unless something delays them.
	apart := func(source Source) bool {
		return source.Lead != rivals[0].Lead || source.Framed || source.PacketSize > 0
	}
	return len(rivals) > 1 && slices.ContainsFunc(rivals, apart)
}

func (st *stage) open(s *Setup, shares *slab.Slab[share], ch wire.Channel) {
	source := &s.Sources[ch.Class]
	st.coming.At = wire.Never
	if source.Shaper != nil {
		st.shaper = source.Shaper()
	}
	if source.Stream != nil && source.Lead == ch.Class {
		st.source = source.Stream(ch)
	}
	if source.PacketSize > 0 {
		st.sender = &sender{timing: s.Timing, shares: shares, blank: ch.Packet(), size: units.Size(source.PacketSize)}
		st.sender.blank.Marks, st.source = wire.InFlow, st.sender
	}
	if source.Flows != nil {
		st.flows = source.Flows(ch)
		st.coming = st.flows()
	}
}
