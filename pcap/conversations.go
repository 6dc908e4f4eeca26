package pcap

import (
	"net/netip"
	"strconv"

	"github.com/google/gopacket/layers"

	"opsemu.example/opsemu/internal/input/capture"
)

// A Conversation is the packets that have one 5-tuple. Those without an IP header count as one.
type Conversation struct {
	Source, Destination         netip.Addr
	Protocol                    string
	SourcePort, DestinationPort uint16
	Packets                     int64 // is for the caller to count
}

// flowOf hashes a packet's 5-tuple, with no key. It is 0 only without an IP header.
func flowOf(h *capture.Headers) uint32 {
	if !h.IP {
		return 0
	}
	rest := uint64(h.Protocol)<<32 | uint64(h.SourcePort)<<16 | uint64(h.DestinationPort)
	if h.Source.V6 {
		rest = mix(mix(mix(rest, 0), h.Source.High), h.Destination.High)
	}
	const odd = 0xd6e8feb86659fd93 // keeps the two addresses from cancelling
	return max(uint32(mix(mix(rest*odd, h.Source.Low), h.Destination.Low)), 1)
}

// A Watchlist holds the conversations that a Reader is to name, by their [traffic.Packet.Flow].
type Watchlist struct {
	Conversations map[uint32]*Conversation
	sieve         [1 << 14]bool // by the low bits of a flow; it spares most packets the map
}

// NewWatchlist returns a list of conversations that have no names yet.
func NewWatchlist(flows []uint32) *Watchlist {
	w := &Watchlist{Conversations: map[uint32]*Conversation{}}
	for _, flow := range flows {
		w.Conversations[flow] = &Conversation{}
		w.sieve[flow%uint32(len(w.sieve))] = true
	}
	return w
}

// Find returns a flow's conversation, or nil if that is not on the list.
func (w *Watchlist) Find(flow uint32) *Conversation {
	if !w.sieve[flow%uint32(len(w.sieve))] {
		return nil
	}
	return w.Conversations[flow]
}

func (w *Watchlist) name(flow uint32, h *capture.Headers) {
	c := w.Find(flow)
	switch {
	case c == nil || c.Protocol != "":
	case !h.IP:
		c.Protocol = "not IP"
	default:
		c.Source, c.Destination = h.Source.Addr(), h.Destination.Addr()
		c.SourcePort, c.DestinationPort = h.SourcePort, h.DestinationPort
		c.Protocol = layers.IPProtocol(h.Protocol).String()
		if layers.IPProtocolMetadata[h.Protocol].Name == layers.IPProtocolMetadata[unassignedProtocol].Name {
			c.Protocol = strconv.Itoa(int(h.Protocol))
		}
	}
}

// unassignedProtocol has the name that gopacket gives to all that it does not know.
const unassignedProtocol = 200
