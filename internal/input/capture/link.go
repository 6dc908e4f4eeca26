package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/google/gopacket/layers"
)

// A LinkType says how frames begin, by its number in the pcap registry.
type LinkType uint16

const (
	linkNull      LinkType = 0
	linkEthernet  LinkType = 1
	linkPPP       LinkType = 9
	linkOldRaw    LinkType = 12
	linkBSDRaw    LinkType = 14
	linkPPPSerial LinkType = 50
	linkPPPoE     LinkType = 51
	linkRaw       LinkType = 101
	linkHDLC      LinkType = 104
	linkLoop      LinkType = 108
	linkCooked    LinkType = 113
	linkMPLS      LinkType = 219
	linkIPv4      LinkType = 228
	linkIPv6      LinkType = 229
	linkCooked2   LinkType = 276
)

type link struct {
	name   string
	decode func(*Headers, []byte)
}

var links = [...]link{
	linkNull:      {"BSD loopback", (*Headers).loopback},
	linkEthernet:  {"Ethernet", (*Headers).ethernet},
	linkPPP:       {"PPP", (*Headers).serial},
	linkOldRaw:    {"raw IP (12)", (*Headers).ip},
	linkBSDRaw:    {"raw IP (14)", (*Headers).ip},
	linkPPPSerial: {"PPP in HDLC", (*Headers).serial},
	linkPPPoE:     {"PPPoE", (*Headers).pppoe},
	linkRaw:       {"raw IP", (*Headers).ip},
	linkHDLC:      {"Cisco HDLC", (*Headers).hdlc},
	linkLoop:      {"OpenBSD loopback", (*Headers).loopback},
	linkCooked:    {"Linux cooked v1", (*Headers).cooked},
	linkMPLS:      {"MPLS", (*Headers).mpls},
	linkIPv4:      {"raw IPv4", (*Headers).ip},
	linkIPv6:      {"raw IPv6", (*Headers).ip},
	linkCooked2:   {"Linux cooked v2", (*Headers).cooked2},
}

// Known reports whether the headers of such frames can be read.
func (t LinkType) Known() bool { return int(t) < len(links) && links[t].decode != nil }

// String gives the name of t, or its number if it is not Known.
func (t LinkType) String() string {
	if t.Known() {
		return links[t].name
	}
	return fmt.Sprintf("link type %d", uint16(t))
}

// decode reads as much of a frame's headers as was captured. No frame is an error.
func (h *Headers) decode(t LinkType, frame []byte) {
	if *h = (Headers{}); t.Known() {
		links[t].decode(h, frame)
	}
}

func be16(b []byte) uint16 { return binary.BigEndian.Uint16(b) }

// skip drops a header of n bytes, or everything if the capture stops inside it.
func skip(b []byte, n int) []byte { return b[min(n, len(b)):] }

func mac(b []byte) LinkAddress {
	return LinkAddress(be16(b))<<32 | LinkAddress(binary.BigEndian.Uint32(b[2:6]))
}

func (h *Headers) ethernet(b []byte) {
	if len(b) < 14 {
		return
	}
	h.LinkDestination, h.LinkSource = mac(b[:6]), mac(b[6:12])
	h.typed(be16(b[12:14]), b[14:])
}

// usual is decode for the commonest frame, which it spares four calls: TCP or UDP over Ethernet, in a
// whole IPv4 datagram with no options and no tunnel. It reports false for any other.
func (h *Headers) usual(frame []byte) bool {
	const version4NoOptions, ip, transport = 0x45, 14, 34
	if len(frame) < transport+4 {
		return false
	}
	b := (*[transport + 4]byte)(frame)
	protocol, fragment := layers.IPProtocol(b[ip+9]), be16(b[ip+6:])&0x3fff != 0
	if layers.EthernetType(be16(b[12:])) != layers.EthernetTypeIPv4 || b[ip] != version4NoOptions || fragment ||
		protocol != layers.IPProtocolTCP && protocol != layers.IPProtocolUDP {
		return false
	}
	port := be16(b[transport+2:])
	if isVXLAN(port) {
		return false
	}
	*h = Headers{}
	h.LinkDestination, h.LinkSource = mac(b[:6]), mac(b[6:12])
	h.network = uint32(len(frame) - ip)
	h.ipv4Fields((*[20]byte)(b[ip:]))
	h.SourcePort, h.DestinationPort = be16(b[transport:]), port
	return true
}

// sentByHost is the packet type of a cooked header for a packet on its way out.
const sentByHost = 4

func (h *Headers) cooked(b []byte) {
	if len(b) >= 16 {
		h.LinkSource = linkAddress(b[6:][:min(be16(b[4:]), 8)])
		h.Outgoing = be16(b) == sentByHost
		h.typed(be16(b[14:]), b[16:])
	}
}

func (h *Headers) cooked2(b []byte) {
	if len(b) >= 20 {
		h.LinkSource = linkAddress(b[12:][:min(b[11], 8)])
		h.Outgoing = b[10] == sentByHost
		h.typed(be16(b), b[20:])
	}
}

func (h *Headers) hdlc(b []byte) {
	if len(b) >= 4 {
		h.typed(be16(b[2:]), b[4:])
	}
}

// loopback reads an address family, which is in the byte order of the machine that captured it.
func (h *Headers) loopback(b []byte) {
	if len(b) < 4 {
		return
	}
	switch b[0] | b[3] {
	case 2, 10, 23, 24, 28, 30: // IPv4, then IPv6 as each system numbers it
		h.ip(b[4:])
	default:
		h.serial(b) // some systems give their serial links this type
	}
}

// snap is the header that puts an EtherType into an IEEE 802.3 frame.
var snap = []byte{0xaa, 0xaa, 3, 0, 0, 0}

// typed reads what follows an EtherType, through any number of VLAN tags.
func (h *Headers) typed(etherType uint16, b []byte) {
	for len(b) >= 4 {
		switch etherType {
		case 0x8100, 0x88a8, 0x9100, 0x9200, 0x9300:
			etherType, b = be16(b[2:]), b[4:]
			continue
		case 0x0800, 0x86dd:
			h.ip(b)
		case 0x8847, 0x8848:
			h.mpls(b)
		case 0x8864:
			h.pppoe(b)
		default:
			if etherType <= 1500 && len(b) >= 8 && bytes.HasPrefix(b, snap) {
				etherType, b = be16(b[6:]), b[8:]
				continue
			}
		}
		return
	}
}

func (h *Headers) mpls(b []byte) {
	for ; len(b) >= 4; b = b[4:] {
		if bottomOfStack := b[2]&1 != 0; bottomOfStack {
			h.ip(b[4:])
			if !h.IP {
				h.pseudowire(b[4:])
			}
			return
		}
	}
}

func (h *Headers) pppoe(b []byte) { h.ppp(skip(b, 6)) }

// serial reads PPP, with or without its HDLC address, or Cisco's framing, which shares its links.
func (h *Headers) serial(b []byte) {
	switch {
	case len(b) < 2:
	case b[0] == 0x0f || b[0] == 0x8f:
		h.hdlc(b)
	case b[0] == 0xff:
		h.ppp(b[2:])
	default:
		h.ppp(b)
	}
}

func (h *Headers) ppp(b []byte) {
	if len(b) < 2 {
		return
	}
	protocol, payload := be16(b), b[2:]
	if compressed := b[0]&1 != 0; compressed {
		protocol, payload = uint16(b[0]), b[1:]
	}
	switch protocol {
	case 0x0021, 0x0057:
		h.ip(payload)
	case 0x0281, 0x0283:
		h.mpls(payload)
	}
}
