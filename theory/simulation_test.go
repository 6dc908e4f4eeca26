package theory

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"opsemu.example/opsemu/units"
)

// simulation plays one output of a System packet by packet, in the most obvious way.
type simulation struct {
	System
	*rand.Rand
	booked [][]span // per wavelength

	offered, lost, contended, waited, held float64
}

type span struct{ from, to units.Time }

func (s *simulation) end(w int) units.Time {
	var end units.Time
	for _, b := range s.booked[w] {
		end = max(end, b.to)
	}
	return end
}

func (s *simulation) fits(w int, at, length units.Time) bool {
	if !s.VoidFilling {
		return at >= s.end(w)
	}
	return !slices.ContainsFunc(s.booked[w], func(b span) bool { return b.from < at+length && at < b.to })
}

// place returns the wavelength and the start of a packet that is not lost.
func (s *simulation) place(now, length units.Time, own int) (w int, start units.Time, ok bool) {
	if s.Buffer != nil {
		present, first := 0, 0
		for w := range s.booked {
			present += len(s.booked[w])
			if s.end(w) < s.end(first) {
				first = w
			}
		}
		return first, max(now, s.end(first)), units.Limit(present) < s.Buffer.Packets
	}
	for _, d := range append([]units.Time{0}, s.Delays...) {
		for w := range s.booked {
			if (w == own || s.Conversion == FullConversion) && s.fits(w, now+d, length) {
				return w, now + d, true
			}
		}
	}
	return 0, 0, false
}

// arrive plays the packets of one instant, given by their wavelengths.
func (s *simulation) arrive(now, length units.Time, packets ...int) {
	for w := range s.booked {
		s.booked[w] = slices.DeleteFunc(s.booked[w], func(b span) bool { return b.to <= now })
	}
	for i, own := range packets {
		if !s.fits(own, now, length) || slices.Contains(packets[:i], own) || slices.Contains(packets[i+1:], own) {
			s.contended++
		}
	}
	for _, own := range packets {
		s.offered++
		w, start, ok := s.place(now, length, own)
		if !ok {
			s.lost++
			continue
		}
		s.booked[w] = append(s.booked[w], span{start, start + length})
		s.waited += float64(start-now) / float64(unit)
		s.held += float64(length) / float64(unit)
	}
}

func (s *simulation) length() units.Time {
	length := (s.Service.Exponential * units.Seconds(s.ExpFloat64())).Time()
	u := s.Float64()
	for _, l := range normalized(s.Service.Lengths) {
		if u -= l.Share; u < 0 {
			return length + l.Time
		}
	}
	return length
}

func (s *simulation) playPoisson(g OutputGroup, duration float64) {
	rate := g.load() * float64(s.Wavelengths)
	for now := s.ExpFloat64() / rate; now < duration; now += s.ExpFloat64() / rate {
		s.arrive(inUnits(now), s.length(), s.IntN(s.Wavelengths))
	}
}

func (s *simulation) playSlots(g OutputGroup, duration float64) {
	type channel struct {
		load       float64
		wavelength int
		on, here   bool
	}
	var channels []channel
	for _, f := range g.Feeds {
		for i := range f.Inputs * s.Wavelengths {
			channels = append(channels, channel{load: f.Load, wavelength: i % s.Wavelengths})
		}
	}
	var packets []int
	for slot := range units.Time(duration) {
		packets = packets[:0]
		for i := range channels {
			c := &channels[i]
			switch u := s.Float64(); {
			case s.Arrivals == Bernoulli:
				c.on, c.here = u < c.load, true
			case c.on:
				c.on = u >= 1/s.Burst
			default:
				c.on, c.here = u < s.Load/(s.Burst*(1-s.Load)), s.Float64() < c.load/s.Load
			}
			if c.on && c.here {
				packets = append(packets, c.wavelength)
			}
		}
		s.arrive(slot*unit, unit, packets...)
	}
}

// replicate returns one estimate of each figure.
func replicate(system System, seed uint64) map[string]float64 {
	const duration = 12000
	s := simulation{System: system, Rand: rand.New(rand.NewPCG(seed, 1))}
	groups := system.Groups
	if groups == nil {
		groups = []OutputGroup{{1, []Feed{{s.Inputs, s.Load / float64(s.Outputs)}}}}
	}
	outputs := 0
	for _, g := range groups {
		for range g.Outputs {
			outputs++
			s.booked = make([][]span, s.Wavelengths)
			if s.Slot > 0 {
				s.playSlots(g, duration)
			} else {
				s.playPoisson(g, duration)
			}
		}
	}
	return map[string]float64{
		"loss": s.lost / s.offered, "contention": s.contended / s.offered,
		"wait": s.waited / (s.offered - s.lost), "throughput": s.held / float64(duration*outputs*s.Wavelengths),
	}
}

func TestExactModelsAgreeWithSimulation(t *testing.T) {
	const matrix = "N=3 matrix=0.6:0.1:0.3/0.5:0.2:0/0.1:0.05:0.05 "
	for _, text := range []string{
		"p=0.8", "p=0.8 W=3", "p=0.8 W=3 conv=none B=2", "p=0.9 W=3 B=1", "p=0.9 W=3 K=5", "p=0.8 W=2 K=unlimited",
		"p=0.7 fdl=0:1:3:7", "p=0.9 fdl=0:2:5 sched=voidfill", "p=0.1 fdl=0:9", "N=2 M=1 p=0.4 fdl=0:2:3 sched=voidfill",
		matrix, matrix + "W=2", matrix + "W=2 K=3", matrix + "fdl=0:2:3", matrix + "len=imix K=3", matrix + "len=exp B=2",
		"p=0.6 burst=4", "p=0.6 burst=4 W=2", "p=0.6 burst=4 B=3", "p=0.6 burst=3 hot=0.5 K=4", "p=0.5 burst=3 K=unlimited",
		"p=0.6 burst=3 N=3 W=2 K=5", "p=0.6 burst=4 fdl=0:1:3 sched=voidfill", "p=0.2 burst=4 M=1 fdl=0:1:3", "p=0.4 burst=1 K=2",
		"len=imix rho=0.8 W=3", "len=fixed rho=1.5 W=2 conv=none", "len=exp rho=0.7 W=3 K=unlimited", "len=exp rho=1.3 W=3 K=7",
		"len=shifted rho=0.6 K=unlimited", "len=shifted rho=0.9 K=4", "len=imix rho=1.4 K=5",
		"len=shifted rho=0.7 fdl=0:0.2:1:2.5", "len=imix rho=0.7 fdl=0:0.5:3", "len=fixed rho=0.8 B=4 D=0.7 sched=voidfill",
	} {
		t.Run(text, func(t *testing.T) {
			m := exact(t, system(text))
			want := map[string]float64{"loss": *m.Loss, "throughput": *m.Throughput, "wait": waitInUnits(m)}
			if m.Contention != nil {
				want["contention"] = *m.Contention
			}
			samples := map[string][]float64{}
			for seed := range uint64(16) {
				for name, x := range replicate(system(text), seed) {
					samples[name] = append(samples[name], x)
				}
			}
			for name, x := range want {
				mean, deviation := stat.MeanStdDev(samples[name], nil)
				if stderr := stat.StdErr(deviation, 16); !(math.Abs(mean-x) <= 4.5*stderr) {
					t.Errorf("%s: %s is %g, but simulated %g ± %.2g", m.Name, name, x, mean, stderr)
				}
			}
		})
	}
}
