package theory

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"opsemu.example/opsemu/units"
)

// path is a route written out in full.
type path struct {
	erlangs float64
	fibres  []int
}

// network returns a Network of the paths, and the route of each.
func network(fibres []Fibre, paths []path, calls bool) (n Network, routes []int) {
	n = Network{Fibres: fibres, Routes: []Route{{Fibre: NoFibre}}, Service: services["exp"], Calls: calls, Arrivals: Poisson}
	for _, p := range paths {
		rest := 0
		for _, f := range slices.Backward(p.fibres) {
			n.Routes = append(n.Routes, Route{Fibre: f, Rest: rest})
			rest = len(n.Routes) - 1
		}
		n.Routes[rest].Erlangs = p.erlangs
		routes = append(routes, rest)
	}
	return n, routes
}

func randomPaths(r *rand.Rand, count, wavelengths int) (fibres []Fibre, paths []path) {
	for range count {
		fibres = append(fibres, Fibre{Wavelengths: 1 + r.IntN(wavelengths), Converts: true})
		paths = append(paths, path{r.ExpFloat64() * float64(wavelengths) / 2, r.Perm(count)[:1+r.IntN(3)]})
	}
	return fibres, paths
}

func predictNetwork(t testing.TB, n Network) Prediction {
	t.Helper()
	p, err := PredictNetwork(t.Context(), n)
	if err != nil || p.Approx == nil {
		t.Fatal(err, p.Notes)
	}
	return p
}

func TestProductFormAgreesWithEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 4))
	for range 30 {
		fibres, paths := randomPaths(r, 5, 3)
		busy, blocked, total := make([]int, 5), make([]float64, 5), 0.0
		full := func(f int) bool { return busy[f] == fibres[f].Wavelengths }
		// visit weighs a state, and each that has more calls on the paths from first on. It has so many on first.
		var visit func(first, calls int, weight float64)
		visit = func(first, calls int, weight float64) {
			total += weight
			for i, p := range paths {
				if slices.ContainsFunc(p.fibres, full) {
					blocked[i] += weight
				} else if i >= first {
					count := 1
					if i == first {
						count += calls
					}
					for _, f := range p.fibres {
						busy[f]++
					}
					visit(i, count, weight*p.erlangs/float64(count))
					for _, f := range p.fibres {
						busy[f]--
					}
				}
			}
		}
		visit(0, 0, 1)
		n, routes := network(fibres, paths, true)
		m, carried := predictNetwork(t, n).Exact, make([]float64, 5)
		var offered, lost float64
		for i, p := range paths {
			near(t, "a route's loss", m.Routes[routes[i]].Loss, blocked[i]/total, 1e-11)
			offered += p.erlangs
			lost += p.erlangs * blocked[i] / total
			for _, f := range p.fibres {
				carried[f] += p.erlangs * (1 - blocked[i]/total)
			}
		}
		near(t, "loss", *m.Loss, lost/offered, 1e-11)
		for f := range fibres {
			near(t, "a fibre's load", m.Fibres[f].Carried, carried[f], 1e-11)
		}
	}
	wide, _ := network([]Fibre{{Wavelengths: 2000, Converts: true}}, []path{{1700, []int{0}}}, true)
	want, _ := erlangB(2000, 1700)
	near(t, "one wide fibre", predictNetwork(t, wide).Exact.Fibres[0].Loss, want, 1e-9)
}

func TestFixedPointsSatisfyTheirEquations(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 5))
	for round := range 60 {
		fibres, paths := randomPaths(r, 12, 40)
		n, routes := network(fibres, paths, round%2 == 0)
		n.Arrivals = Other
		p, offered := predictNetwork(t, n), make([]float64, len(fibres))
		m := p.Approx
		for i, path := range paths {
			passes := 1.0
			for k, f := range path.fibres {
				erlangs := path.erlangs
				for j, other := range path.fibres {
					if j < k || j > k && n.Calls {
						erlangs *= 1 - m.Fibres[other].Loss
					}
				}
				offered[f] += erlangs
				passes *= 1 - m.Fibres[f].Loss
			}
			near(t, "a route's success", 1-m.Routes[routes[i]].Loss, passes, 1e-9)
		}
		for f, erlangs := range offered {
			want, _ := erlangB(fibres[f].Wavelengths, erlangs)
			near(t, "a fibre's loss", m.Fibres[f].Loss, want, 1e-6)
		}
		if p.Exact != nil {
			t.Fatal("traffic that is not Poisson has an exact model")
		}
	}
}

func TestAForkIsItsPathsWrittenOut(t *testing.T) {
	for _, calls := range []bool{true, false} {
		var fibres []Fibre
		for i := range 4 {
			f := Fibre{Wavelengths: 1 + i%2, Converts: true, Delay: units.Time(i) * units.Second}
			if !calls {
				f.Places = 3
			}
			fibres = append(fibres, f)
		}
		plain, _ := network(fibres, []path{{0.9, []int{0, 1, 2}}, {0.3, []int{0, 3}}}, calls)
		forked := plain
		forked.Routes = []Route{
			{Fibre: NoFibre}, {Erlangs: 1.2, Fibre: 0, Rest: 2}, {Fibre: 1, Rest: 3, Fork: 0.25, Other: 4}, {Fibre: 2}, {Fibre: 3},
		}
		got, want := predictNetwork(t, forked), predictNetwork(t, plain)
		models := [][2]*Model{{got.Approx, want.Approx}}
		if calls {
			models = append(models, [2]*Model{got.Exact, want.Exact})
		}
		for _, m := range models {
			near(t, "loss", *m[0].Loss, *m[1].Loss, 1e-7)
			near(t, "throughput", *m[0].Throughput, *m[1].Throughput, 1e-7)
			near(t, "the route's wait", float64(m[0].Routes[1].Wait/unit.Seconds()), waitInUnits(m[1]), 1e-7)
			near(t, "hops", m[0].Params["hops"], m[1].Params["hops"], 1e-7)
			near(t, "delay", m[0].Params["delay"], m[1].Params["delay"], 1e-7)
		}
	}
}

func TestQueuesAddUp(t *testing.T) {
	fibres := slices.Repeat([]Fibre{{Wavelengths: 1, Places: units.Unlimited, Delay: units.Second}}, 2)
	n, routes := network(fibres, []path{{0.5, []int{0, 1}}, {0.25, []int{1}}}, false)
	m := predictNetwork(t, n).Approx
	near(t, "the long route", float64(m.Routes[routes[0]].Wait/unit.Seconds()), 1+3, 1e-8)
	near(t, "wait", waitInUnits(m), (2*4+3)/3.0, 1e-8)
	near(t, "hops", m.Params["hops"], 5.0/3, 1e-8)
	near(t, "delay", m.Params["delay"], 5.0/3, 1e-8)
	near(t, "throughput", *m.Throughput, 0.625, 1e-8)
	n.Service = services["fixed"]
	near(t, "wait at fixed sizes", waitInUnits(predictNetwork(t, n).Approx), 11.0/6, 1e-8)
	n.Routes[routes[1]].Erlangs = 0.6
	if m := predictNetwork(t, n).Approx; m.Wait != nil {
		t.Errorf("an overloaded network waits %v", *m.Wait)
	}
}

// torus has even traffic on shortest routes, first along the rows. With one row it is a ring.
func torus(columns, rows, wavelengths int, load float64, calls bool) Network {
	nodes := columns * rows
	n := Network{Service: services["exp"], Calls: calls, Arrivals: Poisson}
	n.Fibres = slices.Repeat([]Fibre{{Wavelengths: wavelengths, Converts: true}}, 4*nodes)
	for to := range nodes {
		for from := range nodes {
			x, y := from%columns, from/columns
			across, down := (to%columns-x+columns)%columns, (to/columns-y+rows)%rows
			direction := 0
			switch {
			case from == to:
				n.Routes = append(n.Routes, Route{Fibre: NoFibre})
				continue
			case across > columns/2:
				x, direction = x+columns-1, 1
			case across > 0:
				x++
			case down > rows/2:
				y, direction = y+rows-1, 3
			default:
				y, direction = y+1, 2
			}
			// The loads are uneven, so that symmetry does not make the fixed point easy.
			erlangs := load * float64(wavelengths) * float64(1+from*from%7) / 3 / float64(nodes)
			n.Routes = append(n.Routes, Route{Erlangs: erlangs, Fibre: 4*from + direction, Rest: to*nodes + y%rows*columns + x%columns})
		}
	}
	return n
}

func TestFixedPointsConvergeOnLongRoutes(t *testing.T) {
	for _, load := range []float64{1e-9, 0.1, 1, 1000} {
		for _, wavelengths := range []int{1, 64} {
			for _, calls := range []bool{false, true} {
				p := predictNetwork(t, torus(48, 1, wavelengths, load, calls))
				if p.TooLarge != calls || !between(*p.Approx.Loss, 0, 1) {
					t.Errorf("load %g on %d wavelengths: %+v", load, wavelengths, p)
				}
			}
		}
	}
}

func TestMalformedNetworksAreRefused(t *testing.T) {
	for i, change := range []func(*Network){
		func(n *Network) { n.Routes[1].Rest = 1 }, func(n *Network) { n.Routes[1].Rest = 99 },
		func(n *Network) { n.Routes[1].Fibre = 99 }, func(n *Network) { n.Routes[0].Erlangs = 1 },
		func(n *Network) { n.Routes[1].Erlangs = math.NaN() }, func(n *Network) { n.Fibres[0].Wavelengths = 0 },
		func(n *Network) { n.Routes[1].Fork = 0.5 }, func(n *Network) { n.Routes[1].Fork, n.Routes[1].Other = 0.5, 1 },
		func(n *Network) { n.Fibres[0].Places = 4 }, func(n *Network) { n.Service = Service{} },
	} {
		n := torus(3, 1, 2, 0.5, true)
		change(&n)
		if _, err := PredictNetwork(t.Context(), n); err == nil {
			t.Errorf("network %d was accepted", i)
		}
	}
}

func TestCancellingANetworkAtAnyPoint(t *testing.T) {
	for n := 0; ; n++ {
		ctx := &countdown{t.Context(), n}
		_, err := PredictNetwork(ctx, torus(4, 1, 2, 0.5, true))
		if errors.Is(err, context.Canceled) != (ctx.left < 0) {
			t.Fatalf("ended after %d looks: error %v", n, err)
		}
		if err == nil {
			return
		}
	}
}

func BenchmarkPredictNetwork(b *testing.B) {
	for _, c := range []struct {
		name          string
		columns, rows int
		load          float64
		calls         bool
	}{
		{"torus/packets", 32, 32, 0.3, false}, {"torus/calls", 32, 32, 0.3, true},
		{"ring/packets", 1024, 1, 0.3, false}, {"ring/calls", 1024, 1, 0.3, true}, {"ring/few calls", 1024, 1, 0.005, true},
		{"product form", 5, 1, 0.5, true},
	} {
		b.Run(c.name, func(b *testing.B) {
			n := torus(c.columns, c.rows, 16, c.load, c.calls)
			for b.Loop() {
				predictNetwork(b, n)
			}
		})
	}
}
