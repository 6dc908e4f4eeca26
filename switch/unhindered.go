package opswitch

import (
	"opsemu.example/opsemu/internal/emulate/merge"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// An unhindered crossbar can convert any packet to any wavelength, and chooses by the smallest gap.
// A packet that arrives alone keeps its wavelength or goes wherever its output's scheduler says.
type unhindered struct {
	*crossbar
	ends []wire.Ends // by output, if those are all that the schedulers keep
}

func newUnhindered(x *crossbar) unhindered {
	u := unhindered{crossbar: x}
	for _, output := range x.outputs {
		if len(x.delays) == 1 && x.Wavelengths <= wire.FewWavelengths {
			u.ends = append(u.ends, output.Ends())
		}
	}
	return u
}

func (x *crossbar) unhindered() bool {
	converts := x.span >= x.Wavelengths-1 && x.pools == nil
	mayRefuse := x.outages != nil || x.classes.Yield()
	return converts && x.choice.leavesLeastGap() && !mayRefuse && x.Slot == 0 && !x.offsets
}

func (x unhindered) Advance(arrivals []wire.Packet, end units.Time) (err error) {
	for len(arrivals) > 0 && err == nil {
		n := merge.Untied(arrivals)
		switch {
		case n > 0 && x.ends != nil:
			x.scheduleEach(arrivals[:n], x.scheduleAtOnce)
		case n > 0:
			x.scheduleEach(arrivals[:n], x.schedule)
		default:
			n = x.together(arrivals)
			err = x.crossbar.Advance(arrivals[:n], end)
		}
		arrivals = arrivals[n:]
	}
	return err
}

func (x unhindered) schedule(arrivals []wire.Packet, outcomes []wire.Outcome) {
	outcomes = outcomes[:len(arrivals)]
	keepsOwn := x.choice.keepsOwn()
	for i := range arrivals {
		p, o := &arrivals[i], &outcomes[i]
		o.Packet = *p
		output, own, length := x.outputs[p.Output], int(p.Wavelength), x.Hold(p.Size)
		if keepsOwn && output.Free(p.At, length, own) {
			o.Start = p.At
			output.Book(p.At, p.At, length, own)
			continue
		}
		start, wavelength, ok := output.Fit(p.At, length, 0, x.Wavelengths)
		if !ok {
			o.Start, o.Fate = p.At, x.full
			continue
		}
		o.Start, o.Wavelength = start, uint8(wavelength)
		o.Marks |= wire.Converted.If(wavelength != own)
		if start == p.At {
			o.Marks |= wire.Contended.If(!output.Free(p.At, length, own))
		}
		output.Book(p.At, start, length, wavelength)
	}
}

// scheduleAtOnce is schedule for a few wavelengths and no delay lines. It calls no scheduler.
func (x unhindered) scheduleAtOnce(arrivals []wire.Packet, outcomes []wire.Outcome) {
	outcomes = outcomes[:len(arrivals)]
	keepsOwn := x.choice.keepsOwn()
	for i := range arrivals {
		p, o := &arrivals[i], &outcomes[i]
		o.Packet, o.Start = *p, p.At
		ends, own := x.ends[p.Output], int(p.Wavelength)
		wavelength, ok := own, ends[own] <= p.At
		o.Marks |= wire.Contended.If(!ok)
		if !keepsOwn || !ok {
			wavelength, ok = ends.LeastGap(p.At)
		}
		if !ok {
			o.Marks, o.Fate = p.Marks, x.full
			continue
		}
		ends[wavelength] = p.At + x.Hold(p.Size)
		o.Wavelength = uint8(wavelength)
		o.Marks |= wire.Converted.If(wavelength != own)
	}
}
