package opswitch

import (
	"slices"
	"sort"

	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

func (c *Config) validateSegmentation() error {
	var other string
	switch {
	case !c.Segmentation:
		return nil
	case c.Circuit != nil:
		other = "switch.circuit"
	case c.Buffer != nil:
		other = "switch.buffer"
	case c.FDL != nil:
		other = "switch.fdl"
	default:
		return nil
	}
	return fault.Key("switch.segmentation", "this is for a bufferless packet switch, and does not go with %s", other).Advise("remove one")
}

// defineSegmenter takes the traits of the same switch without segmentation.
func defineSegmenter(c *Config, traits part.Node) definition {
	traits.Key, traits.Segments = "switch.segmentation", true
	traits.Preempts = false
	return definition{traits, sited(func(b base, site part.Site) wire.Node {
		n := &segmenter{crossbar: c.newCrossbar(b, site)}
		n.lose = n.segment
		return n
	})}
}

// A segmenter is a bufferless crossbar in which a packet that finds no channel loses only its head. It
// takes the wavelength in reach that is free first, if that is before its last bit.
type segmenter struct {
	*crossbar
	now units.Time // when the headers came that are being placed
}

func (n *segmenter) Advance(arrivals []wire.Packet, end units.Time) (err error) {
	for len(arrivals) > 0 && err == nil {
		together := n.together(arrivals)
		n.now = arrivals[0].At
		err = n.crossbar.Advance(arrivals[:together], end)
		arrivals = arrivals[together:]
	}
	return err
}

func (n *segmenter) segment(p *wire.Packet, fate wire.Fate) {
	if fate != wire.NoChannel && fate != wire.NoConverter {
		n.out.Drop(p, fate)
		return
	}
	start, wavelength := n.firstFree(p)
	if start >= p.At+n.Send(p.Size) {
		n.out.Drop(p, fate)
		return
	}
	tail := span{start, p.At + n.Hold(p.Size)}
	if fate = n.refusal(p, tail); fate != wire.Delivered {
		n.out.Drop(p, fate)
		return
	}
	p.Marks |= wire.Segmented | wire.Contended
	n.outputs[p.Output].Book(n.now, tail.from, tail.to-tail.from, wavelength)
	if wavelength != int(p.Wavelength) {
		n.convert(p, n.now, n.Hold(p.Size))
	}
	n.out.Add(p, start).Wavelength = uint8(wavelength)
}

// firstFree returns the earliest time from which a wavelength in reach is free to the end of p, and that
// wavelength. If there is none, the time is no earlier than that end.
func (n *segmenter) firstFree(p *wire.Packet) (start units.Time, wavelength int) {
	output, length := n.outputs[p.Output], n.Hold(p.Size)
	from, to := n.reach(p)
	if !n.available(p, length) {
		from, to = int(p.Wavelength), int(p.Wavelength)+1
	}
	if !n.offsets {
		ends := output.Ends()
		start = slices.Min(ends[from:to])
		if ends[p.Wavelength] == start {
			return start, int(p.Wavelength)
		}
		return start, from + slices.Index(ends[from:to], start)
	}
	// With offsets the tail may fit a void. Where one tail fits, so does any shorter one.
	fits := func(cut int) bool {
		n.free = output.AllFree(n.free[:0], p.At+units.Time(cut), length-units.Time(cut), from, to)
		return len(n.free) > 0
	}
	cut := sort.Search(int(length), fits)
	if cut < int(length) && fits(cut) && !slices.Contains(n.free, p.Wavelength) {
		return p.At + units.Time(cut), int(slices.Min(n.free))
	}
	return p.At + units.Time(cut), int(p.Wavelength)
}
