package cli

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestASweepMarksItsTargetsAndItsFront(t *testing.T) {
	inSweepFolder(t, sweptDesign+"derived: {cost: switch.fdl.lines}\n")
	args := []string{"sweep", "d.yaml", "--vary", "traffic.load=0.2,0.8", "--vary", "switch.fdl.lines=0,1,8", "--out", "out"}
	for flags, want := range map[string]map[string]string{
		// At any price the lower load loses less, and the higher one delivers more.
		"--pareto cost,loss --model-only":   {"pareto": "true true true false false false", "cost": "0 1 8 0 1 8"},
		"--pareto cost,goodput":             {"pareto": "false false false true true true"},
		"--target loss<=4% --target cost<8": {"meets": "false true false false false false"},
		"--target lat_q_p95<=256ns":         {"meets": "true true true true true false"},
		// No loss is seen with eight lines at the lower load, so the exact model decides.
		"--target loss<=1e-9": {"meets": "false false true false false false"},
	} {
		call(t, done, slices.Concat(args, strings.Fields(flags))...)
		for column, cells := range want {
			if got := strings.Join(sweepColumns(t, "out")[column], " "); got != cells {
				t.Errorf("with %s, %s is %s", flags, column, got)
			}
		}
		if _, err := os.Stat("out/front.svg"); (err == nil) != (want["pareto"] != "") {
			t.Errorf("with %s, the front's plot: %v", flags, err)
		}
	}
	for _, flags := range []string{"--pareto cost", "--pareto cost,price", "--pareto cost,loss --pareto lat_q,loss", "--target cost"} {
		call(t, badInput, slices.Concat(args, strings.Fields(flags))...).mentions(t, strings.Fields(flags)[0])
	}
}
