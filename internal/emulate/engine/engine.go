// Package engine runs replications: the input ports, each on its goroutine, the merge, the node or the
// fabric, and the statistics, one window of time after another.
//
// Time is virtual. No result depends on the length of the windows, on the order of goroutines or on
// the number of cores.
package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/fabric"
	"opsemu.example/opsemu/internal/emulate/merge"
	"opsemu.example/opsemu/internal/emulate/pool"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/slab"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// BacklogLimit is the most packets that one replication may hold.
const BacklogLimit = 20_000_000

// sections is how many replications keep their own quantiles. A worker takes replications in order,
// so its totals hold no later one when it cuts these off.
const sections = 10

// The ways in which a replication can fail to end.
var (
	ErrOverloaded = errors.New("overloaded")
	ErrTooLong    = errors.New("the queues would not drain within the limit of 100 days of simulated time")
	ErrStarved    = errors.New("the job is starved")
	ErrUnfinished = errors.New("the job had not ended")
	ErrResending  = errors.New("lost packets were still being sent again")
)

// Setup is all that a replication needs.
type Setup struct {
	tally.Rules
	Seed    uint64
	Sources []Source // by class
	Files   []File
	Treats  wire.Classes // how the nodes treat each class
	Framer  func(wire.Timing, *wire.InputState) wire.Framer
	Node    wire.Blueprint // of a switch
	Layout  *fabric.Layout // nil if that switch is the only node
	Hosts   Hosts

	// Cooldown is how long the generators go on after Until, because measured packets still meet theirs.
	Cooldown units.Time
	// Interrupts means that a packet may be reported as late as its last bit.
	Interrupts bool
	// Segments means that a node may cut the head off a packet.
	Segments bool
	// Foresight means that the node takes notices of flows whose start is known.
	Foresight bool

	// Oversize is the size from which the node can never hold a packet, so that none is sent again. It may be 0.
	Oversize units.Size

	Resendings int64    // the most in one replication; 0 is no limit
	Patience   Patience // with traffic that plays once beside steady classes

	Workers int // at most
	Window  int // packets to aim for in a window; 0 lets the engine choose
	Backlog int // 0 is BacklogLimit
	// PacketByPacket keeps a node from playing trains, which give the same figures.
	PacketByPacket bool
}

// Hosts are the hosts behind each port, each with a link of its own. The zero value is none.
type Hosts struct {
	PerPort     int
	wire.Timing                // of a host's link
	Layout      *fabric.Layout // of the links that lead to them
	ShortBelow  units.Size     // if set, only flows of fewer bytes keep their priority on those links
}

// A Source is where one class's packets come from.
type Source struct {
	*demand.Offer
	Lead      uint8      // the first class of the same origin, which alone has its Stream or its Job
	SkipSelf  bool       // a packet for its own port is delivered at the edge
	Hosted    bool       // its packets come from hosts, and go to hosts
	Bucket    uint8      // the first class that meets the same shaper
	Begins    units.Time // if it plays once: its first moment, on its own clock
	Explained bool       // it is a job, and the run tells where its time went
}

// hearsBack reports whether what becomes of a packet decides when others of its flow are sent.
func (s Source) hearsBack() bool { return s.ResendAfter > 0 || s.Window > 0 }

// needsWhole reports whether a packet is of no use without its head: a flow, a host or a sender that resends waits for all of it.
func (s *Source) needsWhole() bool { return s.PacketSize > 0 || s.Hosted || s.ResendAfter > 0 }

// A File gives the packets or the flows of some classes.
type File struct {
	Lead uint8
	// Open returns a replication's source, whose times are later by shift, and which ends at until.
	Open func(replication int, shift, until units.Time) (traffic.Source, error)
}

func (s *Setup) hasFlows() bool { return s.largestOfFlows() > 0 }

// largestOfFlows returns the size of the largest packet into which a flow is cut, or 0 if there are no flows.
func (s *Setup) largestOfFlows() (size uint32) {
	for _, source := range s.Sources {
		size = max(size, source.PacketSize)
	}
	return size
}

func (s *Setup) hasWindows() bool {
	return slices.ContainsFunc(s.Sources, func(source Source) bool { return source.Window > 0 })
}

// resendsLone reports whether some class sends lost packets again that are in no flow.
func (s *Setup) resendsLone() bool {
	return slices.ContainsFunc(s.Sources, func(source Source) bool { return source.ResendAfter > 0 && source.PacketSize == 0 })
}

// pullsAny reports whether the node pulls the packets of some class.
func (s *Setup) pullsAny() bool {
	return slices.ContainsFunc(s.Treats, func(class wire.Class) bool { return class.Pulled })
}

// staysHome reports whether a packet is for its own port, and does not pass the switch.
func (s *Setup) staysHome(p *wire.Packet) bool {
	return p.Input == p.Output && s.Sources[p.Class].SkipSelf
}

// mixed reports whether some classes play once beside others that are steady.
func (s *Setup) mixed() bool {
	return !s.Once && slices.ContainsFunc(s.Classes, func(c tally.Class) bool { return c.Once })
}

// sourcesUntil returns when the generators stop.
func (s *Setup) sourcesUntil() units.Time {
	if s.Once {
		return s.Until
	}
	return min(wire.Later(s.Until, s.Cooldown), units.MaxTime)
}

// Shift returns by how much a class that plays once is put off. Beside steady classes, it starts when
// the warm-up ends.
func (s *Setup) Shift(class uint8) units.Time {
	if s.Once {
		return 0
	}
	return s.From - s.Sources[class].Begins
}

// An Observer watches a run. Each of its functions may be nil.
type Observer struct {
	// Trace gets the first replication's measured packets in order of birth.
	Trace func(*wire.Trip) error
	// Flow gets the first replication's measured flows, in no order.
	Flow func(tally.FlowEnd)
	// Played sees the packets or flows of the first replication's files, as they are read.
	Played func(file int, packets []traffic.Packet)
	// Watch returns the watcher of the first replication, given the setup that it plays.
	Watch func(*Setup) Watcher
	// Progress hears how many replications are done, fractions included.
	Progress func(done float64)
}

// A Watcher sees the outcome of every user's packet, measured or not, as the tally gets it. It must change none.
type Watcher interface {
	Outcomes([]wire.Outcome) // at a lone node
	Trip(*wire.Trip)
	Train(first *wire.Trip, packets int64) // of one flow, sent back to back
}

// A Replication is what one of them leaves behind, besides its share of the totals.
type Replication struct {
	Share                 // of all classes
	Classes []Share       // of each
	Backlog *wire.Backlog // nil if the node has no queue

	Emulated   int64      // packets, those of the warm-up included
	GivenUp    int64      // measured packets in no flow that stayed lost, though their class resends
	InputBurst units.Size // the largest that a shaper was offered
}

// A Share is what some of the traffic left behind.
type Share struct {
	Offered    int64 // measured packets, counted at birth and so apart from their fates
	Batches    []tally.Batch
	Took       units.Time     // from the start of what plays once to its last bit
	Chain      wire.Breakdown // of the operations that led to that end, if it is Explained
	Explained  bool
	Chart      tally.Chart // of a class's job, in the first replication
	Stall      Stall
	Incomplete int64         // flows
	Section    tally.Section // of the first few replications of steady traffic
}

// A Stall is the flows of a job that never started.
type Stall struct {
	Flows      int64
	First, For uint32 // one of them, and a flow that it waited for
}

// A Run gathers replications.
type Run struct {
	Replications []Replication

	setup    *Setup
	observer Observer
	workers  []*worker
	reported sync.Mutex
	done     float64
}

// A worker is what passes from one replication to the next: the totals, and memory to use again.
type worker struct {
	totals    []*tally.Totals // by class
	window    merge.Window
	stretches [2]stretch
	crowded   bool                        // other replications keep all cores busy, so filling ahead would only cost cache
	journeys  [2]slab.Store[wire.Journey] // within the fabric, and on the links to the hosts
}

func newWorker(s *Setup) *worker {
	w := &worker{}
	for range s.Classes {
		w.totals = append(w.totals, tally.NewTotals(&s.Rules))
	}
	return w
}

// New returns a run with no replications yet.
func New(s *Setup, o Observer) *Run {
	return &Run{setup: s, observer: o, workers: make([]*worker, pool.Size)}
}

// Add runs n more replications.
func (r *Run) Add(ctx context.Context, n int) error {
	first := len(r.Replications)
	r.Replications = append(r.Replications, make([]Replication, n)...)
	crowded := min(n, r.setup.Workers) >= max(pool.Size, 2)
	return pool.Each(ctx, n, r.setup.Workers, func(ctx context.Context, w, i int) (err error) {
		if r.workers[w] == nil {
			r.workers[w] = newWorker(r.setup)
		}
		r.workers[w].crowded = crowded
		r.Replications[first+i], err = r.replicate(ctx, first+i, r.workers[w])
		return err
	})
}

func (r *Run) replicate(ctx context.Context, index int, w *worker) (Replication, error) {
	s, seed := r.setup, random.Seed{Design: r.setup.Seed, Replication: index}
	observer := Observer{Progress: r.advance}
	if index == 0 {
		observer = r.observer
		observer.Progress = r.advance
	}
	if s.mixed() {
		var err error
		s, err = untilDone(ctx, *s, seed)
		if err != nil {
			return Replication{}, err
		}
	}
	replication := newReplication(s, seed, w, observer)
	if err := replication.run(ctx); err != nil {
		return Replication{}, err
	}
	if err := replication.feedback.deadlock(); err != nil {
		return Replication{}, err
	}
	left := replication.close()
	if s.mixed() { // its rehearsal played the same
		left.Emulated *= 2
	}
	if index < sections && !s.Once {
		all, classes := tally.Cut(&s.Rules, w.totals)
		left.Section = all
		for class, own := range classes {
			left.Classes[class].Section = own
		}
	}
	return left, nil
}

func (r *Run) advance(share float64) {
	if r.observer.Progress != nil {
		r.reported.Lock()
		defer r.reported.Unlock()
		r.done += share
		r.observer.Progress(r.done)
	}
}

// Totals returns what all replications have added up to, in all and for each class.
func (r *Run) Totals() (all *tally.Totals, classes []*tally.Totals) {
	rules := &r.setup.Rules
	for class := range rules.Classes {
		totals := tally.NewTotals(rules)
		for _, w := range r.workers {
			if w != nil {
				totals.Merge(w.totals[class])
			}
		}
		classes = append(classes, totals)
	}
	all = classes[0]
	if len(classes) > 1 {
		all = tally.NewTotals(rules)
		for _, totals := range classes {
			all.Merge(totals)
			totals.Close(rules)
		}
	}
	all.Close(rules)
	return all, classes
}

// Emulated returns how many packets the replications have played, measured or not.
func (r *Run) Emulated() (packets int64) {
	for i := range r.Replications {
		packets += r.Replications[i].Emulated
	}
	return packets
}
