package theory_test

import (
	"context"
	"fmt"
	"log"

	"opsemu.example/opsemu/theory"
	"opsemu.example/opsemu/units"
)

const ns = units.Nanosecond

func ExamplePredict() {
	p, err := theory.Predict(context.Background(), theory.System{
		Inputs: 16, Outputs: 16, Wavelengths: 1, Arrivals: theory.Bernoulli, Load: 0.8,
		Slot: 128 * ns, Delays: []units.Time{0, 128 * ns, 256 * ns, 384 * ns, 512 * ns},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range []*theory.Model{p.Exact, p.Approx} {
		fmt.Printf("%s: loss %.4f, wait %v\n", m.Name, *m.Loss, *m.Wait)
	}
	// Output:
	// output-queued chain: loss 0.0244, wait 162.5 ns
	// effective-rate M/M/1: loss 0.0183, wait 512 ns
}

func ExampleQueue() {
	fixed := theory.Service{Lengths: []theory.Length{{Time: 120 * ns, Share: 1}}}
	q, err := theory.Queue(theory.QueueSpec{Load: 0.8, Service: fixed, Places: 5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: blocking %.4f (M/M/1/K says %.4f), wait %v\n", q.Model, q.Blocking, q.BlockingApprox, q.Wait)
	// Output: M/G/1/K: blocking 0.0353 (M/M/1/K says 0.0888), wait 145.2 ns
}

func ExampleOPS() {
	o, err := theory.OPS(theory.OPSSpec{Inputs: 16, Outputs: 16, Load: 0.5, PacketTime: 120 * ns, MaxDelay: 240 * ns})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("P_cont %.3f, P_sched %.3f, mu_eff %.3g/s, wait %v\n", o.PCont, o.PSched, o.MuEff, o.Wait)
	// Output: P_cont 0.398, P_sched 0.865, mu_eff 7.21e+06/s, wait 190.3 ns
}

func ExampleNetworkCalculus() {
	b, err := theory.NetworkCalculus(theory.FlowSpec{Burst: 60_000, Rate: 80e9, ServiceRate: 100e9, Latency: 100 * ns})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("delay %.3g s (quoted: %.3g s), backlog %.0f bytes\n", float64(b.Delay), float64(*b.DelayApprox), b.Backlog)
	// Output: delay 4.9e-06 s (quoted: 2.41e-05 s), backlog 61000 bytes
}

func ExampleShaperDelay() {
	b, err := theory.ShaperDelay(theory.ShaperSpec{Bucket: 1500, Rate: 20e9, Peak: 100e9, InputBurst: 3000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("delay %v (quoted: %v)\n", b.Delay, *b.DelayApprox)
	// Output: delay 600 ns (quoted: 150 ns)
}

// Neither hop delays 5% of packets, but the two together do.
func ExampleComposePath() {
	p, err := theory.ComposePath(theory.PathSpec{Hops: []theory.Hop{
		{Delays: []theory.Length{{Time: 100 * ns, Share: 0.96}, {Time: 200 * ns, Share: 0.04}}},
		{Delays: []theory.Length{{Time: 50 * ns, Share: 0.97}, {Time: 350 * ns, Share: 0.03}}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %v, p95 %v (summed: %v)\n", p.Mean, p.P95, p.P95Approx)
	// Output: mean 163 ns, p95 250 ns (summed: 150 ns)
}

func ExampleGuardViolation() {
	fmt.Printf("%.4f\n", theory.GuardViolation(theory.GuardSpec{Guard: 8 * ns, Switching: 6 * ns, Jitter: ns}))
	// Output: 0.0455
}
