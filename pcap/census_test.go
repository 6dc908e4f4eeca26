package pcap

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/traffic"
)

// framed writes a capture of n frames of 1000 bytes, a microsecond apart.
func framed(t *testing.T, link uint32, n int, frame func(i int) []byte) string {
	file, _ := binary.Append(nil, binary.LittleEndian, []uint32{0xa1b2c3d4, 4<<16 | 2, 0, 0, 65535, link})
	for i := range n {
		data := frame(i)
		file, _ = binary.Append(file, binary.LittleEndian, []uint32{1, uint32(i), uint32(len(data)), 1000})
		file = append(file, data...)
	}
	return save(t, file)
}

func ethernet(i int) []byte {
	return capture.AppendFrame(nil, 1000, capture.Endpoint{Host: uint16(i % 37)}, capture.Endpoint{Host: uint16(100 + i%41)})
}

func inVXLAN(i int) []byte {
	outer := capture.AppendFrame(nil, 1000, capture.Endpoint{Host: uint16(i % 2)}, capture.Endpoint{Host: uint16(1 - i%2), Port: 4789})
	return slices.Concat(outer, []byte{8, 0, 0, 0, 0, 0, 1, 0}, ethernet(i))
}

func cooked(direction byte, i int) []byte {
	return append([]byte{1: direction, 14: 8, 15: 0}, ethernet(i)[14:]...)
}

func TestWhatHeadersGiveAway(t *testing.T) {
	const long = 5 * wholeUpTo
	lateTunnel := func(i int) []byte {
		if i < wholeUpTo {
			return ethernet(i)
		}
		return inVXLAN(i)
	}
	for _, c := range []struct {
		link    uint32
		records int
		frame   func(int) []byte
		want    []string
	}{
		{1, 200, ethernet, nil},
		{101, 200, ethernet, []string{"200 of its 200 records without an address"}},
		{113, 200, func(i int) []byte { return cooked(byte(i%2*4), i/2) }, []string{"100 packets seen twice"}},
		{113, 200, func(i int) []byte { return cooked(byte(i%2*4), i) }, nil},
		{1, wholeUpTo + 999, inVXLAN, []string{"has 33767 of its 33767 records in one VXLAN tunnel"}},
		{1, long + wholeUpTo, lateTunnel, []string{"has about 16"}},
	} {
		_, r := play(t, framed(t, c.link, c.records, c.frame), Options{})
		warned(t, r, c.want...)
	}
}

func TestDecapsulatedPacketsPlayAsTheyWouldAlone(t *testing.T) {
	o := Options{Inputs: 8, Outputs: 8, Decapsulate: true}
	want, r := play(t, framed(t, 1, 300, ethernet), o)
	warned(t, r, "no packet in a tunnel")
	for i := range want {
		want[i].Size -= capture.FrameSize + 8
	}
	got, r := play(t, framed(t, 1, 300, inVXLAN), o)
	if warned(t, r); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got[:3], want[:3])
	}
}

func TestClassesFollowTheDSCP(t *testing.T) {
	path := framed(t, 1, 400, func(i int) []byte {
		frame := ethernet(i)
		frame[15] = []byte{46 << 2, 10<<2 | 3, 0, 0}[i%4]
		if i%4 == 3 {
			frame[13] = 6 // ARP
		}
		return frame
	})
	for _, by := range []traffic.PortsBy{traffic.ByAddress, traffic.ByCopies} {
		packets, _ := play(t, path, Options{PortsBy: by, Classes: [][]uint8{{46, 10}, nil, {0}}})
		var counts [3]int
		for _, p := range packets {
			counts[p.Class]++
		}
		if counts != [3]int{200, 100, 100} {
			t.Errorf("by %s: got %v", by, counts)
		}
	}
	for want, classes := range map[string][][]uint8{
		"record 2 has DSCP 10":      {{46}},
		"record 4 has no IP header": {{46, 10, 0}},
		"only one class":            {nil, nil},
		"46 belongs to":             {{46}, {46}},
		"64 is no code point":       {{64}},
	} {
		r, err := Open(path, Options{Inputs: 1, Outputs: 1, Classes: classes})
		if err == nil {
			_, err = drain(r)
			r.Close()
		}
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
