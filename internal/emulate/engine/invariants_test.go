package engine_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/internal/measure/experiment"
	"opsemu.example/opsemu/internal/measure/sizing"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// To search further: go test ./internal/emulate/engine -run RandomDesigns -rapid.seed=0 -rapid.checks=5000
func init() {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "40")
	flag.Set("rapid.shrinktime", "2s")
	flag.Set("rapid.nofailfile", "true")
}

// Each design runs once under audit, on one core and traced, which takes the statistics' slow
// path. It must then give the same figures on all cores, whatever the length of the windows.
func TestRandomDesigns(t *testing.T) {
	for _, family := range slices.Sorted(maps.Keys(families)) {
		t.Run(family, func(t *testing.T) {
			folder := t.TempDir()
			rapid.Check(t, func(t *rapid.T) {
				d := drawDesign(t, folder, family)
				text, _ := json.Marshal(d)
				t.Logf("design: %s", text)
				p, err := planOf(t.Context(), d)
				if errors.Is(err, opsemu.ErrInput) { // rapid fails if too many are
					t.Skip(err)
				} else if err != nil {
					t.Fatal(err)
				}
				want := figures(audit(t, *p))
				for _, window := range []int{0, rapid.IntRange(1, 50).Draw(t, "window")} {
					p.Setup.Window, p.Setup.Workers = window, 3
					if got := figures(emulate(t, p)); got != want {
						t.Fatalf("with windows of %d packets on all cores:\n%s\nunder audit:\n%s", window, got, want)
					}
				}
			})
		})
	}
}

// A window this large is merged, and played, in pieces.
func TestLargeWindowsChangeNothing(t *testing.T) {
	for _, family := range slices.Sorted(maps.Keys(families)) {
		folder := t.TempDir()
		designs := rapid.Custom(func(t *rapid.T) opsemu.Design { return drawDesign(t, folder, family) }).Filter(func(d opsemu.Design) bool {
			_, err := planOf(t.Context(), d)
			return d.Run.Packets > 0 && err == nil
		})
		for seed := range 3 {
			d := designs.Example(seed)
			d.Run.Packets, d.Run.Replications = 60_000, 1
			p, err := planOf(t.Context(), d)
			if err != nil {
				t.Fatal(err)
			}
			want := figures(emulate(t, p))
			if p.Setup.Window = 20_000; figures(emulate(t, p)) != want {
				t.Errorf("%s: the figures differ for %+v", family, d)
			}
		}
	}
}

func planOf(ctx context.Context, d opsemu.Design) (*sizing.Sized, error) {
	run := spec.RunConfig{Packets: d.Run.Packets, Replications: d.Run.Replications, Warmup: d.Run.Warmup}
	sections, err := spec.Design{Seed: d.Seed, Switch: d.Switch, Framing: d.Framing, Link: d.Link, Network: d.Network, Traffic: d.Traffic, Run: run}.Complete()
	if err != nil {
		return nil, err
	}
	return experiment.Prepare(ctx, sections, nil)
}

func emulate(t rapid.TB, p *sizing.Sized) *engine.Run {
	run := engine.New(&p.Setup, engine.Observer{})
	if err := run.Add(context.Background(), p.Replications); err != nil {
		t.Fatal(err)
	}
	return run
}

// figures prints all that a result is made from.
func figures(run *engine.Run) string {
	var text strings.Builder
	for _, r := range run.Replications {
		fmt.Fprintln(&text, r.Share, r.Classes, r.Backlog)
	}
	totals, _ := run.Totals()
	fmt.Fprintln(&text, totals.Inputs, totals.Outputs, totals.Links, maps.Collect(totals.Routes.All()))
	histograms := []*stats.Histogram{&totals.Wait, &totals.Total, &totals.Access, &totals.EndToEnd, &totals.Completion}
	for i, hop := range totals.Hops {
		fmt.Fprintln(&text, hop.Port, hop.Waited)
		histograms = append(histograms, &totals.Hops[i].Wait)
	}
	for _, h := range histograms {
		var moment units.Time
		for delay, count := range h.All() {
			moment += delay * units.Time(count)
		}
		fmt.Fprintln(&text, h.Count(), h.Max(), h.Quantile(0.5), moment)
	}
	return text.String()
}

// An auditor counts packets where they are born, and watches every node.
type auditor struct {
	*engine.Setup
	receivers int // at each output
	born      []*birthCounter
	counted   bool // all packets come from the streams and recordings that born sees
	nodes     []*watchedNode
}

// audit runs a plan, and checks that every packet is accounted for and that no two collide.
func audit(t *rapid.T, p sizing.Sized) *engine.Run {
	a, traced := &auditor{Setup: &p.Setup, receivers: p.Node.Receivers}, []wire.Trip{}
	a.Workers, a.Window = 1, 100
	trace := func(o *wire.Trip) error { traced = append(traced, *o); return nil }
	a.countBirths(t)
	a.watchNodes()
	run := engine.New(&p.Setup, engine.Observer{Trace: trace})
	if err := run.Add(t.Context(), p.Replications); errors.Is(err, opsemu.ErrInput) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}

	for _, n := range a.nodes {
		n.check(t)
	}
	a.checkConservation(t, run)
	if first := tally.Sum(run.Replications[0].Batches); int64(len(traced)) != first.Ended() || first.Ended() != run.Replications[0].Offered {
		t.Fatalf("%d packets were traced and %d ended, of %d offered", len(traced), first.Ended(), run.Replications[0].Offered)
	}
	for i, o := range traced {
		if i > 0 && o.Born < traced[i-1].Born || o.At < o.Born || o.Fate == wire.Delivered && o.Start < o.At {
			t.Fatalf("the times of traced packet %d are out of order: %+v", i, o)
		}
	}
	return run
}

func (a *auditor) checkConservation(t *rapid.T, run *engine.Run) {
	inputs, outputs := make([]int64, a.Inputs), make([]int64, a.Outputs)
	for _, c := range a.born {
		for _, p := range c.packets {
			if a.From <= p.Born && p.Born < a.Until {
				inputs[p.Input]++
				outputs[p.Output]++
			}
		}
	}
	totals, _ := run.Totals()
	var all tally.Batch
	var givenUp, born int64
	for _, packets := range inputs {
		born += packets
	}
	resends := a.Sources[0].ResendAfter > 0
	for _, r := range run.Replications {
		for class, share := range r.Classes {
			if sum := tally.Sum(share.Batches); sum.Ended() != share.Offered {
				t.Fatalf("class %d was offered %d packets, and they ended as %v", class, share.Offered, sum.Fates)
			}
		}
		all = tally.Sum(append(r.Batches[:len(r.Batches):len(r.Batches)], all))
		givenUp += r.GivenUp
	}
	if resends && a.counted && all.Delivered()+givenUp != born {
		t.Fatalf("of %d packets, %d were delivered and %d gave up", born, all.Delivered(), givenUp)
	}
	for side, ports := range [][]tally.Port{totals.Inputs, totals.Outputs} {
		var sum tally.Port
		for i, port := range ports {
			sum = tally.Port{Delivered: sum.Delivered + port.Delivered, Dropped: sum.Dropped + port.Dropped}
			unknown := !a.counted || resends || side == 1 && a.Hops > 1
			if born := [][]int64{inputs, outputs}[side][i]; !unknown && port.Delivered+port.Dropped != born {
				t.Fatalf("%s %d has %+v of %d packets", []string{"input", "output"}[side], i, port, born)
			}
		}
		if sum.Delivered != all.Delivered() || sum.Dropped != all.Dropped() || totals.Wait.Count() != sum.Delivered {
			t.Fatalf("the ports have %+v, the batches %v, and the histogram %d", sum, all.Fates, totals.Wait.Count())
		}
	}
	entering := all.Ended() - all.Fates[wire.Policed]
	for i, hop := range totals.Hops {
		if hop.Delivered+hop.Dropped != entering {
			t.Fatalf("hop %d has %+v of %d packets", i, hop.Port, entering)
		}
		entering = hop.Delivered
	}
}

// A birthCounter keeps a copy of what one source yields.
type birthCounter struct {
	wire.Stream
	packets []wire.Packet
}

func (c *birthCounter) Fill(batch []wire.Packet, end units.Time, limit int) []wire.Packet {
	filled := c.Stream.Fill(batch, end, limit)
	c.packets = append(c.packets, filled[len(batch):]...)
	return filled
}

func (a *auditor) countBirths(t *rapid.T) {
	a.Sources, a.counted = slices.Clone(a.Sources), true
	for class := range a.Sources {
		offer := *a.Sources[class].Offer
		a.counted = a.counted && offer.PacketSize == 0 && a.Classes[class].Once == a.Once
		if source := offer.Stream; source != nil {
			offer.Stream = func(ch wire.Channel) wire.Stream {
				a.born = append(a.born, &birthCounter{Stream: source(ch)})
				return a.born[len(a.born)-1]
			}
		}
		a.Sources[class].Offer = &offer
	}
	for _, file := range a.Files {
		source, _ := file.Open(0, 0, a.Until)
		packets, c := make([]traffic.Packet, 1000), &birthCounter{}
		n, err := source.Read(packets)
		if err != io.EOF {
			t.Fatal("the recording was not read to its end: ", err)
		}
		replay.Close(source)
		for _, p := range packets[:n] {
			c.packets = append(c.packets, wire.Packet{Born: p.Time, Input: uint16(p.Input), Output: uint16(p.Output)})
		}
		a.born = append(a.born, c)
	}
}

// A watchedNode keeps a copy of all that enters and leaves a node.
type watchedNode struct {
	wire.Node
	wire.Fabric
	wire.Carrier
	receivers int  // at each output
	carries   bool // some of its packets had no outcome, or several
	drained   bool // a rehearsal stops before that
	outbox    wire.Outbox
	arrivals  []wire.Packet
	outcomes  []wire.Outcome
}

func (a *auditor) watchNodes() {
	a.watch(&a.Node)
	if a.Layout != nil {
		layout := *a.Layout
		layout.Sites, a.Layout = slices.Clone(layout.Sites), &layout
		for i := range layout.Sites {
			a.watch(&layout.Sites[i].Blueprint)
		}
	}
}

func (a *auditor) watch(blueprint *wire.Blueprint) {
	build := blueprint.New
	blueprint.New = func(stream random.Stream, out *wire.Outbox) wire.Node {
		n := &watchedNode{Fabric: a.Fabric, receivers: a.receivers, outbox: wire.Outbox{Inputs: out.Inputs, Lead: out.Lead, Senders: out.Senders}}
		if out.Carrier != nil {
			n.Carrier, n.outbox.Carrier = out.Carrier, n
		}
		n.outbox.Receive = func(outcomes []wire.Outcome) {
			n.outcomes = append(n.outcomes, outcomes...)
			for i, o := range outcomes {
				out.Add(&outcomes[i].Packet, o.Start)
			}
		}
		n.Node, a.nodes = build(stream, &n.outbox), append(a.nodes, n)
		return n
	}
}

func (n *watchedNode) Advance(arrivals []wire.Packet, end units.Time) error {
	n.arrivals = append(n.arrivals, arrivals...)
	n.drained = end == wire.Never
	defer n.outbox.Flush()
	return n.Node.Advance(arrivals, end)
}

// watchLeg counts a leg on a circuit as an outcome. A side link is not watched.
func (n *watchedNode) watchLeg(leg wire.Outcome, link int) {
	leg.Output, n.carries = uint16(link), true
	if link < n.Outputs {
		n.outcomes = append(n.outcomes, leg)
	}
}

func (n *watchedNode) Carry(o *wire.Outcome, link int) bool {
	n.watchLeg(*o, link)
	return n.Carrier.Carry(o, link)
}

func (n *watchedNode) Relay(o *wire.Outcome, via int, goesOn units.Time, packets int64) {
	n.watchLeg(*o, via)
	n.watchLeg(wire.Outcome{Packet: o.Packet, Start: goesOn}, int(o.Output))
	n.Carrier.Relay(o, via, goesOn, packets)
}

func (n *watchedNode) check(t *rapid.T) {
	if !slices.IsSortedFunc(n.arrivals, func(a, b wire.Packet) int { return cmp.Compare(a.At, b.At) }) {
		t.Fatal("the node's arrivals are out of order")
	}
	unsettled := map[wire.Packet]int{}
	identity := func(p wire.Packet) wire.Packet {
		return wire.Packet{Class: p.Class, Born: p.Born, Size: p.Size, Input: p.Input, Output: p.Output}
	}
	for _, p := range n.arrivals {
		unsettled[identity(p)]++
	}
	slices.SortStableFunc(n.outcomes, func(a, b wire.Outcome) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Size, b.Size))
	})
	free := make([]units.Time, max(n.Inputs, n.Outputs)*n.Wavelengths*n.receivers)
	for _, o := range n.outcomes {
		unsettled[identity(o.Packet)]--
		if o.Fate != wire.Delivered || o.Marks&wire.AtEdge != 0 {
			continue
		}
		channel := &free[(int(o.Output)*n.receivers+int(o.Input)%n.receivers)*n.Wavelengths+int(o.Wavelength)]
		if o.Start < max(*channel, o.At) || n.Slot > 0 && o.Start%n.Slot != 0 || int(o.Wavelength) >= n.Wavelengths {
			t.Fatalf("%+v cannot start on a channel that is busy until %d", o, *channel)
		}
		*channel = o.Start - o.Head() + n.Hold(o.Size)
	}
	cutsFlows := slices.ContainsFunc(n.arrivals, func(p wire.Packet) bool { return p.Resident() })
	for p, count := range unsettled {
		if count != 0 && !cutsFlows && !n.carries && n.drained {
			t.Fatalf("%+v arrived %d more times than it was settled", p, count)
		}
	}
}
