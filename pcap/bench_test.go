package pcap

import (
	"io"
	"os"
	"testing"

	"github.com/google/gopacket/pcapgo"

	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// BenchmarkReplay shows that time per packet, and memory in all (B/op), do not grow with the file.
// The baseline is gopacket's reader alone.
func BenchmarkReplay(b *testing.B) {
	for _, n := range []units.Count{1e6, 10e6} {
		b.Run(n.String(), func(b *testing.B) {
			path := busy(b, int(n))
			b.Run("baseline", func(b *testing.B) { baseline(b, path) })
			b.Run("one port", func(b *testing.B) { replay(b, path, Options{Inputs: 1, Outputs: 1}) })
			b.Run("address", func(b *testing.B) { replay(b, path, Options{Inputs: 16, Outputs: 16}) })
			b.Run("flow", func(b *testing.B) { replay(b, path, Options{Inputs: 16, Outputs: 16, PortsBy: traffic.ByFlow}) })
		})
	}
}

func BenchmarkCopies(b *testing.B) {
	path := busy(b, 1000)
	for _, n := range []units.Count{16, 4096} {
		b.Run(n.String(), func(b *testing.B) { replay(b, path, Options{Inputs: int(n), Outputs: 16, PortsBy: traffic.ByCopies}) })
	}
}

func replay(b *testing.B, path string, o Options) {
	batch := make([]traffic.Packet, 1024)
	measure(b, func() (packets int, err error) {
		r, err := Open(path, o)
		must(b, err)
		defer r.Close()
		for n := 0; err == nil; packets += n {
			n, err = r.Read(batch)
		}
		return packets, err
	})
}

func baseline(b *testing.B, path string) {
	measure(b, func() (packets int, err error) {
		file, err := os.Open(path)
		must(b, err)
		defer file.Close()
		r, err := pcapgo.NewReader(file)
		for ; err == nil; packets++ {
			_, _, err = r.ZeroCopyReadPacketData()
		}
		return packets, err
	})
}

func measure(b *testing.B, pass func() (packets int, err error)) {
	b.ReportAllocs()
	total := 0
	for b.Loop() {
		packets, err := pass()
		if err != io.EOF {
			b.Fatal(err)
		}
		total += packets
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(total), "ns/packet")
}
