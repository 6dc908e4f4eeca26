package opsemu_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/units"
)

// Five trials on a testbed are held against a model that gives 280 ns.
func ExampleModelGap() {
	gap, err := opsemu.ModelGap(opsemu.GapSpec{
		Model: 280e-9, Measured: []units.Seconds{283e-9, 286e-9, 281e-9, 288e-9, 282e-9}, Tolerance: 0.05,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: the mean is %v off, and a trial up to %v\n", gap.Status, gap.Delta, gap.DeltaP95)
	// Output: pass: the mean is 4 ns off, and a trial up to 8 ns
}

func TestOnlyAMeanFailsAGap(t *testing.T) {
	for _, c := range []struct {
		trials []units.Seconds
		want   opsemu.Status
	}{
		{[]units.Seconds{110, 111, 109}, opsemu.Fail},
		{[]units.Seconds{90, 91, 89}, opsemu.Fail},
		{[]units.Seconds{104, 106, 108}, opsemu.Inconclusive},
		{[]units.Seconds{100}, opsemu.Inconclusive},
		{[]units.Seconds{100, 100, 100, 100, 100, 100, 100, 107}, opsemu.Inconclusive}, // the mean passes
		{[]units.Seconds{105, 105}, opsemu.Pass},
	} {
		gap, err := opsemu.ModelGap(opsemu.GapSpec{Model: 100, Measured: c.trials, Tolerance: 0.05})
		if err != nil || gap.Status != c.want || (gap.CI95 == nil) != (len(c.trials) == 1) {
			t.Errorf("%g: got %+v, %v; want %s", c.trials, gap, err, c.want)
		}
	}
	for _, trials := range [][]units.Seconds{nil, {-1}, {units.Seconds(math.NaN())}} {
		if _, err := opsemu.ModelGap(opsemu.GapSpec{Model: 1, Measured: trials}); !errors.Is(err, opsemu.ErrInput) {
			t.Errorf("%g: got %v", trials, err)
		}
	}
}
