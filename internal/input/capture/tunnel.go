package capture

import (
	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"

	"opsemu.example/opsemu/units"
)

// A Tunnel is a way to carry one packet inside another. The zero value is none.
type Tunnel uint8

const (
	greIP Tunnel = iota + 1
	greEthernet
	erspan
	erspanIP
	vxlan
	pseudowire
)

// String gives the usual name of t.
func (t Tunnel) String() string {
	return [...]string{
		greIP: "GRE", greEthernet: "GRE", erspan: "ERSPAN", erspanIP: "ERSPAN", vxlan: "VXLAN", pseudowire: "MPLS pseudowire",
	}[t]
}

// isMirror reports whether t carries copies of another link's frames.
func (t Tunnel) isMirror() bool { return t == erspan || t == erspanIP }

// plainSize is how much of a frame isPlain reads.
const plainSize = 24

// isPlain reports whether a frame is Ethernet and IPv4 without GRE, and so plays as it is. It is much
// quicker than decoding.
func isPlain(link LinkType, frame []byte) bool {
	return link == linkEthernet && len(frame) >= plainSize &&
		layers.EthernetType(be16(frame[12:])) == layers.EthernetTypeIPv4 && layers.IPProtocol(frame[23]) != layers.IPProtocolGRE
}

// enter notes a packet that follows a tunnel's header, if all of the header was captured.
func (h *Headers) enter(t Tunnel, b []byte, header int) {
	if len(b) >= header {
		h.Tunnel, h.inside = t, uint32(len(b)-header)
	}
}

// open makes r the packet in the tunnel of its decoded frame, and returns that packet's bytes.
// It changes nothing if the record is too short to hold one.
func (r *Record) open(frame []byte) (inner []byte, ok bool) {
	tunnel, outer := r.Tunnel, len(frame)-int(r.inside)
	if units.Size(outer) >= r.Length {
		return nil, false
	}
	link := linkEthernet
	if tunnel == greIP || tunnel == erspanIP {
		link = linkRaw
	}
	inner = frame[outer:]
	r.Length -= units.Size(outer)
	r.decode(link, inner)
	// Not every mirror says that it cut a frame, so the IP header is always asked.
	if tunnel.isMirror() && r.IP {
		datagram := r.datagram(inner)
		r.Length = max(r.Length, units.Size(len(inner)-len(datagram)+ipLength(datagram)))
	}
	return inner, true
}

// gre reads version 0 of the header (RFC 2890), and the three types of ERSPAN behind it.
func (h *Headers) gre(b []byte) {
	// gopacket's decoder checks no lengths, so it gets only headers that are whole and have no routing.
	const longest, routingAckOrVersion, erspanIII = 16, 0x4087, 0x22eb
	if len(b) < longest || be16(b)&routingAckOrVersion != 0 {
		return
	}
	var gre layers.GRE
	if gre.DecodeFromBytes(b, gopacket.NilDecodeFeedback) != nil {
		return
	}
	switch gre.Protocol {
	case layers.EthernetTypeIPv4, layers.EthernetTypeIPv6:
		h.enter(greIP, gre.Payload, 0)
	case layers.EthernetTypeTransparentEthernetBridging:
		h.enter(greEthernet, gre.Payload, 0)
	case layers.EthernetTypeERSPAN:
		h.erspanII(gre.Payload, gre.SeqPresent)
	case erspanIII:
		h.erspanIII(gre.Payload)
	}
}

// erspanII also reads type I, which has no sequence number and no header of its own.
func (h *Headers) erspanII(b []byte, sequenced bool) {
	var header layers.ERSPANII
	if !sequenced {
		h.enter(erspan, b, 0)
	} else if len(b) >= 8 && header.DecodeFromBytes(b, gopacket.NilDecodeFeedback) == nil {
		h.enter(erspan, header.Payload, 0)
	}
}

// erspanIII reads the type that gopacket lacks.
func (h *Headers) erspanIII(b []byte) {
	const ipFrame = 2
	size, tunnel := 12, erspan
	if len(b) < size {
		return
	}
	if frameType := b[10] >> 2 & 0x1f; frameType == ipFrame {
		tunnel = erspanIP
	}
	if hasSubheader := b[11]&1 != 0; hasSubheader {
		size += 8
	}
	h.enter(tunnel, b, size)
}

// isVXLAN reports whether a UDP port is VXLAN's own, or the one that Linux uses unless told.
func isVXLAN(port uint16) bool { return port == 4789 || port == 8472 }

func (h *Headers) vxlan(b []byte) {
	var header layers.VXLAN
	if header.DecodeFromBytes(b, gopacket.NilDecodeFeedback) == nil && header.ValidIDFlag {
		h.enter(vxlan, header.Payload, 0)
	}
}

// pseudowire looks for Ethernet under the last MPLS label. Nothing announces it, or the control
// word that may come first, so it is known by a common EtherType in the right place.
func (h *Headers) pseudowire(b []byte) {
	switch {
	case len(b) >= 18 && b[0]>>4 == 0 && isCommon(be16(b[16:])):
		h.enter(pseudowire, b, 4)
	case len(b) >= 14 && isCommon(be16(b[12:])):
		h.enter(pseudowire, b, 0)
	}
}

func isCommon(etherType uint16) bool {
	switch etherType {
	case 0x0800, 0x0806, 0x86dd, 0x8100, 0x88a8, 0x8847:
		return true
	}
	return false
}
