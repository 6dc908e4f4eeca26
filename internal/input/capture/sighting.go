package capture

import (
	"encoding/binary"
	"hash/crc64"

	"github.com/google/gopacket/layers"
)

// A Sighting says which packet a Linux cooked capture saw, and where.
type Sighting struct {
	Packet uint64 // a hash of what stays the same while a host forwards it
	Place  Place
}

// A Place is an interface of the capturing host, and a direction.
type Place struct {
	Device    uint32 // the host's own index; cooked v1 has none
	Interface uint16 // of the pcapng section
	Outgoing  bool
}

// Cooked reports whether such frames have a Sighting.
func (t LinkType) Cooked() bool { return t == linkCooked || t == linkCooked2 }

var crcTable = crc64.MakeTable(crc64.ECMA)

// sight fills in the Sighting of a decoded cooked frame. It overwrites scratch.
func (r *Record) sight(frame, scratch []byte) {
	place := Place{Interface: r.Interface, Outgoing: r.Outgoing}
	packet := skip(frame, 16)
	if r.Link == linkCooked2 && len(frame) >= 20 {
		place.Device = binary.BigEndian.Uint32(frame[4:])
		packet = frame[20:]
	}
	if r.IP {
		packet = r.datagram(frame)
	}
	head := scratch[:copy(scratch, packet)]
	if r.IP {
		head = clearRewritten(head, layers.IPProtocol(r.Protocol))
	}
	r.Sighting = Sighting{crc64.Checksum(head, crcTable), place}
}

// clearRewritten keeps a datagram's header and 16 bytes more, and clears what a router or a network
// card rewrites: the traffic class, the hop limit and the checksums.
func clearRewritten(b []byte, protocol layers.IPProtocol) []byte {
	header := 40
	if b[0]>>4 == 4 {
		header = max(int(b[0]&0x0f)*4, 20)
		b[1], b[8], b[10], b[11] = 0, 0, 0, 0
	} else {
		b[0], b[1], b[7] = 0, 0, 0
	}
	if protocol == layers.IPProtocolUDP && len(b) >= header+8 {
		clear(b[header+6 : header+8])
	}
	return b[:min(len(b), header+16)]
}
