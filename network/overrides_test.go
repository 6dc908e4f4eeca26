package network_test

import (
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

// Both nodes go without the lines and the processing of the switch section, so each is M/M/1/1.
func TestAnOverrideRemovesWithNullAndKeepsZero(t *testing.T) {
	const design = `
network:
  topology: line
  nodes: 2
  overrides: [{nodes: ["0", "1"], switch: {fdl: null, processing_time: 0}}]
link: {length: 10m}
switch: {fdl: {lines: 8}, processing_time: 1us, switching_time: 3ns}
traffic: {load: 0.7}
run: {packets: 20k}`
	first := designtest.Run(t, design)
	designtest.Measured(t, first, opsemu.Loss, 0.7/1.7)
	designtest.Near(t, "the processing", *first.Metrics[opsemu.LatProc].Measured, 0, 0)
	designtest.Near(t, "the switching", *first.Metrics[opsemu.LatSw].Measured, 3e-9, 0)

	resolved, err := first.Design.With() // takes it through its JSON
	if err != nil {
		t.Fatal(err)
	}
	if again, err := opsemu.Run(t.Context(), resolved); err != nil || again.Packets.Dropped != first.Packets.Dropped {
		t.Errorf("its resolved design gives other figures, or the error %v", err)
	}

	path := designtest.Write(t, "design.yaml", design)
	designtest.Refused(t, path, []string{"network.overrides.0.unset=[fdl.line]"}, "unset[0]", "did you mean fdl.lines")
	designtest.Refused(t, path, []string{"network.overrides.0.switch.rate=null"}, "switch.rate", "cannot differ")
}
