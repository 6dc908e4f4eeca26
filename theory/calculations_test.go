package theory

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"opsemu.example/opsemu/units"
)

func TestComposePathAgreesWithEverySum(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var path PathSpec
		sums := []units.Time{0}
		for range 1 + r.IntN(3) {
			var hop Hop
			var next []units.Time
			scale := int64(1) << r.IntN(50)
			for range 1 + r.IntN(25) {
				d := units.Time(r.Int64N(scale))
				hop.Delays = append(hop.Delays, Length{d, 1})
				for _, sum := range sums {
					next = append(next, sum+d)
				}
			}
			path.Hops, sums = append(path.Hops, hop), next
		}
		slices.Sort(sums)
		want := sums[(len(sums)*95+99)/100-1].Seconds()
		got, err := ComposePath(path)
		if err != nil || math.Abs(float64(got.P95-want)) > float64(got.P95Error+1e-12*want) || got.P95Error > want/1000 {
			t.Errorf("got %+v, %v; want a p95 of %v", got, err, want)
		}
	}
}

func TestGuardViolationAtItsEdges(t *testing.T) {
	for spec, want := range map[GuardSpec]float64{
		{Guard: 5, Switching: 3, CD: 1, PMD: 1}: 0,
		{Guard: 4, Switching: 3, CD: 1, PMD: 1}: 1,
		{Guard: 5, Switching: 5, Jitter: 1}:     1,
		{Guard: 5, Switching: 9, Jitter: 1}:     1,
	} {
		if got := GuardViolation(spec); got != want {
			t.Errorf("%+v: got %g, want %g", spec, got, want)
		}
	}
}

func failure[T any](_ T, err error) error { return err }

func TestCalculationsRefuseBadInput(t *testing.T) {
	nan := math.NaN()
	for i, err := range []error{
		failure(Queue(QueueSpec{})),
		failure(Queue(QueueSpec{Load: nan, Service: services["exp"]})),
		failure(Queue(QueueSpec{Load: 0.5, Service: services["fixed"], Servers: 2})),
		failure(OPS(OPSSpec{})),
		failure(OPS(OPSSpec{Inputs: 2, Outputs: 2, PacketTime: 1, Load: nan})),
		failure(NetworkCalculus(FlowSpec{})),
		failure(NetworkCalculus(FlowSpec{Rate: units.Rate(nan), ServiceRate: 1})),
		failure(ShaperDelay(ShaperSpec{})),
		failure(ComposePath(PathSpec{})),
		failure(ComposePath(PathSpec{[]Hop{{}}})),
		failure(ComposePath(PathSpec{[]Hop{{[]Length{{1, nan}}}}})),
	} {
		if err == nil || errors.Is(err, ErrUnstable) {
			t.Errorf("bad input %d: error %v", i, err)
		}
	}
	for i, err := range []error{
		failure(Queue(QueueSpec{Load: 1, Service: services["exp"]})),
		failure(NetworkCalculus(FlowSpec{Rate: 2, ServiceRate: 1})),
		failure(ShaperDelay(ShaperSpec{Rate: 2, Peak: 1})),
	} {
		if !errors.Is(err, ErrUnstable) {
			t.Errorf("overload %d: error %v", i, err)
		}
	}
}
