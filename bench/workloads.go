//go:build unix

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"
	"github.com/google/gopacket/pcapgo"

	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/units"
)

var workloads = []string{
	"baseline", "slotted-fdl", "1024-ports", "void-filling", "64-wavelengths", "converter-pool", "classes", "islip", "fallback",
	"flows", "rotor", "demand", "two-hop", "opera", "shale", "all-reduce", "two-hop-job", "network", "calls", "pcap",
}

const capturePackets = 3_000_000

func (b *bench) workloads() error {
	if err := writeCapture(b.path("capture.pcap"), capturePackets); err != nil {
		return err
	}
	b.heading("workload")
	for _, name := range workloads {
		if _, err := b.measure(name, emulate(name)); err != nil {
			return err
		}
	}
	return nil
}

// growth shows whether time follows the packets, and whether memory stays flat.
func (b *bench) growth() error {
	b.heading("baseline with")
	for _, change := range []string{
		"run.packets=20M", "run.packets=200M", "traffic.load=0.0001",
		"switch.inputs=64", "switch.inputs=256", "switch.inputs=1024", "switch.inputs=4096",
	} {
		if _, err := b.measure(change, emulate("baseline", change)); err != nil {
			return err
		}
	}
	b.row()
	b.heading("pcap of")
	for _, packets := range []units.Count{1e6, 10e6} {
		if err := writeCapture(b.path("capture.pcap"), packets); err != nil {
			return err
		}
		if _, err := b.measure(fmt.Sprint(packets, " packets"), emulate("pcap")); err != nil {
			return err
		}
	}
	return nil
}

// scale shows whether the time for each packet holds up in large jobs and networks.
func (b *bench) scale() error {
	// Each step of either ring sends six packets, and the larger has two million flows.
	const ring, torus = "switch.circuit=null framing=null switch.buffer.packets=64 ", "run.replications=2 traffic.load=0.1 "
	b.heading("at scale")
	for _, c := range []struct{ label, workload, changes string }{
		{"all-reduce, 64 ports", "all-reduce", ring + "traffic.message=576kB traffic.iterations=200"},
		{"all-reduce, 1024 ports", "all-reduce", ring + "switch.inputs=1024 traffic.message=9216kB"},
		{"16 nodes, 1 m", "network", torus + "link.length=1m"},
		{"16 nodes, 100 km", "network", torus + "link.length=100km"},
		{"1024 nodes, 1 m", "network", torus + "link.length=1m network.nodes=1024 run.packets=2M"},
		{"1024 nodes, 1 km", "network", torus + "network.nodes=1024 run.packets=2M"},
	} {
		if _, err := b.measure(c.label, emulate(c.workload, strings.Fields(c.changes)...)); err != nil {
			return err
		}
	}
	return nil
}

// writeCapture writes the headers of packets of mixed sizes among 5,000 hosts, one each 40 ns.
func writeCapture(path string, packets units.Count) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffer, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	host := func() capture.Endpoint { return capture.Endpoint{Host: uint16(random.IntN(5000)), Port: 9} }
	w := pcapgo.NewWriterNanos(buffer)
	err = w.WriteFileHeader(capture.FrameSize, layers.LinkTypeEthernet)
	var frame []byte
	for i := int64(0); i < int64(packets) && err == nil; i++ {
		size := 64 + random.IntN(1400)
		frame = capture.AppendFrame(frame[:0], units.Size(size), host(), host())
		err = w.WritePacket(gopacket.CaptureInfo{Timestamp: time.Unix(1.7e9, 40*i), CaptureLength: len(frame),
			Length: size}, frame)
	}
	return cmp.Or(err, buffer.Flush(), file.Close())
}
