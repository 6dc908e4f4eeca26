package fabric

import (
	"math/bits"

	"opsemu.example/opsemu/internal/emulate/ladder"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// calls plays a network whose traffic takes a whole route at once, or is blocked. Between two nodes that
// convert, a call takes the lowest wavelength that is free on every link.
type calls struct {
	*Layout
	observer Observer
	tried    func(firstLink int, outcomes []wire.Outcome)
	router   *routes
	working  *topo.Timeline // the network as it is, which the routes may not know yet

	free     []wavelengths         // by link
	releases ladder.Queue[channel] // each call's last channel, at the call's end
	before   []channel             // for each channel in use, the one before it on its call's route, or none

	journey wire.Journey
	atLink  [1]wire.Outcome
	route   []int   // of links
	picks   []uint8 // the wavelength on each of them
	trip    wire.Trip
}

// A channel is one wavelength of a link.
type channel struct {
	link       int32
	wavelength uint8
}

// none is before the first channel of a route.
var none = channel{link: -1}

func (c *calls) channelBefore(ch channel) *channel {
	return &c.before[int(ch.link)*c.Wavelengths+int(ch.wavelength)]
}

// wavelengths is a set, with a bit for each.
type wavelengths [4]uint64

func (s *wavelengths) add(w uint8)    { s[w/64] |= 1 << (w % 64) }
func (s *wavelengths) remove(w uint8) { s[w/64] &^= 1 << (w % 64) }

// keep removes the wavelengths that are not in another set.
func (s *wavelengths) keep(other *wavelengths) {
	for i := range s {
		s[i] &= other[i]
	}
}

func (s *wavelengths) lowest() (w uint8, ok bool) {
	for i, word := range s {
		if word != 0 {
			return uint8(64*i + bits.TrailingZeros64(word)), true
		}
	}
	return 0, false
}

func (s *wavelengths) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func newCalls(l *Layout, p Play, o Observer) *calls {
	c := &calls{Layout: l, observer: o, tried: p.Tried, router: l.NewRouter(p).(*routes), free: make([]wavelengths, len(l.Links))}
	c.before = make([]channel, len(l.Links)*l.Wavelengths)
	c.working = topo.NewTimeline(c.router.Graph, c.router.Outages, 0)
	for link := range c.free {
		for w := range l.Wavelengths {
			c.free[link].add(uint8(w))
		}
	}
	return c
}

func (c *calls) Advance(arrivals []wire.Packet, _ units.Time) error {
	for i := range arrivals {
		j, t := &c.journey, &c.trip
		j.Packet = arrivals[i]
		t.Packet = arrivals[i]
		t.Marks &^= wire.Contended
		t.Start, t.Delays = j.At, wire.Delays{}
		c.release(j.At)
		t.Last, t.Fate = c.setUp(j)
		switch t.Fate {
		case wire.Delivered:
			c.connect(t)
		case wire.NoRoute:
		default:
			c.count(t.Last, t)
		}
		t.Hops = uint16(len(c.route))
		c.observer.Ended(t)
	}
	return nil
}

// release frees the channels of the calls that have ended by now.
func (c *calls) release(now units.Time) {
	for c.releases.Next() <= now {
		for _, ch := c.releases.Pop(); ch != none; ch = *c.channelBefore(ch) {
			c.free[ch.link].add(ch.wavelength)
		}
	}
}

// setUp finds a call a route and its wavelengths. If there is none, it returns where the call's
// first route is blocked, and why.
func (c *calls) setUp(j *wire.Journey) (blocker int, fate wire.Fate) {
	c.route = c.route[:0]
	for site := c.Entries[j.Input]; site != c.Entries[j.Output]; {
		exit := c.router.Exit(site, j, j.At)
		if exit == wire.NoExit {
			return c.stranded(site), wire.NoRoute
		}
		link := c.Sites[site].First + exit
		c.route = append(c.route, link)
		site = c.Links[link].To
	}
	blocker, fate = c.assign(&j.Packet)
	if fate == wire.Delivered || c.router.Paths < 2 {
		return blocker, fate
	}
	for _, route := range c.router.known.At(j.At).Loopless(int(j.Input), int(j.Output), c.router.Paths)[1:] {
		c.route = append(c.route[:0], route...)
		if _, fate := c.assign(&j.Packet); fate == wire.Delivered {
			return 0, fate
		}
	}
	return blocker, fate
}

// assign picks the wavelengths of the route, or returns the first link at which none is left, and why.
func (c *calls) assign(p *wire.Packet) (blocker int, fate wire.Fate) {
	working, reserve := c.working.At(p.At), c.Classes[p.Class].Yield
	var common wavelengths // free on all the links since the last node that converts
	var lowest uint8       // of those
	c.picks = c.picks[:0]
	for hop, link := range c.route {
		free := &c.free[link]
		if hop == 0 || c.Sites[working.Fibres[link].From].Converts {
			c.pick(lowest, hop)
			common = *free
		}
		common.keep(free)
		var found bool
		switch lowest, found = common.lowest(); {
		case working.Down(link):
			return link, wire.Outage
		case !found:
			return link, wire.NoChannel
		case reserve > 0 && free.count() <= reserve:
			return link, wire.Reserved
		}
	}
	c.pick(lowest, len(c.route))
	return 0, wire.Delivered
}

// pick gives a wavelength to the links before a hop that have none yet.
func (c *calls) pick(wavelength uint8, hop int) {
	for len(c.picks) < hop {
		c.picks = append(c.picks, wavelength)
	}
}

func (c *calls) connect(t *wire.Trip) {
	last := none
	for hop, link := range c.route {
		ch := channel{int32(link), c.picks[hop]}
		c.free[link].remove(ch.wavelength)
		*c.channelBefore(ch), last = last, ch
		c.count(link, t)
		t.Delays.Add(c.Links[link].Delays)
		t.Marks |= wire.Converted.If(ch.wavelength != c.picks[0])
	}
	c.releases.Push(t.At+c.Hold(t.Size), last)
}

// count tells of a call's outcome at one link.
func (c *calls) count(link int, t *wire.Trip) {
	c.atLink[0] = t.Outcome
	c.atLink[0].Output = 0
	c.tried(link, c.atLink[:])
}

func (c *calls) Next() units.Time              { return wire.Never }
func (c *calls) Held(units.Time) int           { return 0 }
func (c *calls) Backlog() (wire.Backlog, bool) { return wire.Backlog{}, false }
