package pcap

import (
	"errors"
	"math"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/google/gopacket/layers"
	"gonum.org/v1/gonum/stat/distuv"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

func host(prefix string, port units.Count) traffic.Host {
	return traffic.Host{Prefix: netip.MustParsePrefix(prefix), Port: port}
}

// even checks by a chi-squared test that packets use all pairs of four ports alike.
func even(t *testing.T, packets []traffic.Packet) {
	t.Helper()
	var counts [16]float64
	for _, p := range packets {
		counts[4*p.Input+p.Output]++
	}
	mean, sum := float64(len(packets))/16, 0.0
	for _, n := range counts {
		sum += math.Pow(n-mean, 2) / mean
	}
	if !(sum < distuv.ChiSquared{K: 15}.Quantile(0.9999)) {
		t.Errorf("uneven: %v", counts)
	}
}

func TestAddressKeepsAHostOnOnePort(t *testing.T) {
	chain := generate(t, layers.LinkTypeEthernet, 4000, func(i int) row { return row{size: 60, from: uint16(i), to: uint16(i + 1), port: uint16(i)} })
	got, _ := play(t, chain, Options{Inputs: 4, Outputs: 4})
	for i := range got[1:] {
		if got[i].Output != got[i+1].Input {
			t.Fatalf("host %d receives on %d and sends on %d", i+1, got[i].Output, got[i+1].Input)
		}
	}
	even(t, got)
	if other, _ := play(t, chain, Options{Inputs: 4, Outputs: 4, Seed: 1}); slices.Equal(got, other) {
		t.Error("the seed changed nothing")
	}
}

func TestFlowsOfOnePairSpreadButStayWhole(t *testing.T) {
	path := generate(t, layers.LinkTypeEthernet, 8000, func(i int) row { return row{size: 60, from: 1, to: 1, port: uint16(i % 4000)} })
	got, _ := play(t, path, Options{Inputs: 4, Outputs: 4, PortsBy: traffic.ByFlow})
	if !slices.Equal(got[:4000], got[4000:]) {
		t.Error("a flow changed ports")
	}
	even(t, got[:4000])
}

func TestUnknownLinkTypeSpreads(t *testing.T) {
	path := generate(t, 147, 4000, func(int) row { return row{size: 60} })
	for _, by := range []traffic.PortsBy{traffic.ByAddress, traffic.ByFlow} {
		got, r := play(t, path, Options{Inputs: 4, Outputs: 4, PortsBy: by})
		even(t, got)
		warned(t, r, "4000 records of an unknown link type (147)")
	}
}

func TestOtherFramesGoByLinkAddress(t *testing.T) {
	// Twenty bytes hold the Ethernet header, but no IP addresses.
	got, _ := play(t, write(t, row{size: 20, from: 1, to: 2}, row{size: 20, from: 2, to: 1}), Options{Inputs: 999, Outputs: 999})
	if a, b := got[0], got[1]; a.Input != b.Output || a.Output != b.Input || a.Input == a.Output {
		t.Errorf("got %v", got)
	}
}

func TestLongestPrefixWins(t *testing.T) {
	hosts := []traffic.Host{host("10.0.0.0/24", 1), host("10.0.0.7/32", 2), host("10.9.9.9/8", 3), host("::/0", 4), host("::1/128", 4)}
	path := write(t, row{size: 60, from: 7, to: 8}, row{size: 60, from: 300, to: 7})
	for _, by := range []traffic.PortsBy{traffic.ByAddress, traffic.ByFlow} {
		got, _ := play(t, path, Options{Inputs: 64, Outputs: 64, PortsBy: by, Hosts: hosts})
		if want := []traffic.Packet{{Size: 60, Input: 2, Output: 1}, {Size: 60, Input: 3, Output: 2}}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", by, got, want)
		}
	}
}

// The first outputs of SplitMix64 from state 0, as its authors' program gives them.
func TestMixIsSplitMix64(t *testing.T) {
	if mix(0, 0) != 0xe220a8397b1dcdaf || mix(0, 1) != 0x6e789e6aa1b965f4 {
		t.Errorf("got %x, %x", mix(0, 0), mix(0, 1))
	}
}

func TestEachCopyGoesOnceRoundTheFile(t *testing.T) {
	const n, inputs = 101, 16
	const period = (100*100 + 100) * units.Nanosecond
	// A packet's size gives its place in the file.
	path := generate(t, layers.LinkTypeEthernet, n, func(i int) row { return row{at: time.Duration(i * i), size: units.Size(100 + i), to: 5} })
	got, _ := play(t, path, Options{Inputs: inputs, Outputs: 1000, PortsBy: traffic.ByCopies})
	if len(got) != n*inputs || got[0].Time != 0 || got[len(got)-1].Time >= period {
		t.Fatalf("%d packets, from %v to %v", len(got), got[0].Time, got[len(got)-1].Time)
	}
	type signature struct {
		offset units.Time
		output int
	}
	signatures, seen := map[int]signature{}, map[[2]int]bool{}
	offsets, outputs := map[units.Time]bool{}, map[int]bool{}
	for i, p := range got {
		place := units.Time(p.Size - 100)
		s := signature{(place*place*units.Nanosecond - p.Time + period) % period, p.Output}
		if first, ok := signatures[p.Input]; ok && first != s || i > 0 && p.Time < got[i-1].Time {
			t.Fatalf("packet %d, %+v, is out of step", i, p)
		}
		signatures[p.Input], seen[[2]int{p.Input, int(place)}] = s, true
		offsets[s.offset], outputs[s.output] = true, true
	}
	if len(seen) != n*inputs || len(offsets) != inputs || len(outputs) < inputs-2 {
		t.Errorf("%d distinct packets, %d offsets, %d outputs", len(seen), len(offsets), len(outputs))
	}
}

func TestCopiesFillEveryWavelength(t *testing.T) {
	o := Options{Inputs: 2, Outputs: 9, Wavelengths: 3, PortsBy: traffic.ByCopies, Hosts: []traffic.Host{host("10.0.0.0/8", 7)}}
	got, _ := play(t, write(t, row{size: 60}), o)
	counts := map[traffic.Packet]int{}
	for _, p := range got {
		counts[p]++
	}
	if len(got) != 6 || counts[traffic.Packet{Size: 60, Output: 7}] != 3 || counts[traffic.Packet{Size: 60, Input: 1, Output: 7}] != 3 {
		t.Errorf("got %v", got)
	}
	if got, _ := play(t, write(t), o); len(got) != 0 {
		t.Errorf("an empty file gave %v", got)
	}
}

func TestCopiesHoldNoMoreThanTheLimit(t *testing.T) {
	o := Options{Inputs: 1, Outputs: 1}
	for packets, refused := range map[int]bool{5: false, 6: true} {
		r, err := Open(busy(t, packets), o)
		must(t, err)
		if err := (&copies{file: r.timeline, options: o, limit: 5}).load(); errors.Is(err, fault.ErrInput) != refused {
			t.Errorf("%d packets: %v", packets, err)
		}
		r.Close()
	}
}
