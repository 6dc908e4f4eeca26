package capture

import (
	"encoding/binary"
	"math"
	"math/bits"
	"net"
	"net/netip"

	"opsemu.example/opsemu/units"
)

// A Record is one packet of a capture.
type Record struct {
	Number    int64 // in the file, from 1
	Time      Stamp
	Length    units.Size // on the wire, as the file states it: from 0 to 2^32-1
	Timed     bool       // whether the file gives it a usable time
	Link      LinkType
	Interface uint16   // its place in a pcapng section
	Sighting  Sighting // if the Link is Cooked
	Headers
}

// Headers is what the captured bytes say about a packet's ends. What they do not say is zero.
type Headers struct {
	LinkSource, LinkDestination LinkAddress

	Source, Destination Address
	IP                  bool // whether the addresses, Protocol and DSCP are known
	Protocol, DSCP      uint8
	Outgoing            bool   // whether a Linux cooked header says that the host sent it
	ID                  uint16 // of an IPv4 datagram

	// Every fragment of a datagram has ports 0, the first too, so that all of them look alike.
	SourcePort, DestinationPort uint16

	Tunnel  Tunnel
	inside  uint32 // captured bytes of the packet in the tunnel
	network uint32 // captured bytes from the IP header on
}

// datagram returns the IP packet of the frame that h was decoded from.
func (h *Headers) datagram(frame []byte) []byte { return frame[len(frame)-int(h.network):] }

// An Address is an IP address as plain numbers, which are quicker to read and hash than a netip.Addr.
type Address struct {
	High, Low uint64 // IPv4 has only Low
	V6        bool
}

func address6(b []byte) Address {
	return Address{binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[8:]), true}
}

// Addr gives a in the standard library's form.
func (a Address) Addr() netip.Addr {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], a.High)
	binary.BigEndian.PutUint64(b[8:], a.Low)
	if a.V6 {
		return netip.AddrFrom16(b)
	}
	return netip.AddrFrom4([4]byte(b[12:]))
}

// A LinkAddress is a hardware address of up to 8 bytes, as a big-endian number.
type LinkAddress uint64

func linkAddress(b []byte) (a LinkAddress) {
	for _, digit := range b {
		a = a<<8 | LinkAddress(digit)
	}
	return a
}

// String gives a in the usual form: 02:00:00:00:00:01.
func (a LinkAddress) String() string {
	b := binary.BigEndian.AppendUint64(nil, uint64(a))
	if a>>48 == 0 {
		b = b[2:]
	}
	return net.HardwareAddr(b).String()
}

// A Stamp is a moment by a capture's clock. Real files span years, which units.Time cannot.
type Stamp struct {
	Seconds  int64      // since 1970
	Fraction units.Time // from 0 to just under a second
}

// Forever is what Sub gives for a span above units.MaxTime.
const Forever units.Time = math.MaxInt64

// Before reports whether s is earlier than t.
func (s Stamp) Before(t Stamp) bool {
	return s.Seconds < t.Seconds || s.Seconds == t.Seconds && s.Fraction < t.Fraction
}

// Sub returns the exact time since an earlier stamp, or Forever.
func (s Stamp) Sub(earlier Stamp) units.Time {
	seconds := units.Time(s.Seconds - earlier.Seconds)
	span := seconds*units.Second + s.Fraction - earlier.Fraction
	if seconds > units.MaxTime/units.Second+1 || span > units.MaxTime {
		return Forever
	}
	return span
}

// Since returns the time since another stamp, however long, to the precision of a float.
func (s Stamp) Since(t Stamp) units.Seconds {
	return units.Seconds(s.Seconds-t.Seconds) + (s.Fraction - t.Fraction).Seconds()
}

// Add returns a stamp that is later by a span, which may be negative.
func (s Stamp) Add(span units.Time) Stamp {
	s.Seconds += int64(span / units.Second)
	s.Fraction += span % units.Second
	if s.Fraction < 0 {
		return Stamp{s.Seconds - 1, s.Fraction + units.Second}
	}
	return Stamp{s.Seconds + int64(s.Fraction/units.Second), s.Fraction % units.Second}
}

// Floor returns the last multiple of an interval that is not after s.
func (s Stamp) Floor(interval units.Time) Stamp {
	seconds := s.Seconds % int64(interval)
	if seconds < 0 {
		seconds += int64(interval)
	}
	high, low := bits.Mul64(uint64(seconds), uint64(units.Second))
	excess := (bits.Rem64(high, low, uint64(interval)) + uint64(s.Fraction)) % uint64(interval)
	return s.Add(-units.Time(excess))
}
