package designtest

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/units"
)

// A Frame is a UDP packet from host 10.0.0.From to host 10.0.0.To, at a time in nanoseconds.
type Frame struct {
	At             int64
	Size, From, To int
}

// Capture saves frames as a pcap file. It returns a traffic section that plays it, with each of the
// first four hosts on the port of its number.
func Capture(t testing.TB, frames []Frame) string {
	var hosts string
	for port := range 4 {
		hosts += fmt.Sprintf("{prefix: 10.0.0.%d/32, port: %[1]d}, ", port)
	}
	return fmt.Sprintf("{model: pcap, file: '%s', hosts: [%s]}", WriteCapture(t, slices.Values(frames)), hosts)
}

// WriteCapture saves any number of frames as a pcap file, and returns its path.
func WriteCapture(t testing.TB, frames iter.Seq[Frame]) string {
	const epoch = 1_700_000_000
	file, err := os.Create(filepath.Join(t.TempDir(), "t.pcap"))
	if err != nil {
		t.Fatal(err)
	}
	w := bufio.NewWriter(file)
	binary.Write(w, binary.LittleEndian, []uint32{0xa1b23c4d, 4<<16 | 2, 0, 0, capture.FrameSize, 1})
	for f := range frames {
		binary.Write(w, binary.LittleEndian, []uint32{uint32(epoch + f.At/1e9), uint32(f.At % 1e9), capture.FrameSize, uint32(f.Size)})
		from, to := capture.Endpoint{Host: uint16(f.From), Port: 1000}, capture.Endpoint{Host: uint16(f.To), Port: 9}
		w.Write(capture.AppendFrame(w.AvailableBuffer(), units.Size(f.Size), from, to))
	}
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}
