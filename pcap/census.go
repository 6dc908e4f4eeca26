package pcap

import "opsemu.example/opsemu/internal/input/capture"

const (
	wholeUpTo   = 1 << 15 // records that a census always sees
	sampleEvery = 64      // batches, after those
	maxTunnels  = 256
)

// A census looks in a capture's headers for what would mislead a replay.
//
// Decoding headers is most of the cost of reading, and a survey has no other use for them. So once
// the start of a file has shown nothing wrong, the census sees only a sample of its batches.
type census struct {
	records, addressless, repeated int64
	estimated                      bool // whether the counts come from a sample

	tunnels   map[tunnel]int64
	busiest   capture.Tunnel
	inBusiest int64

	recent  [1 << 12]sighting // by datagram
	batches int64
}

// A tunnel is known by its kind and its two ends, in either order.
type tunnel struct {
	kind capture.Tunnel
	ends uint64
}

// A sighting is the hashes of a datagram and of the place where it was captured.
type sighting struct{ datagram, place uint64 }

func (c *census) lacksAddresses() bool { return c.addressless >= 10 && 20*c.addressless > c.records }
func (c *census) repeats() bool        { return 20*c.repeated > c.records }
func (c *census) inOneTunnel() bool    { return 5*c.inBusiest > 4*c.records }

// nextWeight returns how many batches the next one stands for, or 0 if it is not to be seen.
func (c *census) nextWeight() int64 {
	if c.records < wholeUpTo || c.lacksAddresses() || c.repeats() || c.inOneTunnel() {
		return 1
	}
	c.estimated = true
	c.batches++
	if c.batches%sampleEvery == 0 {
		return sampleEvery
	}
	return 0
}

func (c *census) add(records []capture.Record, weight int64) {
	for i := range records {
		r := &records[i]
		c.records += weight
		if r.IP && !r.Link.Cooked() && c.seenElsewhere(r) {
			c.repeated += weight
		}
		if !r.IP && r.LinkSource == 0 && r.LinkDestination == 0 && r.Link.Known() {
			c.addressless += weight
		}
		if r.Tunnel != 0 {
			c.addTunnelled(&r.Headers, weight)
		}
	}
}

// seenElsewhere reports whether the datagram has just passed on another interface or from another
// link address. It may have been forwarded, but only a cooked header would prove that.
func (c *census) seenElsewhere(r *capture.Record) bool {
	rest := uint64(r.Protocol)<<48 | uint64(r.ID)<<32 | uint64(r.SourcePort)<<16 | uint64(r.DestinationPort)
	now := sighting{
		datagram: mix(mix(hashAddress(r.Source), hashAddress(r.Destination)), rest),
		place:    mix(uint64(r.LinkSource), uint64(r.Interface)),
	}
	last := &c.recent[now.datagram%uint64(len(c.recent))]
	if last.datagram == now.datagram && last.place != now.place {
		*last = sighting{}
		return true
	}
	*last = now
	return false
}

func (c *census) addTunnelled(h *capture.Headers, weight int64) {
	t := tunnel{h.Tunnel, hashAddress(h.Source) + hashAddress(h.Destination)}
	if !h.IP {
		t.ends = mix(0, uint64(h.LinkSource)) + mix(0, uint64(h.LinkDestination))
	}
	count, known := c.tunnels[t]
	if !known && len(c.tunnels) == maxTunnels {
		return
	}
	count += weight
	c.tunnels[t] = count
	if count > c.inBusiest {
		c.busiest, c.inBusiest = t.kind, count
	}
}

func hashAddress(a capture.Address) uint64 { return mix(a.High, a.Low) }
