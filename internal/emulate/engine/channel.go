package engine

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A channel is one wavelength of an input.
type channel struct {
	stages  []stage       // by class
	turns   *turns        // of its flows, and of the packets that are sent again; may be nil
	mux     *mux          // nil unless classes may want the channel at the same time
	outlets []wire.Stream // the mux, and the framers that do not feed it

	// Classes that share a bucket must meet it in order of time, and so must new packets and those that
	// are sent again. They wait here to be sorted.
	sorts   bool
	pending []wire.Packet
}

// A stage is one class on one channel. Any of its parts may be nil.
type stage struct {
	source wire.Stream
	bucket *bucket
	framer wire.Framer

	flows  wire.FlowSource
	coming wire.FlowStart // the next of those
}

// A bucket is a shaper, with the time at which the channel will have sent what that let through.
type bucket struct {
	wire.Shaper
	free units.Time
}

func (p *port) newChannel(wavelength int, seed random.Seed) channel {
	c := channel{stages: make([]stage, len(p.Sources)), sorts: p.resendsLone()}
	if p.lanes != nil {
		c.turns = &p.lanes[wavelength]
	}
	if p.sharesChannel() {
		c.mux = &mux{timing: p.Timing}
	}
	for class := range p.Sources {
		source, st := &p.Sources[class], &c.stages[class]
		place := class<<24 | p.input<<8 | wavelength
		st.open(source, wire.Channel{
			Input: p.input, Wavelength: wavelength, Class: uint8(class), From: p.Shift(uint8(class)),
			Random: seed.Stream(random.Arrivals, place), Until: p.sourcesUntil(),
		})
		c.addBucket(class, source)
		p.addFramer(&c, class)
		if gatherer, ok := st.framer.(wire.Gatherer); ok && !p.Classes[class].Once {
			gatherer.Stagger(seed.Stream(random.Phases, place))
		}
	}
	if c.mux != nil {
		c.outlets = append(c.outlets, c.mux)
	}
	return c
}

func (st *stage) open(source *Source, ch wire.Channel) {
	st.coming.At = wire.Never
	if source.Stream != nil && source.Lead == ch.Class {
		st.source = source.Stream(ch)
	}
	if source.Flows != nil {
		st.flows = source.Flows(ch)
		st.drawFlow(ch.Class, uint32(ch.Wavelength))
	}
}

func (st *stage) drawFlow(class uint8, id uint32) {
	st.coming = st.flows()
	st.coming.Class, st.coming.ID = class, id
}

func (c *channel) addBucket(class int, source *Source) {
	switch {
	case source.Shaper == nil:
	case int(source.Bucket) == class:
		c.stages[class].bucket = &bucket{Shaper: source.Shaper()}
	default:
		c.stages[class].bucket = c.stages[source.Bucket].bucket
		c.sorts = true
	}
}

func (p *port) addFramer(c *channel, class int) {
	switch source, st := &p.Sources[class], &c.stages[class]; {
	case source.Overlap && source.Framed:
		st.framer = p.Framer(wire.Timing{}, p.state)
		c.outlets = append(c.outlets, st.framer)
	case source.Overlap:
	case c.mux != nil:
		st.framer = p.Framer(p.Timing, p.state)
		c.mux.waiters = append(c.mux.waiters, waiter{
			Framer: st.framer, class: class, level: p.Treats[class].Level, flows: source.PacketSize > 0,
		})
	case source.Framed || source.Hosted:
		st.framer = p.Framer(p.Timing, p.state)
		c.outlets = append(c.outlets, st.framer)
	}
}

// sharesChannel reports whether classes may want an input channel at the same time.
func (s *Setup) sharesChannel() bool {
	rivals := slices.DeleteFunc(slices.Clone(s.Sources), func(source Source) bool { return source.Overlap })
	// Flows take turns, and classes that one generator draws keep out of each other's way, unless
	// something delays them.
	apart := func(source Source) bool {
		together := source.Lead == rivals[0].Lead || source.PacketSize > 0 && rivals[0].PacketSize > 0
		return !together || source.Framed || source.Hosted
	}
	return len(rivals) > 1 && slices.ContainsFunc(rivals, apart)
}

// next returns a time before which the channel has no packet, unless a flow starts.
func (c *channel) next() units.Time {
	next := wire.Never
	if c.turns != nil {
		next = c.turns.next()
	}
	if len(c.pending) > 0 {
		next = min(next, c.pending[0].At)
	}
	for class := range c.stages {
		if source := c.stages[class].source; source != nil {
			next = min(next, source.Next())
		}
	}
	for _, outlet := range c.outlets {
		next = min(next, outlet.Next())
	}
	return next
}
