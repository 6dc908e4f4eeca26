package fabric

import (
	"slices"

	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// calls plays a layout whose traffic takes a whole route at once, or is blocked. Between two nodes that
// convert, a call takes the lowest wavelength that is free on every link.
type calls struct {
	*Layout
	observer Observer
	router   wire.Router
	ends     []units.Time // of the last call on each wavelength of each link

	journey wire.Journey
	route   []hop
	exits   []int
	free    []uint8 // the wavelengths that are free on all links since the last node that converts
	trip    wire.Trip
}

// A hop is one link of a call's route.
type hop struct {
	link       int
	converts   bool // the node before it does
	wavelength uint8
}

func newCalls(l *Layout, seed random.Seed, o Observer) *calls {
	return &calls{Layout: l, observer: o, router: l.NewRouter(seed), ends: make([]units.Time, len(l.Links)*l.Wavelengths)}
}

func (c *calls) Advance(arrivals []wire.Packet, _ units.Time) error {
	for i := range arrivals {
		j, t := &c.journey, &c.trip
		*j = wire.Journey{Packet: arrivals[i], Way: wire.Way{Via: wire.Nowhere}}
		j.Marks &^= wire.Contended
		c.findRoute(j)
		t.Outcome = wire.Outcome{Packet: j.Packet, Start: j.At}
		t.Last, t.Fate = c.assign(&j.Packet)
		if t.Fate == wire.Delivered {
			c.connect(j, &t.Outcome)
		} else {
			c.observer.Tried(t.Last, &t.Outcome)
		}
		t.Way = wire.Way{Delays: j.Delays, Hops: uint16(len(c.route))}
		c.observer.Ended(t)
	}
	return nil
}

// findRoute follows the router from a call's source to its destination.
func (c *calls) findRoute(j *wire.Journey) {
	c.route = c.route[:0]
	for site := c.Entries[j.Input]; site != c.Entries[j.Output]; {
		c.exits = c.router.Exits(c.exits[:0], site, j, j.At)
		link := c.Sites[site].First + c.exits[0]
		c.route = append(c.route, hop{link: link, converts: c.Sites[site].Converts})
		site = c.Links[link].To
	}
}

// assign picks the wavelengths, or returns the first link at which none is left, and why.
func (c *calls) assign(p *wire.Packet) (blocker int, fate wire.Fate) {
	stretch := 0 // where the links begin that must have one wavelength
	for i, hop := range c.route {
		ends := c.ends[hop.link*c.Wavelengths:][:c.Wavelengths]
		if i == 0 || hop.converts {
			stretch, c.free = i, c.free[:0]
			for w := range ends {
				c.free = append(c.free, uint8(w))
			}
		}
		idle := 0
		for _, end := range ends {
			if end <= p.At {
				idle++
			}
		}
		c.free = slices.DeleteFunc(c.free, func(w uint8) bool { return ends[w] > p.At })
		if len(c.free) == 0 {
			return hop.link, wire.NoChannel
		}
		if idle <= c.Classes[p.Class].Yield {
			return hop.link, wire.Reserved
		}
		for k := stretch; k <= i; k++ {
			c.route[k].wavelength = c.free[0]
		}
	}
	return 0, wire.Delivered
}

func (c *calls) connect(j *wire.Journey, o *wire.Outcome) {
	for _, hop := range c.route {
		c.ends[hop.link*c.Wavelengths+int(hop.wavelength)] = o.At + c.Hold(o.Size)
		c.observer.Tried(hop.link, o)
		c.cross(j, &c.Links[hop.link], o.At)
		if hop.wavelength != c.route[0].wavelength {
			o.Marks |= wire.Converted
		}
	}
}

func (c *calls) Next() units.Time              { return wire.Never }
func (c *calls) Held(units.Time) int           { return 0 }
func (c *calls) Backlog() (wire.Backlog, bool) { return wire.Backlog{}, false }
