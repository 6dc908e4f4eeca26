package pcap

import (
	"math/bits"
	"net/netip"
	"slices"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/traffic"
)

// ports chooses each packet's input and output.
type ports struct {
	by              traffic.PortsBy
	inputs, outputs int
	single          bool // one port a side, so there is nothing to choose
	byAddressAlone  bool // no host is listed either
	key             uint64
	hosts           map[netip.Prefix]int
	lengths         []int // of the hosts' prefixes, shortest first
}

func newPorts(o Options) (*ports, error) {
	p := &ports{
		by: o.PortsBy, inputs: o.Inputs, outputs: o.Outputs, single: o.Inputs == 1 && o.Outputs == 1,
		key: mix(0, o.Seed), hosts: map[netip.Prefix]int{},
		byAddressAlone: o.PortsBy != traffic.ByFlow && o.PortsBy != traffic.ByCopies && len(o.Hosts) == 0,
	}
	if p.single {
		return p, nil
	}
	for _, host := range o.Hosts {
		prefix, last := host.Prefix.Masked(), max(o.Inputs, o.Outputs)-1
		if !prefix.IsValid() {
			return nil, fault.Key("traffic.hosts", "an entry has no prefix").Advise("give one such as 10.0.0.0/24")
		}
		if host.Port < 0 || int64(host.Port) > int64(last) {
			return nil, fault.Key("traffic.hosts", "%v is on port %v", prefix, host.Port).
				Advise("choose one from 0 to %d", last)
		}
		if port, listed := p.hosts[prefix]; listed && port != int(host.Port) {
			return nil, fault.Key("traffic.hosts", "%v is on both port %d and port %v", prefix, port, host.Port).
				Advise("keep one")
		}
		p.hosts[prefix] = int(host.Port)
		p.lengths = append(p.lengths, prefix.Bits())
	}
	slices.Sort(p.lengths)
	p.lengths = slices.Compact(p.lengths)
	return p, nil
}

// of returns the ports of the nth record. For copies, an output that no host entry fixes is left
// open: it is a negative number that stands for the destination, for each copy to hash afresh.
func (p *ports) of(h *capture.Headers, n int64) (input, output int) {
	var source, destination uint64
	if h.IP {
		source, destination = mix(p.hashHigh(&h.Source), h.Source.Low), mix(p.hashHigh(&h.Destination), h.Destination.Low)
	} else {
		source, destination = p.hashLink(h.LinkSource, 2*n), p.hashLink(h.LinkDestination, 2*n+1)
	}
	if p.by == traffic.ByFlow {
		flow := mix(mix(mix(source, 0), destination), transportOf(h))
		source, destination = flow, mix(flow, 0)
	}
	input, output = p.pick(source, destination)
	if p.by == traffic.ByCopies {
		output = ^int(destination >> 33)
	}
	if h.IP && len(p.hosts) > 0 {
		input, output = p.listed(h.Source.Addr(), p.inputs, input), p.listed(h.Destination.Addr(), p.outputs, output)
	}
	return input, output
}

// pick returns the ports of two hashes.
func (p *ports) pick(source, destination uint64) (input, output int) {
	return int(scale(source, uint64(p.inputs))), int(scale(destination, uint64(p.outputs)))
}

// listed returns the port of the longest prefix that holds a and names a port on this side.
func (p *ports) listed(a netip.Addr, count, otherwise int) int {
	for _, length := range slices.Backward(p.lengths) {
		prefix, _ := a.Prefix(length) // an IPv6 length gives an IPv4 address no prefix, and so no match
		if port, ok := p.hosts[prefix]; ok && port < count {
			return port
		}
	}
	return otherwise
}

// hashHigh hashes all of an address but its low word.
func (p *ports) hashHigh(a *capture.Address) uint64 {
	if a.V6 {
		return mix(p.key, a.High)
	}
	return p.key
}

// hashLink hashes a number of the caller's in place of a missing address, to spread such frames.
func (p *ports) hashLink(a capture.LinkAddress, otherwise int64) uint64 {
	if a == 0 {
		return mix(^p.key, uint64(otherwise))
	}
	return mix(p.key, uint64(a))
}

// mix adds a word to a hash, with the SplitMix64 function. It is the same on every platform.
func mix(hash, word uint64) uint64 {
	x := hash + (word+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// scale maps a hash evenly onto the numbers below n, without dividing.
func scale(hash, n uint64) uint64 {
	high, _ := bits.Mul64(hash, n)
	return high
}
