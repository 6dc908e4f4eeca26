package engine_test

import (
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/units"
)

// These take a few packets through the whole engine. At 100 Gb/s, 1500 B take 120 ns.
func TestFiguresByHand(t *testing.T) {
	type figures = map[opsemu.Quantity]float64
	for name, test := range map[string]struct {
		design, trace string
		lastBits      []units.Time // in ns, or 0 for a drop
		want          figures
		backlog       opsemu.Backlog
	}{
		"a queue": {
			"switch: {inputs: 4, buffer: {packets: 3}, switching_time: 5ns}\nlink: {length: 15ns}\nframing: {guard: 10ns}",
			"0 1500 0 0\n10e-9 1500 1 0\n20e-9 750 2 0\n30e-9 1500 3 0",
			[]units.Time{140, 270, 340, 0},
			figures{
				opsemu.Loss: 0.25, opsemu.PBlock: 0.25, opsemu.PCont: 0.75, opsemu.LatQ: 120e-9, opsemu.LatSer: 100e-9, opsemu.LatTotal: 240e-9,
				opsemu.Throughput: 0.25, opsemu.Goodput: 0.25 * 300 / 330,
			},
			opsemu.Backlog{Max: 2, DrainTime: 240e-9},
		},
		"an outage is loss and no blocking": {
			"switch: {inputs: 2, outages: [{output: 0, from: 200ns, to: 400ns}]}",
			"190e-9 1500 0 0\n399e-9 1500 0 0\n400e-9 1500 1 0",
			[]units.Time{310, 0, 520}, figures{opsemu.Loss: 1. / 3, opsemu.PBlock: 0}, opsemu.Backlog{},
		},
		"a cut packet is lost with one slot": {
			"switch: {inputs: 1, outages: [{output: 0, from: 30ns, to: 50ns}]}\nframing: {slot: 40ns}",
			"0 1500 0 0\n1e-9 500 0 0",
			[]units.Time{0, 160}, figures{opsemu.Loss: 0.5, opsemu.SlotLoss: 0.25, opsemu.Throughput: 0.75, opsemu.Goodput: 0.25}, opsemu.Backlog{},
		},
		"a cut packet ends with its last slot": {
			"switch: {inputs: 2}\nframing: {slot: 48ns, guard: 8ns}",
			"10e-9 1250 0 0",
			[]units.Time{164}, figures{opsemu.LatQ: 0, opsemu.LatSer: 100e-9, opsemu.LatEndToEnd: 154e-9}, opsemu.Backlog{},
		},
		"a relayed packet pays for two legs": {
			"switch: {inputs: 3, circuit: {routing: two-hop}}\nframing: {slot: 200ns, guard: 20ns}\nlink: {length: 50ns}",
			"0 1500 0 2",
			[]units.Time{590}, figures{opsemu.LatQ: 250e-9, opsemu.LatSer: 240e-9, opsemu.LatProp: 100e-9, opsemu.LatTotal: 590e-9},
			opsemu.Backlog{Max: 1, DrainTime: 230e-9},
		},
		"a circuit's port delivers to itself at once": {
			"switch: {inputs: 3, circuit: {}}\nframing: {slot: 200ns, guard: 20ns}",
			"0 1500 1 1\n1e-9 1500 0 2",
			[]units.Time{120, 340}, figures{opsemu.Loss: 0, opsemu.PCont: 0.5, opsemu.LatQ: 109.5e-9}, opsemu.Backlog{Max: 1, DrainTime: 219e-9},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := load(t, test.design, "traffic.model=trace", "traffic.file="+write(t, "trace.txt", test.trace))
			if err != nil {
				t.Fatal(err)
			}
			departures, result := depart(t, d)
			for i, want := range test.lastBits {
				if departures[i].LastBit != want*ns {
					t.Errorf("packet %d is %+v, want its last bit at %v", i, departures[i], want*ns)
				}
			}
			for q, want := range test.want {
				if got := *result.Metrics[q].Measured; !near(got, want) {
					t.Errorf("%s = %g, want %g", q, got, want)
				}
			}
			if b := result.Backlog; b.Max != test.backlog.Max || !near(float64(b.DrainTime), float64(test.backlog.DrainTime)) {
				t.Errorf("the backlog is %+v, want %+v", b, test.backlog)
			}
		})
	}
}

func TestACutPacketReportsTheWavelengthThatItLeftOn(t *testing.T) {
	// Both come on wavelength 0, so in each slot one of them moves to the other.
	d, err := load(t, "switch: {inputs: 2, wavelengths: 2, buffer: {packets: 9}}\nframing: {slot: 40ns}", "traffic.model=trace",
		"traffic.file="+write(t, "trace.txt", "0 1000 0 0\n0 1000 1 0"))
	if err != nil {
		t.Fatal(err)
	}
	if p, _ := depart(t, d); p[0].Wavelength+p[1].Wavelength != 1 || p[0].LastBit != 80*ns || p[1].LastBit != 80*ns {
		t.Errorf("got %+v, want them side by side", p)
	}
}
