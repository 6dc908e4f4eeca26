// Package pcap plays a capture, in pcap or pcapng form and gzipped or not, as a [traffic.Source].
//
// A packet's size is its length on the wire, however little of it was captured. What is untidy
// about a file is mended, counted and told by [Reader.Warnings].
package pcap

import (
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// maxChannels is the most that a switch has on one side.
const maxChannels = 1 << 16

// linkHeader is the size of Ethernet's header with two VLAN tags, and its checksum.
const linkHeader = 26

// Options say how a capture is laid onto a switch.
type Options struct {
	Inputs, Outputs int
	Wavelengths     int             // copies play on each of Inputs*Wavelengths channels; 0 means 1
	PortsBy         traffic.PortsBy // by address if unset
	Hosts           []traffic.Host  // the longest prefix wins; other addresses are hashed
	Seed            uint64          // keys the hashes, and the offsets of copies
	MaxGap          units.Time      // longer silences are cut to this; 0 cuts none
	MTU             units.Size      // larger frames are split, keeping their bytes; 0 splits none
	Decapsulate     bool            // a packet in GRE, VXLAN or an MPLS pseudowire stands for its frame, as one in ERSPAN does
	Start, End      units.Time      // only frames from the one to before the other play, by the file's own clock; 0 is no bound
	Flows           bool            // packets get their Flow even with one port a side
	Watch           *Watchlist      // gets the names of its conversations; may be nil
	Repairs         Repairs         // from an earlier pass with the same options

	// Classes lists the DSCP code points of each class. One class without any takes the rest.
	Classes [][]uint8
}

func (o Options) validate() error {
	switch {
	case min(o.Inputs, o.Outputs) < 1 || o.Wavelengths < 0 ||
		max(o.Inputs, o.Outputs) > maxChannels/max(o.Wavelengths, 1):
		return fault.Input("a capture needs from 1 to %d channels on each side, not %dx%d ports of %d wavelengths",
			maxChannels, o.Inputs, o.Outputs, o.Wavelengths)
	case o.MaxGap < 0 || o.MaxGap > units.MaxTime:
		return fault.Key("traffic.max_gap", "%v is not a time from 0 to 100 days", o.MaxGap)
	case o.MTU < 0:
		return fault.Key("traffic.mtu", "%v is negative", o.MTU).Advise("give a size such as 1514B")
	}
	switch o.PortsBy {
	case "", traffic.ByAddress, traffic.ByFlow, traffic.ByCopies:
		return nil
	}
	return fault.Key("traffic.ports_by", "%q is unknown", o.PortsBy).Advise("choose address, flow or copies")
}

// A Reader plays one capture once. Its memory does not grow with the file, except with
// [traffic.ByCopies], which holds 24 bytes a packet.
type Reader struct {
	timeline         *timeline
	frames           traffic.Source // the timeline, or its copies
	mtu              units.Size
	repairs          Repairs
	largest, segment units.Size // a frame above the one is split at the other
	decapsulate      bool
	rest             traffic.Packet // what is left of a frame being split
	slivers          int64          // frames that exceed the MTU by no more than a link header
	err              error
}

// Open opens a capture. It must be a file, not a pipe.
func Open(path string, o Options) (*Reader, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	ports, err := newPorts(o)
	if err != nil {
		return nil, err
	}
	classes, err := newClassifier(o.Classes)
	if err != nil {
		return nil, err
	}
	file, err := capture.Open(path)
	if err != nil {
		return nil, err
	}
	if o.Decapsulate {
		file.Decapsulate()
	}
	t := newTimeline(path, file, ports, classes, o)
	r := &Reader{timeline: t, frames: t, mtu: o.MTU, repairs: o.Repairs, decapsulate: o.Decapsulate}
	if r.largest, r.segment = o.MTU, o.MTU; o.MTU == 0 {
		r.largest, r.segment = largestJumbo, o.Repairs.segment
	}
	if o.PortsBy == traffic.ByCopies {
		r.frames = &copies{file: t, options: o, limit: maxHeld}
	}
	return r, nil
}

// Read implements [traffic.Source]. Times start at 0, or with Start at the first frame's own, and never go back.
// The pieces of a split frame all have the frame's time. A capture that lasts longer than [units.MaxTime] is an error.
func (r *Reader) Read(packets []traffic.Packet) (n int, _ error) {
	if r.segment == 0 && r.err == nil {
		n, r.err = r.frames.Read(packets)
	}
	for ; n < len(packets) && r.err == nil; n++ {
		if packets[n] = r.rest; r.rest.Size == 0 {
			if _, r.err = r.frames.Read(packets[n : n+1]); r.err != nil {
				break
			}
		}
		r.split(&packets[n])
	}
	return n, r.err
}

// split trims a frame that is too large, or the rest of one, and keeps what is left for later.
func (r *Reader) split(p *traffic.Packet) {
	whole := r.rest.Size == 0
	if whole && p.Size <= r.largest {
		return
	}
	if whole && p.Size-r.mtu <= linkHeader {
		r.slivers++
	}
	r.rest = *p
	p.Size = min(p.Size, r.segment)
	r.rest.Size -= p.Size
}

// Tick gives, after io.EOF, the real tick of the capture's clock: the longest time that divides all
// its gaps, if they are varied enough to show that, and at least the tick that the file declares.
// It is 0 if the file has no times.
func (r *Reader) Tick() units.Time { return max(r.timeline.clock.tick(), r.timeline.file.Resolution()) }

// Marks gives, after io.EOF, the file's own time at the first packet and after each silence that was cut.
func (r *Reader) Marks() []Mark { return r.timeline.marks }

// Close closes the file.
func (r *Reader) Close() error { return r.timeline.file.Close() }
