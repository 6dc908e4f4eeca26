// Package traffic describes what a switch is offered: the traffic section of a design, its
// generators and its token bucket, and the Source through which files and Go programs supply
// packets of their own.
package traffic

import "opsemu.example/opsemu/units"

// A Packet is one arrival at the edge of the switch.
type Packet struct {
	Time   units.Time // of its first bit, from 0 to units.MaxTime
	Size   units.Size // on the wire, at least 1 byte
	Input  int        // counted from 0
	Output int

	Class uint8 // counted from 0, among the traffic.classes that have no model of their own

	// A packet enters on the wavelength of its input that is free first, unless it is Tuned to one.
	Tuned      bool
	Wavelength uint8

	// Flow is the same for the packets of one conversation, which a network keeps on one route. 0 is none.
	Flow uint32
	// Frame is the number of a capture's record, from 1.
	Frame uint32

	// With traffic.hosts_per_port, these are the hosts at its two ends, counted from 0 within their ports.
	InputHost, OutputHost uint16
}

// A Source plays a finite stream of packets, for all inputs together, in order of time.
// If it is also an io.Closer, it is closed after use.
type Source interface {
	// Read fills the front of packets and returns how many it wrote. Like an io.Reader, it
	// returns io.EOF at the end, with or after the last packets.
	Read(packets []Packet) (int, error)
}
