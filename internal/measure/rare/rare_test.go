package rare

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/pool"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/units"
)

// withNode completes a system of one class with the node of a switch section.
func withNode(s System, c opswitch.Config) *System {
	c.Wavelengths, s.Range = units.Count(s.Wavelengths), s.Wavelengths
	s.Outputs, s.Classes, s.Delays = 1, wire.Classes{{}}, c.FDL.Set().Delays()
	if c.Buffer == nil {
		c.Conversion.Mode = opswitch.FullConversion
	}
	node := c.Traits()
	if c.Buffer != nil {
		s.Buffer = node.Limits
	}
	site := part.Site{Fabric: wire.Fabric{Outputs: 1, Wavelengths: s.Wavelengths, Timing: s.Timing}}
	s.NewNode = func(out *wire.Outbox) wire.Splittable { return node.Split(site, out) }
	return &s
}

// mm1k returns an M/M/1/K queue at a load of a half, and its loss.
func mm1k(places units.Limit) (*System, float64) {
	const hold = 120e3
	return withNode(System{
		Timing: wire.Timing{PerByte: hold / 1500}, Wavelengths: 1,
		Sources: 1, Rate: 0.5 / hold, Share: 1, Sizes: demand.Sizes{Mean: 1500}, Warmup: 100 * hold, Relaxation: 8 * hold,
	}, opswitch.Config{Buffer: &opswitch.Buffer{Packets: places}}), 1 / (math.Exp2(float64(places)+1) - 1)
}

// near checks the mean of independent values to five standard errors.
func near(t *testing.T, name string, values []float64, want float64) {
	t.Helper()
	mean, deviation := stat.MeanStdDev(values, nil)
	if standardError := deviation / math.Sqrt(float64(len(values))); !(math.Abs(mean-want) <= 5*standardError) {
		t.Errorf("%s is %.4g, want %.4g with a standard error of %.2g", name, mean, want, standardError)
	}
}

func TestAnyLadderGivesTheRightMean(t *testing.T) {
	system, loss := mm1k(6)
	for name, crowds := range map[string][]float64{ // for 0, 1, 2, … packets
		"none":      {1},
		"too flat":  {1, 1, 1.3, 1.7, 2.2},
		"too steep": {1, 1, 3, 9, 27, 81},
		"one leap":  {1, 1, 1, 1, 20.5},
	} {
		var l ladder
		for packets, crowd := range crowds {
			for len(l.crowds) <= rung(float64(packets)) {
				l.crowds = append(l.crowds, crowd)
			}
		}
		var losses []float64
		for i := range 20 {
			w := newWalker(system, random.Seed{Replication: i})
			w.walk(t.Context(), &l, new(spares), 20e3, math.MaxInt64)
			losses = append(losses, w.lost/float64(w.offered))
		}
		near(t, name+": the loss", losses, loss)
	}
}

func TestTheEstimateIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer func(size int) { pool.Size = size }(pool.Size)
	system, _ := mm1k(10)
	var estimates []Estimate
	for _, pool.Size = range []int{1, 5} {
		e, err := Measure(t.Context(), system, Goal{Seed: 1, Precision: 0.1, MaxWork: 1e9})
		if err != nil {
			t.Fatal(err)
		}
		estimates = append(estimates, e)
	}
	if estimates[0] != estimates[1] || !estimates[0].Firm {
		t.Errorf("one core and five give %+v", estimates)
	}
}

// In its steady state each channel sends here independently, whatever its memory.
func TestEverySourceSendsABinomialCountInASlot(t *testing.T) {
	const slot, load, slots = 1000, 0.4, 2000
	for name, arrivals := range map[string]Arrivals{"poisson": Poisson, "bernoulli": Bernoulli, "onoff": OnOff} {
		system := &System{
			Timing: wire.Timing{Slot: slot, PerByte: 1, Payload: 1000}, Wavelengths: 1, Sizes: demand.MixOf(demand.Share{Size: 1000, Share: 1}),
			Arrivals: arrivals, Outputs: 1, Delays: []units.Time{0}, Sources: 6, Rate: load / slot, Share: 0.5, Burst: 3,
		}
		shares := make([][]float64, 5) // of the slots with so many packets, in each run
		for run := range 30 {
			stream := random.Seed{Replication: run}.Stream(random.Splitting, 0)
			source, counts := system.newSource(&stream), make([]int, slots)
			for now := int64(-100); now < slots; {
				a := source.next(&stream)
				if now += a.slots; 0 <= now && now < slots {
					counts[now] += a.packets
				}
			}
			seen := map[int]float64{}
			for _, count := range counts {
				seen[count]++
			}
			for count := range shares {
				shares[count] = append(shares[count], seen[count]/slots)
			}
		}
		for count := range shares {
			near(t, name+": a share of slots", shares[count], distuv.Binomial{N: 6, P: load * 0.5}.Prob(float64(count)))
		}
	}
}

// The bound on a loss that is out of reach rests on this.
func TestNothingIsLostBelowTheBrink(t *testing.T) {
	const hold = 120e3
	sizes := []demand.Sizes{{Mean: 1500}, demand.MixOf(demand.Share{Size: 1500, Share: 1}), demand.MixOf(demand.Share{Size: 100, Share: 0.5}, demand.Share{Size: 2900, Share: 0.5})}
	outputs := []opswitch.Config{
		{},
		{Buffer: &opswitch.Buffer{Packets: 6}},
		{Buffer: &opswitch.Buffer{Packets: 12, Bytes: 15000}},
		{FDL: &fdl.Config{Delays: []units.Delay{hold / 2, hold, 2 * hold}, Scheduler: fdl.Horizon}},
		{FDL: &fdl.Config{Delays: []units.Delay{hold, 3 * hold, 8 * hold}, Scheduler: fdl.VoidFilling}},
	}
	var s System
	for i, output := range outputs {
		for _, s.Sizes = range sizes {
			for _, s.Wavelengths = range []int{1, 3} {
				s.Timing, s.Sources, s.Rate, s.Share = wire.Timing{PerByte: hold / 1500}, s.Wavelengths, 0.9/hold, 1
				stream := random.Seed{}.Stream(random.Splitting, 0)
				system := withNode(s, output)
				gauge := newGauge(system)
				path, lowest := system.newPath(&stream), math.Inf(1)
				for range 20_000 {
					if step := path.step(&stream); step.lost > 0 {
						lowest = min(lowest, step.level)
					}
				}
				if brink := gauge.brink(); lowest < brink || math.IsInf(lowest, 1) {
					t.Errorf("output %d, %d wavelengths, %v: the lowest loss is at %v, and the brink at %v", i, s.Wavelengths, s.Sizes, lowest, brink)
				}
			}
		}
	}
}
