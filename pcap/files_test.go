package pcap

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"
	"github.com/google/gopacket/pcapgo"

	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A row is a UDP packet between hosts in 10.0.0.0/16.
type row struct {
	at             time.Duration
	size           units.Size
	from, to, port uint16
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// generate writes a header-only capture of n packets.
func generate(t testing.TB, link layers.LinkType, n int, packet func(i int) row) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "test.pcap"))
	must(t, err)
	buffer := bufio.NewWriter(file)
	w := pcapgo.NewWriterNanos(buffer)
	must(t, w.WriteFileHeader(capture.FrameSize, link))
	var frame []byte
	for i := range n {
		r := packet(i)
		frame = capture.AppendFrame(frame[:0], r.size, capture.Endpoint{Host: r.from, Port: r.port}, capture.Endpoint{Host: r.to})
		info := gopacket.CaptureInfo{Timestamp: time.Unix(1.7e9, 123).Add(r.at), CaptureLength: len(frame), Length: int(r.size)}
		if err := w.WritePacket(info, frame); err != nil {
			t.Fatal(err)
		}
	}
	must(t, buffer.Flush())
	must(t, file.Close())
	return file.Name()
}

func write(t testing.TB, rows ...row) string {
	return generate(t, layers.LinkTypeEthernet, len(rows), func(i int) row { return rows[i] })
}

func save(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "test.pcap")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

// drain reads in small batches, so that split frames straddle them.
func drain(r *Reader) (all []traffic.Packet, err error) {
	for batch := make([]traffic.Packet, 3); err == nil; {
		var n int
		n, err = r.Read(batch)
		all = append(all, batch[:n]...)
	}
	if err == io.EOF {
		err = nil
	}
	return all, err
}

// play plays a whole file, on one port a side unless o says otherwise.
// The packets lack their Flow and Frame.
func play(t testing.TB, path string, o Options) ([]traffic.Packet, *Reader) {
	t.Helper()
	o.Inputs, o.Outputs = max(o.Inputs, 1), max(o.Outputs, 1)
	r, err := Open(path, o)
	must(t, err)
	defer r.Close()
	packets, err := drain(r)
	must(t, err)
	for i := range packets {
		packets[i].Flow, packets[i].Frame = 0, 0
	}
	return packets, r
}

// warned checks that there is one warning for each phrase, in order.
func warned(t *testing.T, r *Reader, phrases ...string) {
	t.Helper()
	matches := func(warning, phrase string) bool {
		return strings.HasPrefix(warning, "test.pcap ") && strings.Contains(warning, phrase)
	}
	if !slices.EqualFunc(r.Warnings().Texts(), phrases, matches) {
		t.Errorf("warnings %q, want %q", r.Warnings().Texts(), phrases)
	}
}
