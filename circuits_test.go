package opsemu_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/units"
)

// The slow models of circuits count time in ticks, each as long as a byte.
const (
	slowPorts = 4
	slowSlot  = 900
	slowGuard = 150
)

// A parcel is a packet in a slow model.
type parcel struct {
	born, size, input, output int
	sent                      int // the tick at which its last leg began; -1 until then
}

// drawParcels keeps each input busy for a few slots, with a pause or two in which the queues empty.
func drawParcels(random *rand.Rand) (parcels []*parcel) {
	for input := range slowPorts {
		favourite := random.IntN(slowPorts - 1)
		for now := random.IntN(slowSlot); now < 14*slowSlot; {
			p := &parcel{born: now, size: 64 + random.IntN(300), input: input, sent: -1}
			p.output = (input + 1 + []int{favourite, random.IntN(slowPorts - 1)}[random.IntN(2)]) % slowPorts
			if now < 4*slowSlot || now > 11*slowSlot {
				parcels = append(parcels, p)
			}
			now += p.size + random.IntN(200)
		}
	}
	slices.SortStableFunc(parcels, func(a, b *parcel) int { return a.born - b.born })
	return parcels
}

// agreeUntil plays the parcels through a circuit switch, and compares when each is sent, up to a tick.
func agreeUntil(t *testing.T, circuit string, wavelengths int, parcels []*parcel, until int) {
	t.Helper()
	var packets []opsemu.Departure
	for _, p := range parcels {
		packets = append(packets, opsemu.Departure{
			Time: byteTime * units.Time(p.born), Size: units.Size(p.size), Input: p.input, Output: p.output,
		})
	}
	design := fmt.Sprintf("switch: {inputs: %d, wavelengths: %d, circuit: {%s}}\nframing: {slot: %dps, guard: %dps}",
		slowPorts, wavelengths, circuit, slowSlot*byteTime, slowGuard*byteTime)
	for i, d := range replayTrace(t, design, packets) {
		got := int(d.FirstBit / byteTime)
		if parcels[i].sent < 0 && got >= until {
			continue
		}
		if d.Drop != "" || got != parcels[i].sent {
			t.Fatalf("%+v is sent at tick %d %s\nin %s", *parcels[i], got, d.Drop, design)
		}
	}
}

// weights has a number for each pair of ports.
type weights [slowPorts][slowPorts]int

// A slowMatching is the peer of each input, or -1.
type slowMatching [slowPorts]int

// heaviest tries every matching of the pairs that have weight. It reports a tie between the best.
func (w *weights) heaviest() (best slowMatching, total int, tie bool) {
	var m slowMatching
	var extend func(input, sum int)
	extend = func(input, sum int) {
		if input == slowPorts {
			if sum >= total {
				best, total, tie = m, sum, sum == total
			}
			return
		}
		m[input] = -1
		extend(input+1, sum)
		for output, weight := range w[input] {
			if weight > 0 && !slices.Contains(m[:input], output) {
				m[input] = output
				extend(input+1, sum+weight)
			}
		}
	}
	total = -1
	extend(0, 0)
	return best, total, tie
}

// slowCircuits is a circuit switch whose matchings follow its queues.
type slowCircuits struct {
	queues [slowPorts][slowPorts][]*parcel
	planes []slowPlane // by wavelength
	end    int         // of the matchings in force
}

type slowPlane struct {
	peers slowMatching
	ready [slowPorts]int // when each input's guard or packet ends
}

func (c *slowCircuits) queued() (bytes weights) {
	for input := range slowPorts {
		for output, queue := range c.queues[input] {
			for _, p := range queue {
				bytes[input][output] += p.size
			}
		}
	}
	return bytes
}

// connect keeps the circuits that a new matching does not disturb. Those that change are dark for a guard.
func (p *slowPlane) connect(now int, m slowMatching) {
	for input, peer := range m {
		if peer < 0 && !slices.Contains(m[:], p.peers[input]) || peer == p.peers[input] {
			continue
		}
		p.peers[input] = peer
		p.ready[input] = now + slowGuard
	}
}

// maxWeight matches each wavelength in turn, by the bytes that those before it will leave.
func (c *slowCircuits) maxWeight(now int) (tie bool) {
	bytes := c.queued()
	for w := range c.planes {
		m, _, tied := bytes.heaviest()
		tie = tie || tied
		c.planes[w].connect(now, m)
		for input, peer := range c.planes[w].peers {
			if peer >= 0 {
				bytes[input][peer] -= slowSlot - slowGuard
			}
		}
	}
	c.end = now + slowSlot
	return tie
}

// eclipse tries every queue's length as the window, with every matching.
func (c *slowCircuits) eclipse(now int) (tie bool) {
	bytes := c.queued()
	var best slowMatching
	var window, filled int
	for pair := range slowPorts * slowPorts {
		candidate := min(bytes[pair/slowPorts][pair%slowPorts], slowSlot-slowGuard)
		var within weights
		for input := range slowPorts {
			for output := range slowPorts {
				within[input][output] = min(bytes[input][output], candidate)
			}
		}
		m, total, tied := within.heaviest()
		gain := total*(window+slowGuard) - filled*(candidate+slowGuard)
		if gain > 0 {
			best, window, filled, tie = m, candidate, total, tied
		}
		tie = tie || gain == 0 && candidate != window
	}
	if window == 0 { // nothing waits, and the next packet starts a matching
		return false
	}
	guard := 0
	for input, peer := range best {
		if peer >= 0 {
			window = max(window, c.queues[input][peer][0].size)
		}
		if peer >= 0 && peer != c.planes[0].peers[input] {
			guard = slowGuard
		}
	}
	c.planes[0].connect(now, best)
	c.end = now + guard + window
	return tie
}

// play goes tick by tick until all is sent, or until the schedule has a free choice. It returns that tick.
func (c *slowCircuits) play(parcels []*parcel, match func(*slowCircuits, int) (tie bool)) int {
	for now, unsent := 0, len(parcels); ; now++ {
		for ; len(parcels) > 0 && parcels[0].born == now; parcels = parcels[1:] {
			queue := &c.queues[parcels[0].input][parcels[0].output]
			*queue = append(*queue, parcels[0])
		}
		waiting := unsent > len(parcels)
		if unsent == 0 || now >= c.end && (waiting || now%slowSlot == 0) && match(c, now) {
			return now
		}
		for w := range c.planes {
			plane := &c.planes[w]
			for input, peer := range plane.peers {
				if peer < 0 || plane.ready[input] > now {
					continue
				}
				if queue := c.queues[input][peer]; len(queue) > 0 && now+queue[0].size <= c.end {
					queue[0].sent = now
					plane.ready[input] = now + queue[0].size
					c.queues[input][peer] = queue[1:]
					unsent--
				}
			}
		}
	}
}

func TestMatchersAgreeWithSlowModels(t *testing.T) {
	for _, test := range []struct {
		schedule    string
		wavelengths int
		match       func(*slowCircuits, int) bool
	}{
		{"max-weight", 1, (*slowCircuits).maxWeight},
		{"max-weight", 2, (*slowCircuits).maxWeight},
		{"eclipse", 1, (*slowCircuits).eclipse},
	} {
		t.Run(fmt.Sprint(test.schedule, " on ", test.wavelengths), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 0))
			for played := 0; played < 12; {
				parcels := drawParcels(random)
				slow := slowCircuits{planes: slices.Repeat([]slowPlane{{peers: slowMatching{-1, -1, -1, -1}}}, test.wavelengths)}
				if until := slow.play(parcels, test.match); until > 12*slowSlot { // an early tie leaves little to compare
					agreeUntil(t, "schedule: "+test.schedule, test.wavelengths, parcels, until)
					played++
				}
			}
		})
	}
}

// A slowRelay is a port of a rotor with two-hop routing.
type slowRelay struct {
	own, relayed [slowPorts][]*parcel // by destination
	promised     [slowPorts]int       // the bytes that it has or has accepted, and has yet to finish sending
	cursor       int                  // the destination that it last handed a packet on for
	sending      *parcel
	peer, done   int // where that goes, and when it is there
}

// take returns what a port sends next in the room that its window has left: a packet that it relays,
// else its own for the peer, else one of its own that the peer has room for, by destinations in turn.
func (r *slowRelay) take(peer *slowRelay, room int) *parcel {
	pop := func(queue *[]*parcel, room int) (p *parcel) {
		if len(*queue) > 0 && (*queue)[0].size <= room {
			p, *queue = (*queue)[0], (*queue)[1:]
		}
		return p
	}
	if p := pop(&r.relayed[r.peer], room); p != nil {
		return p
	}
	if p := pop(&r.own[r.peer], room); p != nil {
		return p
	}
	for step := range slowPorts {
		output := (r.cursor + 1 + step) % slowPorts
		if p := pop(&r.own[output], min(room, slowSlot-slowGuard-peer.promised[output])); p != nil {
			peer.promised[output] += p.size
			r.cursor = output
			return p
		}
	}
	return nil
}

// playRotor goes tick by tick, and returns how many packets were relayed. An idle port looks for work
// when its window opens, when it has sent a packet, and when one of its own or one for its peer reaches it.
func playRotor(parcels []*parcel) (relayed int) {
	var ports [slowPorts]slowRelay
	for now, unsent := 0, len(parcels); unsent > 0; now++ {
		var looks [slowPorts]bool
		for i := range ports {
			r := &ports[i]
			if p := r.sending; p != nil && r.done == now {
				r.promised[p.output] -= p.size
				r.sending, looks[i] = nil, true
				if r.peer != p.output {
					ports[r.peer].relayed[p.output] = append(ports[r.peer].relayed[p.output], p)
					looks[r.peer] = looks[r.peer] || p.output == (r.peer+1+now/slowSlot%(slowPorts-1))%slowPorts
					relayed++
				}
			}
		}
		for ; len(parcels) > 0 && parcels[0].born == now; parcels = parcels[1:] {
			p := parcels[0]
			ports[p.input].own[p.output] = append(ports[p.input].own[p.output], p)
			ports[p.input].promised[p.output] += p.size
			looks[p.input] = true
		}
		for i := range ports {
			r, phase := &ports[i], now%slowSlot
			if r.sending != nil || phase < slowGuard || phase > slowGuard && !looks[i] {
				continue
			}
			r.peer = (i + 1 + now/slowSlot%(slowPorts-1)) % slowPorts
			if r.sending = r.take(&ports[r.peer], slowSlot-phase); r.sending == nil {
				continue
			}
			r.done = now + r.sending.size
			if r.peer == r.sending.output {
				r.sending.sent = now
				unsent--
			}
		}
	}
	return relayed
}

func TestTwoHopRoutingAgreesWithASlowModel(t *testing.T) {
	relayed := 0
	for seed := range uint64(12) {
		parcels := drawParcels(rand.New(rand.NewPCG(seed, 0)))
		relayed += playRotor(parcels)
		agreeUntil(t, "routing: two-hop", 1, parcels, 0)
	}
	if relayed < 100 {
		t.Errorf("only %d packets were relayed, which tests too little", relayed)
	}
}
