package opsemu_test

import (
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// This file holds random designs to relations: changes that must leave the figures as they were, and
// laws that every result must keep. The features that the designs combine are in features_test.go.

var (
	relationRounds  = flag.Int("relation-rounds", 1, "times that each feature is drawn, at least")
	relationPackets = flag.String("relation-packets", "10k", "packets that each design measures")
)

// A relation changes a resolved design in a way that leaves its figures as they were.
type relation struct {
	name    string
	rewrite func(d opsemu.Design) (opsemu.Design, error) // bad input means that it does not apply
	class   string                                       // whose figures to take afterwards; "" for all the traffic
	slower  float64                                      // the factor of its times; 0 for 1
}

var relations = []relation{
	{name: "split", rewrite: splitAClass},
	{name: "outage", rewrite: addAnOutageOfNoSize},
	{name: "job", rewrite: addAJobOfNoSize, class: "steady"},
	{name: "warm-up", rewrite: func(d opsemu.Design) (opsemu.Design, error) {
		return d.With(fmt.Sprint("run.warmup=", 10**d.Run.Warmup), "run.max_packets=10G")
	}},
	{name: "scale", rewrite: slowDown, slower: 2},
}

var errNoUse = fmt.Errorf("%w: the relation does not apply", opsemu.ErrInput)

func splitAClass(d opsemu.Design) (opsemu.Design, error) {
	if d.Traffic.Classes == nil {
		return d.With("traffic.classes=[{name: a, share: 0.4}, {name: b, share: 0.6}]")
	}
	d.Traffic.Classes = slices.Clone(d.Traffic.Classes)
	last := &d.Traffic.Classes[len(d.Traffic.Classes)-1]
	last.Share /= 2
	twin := *last
	twin.Name = "twin"
	d.Traffic.Classes = append(d.Traffic.Classes, twin)
	return d, nil
}

func addAnOutageOfNoSize(d opsemu.Design) (opsemu.Design, error) {
	if d.Switch.Outages != nil || d.Network != nil && d.Network.Outages != nil {
		return d, errNoUse
	}
	if d.Network != nil {
		return d.With("network.outages=[{link: ['0', '1'], from: 1ps, to: 2ps}]")
	}
	return d.With("switch.outages=[{output: 0, from: 1ps, to: 2ps}]")
}

// addAJobOfNoSize adds one that computes for 40 µs, and then sends a few bytes.
func addAJobOfNoSize(d opsemu.Design) (opsemu.Design, error) {
	if d.Traffic.Classes != nil || d.Switch.Outages != nil || d.Network != nil && d.Network.Outages != nil {
		return d, errNoUse
	}
	d.Run.Packets = 0
	return d.With("traffic.classes=[{name: steady, share: 1}, {name: job, model: all-reduce, message: 1B, compute: 40us}]")
}

// slowDown doubles every time of a design, and halves every rate.
func slowDown(d opsemu.Design) (opsemu.Design, error) {
	d, err := d.With() // a copy that shares nothing
	var scale func(reflect.Value)
	scale = func(v reflect.Value) {
		switch {
		case !v.CanSet() && v.Kind() != reflect.Pointer:
		case v.Type() == reflect.TypeFor[units.Time](), v.Type() == reflect.TypeFor[units.Delay]():
			v.SetInt(2 * v.Int())
		case v.Type() == reflect.TypeFor[units.Rate]():
			v.SetFloat(v.Float() / 2)
		case v.Kind() == reflect.Pointer && !v.IsNil():
			scale(v.Elem())
		case v.Kind() == reflect.Slice:
			for i := range v.Len() {
				scale(v.Index(i))
			}
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				scale(v.Field(i))
			}
		}
	}
	scale(reflect.ValueOf(&d))
	return d, err
}

// A scene is a random design, with the features that it has.
type scene struct {
	opsemu.Design
	features []feature
}

// drawScene returns a design with one given feature, and up to three others that go with it.
func drawScene(t *testing.T, first feature, round int, files *strings.Replacer) scene {
	name := fnv.New64()
	name.Write([]byte(first.changes))
	random := rand.New(rand.NewPCG(name.Sum64(), uint64(round)))
	changes := func(f feature) []string { return strings.Split(files.Replace(f.changes), "; ") }
	base := []string{fmt.Sprint("seed=", random.Uint32()), "run.packets=" + *relationPackets}
	s := scene{designtest.Load(t, plainDesign, append(base, changes(first)...)...), []feature{first}}
	for _, i := range random.Perm(len(features)) {
		f := features[i]
		if len(s.features) == 4 || slices.ContainsFunc(s.features, func(g feature) bool { return g.part == f.part }) {
			continue
		}
		d, err := s.With(changes(f)...)
		if err != nil {
			continue
		}
		if r, err := d.Resolve(t.Context()); err == nil && r.Run.Warmup != nil {
			s = scene{d, append(s.features, f)}
		}
	}
	return s
}

func (s scene) String() string {
	var changes []string
	for _, f := range s.features {
		changes = append(changes, f.changes)
	}
	return fmt.Sprintf("seed=%d; %s", s.Seed, strings.Join(changes, "; "))
}

// keeps reports whether a relation should hold for all the scene's features.
func (s scene) keeps(relation string) bool {
	return !slices.ContainsFunc(s.features, func(f feature) bool { return slices.Contains(strings.Fields(f.except), relation) })
}

// run returns nil for a design that is refused, or that does not settle.
func (s scene) run(t *testing.T, d opsemu.Design, err error) *opsemu.Result {
	var r *opsemu.Result
	if err == nil {
		r, err = opsemu.Run(t.Context(), d)
	}
	if err != nil && !errors.Is(err, opsemu.ErrInput) {
		t.Errorf("%v: %v", s, err)
	}
	if err != nil || !r.Window.Settled {
		return nil
	}
	return r
}

// agree checks that each figure of two results is the same to about six standard errors.
func (s scene) agree(t *testing.T, relation string, before, after map[opsemu.Quantity]opsemu.Metric, slower float64) {
	for q, a := range before {
		b := after[q]
		byClass := relation == "split" && q == opsemu.Reordered // packets are in order within their class
		if a.CI95 == nil || b.CI95 == nil || byClass || !s.keeps(relation+":"+string(q)) {
			continue
		}
		factor, size := 1.0, *a.Measured
		if q.IsTime() {
			factor, size = slower, *before[opsemu.LatEndToEnd].Measured
		}
		noise := math.Hypot(a.CI95[1]-a.CI95[0], (b.CI95[1]-b.CI95[0])/factor) * 1.5
		if got := *b.Measured / factor; math.Abs(got-*a.Measured) > noise+0.01*size {
			t.Errorf("%s: %s goes from %.4g to %.4g, where the noise is %.2g, in\n%v", relation, q, *a.Measured, got, noise, s)
		}
	}
}

// checkOneLink compares a switch of one port with a network of one link. It leaves out the scene's own
// network and outages.
func (s scene) checkOneLink(t *testing.T) (checked bool) {
	if !s.keeps("link") {
		return false
	}
	s.Network, s.Switch.Outages = nil, nil
	d, err := s.With("switch.inputs=1", "link.length=480ns")
	node := s.run(t, d, err)
	d, err = s.With("switch.inputs=null", "link.length=480ns", "network={links: [{from: a, to: b}], directed: true}")
	link := s.run(t, d, err)
	if node == nil || link == nil {
		return false
	}
	for _, q := range []opsemu.Quantity{opsemu.Rho, opsemu.Throughput, opsemu.Goodput} { // a network counts both ends
		delete(node.Metrics, q)
	}
	s.agree(t, "link", node.Metrics, link.Metrics, 1)
	return true
}

// checkLaws holds goodput to the load and the capacity, and slowdown to 1.
func (s scene) checkLaws(t *testing.T, r *opsemu.Result) {
	goodput, rho := r.Metrics[opsemu.Goodput], r.Metrics[opsemu.Rho]
	if low := goodput.CI95[0] - (goodput.CI95[1] - goodput.CI95[0]); low > rho.CI95[1] || low > 1 && s.Network == nil {
		t.Errorf("goodput is %.4g at a rho of %.4g, in\n%v", *goodput.Measured, *rho.Measured, s)
	}
	if c := contractNamed(r, opsemu.DimensionsContract); c.Status != opsemu.Pass {
		t.Errorf("%s, in\n%v", c.Reason, s)
	}
}

// checkOneReplication follows each packet and flow. By Little's law the packets under way, counted at many
// moments, are on average their rate times the mean delay that the result gives. No flow beats its ideal.
func (s scene) checkOneReplication(t *testing.T, resolved opsemu.Design) (checked bool) {
	resolved.Run.Replications = 1
	var packets []opsemu.Departure
	runner := opsemu.Runner{Departures: func(p opsemu.Departure) error {
		packets = append(packets, p)
		return nil
	}}
	if resolved.Traffic.Model == traffic.Flows {
		runner.Flows = func(f opsemu.Flow) error {
			if f.Finish != nil && f.Slowdown < 1-1e-6 {
				t.Errorf("a flow of %v has a slowdown of %v, in\n%v", f.Size, f.Slowdown, s)
			}
			return nil
		}
	}
	r, err := runner.Run(t.Context(), resolved)
	if err != nil || r.Metrics[opsemu.LatEndToEnd].Measured == nil {
		return false
	}
	const step = 1009 // picoseconds between the moments, which no slot divides
	var underWay units.Time
	for _, p := range packets {
		if p.Drop == "" {
			underWay += p.LastBit/step - p.Time/step
		}
	}
	moments := float64(r.Window.Duration.Time()) / step
	rate := float64(r.Packets.Delivered) / float64(r.Window.Duration)
	if got, want := float64(underWay)/moments, rate**r.Metrics[opsemu.LatEndToEnd].Measured; math.Abs(got-want) > 0.01*want {
		t.Errorf("%.4g packets are under way, and by Little's law %.4g, in\n%v", got, want, s)
	}
	return true
}

func TestRelations(t *testing.T) {
	files := featureFiles(t)
	scenes, checked := 0, map[string]int{}
	count := func(name string, did bool) {
		if did {
			checked[name]++
		}
	}
	for round := range *relationRounds {
		var seen []feature
		for _, f := range features {
			if slices.Contains(seen, f) {
				continue
			}
			s := drawScene(t, f, round, files)
			scenes++
			before := s.run(t, s.Design, nil)
			if before == nil {
				continue
			}
			seen = append(seen, s.features...)
			s.checkLaws(t, before)
			count("Little", s.checkOneReplication(t, before.Design))
			count("link", checked["link"] < 5*(round+1) && s.checkOneLink(t))
			for _, rel := range relations {
				count(rel.name, s.keeps(rel.name) && s.check(t, rel, before))
			}
		}
	}
	t.Logf("of %d designs: %v", scenes, checked)
	for _, name := range strings.Fields("Little link split outage job warm-up scale") {
		if checked[name] == 0 {
			t.Errorf("%s was checked on none of %d designs", name, scenes)
		}
	}
}

func (s scene) check(t *testing.T, rel relation, before *opsemu.Result) (checked bool) {
	d, err := rel.rewrite(before.Design)
	after := s.run(t, d, err)
	if after == nil {
		return false
	}
	metrics := after.Metrics
	for _, class := range after.Classes {
		if class.Name == rel.class {
			metrics = class.Metrics
		}
	}
	s.agree(t, rel.name, before.Metrics, metrics, max(rel.slower, 1))
	return true
}
