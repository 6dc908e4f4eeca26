package opswitch

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

func init() {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "400")
}

// A scene is a node and its arrivals. A byte takes a picosecond, so a slow model can go through
// every instant. A packet's Tag is its index, and rivals come in the order given.
type scene struct {
	Config
	wire.Timing
	circuits wire.CircuitSlots
	classes  wire.Classes
	arrivals []wire.Packet
	seed     uint64
}

func number[T ~int | ~int64 | ~uint32](t *rapid.T, least, most T) T {
	return T(rapid.Int64Range(int64(least), int64(most)).Draw(t, "number"))
}

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// drawScene returns a small switch, slotted or not, perhaps with outages. It has no arrivals yet.
func drawScene(t *rapid.T) *scene {
	s := &scene{seed: rapid.Uint64().Draw(t, "seed"), Timing: oneOf(t, wire.Timing{}, wire.Timing{Guard: 1}, wire.Timing{Slot: 4})}
	s.Inputs, s.Outputs, s.Wavelengths = number[units.Count](t, 2, 4), number[units.Count](t, 1, 3), number[units.Count](t, 1, 4)
	for range oneOf(t, 0, 0, 1, 4) {
		from := number[units.Time](t, 0, 100)
		s.Outages = append(s.Outages, Outage{Output: number(t, 0, s.Outputs-1), From: from, To: from + oneOf[units.Time](t, 1, 6, 15, 150)})
	}
	return s
}

// drawArrivals adds packets of 1 to 6 bytes, at least leastGap apart.
func (s *scene) drawArrivals(t *rapid.T, leastGap int) {
	source, gaps := rand.New(rand.NewPCG(s.seed, 0)), oneOf(t, 2, 3, 6)
	var now units.Time
	for range oneOf(t, 80, 30, 5) {
		now += units.Time(leastGap + source.IntN(gaps))
		s.add(wire.RoundUp(now, max(s.Slot, 1)), 1+source.IntN(6), source.IntN(int(s.Inputs)), source.IntN(int(s.Outputs)), source.IntN(int(s.Wavelengths)))
	}
}

// drawClasses puts the arrivals in up to three classes, each of which outranks the next.
func (s *scene) drawClasses(t *rapid.T, reserves, preempts bool) {
	yield := 0
	for level := range number(t, 1, 3) {
		s.classes = append(s.classes, wire.Class{Level: level, Yield: yield, Preempt: preempts && oneOf(t, false, true)})
		if reserves {
			yield += number(t, 0, 1)
		}
	}
	source := rand.New(rand.NewPCG(s.seed, 1))
	for i := range s.arrivals {
		s.arrivals[i].Class = uint8(source.IntN(len(s.classes)))
	}
	slices.SortStableFunc(s.arrivals, func(a, b wire.Packet) int { return cmp.Or(cmp.Compare(a.At, b.At), byClass(a, b)) })
	for i := range s.arrivals {
		s.arrivals[i].Tag = slab.Handle(i)
	}
}

func byClass(a, b wire.Packet) int { return int(a.Class) - int(b.Class) }

func (s *scene) add(at units.Time, size, input, output, wavelength int) {
	s.arrivals = append(s.arrivals, wire.Packet{
		At: at, Size: uint32(size), Tag: slab.Handle(len(s.arrivals)), Input: uint16(input), Output: uint16(output), Wavelength: uint8(wavelength),
	})
}

func (s *scene) length(p wire.Packet) units.Time { return cmp.Or(s.Slot, units.Time(p.Size)+s.Guard) }

// shut reports whether an output may start nothing now, between slots or in an outage.
func (s *scene) shut(output uint16, now units.Time) bool {
	return now%max(s.Slot, 1) != 0 || slices.ContainsFunc(s.Outages, func(o Outage) bool {
		return o.Output == units.Count(output) && o.From <= now && now < o.To
	})
}

// fits reports whether a buffer has room for p beside what it holds.
func (s *scene) fits(p wire.Packet, held ...[]wire.Packet) bool {
	all, bytes := append(slices.Concat(held...), p), units.Size(0)
	for _, p := range all {
		bytes += units.Size(p.Size)
	}
	b := s.Buffer
	return b == nil || (b.Packets == 0 || units.Limit(len(all)) <= b.Packets) && (b.Bytes == 0 || bytes <= b.Bytes)
}

// A report is what the real node made of a scene.
type report struct {
	outcomes  []wire.Outcome // by Tag
	firstLegs []wire.Outcome
	backlog   wire.Backlog
	out       *wire.Outbox
}

func (r *report) Journey(*wire.Packet) *wire.Journey { return nil }

// Carry stands for links of no length.
func (r *report) Carry(o *wire.Outcome, link int) bool {
	first := *o
	first.Output = uint16(link)
	r.firstLegs = append(r.firstLegs, first)
	o.At, o.Input, o.Marks = o.Start+units.Time(o.Size), uint16(link), wire.Travelling
	return true
}

func (r *report) Relay(o *wire.Outcome, via int, goesOn units.Time, _ int64) {
	r.Carry(o, via)
	r.out.Add(&o.Packet, goesOn)
}

type failer interface{ Fatalf(string, ...any) }

func (s *scene) play(t failer) (r report) {
	s.PerByte, r.outcomes = 1, make([]wire.Outcome, len(s.arrivals))
	out := &wire.Outbox{Receive: func(outcomes []wire.Outcome) {
		for _, o := range outcomes {
			if r.outcomes[o.Tag].Size > 0 {
				t.Fatalf("packet %d was settled twice", o.Tag)
			}
			r.outcomes[o.Tag] = o
		}
	}, Carrier: &r}
	r.out = out
	fabric := wire.Fabric{Inputs: int(s.Inputs), Outputs: int(s.Outputs), Wavelengths: int(s.Wavelengths), Timing: s.Timing}
	offsets := slices.ContainsFunc(s.classes, func(c wire.Class) bool { return c.Offset > 0 })
	blueprint, _ := s.Traits().Build(part.Site{Fabric: fabric, Circuits: s.circuits, Classes: s.classes, Offsets: offsets})
	node := blueprint.New(random.Seed{Design: s.seed}.Stream(random.Node, 0), out)
	if err := node.Advance(slices.Clone(s.arrivals), wire.Never); err != nil {
		t.Fatalf("%v", err)
	}
	out.Flush()
	if i := slices.IndexFunc(r.outcomes, func(o wire.Outcome) bool { return o.Size == 0 }); i >= 0 {
		t.Fatalf("packet %d was never settled", i)
	}
	r.backlog, _ = node.Backlog()
	return r
}

// String gives each packet's start or drop reason, and after a slash any wavelength but 0.
func (r report) String() string {
	var words []string
	for _, o := range r.outcomes {
		word := o.Fate.String()
		if o.Fate == wire.Delivered {
			word = strings.TrimSuffix(fmt.Sprintf("%d/%d", o.Start, o.Wavelength), "/0")
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// A story is a scene worked by hand. Each arrival is a time, size, input, output and wavelength.
type story struct {
	scene
	rows [][5]int
	want []string // the reports that may come, all equally likely
}

func tell(t *testing.T, stories map[string]story) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			for _, row := range story.rows {
				story.add(units.Time(row[0]), row[1], row[2], row[3], row[4])
			}
			ways, seen := float64(len(story.want)), map[string]float64{}
			rounds := 1 + 400*(ways-1)
			for story.seed = range uint64(rounds) {
				seen[story.play(t).String()]++
			}
			for _, want := range story.want {
				if len(seen) != len(story.want) || math.Abs(seen[want]-rounds/ways) > 5*math.Sqrt(rounds*(ways-1))/ways {
					t.Fatalf("got %v, want equal shares of %q", seen, story.want)
				}
			}
		})
	}
}

// A slowRun takes a slow model through a scene, one picosecond after another, and holds the real
// node's report to what the model decides.
type slowRun struct {
	*scene
	report
	t       *rapid.T
	now     units.Time
	settled int
	unsure  bool          // the node has made a random choice that the model cannot follow
	waiting map[any][]int // for each queue, how many waited at each instant
}

func (s *scene) follow(t *rapid.T) *slowRun {
	if s.Circuit == nil && s.Wavelengths == 1 && oneOf(t, false, true) {
		s.playAsAWGR(t, number(t, 2, s.Inputs))
	}
	return &slowRun{scene: s, report: s.play(t), t: t, waiting: map[any][]int{}}
}

// playAsAWGR gives the scene an output for each receiver of an AWGR, and checks that the AWGR did the same
// with each packet. So the slow model that follows the scene holds the AWGR too.
func (s *scene) playAsAWGR(t *rapid.T, receivers units.Count) {
	s.AWGR = &AWGR{Receivers: receivers}
	got := s.play(t)
	outages := s.Outages
	s.AWGR, s.Outages = nil, nil
	s.Outputs *= receivers
	for receiver := range s.Outputs {
		for _, o := range outages {
			if o.Output == receiver/receivers {
				s.Outages = append(s.Outages, Outage{Output: receiver, From: o.From, To: o.To})
			}
		}
	}
	for i := range s.arrivals {
		p := &s.arrivals[i]
		if got.outcomes[i].Output != p.Output {
			t.Fatalf("packet %d for output %d was reported at %d", i, p.Output, got.outcomes[i].Output)
		}
		p.Output = p.Output*uint16(receivers) + p.Input%uint16(receivers)
	}
	if want := s.play(t); got.String() != want.String() || got.backlog != want.backlog {
		t.Fatalf("the AWGR gave %v, want %v", got, want)
	}
}

// instants yields the arrivals of each picosecond until all are settled, then checks the backlog.
func (r *slowRun) instants(yield func([]wire.Packet) bool) {
	for left := r.arrivals; r.settled < len(r.arrivals); r.now++ {
		n := 0
		for n < len(left) && left[n].At == r.now {
			n++
		}
		if !yield(left[:n]) || r.unsure {
			return
		}
		left = left[n:]
	}
	var worst wire.Backlog
	for _, counts := range r.waiting {
		peak := slices.Index(counts, slices.Max(counts))
		drain := units.Time(slices.Index(counts[peak:], 0))
		if counts[peak] > worst.Max || counts[peak] == worst.Max && drain > worst.Until {
			worst = wire.Backlog{Max: counts[peak], Until: drain}
		}
	}
	if got := r.backlog; got.Max != worst.Max || got.Until-got.From != worst.Until {
		r.t.Fatalf("the backlog is %+v, want %d that drain in %d", got, worst.Max, worst.Until)
	}
}

func (r *slowRun) observe(queue any, waiting []wire.Packet) {
	r.waiting[queue] = append(r.waiting[queue], len(waiting))
}

// settle checks that p was dropped for a reason, or else started now.
func (r *slowRun) settle(p wire.Packet, fate wire.Fate) {
	r.settled++
	if o := r.outcomes[p.Tag]; !r.unsure && (o.Fate != fate || fate == wire.Delivered && o.Start != r.now) {
		r.t.Fatalf("packet %d should be %v at %d\narrivals: %v\nreport: %v", p.Tag, fate, r.now, r.arrivals, r.report)
	}
}

// unfinished returns the packets that are still being sent.
func (r *slowRun) unfinished(sending []wire.Packet) []wire.Packet {
	return slices.DeleteFunc(sending, func(p wire.Packet) bool { return r.outcomes[p.Tag].Start+r.length(p) <= r.now })
}
