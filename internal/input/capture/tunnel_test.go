package capture

import (
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu/units"
)

const (
	outerGRE = macs + "0800 4500 0000 0000 4000 402f 0000 01010101 02020202 "
	outerUDP = macs + "0800 4500 0000 0000 4000 4011 0000 01010101 02020202 "
	inner    = macs + "0800" + four + udp
)

var tunnels = map[string]struct{ outer, inner string }{
	"GRE":             {outerGRE + "0000 0800", four + udp},
	"GRE with a key":  {outerGRE + "a000 6558 00000000 00000007", inner},
	"ERSPAN I":        {outerGRE + "0000 88be", inner},
	"ERSPAN II":       {outerGRE + "1000 88be 00000001 1000000000000000", inner},
	"ERSPAN III":      {outerGRE + "1000 22eb 00000001 200000000000000000000001 0000000000000000", inner},
	"ERSPAN III, IP":  {outerGRE + "1000 22eb 00000001 200000000000000000000800", four + udp},
	"VXLAN":           {outerUDP + "c000 12b5 0000 0000 08000000 00000100", inner},
	"pseudowire":      {macs + "8847 00002140", inner},
	"control word":    {macs + "8847 00002140 00000000", inner},
	"VXLAN in ERSPAN": {outerGRE + "0000 88be" + outerUDP + "c000 12b5 0000 0000 08000000 00000100", inner},
}

func TestDecapsulation(t *testing.T) {
	for name, c := range tunnels {
		outer, frame := frameCase{hex: c.outer}.bytes(t), frameCase{hex: c.outer + c.inner}.bytes(t)
		r, s := Record{Length: 1000, Link: linkEthernet}, stream{decapsulate: true}
		if s.decode(&r, frame); s.decapsulated != 1 || r.Length != units.Size(1000-len(outer)) || r.Source.Low != 0x0a000001 || r.SourcePort != 1111 {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func TestOnlyMirrorsAreOpenedUnasked(t *testing.T) {
	const cut = macs + "0800 4500 05dc 0000 4000 4011 0000 0a000001 0a000002" + udp // a datagram of 1500 bytes
	for hex, want := range map[string]units.Size{
		tunnels["ERSPAN II"].outer + inner:       200 - 50,
		tunnels["ERSPAN II"].outer + cut:         1514,
		tunnels["ERSPAN III"].outer + cut:        1514,
		tunnels["VXLAN"].outer + cut:             200,
		tunnels["VXLAN in ERSPAN"].outer + inner: 200 - 38,
	} {
		r, frame := Record{Length: 200, Link: linkEthernet}, frameCase{hex: hex}.bytes(t)
		if new(stream).decode(&r, frame); r.Length != want || isPlain(r.Link, frame) != (want == 200) {
			t.Errorf("%s: got %d bytes, want %d", hex, r.Length, want)
		}
	}
}

func FuzzDecapsulate(f *testing.F) {
	for _, c := range tunnels {
		f.Add(frameCase{hex: c.outer + c.inner}.bytes(f), uint8(200))
	}
	f.Fuzz(func(t *testing.T, frame []byte, length uint8) {
		for n := range min(len(frame), 200) {
			for _, link := range []LinkType{linkEthernet, linkCooked, linkCooked2} {
				r, s := Record{Length: units.Size(length), Link: link}, stream{decapsulate: true}
				s.decode(&r, frame[:n:n])
				if s.decapsulated > 0 && (r.Length < 1 || s.mirrored == 0 && r.Length >= units.Size(length)) {
					t.Fatalf("a frame of %d bytes holds %d", length, r.Length)
				}
			}
		}
	})
}

func TestDSCPOfIPv6(t *testing.T) {
	var h Headers
	if h.decode(linkRaw, frameCase{hex: "6b9fffff 0000 1140" + sixes}.bytes(t)); h.DSCP != 46 {
		t.Errorf("got %d", h.DSCP)
	}
}

func TestTheCapturesOwnLossesAreCountedOnce(t *testing.T) {
	for _, l := range []layout{little, big} {
		counter := func(code uint16, n uint64) []byte { return l.option(code, l.AppendUint64(nil, n)...) }
		packet := func(id uint32, drops uint64) []byte {
			return l.block(6, l.words(id, 0, 0, FrameSize, 1000), padded(udpFrame), counter(4, drops))
		}
		statistics := func(id uint32, byInterface, bySystem uint64) []byte {
			return l.block(5, l.words(id, 0, 0), counter(4, 9999), counter(5, byInterface), counter(7, bySystem))
		}
		r, _, err := parse(slices.Concat(l.section(1, 0), l.device(1), l.device(1),
			packet(0, 5), statistics(0, 10, 1<<64-1), statistics(0, 700, 70), packet(1, 3), packet(1, 4)))
		if err != nil || r.Dropped() != 777 {
			t.Errorf("got %d, %v", r.Dropped(), err)
		}
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for head, want := range map[string]string{
		"snoop\x00\x00\x00": "snoop", "\x34\xcd\xb2\xa1": "modified pcap", "\x28\xb5\x2f\xfd": "zstd -d",
	} {
		if _, _, err := parse([]byte(head)); err == nil || !strings.Contains(err.Error(), want) || !Sniff([]byte(head)) {
			t.Errorf("%q: got %v, want %q", head, err, want)
		}
	}
	if Sniff([]byte("snooped packets\n0 1500\n")) {
		t.Error("a title passes for a capture")
	}
}
