package engine

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"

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

// A replication plays one window after another: its ports fill their batches, which are merged and
// taken through the node.
type replication struct {
	*Setup
	Observer
	seed     random.Seed
	ports    []*port
	births   births
	feeds    []*feed // by file
	feedback *feedback
	shares   slab.Slab[share] // of flows that take turns

	window  *merge.Window
	early   []wire.Packet // handed over before their window
	spare   []wire.Packet // takes turns with early
	arbiter *merge.Arbiter

	node   wire.Node
	outbox wire.Outbox
	tally  *tally.Tally

	rehearses bool       // it stops once the classes that play once are done
	target    int        // packets in a window
	bound     int        // on what the node holds
	now       units.Time // that the node has advanced to
}

// run plays it, while a goroutine reads each of its files.
func (r *replication) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var group errgroup.Group
	for i, file := range r.Files {
		f := &feed{File: file, flows: r.Sources[file.Lead].PacketSize > 0}
		if r.Played != nil {
			f.played = func(packets []traffic.Packet) { r.Played(i, packets) }
		}
		f.start(ctx, &group, r.Setup)
		r.feeds = append(r.feeds, f)
	}
	err := r.play(ctx)
	stop()
	return cmp.Or(group.Wait(), err)
}

// close returns what it leaves behind.
func (r *replication) close() (result Replication) {
	batches := r.tally.Close(r.seed.Stream(random.Jitter, 0))
	result.Batches = tally.Together(batches)
	first, last := wire.Never, units.Time(0)
	for class, collector := range r.tally.Classes {
		own := Share{Offered: r.births.offered[class], Batches: batches[class],
			Stall: r.feedback.stall(uint8(class), r.Flow)}
		if r.Classes[class].Once && own.Offered > 0 {
			begins := r.Sources[class].Begins + r.shift(uint8(class))
			own.Took = collector.Finish() - begins
			first, last = min(first, begins), max(last, collector.Finish())
			result.Took = last - first
		}
		own.Incomplete = collector.Incomplete
		result.Incomplete += own.Incomplete
		result.Offered += own.Offered
		result.Stall.Flows += own.Stall.Flows
		result.Classes = append(result.Classes, own)
	}
	for _, p := range r.ports {
		result.InputBurst = max(result.InputBurst, p.inputBurst())
	}
	if backlog, ok := r.node.Backlog(); ok {
		result.Backlog = &backlog
	}
	return result
}

func newReplication(s *Setup, seed random.Seed, w *worker, o Observer) *replication {
	states := make([]wire.InputState, s.Inputs)
	r := &replication{
		Setup: s, Observer: o, seed: seed, window: &w.window, tally: tally.New(&s.Rules, w.totals, states),
		arbiter: merge.NewArbiter(s.Fabric, s.Treats, seed.Stream(random.Ties, 0)),
		target:  cmp.Or(s.Window, windowSize(s.Inputs, s.Wavelengths)),
	}
	r.outbox.Receive, r.outbox.Inputs = r.tally.Collect, states
	if s.Layout != nil {
		r.node = fabric.New(s.Layout, fabric.Play{Seed: seed, Inputs: states}, r.tally)
	} else {
		r.node = s.Node.New(seed.Stream(random.Node, 0), &r.outbox)
	}
	if o.Trace != nil {
		r.births.recorder = &recorder{trace: o.Trace}
		r.tally.Trace = r.births.recorder.add
	}
	for input := range s.Inputs {
		p := &port{Setup: s, input: input, state: &states[input], births: &r.births}
		p.limit = 8*r.target/(s.Inputs*s.Wavelengths) + 1
		for wavelength := range s.Wavelengths {
			p.lanes = append(p.lanes, r.newLane(input, wavelength, p.state))
		}
		p.findNext()
		r.ports = append(r.ports, p)
	}
	r.feedback = newFeedback(s, r.ports)
	r.tally.Feedback, r.tally.TraceFlow = r.feedback, o.Flow
	return r
}

// interleaves reports whether a lane's packets may enter its port's batch out of order.
func (r *replication) interleaves() bool {
	return len(r.Sources) > 1 || r.Circuits && r.Sources[0].Resident
}

// windowSize returns enough packets to repay visiting every channel.
func windowSize(ports, wavelengths int) int { return max(merge.Piece, ports*max(64, 8*wavelengths)) }

// play runs window after window. Each starts at the next arrival, and its length follows the
// packets that the last one held.
func (r *replication) play(ctx context.Context) error {
	seat := pool.Join()
	defer seat.Leave()
	span, done, handled := units.Nanosecond, 0.0, 0
	for !r.rehearses || !r.playedOnce() {
		start := r.next()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case start == wire.Never:
			r.report(1, &done)
			return r.drain(ctx, span)
		case start > units.MaxTime:
			return ErrTooLong
		case r.rehearses && handled > 1e9:
			return ErrStarved
		}
		asked := min(wire.Later(start, span), r.feedback.horizon(start))
		for _, f := range r.feeds {
			asked = min(asked, f.deal(r.ports, asked, r.target))
		}
		asked = r.feedback.deal(asked)
		last, end, work := r.gather(start, asked)
		if err := r.playWindow(last, end); err != nil {
			return err
		}
		growth := 8.0
		if end < asked {
			growth = 1.1
		}
		span = max(wire.Picoseconds(float64(end-start)*min(growth, float64(r.target)/float64(work+1))), 1)
		handled += work
		r.report(min(float64(end)/float64(r.From+r.Span), 1), &done)
		seat.Worked(ctx, work)
	}
	return nil
}

// report tells the observer that a share of the replication is done, given what it was told before.
func (r *replication) report(share float64, told *float64) {
	if r.Progress != nil && share > *told {
		r.Progress(share - *told)
		*told = share
	}
}

// playedOnce reports whether every packet of the classes that play once has its outcome.
func (r *replication) playedOnce() bool {
	for class, c := range r.tally.Classes {
		if r.Classes[class].Once && c.Ended() < r.births.offered[class] {
			return false
		}
	}
	reading := slices.ContainsFunc(r.feeds, func(f *feed) bool { return f.next() != wire.Never })
	due := slices.ContainsFunc(r.feedback.due, func(i item) bool { return r.Classes[i.Class].Once })
	return !reading && !due && !slices.ContainsFunc(r.ports, (*port).playing)
}

// next returns the time of the next packet from anywhere, or of an outcome that may bring one.
func (r *replication) next() units.Time {
	next := r.feedback.next()
	if r.feedback.listens() {
		next = min(next, r.node.Next())
	}
	for _, f := range r.feeds {
		next = min(next, f.next())
	}
	if len(r.early) > 0 {
		next = min(next, r.early[0].At)
	}
	for _, p := range r.ports {
		next = min(next, p.next)
	}
	return next
}

// gather collects a window's batches, and returns the time of their last packet. A port that meets
// a burst stops short, and the window then ends there. Work is how many packets were handled.
func (r *replication) gather(start, asked units.Time) (last, end units.Time, work int) {
	end, last, work = asked, start, len(r.early)
	r.window.Open(start, asked, r.target)
	r.window.Add(append(r.window.Lend(), r.early...))
	if len(r.early) > 0 {
		last = r.early[len(r.early)-1].At
	}
	for _, p := range r.ports {
		if p.next >= asked && len(p.inbox)+len(p.handed) == 0 {
			continue
		}
		r.window.Add(p.serve(r.window.Lend(), asked))
		end, last, work = min(end, p.next), max(last, p.last), work+p.work
		if len(p.ended) > 0 {
			r.tally.Collect(p.ended)
		}
		p.recycle()
	}
	return last, end, work
}

// playWindow takes the gathered packets before end through the node, and keeps the others.
func (r *replication) playWindow(last, end units.Time) error {
	mixed := len(r.early) > 0 || r.interleaves()
	r.early, r.spare = r.spare[:0], r.early
	for sorted, tied := range r.window.Sorted(last) {
		if mixed && tied {
			merge.ByChannel(sorted)
		}
		n := sort.Search(len(sorted), func(i int) bool { return sorted[i].At >= end })
		r.early = append(r.early, sorted[n:]...)
		if n == 0 {
			continue
		}
		r.bound += n
		if tied {
			r.arbiter.BreakTies(sorted[:n])
		}
		r.tally.Enter(sorted[:n])
		if err := r.node.Advance(sorted[:n], sorted[n-1].At+1); err != nil {
			return err
		}
	}
	return cmp.Or(r.advance(end), r.checkBacklog(end))
}

func (r *replication) advance(end units.Time) error {
	err := r.node.Advance(nil, end)
	r.now = end
	r.outbox.Flush()
	if err == nil && r.tally.Overran {
		return ErrTooLong
	}
	if err == nil && r.births.recorder != nil {
		return r.births.recorder.flush(end)
	}
	return err
}

// drain empties the node in steps, so that a long backlog can be interrupted.
func (r *replication) drain(ctx context.Context, span units.Time) error {
	for held := r.node.Held(r.now); held > 0; {
		if r.now > units.MaxTime {
			return ErrTooLong
		}
		if err := cmp.Or(ctx.Err(), r.advance(wire.Later(r.now, span))); err != nil {
			return err
		}
		before := held
		held = r.node.Held(r.now)
		if before-held < 16*r.target {
			span = wire.Later(span, span)
		}
	}
	return r.advance(wire.Never)
}

func (r *replication) checkBacklog(now units.Time) error {
	room := cmp.Or(r.Backlog, BacklogLimit) - len(r.early) - len(r.feedback.due)
	for _, p := range r.ports {
		room -= p.state.Held()
	}
	// Counting what the node holds may take long, so bound it by what has arrived since.
	if r.bound > room {
		r.bound = r.node.Held(now)
	}
	if r.bound > room {
		return ErrOverloaded
	}
	return nil
}
