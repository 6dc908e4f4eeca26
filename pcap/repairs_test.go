package pcap

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/google/gopacket/layers"

	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// repaired plays a file as a run does: a second time, with the repairs that the first pass chose.
func repaired(t *testing.T, path string, o Options, rescaled bool) ([]traffic.Packet, *Reader) {
	_, r := play(t, path, o)
	o.Repairs = r.Repairs(rescaled)
	return play(t, path, o)
}

func TestOffloadedFramesAreSplitAtTheFullSize(t *testing.T) {
	for _, c := range []struct {
		jumbos, small int
		mtu           units.Size
		want          int // packets
		warnings      []string
	}{
		{0, 0, 0, 18, []string{"1 frame larger than any link carries, as segmentation offload records them, which a run splits at 1514B"}},
		{2, 197, 0, 199 + 3, []string{"splits at 9014B"}},
		{2, 198, 0, 200 + 18, []string{"splits at 1514B"}}, // the jumbo frames are under 1%, and stay whole
		{2, 0, 5000, 4 + 6, nil},
	} {
		rows := slices.Concat(slices.Repeat([]row{{size: 9014}}, c.jumbos), slices.Repeat([]row{{size: 60}}, c.small))
		packets, r := repaired(t, write(t, append(rows, row{size: 3 * 9014})...), Options{MTU: c.mtu}, false)
		if warned(t, r, c.warnings...); len(packets) != c.want {
			t.Errorf("%+v: got %d packets", c, len(packets))
		}
	}
}

func TestOnlySilencesAroundStraysAreCut(t *testing.T) {
	const rest = 1000 * units.Microsecond // of 1001 packets
	for name, c := range map[string]struct {
		pauses   map[int]time.Duration // before each of these packets
		rescaled bool
		want     units.Time
		warning  string
	}{
		"one at the end":   {map[int]time.Duration{1001: time.Second}, true, rest + rest/100, "1 silence around stray"},
		"at both ends":     {map[int]time.Duration{1: time.Second, 995: time.Minute}, true, (rest - units.Microsecond) * 101 / 100, "2 silences around stray"},
		"with no load":     {map[int]time.Duration{1001: time.Second}, false, rest + units.Second + units.Microsecond, "set traffic.load"},
		"a real pause":     {map[int]time.Duration{11: time.Second}, true, rest + units.Second + units.Microsecond, "lower traffic.max_gap, such as to 100us"},
		"shorter than all": {map[int]time.Duration{1001: 900 * time.Microsecond}, true, rest + 901*units.Microsecond, ""},
	} {
		var now time.Duration
		path := generate(t, layers.LinkTypeEthernet, 1002, func(i int) row {
			now += time.Microsecond + c.pauses[i]
			return row{at: now, size: 60}
		})
		packets, r := repaired(t, path, Options{}, c.rescaled)
		if got := packets[1001].Time; got != c.want {
			t.Errorf("%s: it lasts %v, want %v", name, got, c.want)
		}
		if c.warning != "" {
			warned(t, r, c.warning)
		}
	}
}

func TestAPacketSeenTwicePlaysOnce(t *testing.T) {
	type seen struct {
		microsecond       uint32
		device, direction byte
		packet            int
	}
	for name, c := range map[string]struct {
		records []seen
		want    int
	}{
		"forwarded":              {[]seen{{0, 2, 0, 1}, {1, 3, 4, 1}}, 1},
		"bonded, then forwarded": {[]seen{{0, 2, 0, 1}, {1, 3, 0, 1}, {2, 4, 4, 1}}, 1},
		"two packets":            {[]seen{{0, 2, 0, 1}, {1, 3, 4, 2}}, 2},
		"sent again":             {[]seen{{0, 2, 0, 1}, {1, 2, 0, 1}}, 2},
		"a burst of equal ones":  {[]seen{{0, 2, 0, 1}, {1, 2, 0, 1}, {2, 3, 4, 1}, {3, 3, 4, 1}, {4, 3, 4, 1}}, 3},
		"just in time":           {[]seen{{0, 2, 0, 9}, {9000, 2, 0, 1}, {19_000, 3, 4, 1}}, 2},
		"too late":               {[]seen{{0, 2, 0, 1}, {10_001, 3, 4, 1}}, 2},
	} {
		file, _ := binary.Append(nil, binary.LittleEndian, []uint32{0xa1b2c3d4, 4<<16 | 2, 0, 0, 65535, 276})
		for _, s := range c.records {
			frame := append([]byte{0: 8, 7: s.device, 10: s.direction, 19: 0}, ethernet(s.packet)[14:]...)
			frame[20+8] -= s.direction // the hop limit
			file, _ = binary.Append(file, binary.LittleEndian, []uint32{1, s.microsecond, uint32(len(frame)), 1000})
			file = append(file, frame...)
		}
		if packets, _ := play(t, save(t, file), Options{}); len(packets) != c.want {
			t.Errorf("%s: got %d packets, want %d", name, len(packets), c.want)
		}
	}
}
