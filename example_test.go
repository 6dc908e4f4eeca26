package opsemu_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/fdl"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

func ExampleLoad() {
	design, err := opsemu.Load("configs/fdl.yaml", "switch.inputs=32", "framing.slot=0.25us")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(design.Switch.Inputs, "inputs, slots of", design.Framing.Slot)

	_, err = opsemu.Load("configs/fdl.yaml", "traffic.lode=0.5")
	fmt.Println(err)
	// Output:
	// 32 inputs, slots of 250ns
	// configs/fdl.yaml: traffic.lode: unknown key; did you mean traffic.load?
}

func ExampleRun() {
	design := opsemu.Design{
		Switch:  opswitch.Config{Inputs: 4},
		Traffic: traffic.Config{Model: traffic.Poisson, Load: 0.25},
		Run:     opsemu.RunConfig{Packets: 1_000_000},
	}
	result, err := opsemu.Run(context.Background(), design)
	if err != nil {
		log.Fatal(err)
	}
	loss := result.Metrics[opsemu.Loss]
	fmt.Printf("measured %.2f, exact %.2f, approximately %.2f\n", *loss.Measured, *loss.Exact, *loss.Approx)
	// Output:
	// measured 0.20, exact 0.20, approximately 0.23
}

func ExamplePredict() {
	design, err := opsemu.Load("configs/fdl.yaml", "switch.fdl.lines=41")
	if err != nil {
		log.Fatal(err)
	}
	result, err := opsemu.Predict(context.Background(), design)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %.3g\n", result.Models.Exact.Name, *result.Metrics[opsemu.Loss].Exact)
	// Output:
	// output-queued chain: 9.87e-10
}

// volleys is a traffic.Source. Every microsecond, four inputs each send a packet to output 0.
type volleys struct{ sent int }

func (v *volleys) Read(packets []traffic.Packet) (int, error) {
	for i := range packets {
		if v.sent == 4000 {
			return i, io.EOF
		}
		packets[i] = traffic.Packet{Time: units.Time(v.sent/4) * units.Microsecond, Size: 1500, Input: v.sent % 4}
		v.sent++
	}
	return len(packets), nil
}

// Of each four packets, one passes, two take a delay line, and one is lost.
func ExampleRun_ownSource() {
	design := opsemu.Design{
		Switch: opswitch.Config{Inputs: 4, FDL: &fdl.Config{Lines: new(units.Count(2))}},
		Traffic: traffic.Config{
			Model: traffic.FromSource,
			Open:  func() (traffic.Source, error) { return &volleys{}, nil },
		},
	}
	result, err := opsemu.Run(context.Background(), design)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Packets.Dropped, "of", result.Packets.Offered, "dropped")
	fmt.Printf("mean wait %.0f ns\n", *result.Metrics[opsemu.LatQ].Measured*1e9)
	// Output:
	// 1000 of 4000 dropped
	// mean wait 120 ns
}
