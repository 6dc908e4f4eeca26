package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"opsemu.example/opsemu"
)

const smallDesign = `switch: {inputs: 4, fdl: {lines: 2}}
framing: {slot: 128ns, guard: 8ns}
traffic: {model: bernoulli, load: 0.8}
run: {packets: 40k}
`

func TestAResultLoadsAsItsOwnDesign(t *testing.T) {
	t.Chdir(t.TempDir())
	first := call(t, done, "run", write(t, "small.yaml", smallDesign), "--format", "json")
	if loss := decode[opsemu.Result](t, first.stdout).Metrics[opsemu.Loss]; loss.Measured == nil || loss.Exact == nil {
		t.Errorf("loss is %+v", loss)
	}
	call(t, done, "run", "small.yaml").mentions(t, "The emulation agrees with it.")
	out, err := exec.Command(filepath.Join(binaryDir(t), "opsemu"), "run", "small.yaml", "--format", "json").Output()
	if err != nil || string(out) != first.stdout {
		t.Errorf("a process gave other bytes: %v", err)
	}
}
