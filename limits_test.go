package opsemu_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"opsemu.example/opsemu/internal/designtest"
)

func TestLimitsAreWhereTheySay(t *testing.T) {
	path := designtest.Write(t, "design.yaml", leastDesign)
	for _, c := range []struct {
		changes string
		most    int
		phrase  string
	}{
		{"switch.inputs=%d", 4096, "4096"},
		{"switch.outputs=%d", 4096, "4096"},
		{"switch.circuit={};framing.slot=1us;switch.inputs=%d", 1024, "1024"},
		{"switch.wavelengths=%d", 256, "256"},
		{"switch.outputs=4096;switch.wavelengths=%d", 16, "65536 channels"},
		{"switch.fdl.lines=%d", 4096, "4096"},
		{"link.hops=%d", 64, "64"},
		{"run.duration=%dd", 100, "100 days"},
	} {
		changes := func(n int) []string { return strings.Split(fmt.Sprintf(c.changes, n), ";") }
		designtest.Load(t, leastDesign, changes(c.most)...)
		designtest.Refused(t, path, changes(c.most+1), "limit", c.phrase)
	}
	delays := "switch.fdl.delays=[0"
	for i := range 4096 {
		delays += fmt.Sprintf(", %dns", i+1)
	}
	designtest.Load(t, leastDesign, delays+"]")
	designtest.Refused(t, path, []string{delays + ", 1ms]"}, "limit", "4096")
	designtest.Refused(t, path, []string{"traffic.load=1e-12", "run.packets=1M"}, "run.packets", "100 days")
	designtest.Refused(t, path, []string{"traffic={model: incast, message: 11GB}", "switch.buffer.packets=unlimited"}, "too large", "20 million")
}

func TestFilesThatWouldExhaustTheDecodersAreRefused(t *testing.T) {
	aliases, sections := "a0: &a0 x\n", ""
	for i := range 300 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		sections += fmt.Sprintf("key%d: 1\n", i)
	}
	for _, c := range []struct{ name, text, phrase string }{
		{"long.yaml", leastDesign + "#" + strings.Repeat("x", 16<<20-len(leastDesign)), "16 MiB"},
		{"aliases.yaml", aliases[:strings.Index(aliases, "a60:")], "aliases"},
		{"strings.yaml", "conditions: [&a " + strings.Repeat("x", 1e5) + strings.Repeat(", *a", 1e4) + "]", "aliases"},
		{"loop.yaml", "conditions: &a [*a]", "nested"},
		{"brackets.yaml", "name: " + strings.Repeat("[", 1e6), "nested"},
		{"brackets.toml", "name = " + strings.Repeat("[", 1e6), "nested"},
		{"dots.toml", strings.Repeat("a.", 1e6) + "a = 1", "nested"},
		{"keys.yaml", sections, "200 keys"},
		{"keys.toml", strings.Repeat("a = 1\n", 1e5), "keys in TOML"},
		{"matrix.yaml", "traffic.matrix: [[" + strings.Repeat("1,", 2e6) + "1, 1]]", "traffic.matrix_file"},
	} {
		designtest.Refused(t, designtest.Write(t, c.name, c.text), nil, "limit", c.phrase)
	}
}

func TestACompressedCaptureIsJudgedByItsFirstRecord(t *testing.T) {
	const header = "\xd4\xc3\xb2\xa1\x02\x00\x04\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\xff\xff\x00\x00\x01\x00\x00\x00"
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	w.Write(append([]byte(header), bytes.Repeat([]byte{0x7f}, 1<<20)...))
	w.Close()
	gigabyte := designtest.Write(t, "bomb.pcap.gz", strings.Repeat(member.String(), 1024))
	designtest.Refused(t, designtest.Write(t, "design.yaml", leastDesign), []string{"traffic.model=pcap", "traffic.file=" + gigabyte}, "bomb.pcap.gz", "16 MiB")
}
