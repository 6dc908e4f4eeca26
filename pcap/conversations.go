package pcap

import (
	"math/bits"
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
	switch {
	case !h.IP:
		return 0
	case h.Source.V6:
		return flowOfLow(h, mix(mix(mix(transportOf(h), 0), h.Source.High), h.Destination.High))
	}
	return flowOfLow(h, transportOf(h))
}

func transportOf(h *capture.Headers) uint64 {
	return uint64(h.Protocol)<<32 | uint64(h.SourcePort)<<16 | uint64(h.DestinationPort)
}

// flowOfLow hashes the low words of the addresses with all the rest.
func flowOfLow(h *capture.Headers, rest uint64) uint32 {
	return max(uint32(fold(fold(h.Source.Low, h.Destination.Low), rest)), 1)
}

// fold hashes two words by one wide product, which is cheaper than mix. The constants keep either from being 0.
func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0xd6e8feb86659fd93, b^0x9e3779b97f4a7c15)
	return high ^ low
}

// A Watchlist holds the conversations that a Reader is to name, by their [traffic.Packet.Flow].
type Watchlist struct {
	Conversations map[uint32]*Conversation
	// Alone passes over all other packets. That is faster, but those that play may then have other times.
	Alone bool
	sieve [1 << 14]bool // by the low bits of a flow; it spares most packets the map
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

// admits names a packet's conversation if that is on the list, and reports whether the packet is to play.
func (w *Watchlist) admits(h *capture.Headers) bool {
	c := w.Find(flowOf(h))
	if c != nil && c.Protocol == "" {
		c.name(h)
	}
	return c != nil || !w.Alone
}

func (c *Conversation) name(h *capture.Headers) {
	switch {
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
