package theory

import (
	"errors"
	"fmt"

	"opsemu.example/opsemu/units"
)

// These are far beyond any real design, and keep every intermediate figure finite.
const (
	maxCount   = 1 << 16
	maxLoad    = 1e15
	maxWork    = 1e6
	maxClasses = 64
	maxReserve = 1 << 40
	minHolding = units.Seconds(1e-18)
	maxHolding = units.Seconds(1e18)
)

// between reports whether low ≤ x ≤ high, which NaN never is.
func between[T ~int | ~int64 | ~float64](x, low, high T) bool { return low <= x && x <= high }

func (s System) check() error {
	if !between(s.Inputs, 1, maxCount) || !between(s.Outputs, 1, maxCount) || !between(s.Wavelengths, 1, maxCount) {
		return fmt.Errorf("inputs, outputs and wavelengths must be from 1 to %d", maxCount)
	}
	return errors.Join(s.checkTraffic(), s.checkGroups(), s.checkClasses(), s.checkNode(), checkWork(s.Work))
}

func checkWork(work float64) error {
	if !between(work, 0, maxWork) {
		return fmt.Errorf("work is %g, but must be from 0 to %g", work, maxWork)
	}
	return nil
}

func (s System) checkClasses() error {
	if len(s.Classes) == 0 {
		return s.checkService(s.Service)
	}
	if len(s.Classes) > maxClasses {
		return fmt.Errorf("there are %d classes, but %d is the most", len(s.Classes), maxClasses)
	}
	for i, c := range s.Classes {
		if !between(c.Share, 1/maxLoad, maxLoad) || !between(c.Reserve, 0, maxReserve) || c.Offset < 0 {
			return fmt.Errorf("class %d needs a share above 0, and a reserve and an offset of 0 or more", i)
		}
		if err := s.checkService(c.Service.or(s.Service)); err != nil {
			return fmt.Errorf("class %d: %w", i, err)
		}
	}
	return nil
}

func (s System) checkTraffic() error {
	switch {
	case !between(s.Arrivals, Other, OnOff):
		return fmt.Errorf("unknown arrival process %d", s.Arrivals)
	case !between(s.Load, 0, maxLoad):
		return fmt.Errorf("load is %g, but must be from 0 to %g", s.Load, maxLoad)
	case s.Arrivals == Bernoulli && s.Load > 1+rounding:
		return fmt.Errorf("load is %g, but Bernoulli sources reach 1 at most", s.Load)
	case s.Arrivals == OnOff && !between(s.Burst, 1, maxLoad):
		return fmt.Errorf("burst is %g, but must be from 1 to %g", s.Burst, maxLoad)
	case s.Arrivals == OnOff && s.Slot > 0 && s.Load > s.Burst/(s.Burst+1)+rounding:
		return fmt.Errorf("load is %g, but on/off sources reach burst/(burst+1) at most", s.Load)
	}
	return nil
}

func (s System) checkGroups() error {
	most, outputs := maxLoad, 0
	if s.Slot > 0 && (s.Arrivals == Bernoulli || s.Arrivals == OnOff) {
		most = 1 + rounding
	}
	for i, g := range s.Groups {
		inputs := 0
		for _, f := range g.Feeds {
			if !between(f.Inputs, 0, s.Inputs-inputs) || !between(f.Load, 0, most) {
				return fmt.Errorf("group %d needs at most %d inputs, with loads from 0 to %.3g", i, s.Inputs, most)
			}
			inputs += f.Inputs
		}
		if !between(g.Outputs, 0, s.Outputs-outputs) {
			return fmt.Errorf("the groups must hold from 0 to %d outputs in all", s.Outputs)
		}
		outputs += g.Outputs
	}
	return nil
}

func (s System) checkService(service Service) error {
	switch {
	case s.Slot < 0:
		return errors.New("the slot is negative")
	case s.Slot > 0:
		return nil
	}
	return service.check()
}

func (s Service) check() error {
	if len(s.Lengths) > 0 {
		if err := checkLengths(s.Lengths); err != nil {
			return fmt.Errorf("service: %w", err)
		}
	}
	if s.Exponential < 0 || !between(s.normalized().mean(), minHolding, maxHolding) {
		return errors.New("service needs a finite mean time above 0")
	}
	return nil
}

func (s System) checkNode() error {
	for i, d := range s.Delays {
		if i == 0 && d != 0 || i > 0 && d <= s.Delays[i-1] {
			return errors.New("delays must start at 0 and rise")
		}
	}
	b, r := s.Buffer, s.Rotor
	switch {
	case !between(s.Conversion, NoConversion, PartialConversion):
		return fmt.Errorf("unknown conversion %d", s.Conversion)
	case s.hasLines() && (b != nil || r != nil):
		return errors.New("delay lines go with neither a buffer nor a rotor")
	case s.Segments && (!s.bufferless() || r != nil || s.Slot > 0):
		return errors.New("segmentation needs a bufferless packet switch with no slots")
	case r != nil && (s.Inputs < 2 || s.Dimensions < 0 || r.Guard < 0 || r.Slot <= r.Guard):
		return errors.New("a rotor needs two ports or more, and a slot longer than its guard")
	case b != nil && (b.Packets < 1 || !between(b.Policy, DropNewest, Block)):
		return errors.New("a buffer needs a place or more, and a known policy")
	case b != nil && (b.AtInput && b.Shared || b.RetryAfter < 0):
		return errors.New("a buffer is shared or at the inputs, not both, and retries after 0 or more")
	case s.Converters.PerOutput < 0 || s.Converters.Range < 0 || !between(s.Converters.Choice, OtherChoice, Matching):
		return errors.New("converters need a pool and a range of 0 or more, and a known choice")
	}
	return nil
}
