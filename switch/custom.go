package opswitch

import (
	"math/rand/v2"

	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/plugin"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/sched"
	"opsemu.example/opsemu/units"
)

// This file joins users' schedulers and matchers to the nodes. Package plugin holds them to the rules.

// ownStream returns a generator for one of a user's schedulers, so that its draws change no other's.
func (b *base) ownStream() *rand.Rand {
	return rand.New(rand.NewPCG(b.stream.Uint64(), b.stream.Uint64()))
}

// A customCrossbar has a user's scheduler at each output.
type customCrossbar struct {
	base
	queueless
	converters
	outputs []*plugin.Scheduler
	full    wire.Fate // why a packet is lost that gets no grant
}

func (c *Config) newCustomCrossbar(b base, site part.Site) wire.Node {
	name, delays := string(c.FDL.Scheduler), c.FDL.Set().Delays()
	x := &customCrossbar{base: b, converters: newConverters(c.Conversion, site), full: noRoom(delays)}
	for range b.Outputs {
		output := sched.Output{Wavelengths: b.Wavelengths, Delays: delays, Options: c.Options, Random: x.ownStream()}
		scheduler, err := plugin.NewScheduler("the scheduler "+name, sched.Schedulers()[name], output)
		if err != nil {
			return refused{err: err}
		}
		x.outputs = append(x.outputs, scheduler)
	}
	return x
}

func (x *customCrossbar) Advance(arrivals []wire.Packet, _ units.Time) (err error) {
	defer plugin.Recover(x.outputs[0].Title, &err)
	for i := 0; i < len(arrivals) && err == nil; i++ {
		err = x.place(&arrivals[i])
	}
	return err
}

func (x *customCrossbar) place(p *wire.Packet) error {
	var r sched.Request
	r.Now = x.lead(p)
	r.Arrival, r.Length = p.At, x.Hold(p.Size)
	r.Priority, r.Wavelength = x.classes[p.Class].Priority, int(p.Wavelength)
	r.From, r.To = x.reach(p)
	full := x.full
	if !x.available(p, r.Length) {
		r.From, r.To, full = r.Wavelength, r.Wavelength+1, wire.NoConverter
	}
	output := x.outputs[p.Output]
	grant, granted, err := output.Schedule(&r)
	switch {
	case !granted:
		x.out.Drop(p, full)
	case x.outages.down(int(p.Output), grant.Start):
		x.out.Drop(p, wire.Outage)
	default:
		if grant.Wavelength != r.Wavelength {
			x.convert(p, r.Now, r.Length)
			if !output.Free(r.Wavelength, p.At, p.At+r.Length) {
				p.Marks |= wire.Contended
			}
		}
		x.out.Add(p, grant.Start).Wavelength = uint8(grant.Wavelength)
	}
	return err
}

func (c *Config) newMatcher(b *base, name string, slot, guard units.Time) (*plugin.Matcher, error) {
	return plugin.NewMatcher("the matcher "+name, sched.Matchers()[name], sched.Fabric{
		Inputs: b.Inputs, Outputs: b.Outputs, Rate: c.Rate, Slot: slot, Guard: guard,
		Options: c.Options, Random: b.ownStream(),
	})
}

// A customArbiter is a user's matcher over virtual output queues.
type customArbiter struct{ *plugin.Matcher }

func (c *Config) newUserArbiter(n *voqSwitch, _ int) (arbiter, error) {
	matcher, err := c.newMatcher(&n.base, string(c.Buffer.Scheduler), n.Slot, n.slotGuard)
	return customArbiter{matcher}, err
}

func (a customArbiter) match(now units.Time, p *plane, outputs []int) error {
	if p.futile >= plugin.Patience {
		for input := range p.requests[outputs[0]].all {
			return a.Starved(input, outputs[0])
		}
	}
	_, err := a.Match(now, p)
	copy(p.peers, a.Peers)
	return err
}

// A customChooser is a user's matcher over the edge queues of a circuit switch.
type customChooser struct {
	*plugin.Matcher
	futile     int        // matchings since the node's last change
	lastChange units.Time // as of the last matching
}

func (c *customChooser) choose(now units.Time, n *circuitSwitch, wavelength int, peers []int) (units.Time, error) {
	c.futile++
	if n.lastChange != c.lastChange || n.sending > 0 {
		c.futile, c.lastChange = 0, n.lastChange
	}
	if c.futile >= plugin.Patience {
		for e := range n.claims(n.claimed(), wavelength, now, now) {
			return 0, c.Starved(e.input, e.output)
		}
	}
	n.demands() // That settles which expected flows count.
	lasts, err := c.Match(now, edgeQueues{n})
	copy(peers, c.Peers)
	return lasts, err
}

// edgeQueues shows a user's matcher the queues, and nothing else of the node.
type edgeQueues struct{ node *circuitSwitch }

func (q edgeQueues) Bytes(input, output int) units.Size {
	ports := q.node.Outputs
	if e := q.node.bulk.edges[input*ports:][:ports][output]; e != nil {
		return e.demand().bytes
	}
	return 0
}
