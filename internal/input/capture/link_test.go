package capture

import (
	"encoding/hex"
	"strings"
	"testing"
)

const (
	macs  = "020000000002 020000000001 "
	udp   = " 0457 08ae 0008 0000"
	four  = " 4500 0000 0000 4000 4011 0000 0a000001 0a000002"
	sixes = " 20010db8000000000000000000000001 20010db8000000000000000000000002 "
	six   = " 60000000 0000 1140" + sixes
)

var frames = func() []frameCase {
	v4 := Headers{IP: true, Protocol: 17, Source: Address{Low: 0x0a000001}, Destination: Address{Low: 0x0a000002}}
	v6 := Headers{IP: true, Protocol: 17, Source: Address{0x20010db8 << 32, 1, true}, Destination: Address{0x20010db8 << 32, 2, true}}
	ports := func(h Headers) Headers { h.SourcePort, h.DestinationPort = 1111, 2222; return h }
	from := func(h Headers) Headers { h.LinkSource = 0x020000000001; return h }
	ether := func(h Headers) Headers { h.LinkDestination = 0x020000000002; return from(h) }
	return []frameCase{
		{"Ethernet", 1, macs + "0800" + four + udp, ether(ports(v4))},
		{"no ports captured", 1, macs + "0800" + four, ether(v4)},
		{"ARP", 1, macs + "0806" + four, ether(Headers{})},
		{"three tags", 1, macs + "9100 0001 88a8 0002 8100 0003 86dd" + six + udp, ether(ports(v6))},
		{"MPLS", 1, macs + "8847 00001040 00002140" + four, ether(v4)},
		{"PPPoE", 1, macs + "8864 1100 0001 0000 0057" + six, ether(v6)},
		{"PPPoE control", 1, macs + "8864 1100 0001 0000 c021" + four, ether(Headers{})},
		{"SNAP", 1, macs + "0030 aaaa03 000000 0800" + four, ether(v4)},
		{"cooked", 113, "0000 0001 0006 0200000000010000 0800" + four, from(v4)},
		{"cooked, long address", 113, "0000 0020 0014 0000020000000001 0800" + four, from(v4)},
		{"cooked v2", 276, "86dd 0000 00000002 0001 00 06 0200000000010000" + six, from(v6)},
		{"null", 0, "1e000000" + six, v6},
		{"Cisco on a null link", 0, "0f00 0800" + four, v4},
		{"loop", 108, "00000002" + four, v4},
		{"PPP", 9, "ff03 0281 00002140" + four, v4},
		{"compressed PPP", 9, "21" + four, v4},
		{"Cisco on a PPP link", 50, "0f00 0800" + four, v4},
		{"HDLC", 104, "8f00 86dd" + six, v6},
		{"IPv4 options", 228, "4600 0000 0000 0000 4011 0000 0a000001 0a000002 01010101" + udp, ports(v4)},
		{"first fragment", 101, "4500 0000 0000 2000 4011 0000 0a000001 0a000002" + udp, v4},
		{"last fragment", 101, "4500 0000 0000 00b9 4011 0000 0a000001 0a000002" + udp, v4},
		{"IPv6 options", 229, "60000000 0000 0040" + sixes + "1100 000000000000" + udp, ports(v6)},
		{"IPv6 fragment", 101, "60000000 0000 2c40" + sixes + "1100 0001 00000007" + udp, v6},
		{"unknown", 147, four, Headers{}},
		{"far unknown", 65535, four, Headers{}},
	}
}()

type frameCase struct {
	name string
	link LinkType
	hex  string
	want Headers
}

func (c frameCase) bytes(t testing.TB) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(c.hex, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestDecode(t *testing.T) {
	for _, c := range frames {
		var got Headers
		got.decode(c.link, c.bytes(t))
		if got.network = 0; got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

// Capturing less of a frame may hide its addresses, but never changes them.
func FuzzDecode(f *testing.F) {
	for _, c := range frames {
		f.Add(uint16(c.link), c.bytes(f))
	}
	f.Fuzz(func(t *testing.T, link uint16, frame []byte) {
		var whole Headers
		whole.decode(LinkType(link), frame)
		for n := range min(len(frame), 200) {
			var part Headers
			part.decode(LinkType(link), frame[:n:n])
			if part.IP && (part.Source != whole.Source || part.Destination != whole.Destination) {
				t.Fatalf("%d bytes give %+v, but all give %+v", n, part, whole)
			}
		}
	})
}
