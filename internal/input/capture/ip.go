package capture

import (
	"encoding/binary"

	"github.com/google/gopacket/layers"
)

// ip reads addresses and ports. It ignores the length fields, which gopacket's decoders insist on
// and which are wrong in header-only captures and offloaded frames.
func (h *Headers) ip(b []byte) {
	h.network = uint32(len(b))
	switch {
	case len(b) >= 20 && b[0]>>4 == 4:
		h.ipv4(b)
	case len(b) >= 40 && b[0]>>4 == 6:
		h.ipv6(b)
	}
}

func (h *Headers) ipv4Fields(b *[20]byte) {
	h.IP, h.Protocol = true, b[9]
	h.DSCP, h.ID = b[1]>>2, be16(b[4:6])
	h.Source.Low, h.Destination.Low = uint64(binary.BigEndian.Uint32(b[12:16])), uint64(binary.BigEndian.Uint32(b[16:20]))
}

func (h *Headers) ipv4(b []byte) {
	h.ipv4Fields((*[20]byte)(b))
	if size, fragment := int(b[0]&0x0f)*4, be16(b[6:8])&0x3fff != 0; size >= 20 && !fragment {
		h.transport(skip(b, size))
	}
}

func (h *Headers) ipv6(b []byte) {
	h.IP, h.Protocol = true, b[6]
	h.DSCP = uint8(be16(b)>>6) & 0x3f
	h.Source, h.Destination = address6(b[8:]), address6(b[24:])
	for b = b[40:]; len(b) >= 2; {
		switch layers.IPProtocol(h.Protocol) {
		case layers.IPProtocolIPv6HopByHop, layers.IPProtocolIPv6Routing, layers.IPProtocolIPv6Destination:
			h.Protocol, b = b[0], skip(b, (int(b[1])+1)*8)
		case layers.IPProtocolIPv6Fragment:
			h.Protocol = b[0]
			return
		default:
			h.transport(b)
			return
		}
	}
}

func (h *Headers) transport(b []byte) {
	switch layers.IPProtocol(h.Protocol) {
	case layers.IPProtocolTCP, layers.IPProtocolUDP, layers.IPProtocolSCTP, layers.IPProtocolUDPLite:
		if len(b) >= 4 {
			h.SourcePort, h.DestinationPort = be16(b), be16(b[2:])
		}
		if layers.IPProtocol(h.Protocol) == layers.IPProtocolUDP && isVXLAN(h.DestinationPort) {
			h.vxlan(skip(b, 8))
		}
	case layers.IPProtocolGRE:
		h.gre(b)
	}
}

// ipLength returns the length that the header of a decoded datagram states.
func ipLength(datagram []byte) int {
	if datagram[0]>>4 == 4 {
		return int(be16(datagram[2:]))
	}
	return 40 + int(be16(datagram[4:]))
}
