package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"

	"opsemu.example/opsemu/internal/emulate/fabric"
	"opsemu.example/opsemu/internal/emulate/pool"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A replication plays one stretch of time after another: its intake makes the arrivals, and its node takes them.
type replication struct {
	*Setup
	Observer
	senders
	seed   random.Seed
	states []wire.InputState
	intake *intake
	ports  []*port

	filling, playing *stretch
	node             wire.Node
	hosts            *fabric.Fabric // the links that lead to the hosts; nil without hosts
	watcher          Watcher        // may be nil
	outbox           wire.Outbox
	trip             wire.Trip
	framed           bool // some outcomes may be so marked
	plainFlows       bool // none has a window, or is part of a job whose time is explained
	crowded          bool // as its worker is
	heard            bool // the senders must hear some outcomes

	rehearsal *rehearsal // if it stops once the classes that play once are done
	stride    units.Time // in which a node that pulls flows makes a window's worth of packets; 0 if it pulls none
	now       units.Time // that the node has advanced to
	handled   int        // packets
	checked   int        // the value of handled when the backlog was last checked
	bound     int        // on what the node holds
	reported  float64    // the share that Progress has heard of
}

func newReplication(s *Setup, seed random.Seed, w *worker, o Observer) *replication {
	r := &replication{
		Setup: s, Observer: o, seed: seed, states: make([]wire.InputState, s.Inputs),
		filling: &w.stretches[0], playing: &w.stretches[1], crowded: w.crowded, heard: s.hasFlows() || s.resendsLone(),
		framed: s.Packed || s.Slot > 0 && (len(s.Sources) > 1 || s.Sources[0].Framed),
	}
	r.plainFlows = !slices.ContainsFunc(s.Sources, func(c Source) bool { return c.Window > 0 || c.Explained })
	r.births.Setup = s
	r.tally = tally.New(&s.Rules, w.totals, r.states)
	r.tally.TraceFlow = o.Flow
	if o.Trace != nil {
		r.births.recorder = &recorder{trace: o.Trace}
		r.tally.Trace = r.births.recorder.add
	}
	if o.Watch != nil {
		r.watcher = o.Watch(s)
	}
	r.intake = newIntake(s, seed, &w.window, &r.senders, r.states)
	r.ports = r.intake.ports
	if s.pullsAny() {
		rounds := max(r.intake.target/(s.Inputs*s.Wavelengths), 1)
		r.stride = max(wire.Picoseconds(float64(s.Occupancy(s.largestOfFlows()))*float64(rounds)), 1)
	}
	r.buildNodes(w)
	r.stories = newStories(s, seed.Replication == 0)
	r.feedback = newFeedback(s, r.intake, r.stories, r.outbox.Train != nil)
	return r
}

func (r *replication) buildNodes(w *worker) {
	play := fabric.Play{Seed: r.seed, Inputs: r.states, Journeys: &w.journeys[0], Tried: r.tally.AtLinks()}
	for _, p := range r.ports {
		play.Senders = append(play.Senders, &p.sender)
	}
	r.outbox = wire.Outbox{Receive: r.collect, Inputs: play.Inputs, Senders: play.Senders}
	if r.playsTrains() {
		play.Train = r.takeTrain
		r.outbox.Train = func(first *wire.Outcome, packets int64) { r.takeTrain(r.tripOf(first), packets) }
	}
	if r.Layout != nil {
		r.node = fabric.New(r.Layout, play, r)
	} else {
		r.node = r.Node.New(r.seed.Stream(random.Node, 0), &r.outbox)
	}
	if r.Hosts.Layout != nil {
		play.Journeys, play.Tried = &w.journeys[1], nil
		r.hosts = fabric.NewFabric(r.Hosts.Layout, play, hostObserver{r})
	}
}

// playsTrains reports whether the node has trains, and nothing needs a record of each packet.
func (r *replication) playsTrains() bool {
	pulled := slices.ContainsFunc(r.Treats, func(c wire.Class) bool { return c.Pulled })
	inOrder := r.Ordering == tally.Unwatched || r.Wavelengths == 1
	return r.Node.Trains && pulled && inOrder && r.Trace == nil && r.Hosts.Layout == nil && !r.hasWindows() && !r.PacketByPacket
}

// run plays the replication, with a goroutine for each port and one that reads each file.
func (r *replication) run(ctx context.Context) error {
	for _, file := range r.Files {
		if !r.Foresight || r.Sources[file.Lead].PacketSize == 0 {
			continue
		}
		if err := r.foreseeList(ctx, file); err != nil {
			return err
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var readers errgroup.Group
	for i, file := range r.Files {
		f := &feed{File: file, flows: r.Sources[file.Lead].PacketSize > 0}
		if r.Played != nil {
			f.played = func(packets []traffic.Packet) { r.Played(i, packets) }
		}
		f.start(ctx, &readers, r.Setup, r.seed.Replication)
		r.intake.feeds = append(r.intake.feeds, f)
	}
	for _, p := range r.ports {
		p.start()
		defer p.stop()
	}
	err := r.play(ctx)
	stop()
	return cmp.Or(readers.Wait(), err)
}

func (r *replication) play(ctx context.Context) error {
	seat := pool.Join()
	defer seat.Leave()
	step := r.stepInTurn
	if !r.feedback.closesLoop() && r.rehearsal == nil && r.Trace == nil && !r.crowded {
		step = r.stepAhead
	}
	r.filling.empty()
	r.playing.empty()
	for r.rehearsal == nil || !r.playedOnce() {
		before := r.handled
		more, err := step(ctx)
		if err = cmp.Or(err, ctx.Err(), r.checkBacklog(), r.checkResendings(), r.checkProgress()); err != nil {
			return err
		}
		if !more {
			r.report(1)
			return r.drain(ctx)
		}
		r.report(min(float64(r.now)/float64(r.From+r.Span), 1))
		seat.Worked(ctx, r.handled-before)
	}
	return nil
}

// stepAhead plays one stretch while the ports fill the next. It reports whether there is another.
// The node is the one to wait for a second core to wake, since in a fast run it has less to do.
func (r *replication) stepAhead(ctx context.Context) (more bool, err error) {
	var node errgroup.Group
	if r.playing.end > 0 {
		node.Go(func() error { return r.playStretch(ctx, r.playing) })
	}
	r.filling.empty()
	err = r.intake.fillAhead(r.filling)
	err = cmp.Or(node.Wait(), err)
	r.sync(r.filling)
	r.filling, r.playing = r.playing, r.filling
	return r.playing.end > 0, err
}

// stepInTurn fills one window and then plays it, since its outcomes may decide what the next one holds.
func (r *replication) stepInTurn(ctx context.Context) (more bool, err error) {
	start := min(r.intake.next(), r.feedback.next())
	if r.feedback.listens() {
		start = min(start, r.nextOutcome())
	}
	if start == wire.Never {
		return false, nil
	}
	if start > units.MaxTime {
		return false, ErrTooLong
	}
	end := r.feedback.deal(r.intake.open(start, r.feedback.horizon(start)))
	s := r.playing
	s.empty()
	if err := r.intake.gather(s, start, end); err != nil {
		return false, err
	}
	r.sync(s)
	err = r.intake.merge(s, func() error { // The node takes each piece while that is in the cache.
		piece := stretch{arrivals: s.arrivals, ended: s.ended, end: s.arrivals[len(s.arrivals)-1].At + 1}
		s.arrivals, s.ended = s.arrivals[:0], s.ended[:0]
		return r.playStretch(ctx, &piece)
	})
	if err != nil {
		return false, err
	}
	return true, r.playStretch(ctx, s)
}

// sync shows the node's side the flows and slots of a stretch that has been filled.
func (r *replication) sync(s *stretch) {
	r.handover.Sync()
	for _, p := range s.served {
		p.sync(r.now)
	}
}

func (r *replication) playStretch(ctx context.Context, s *stretch) error {
	r.handled += s.work
	r.bound += len(s.arrivals)
	r.collect(s.ended)
	return r.advanceInStrides(ctx, s.arrivals, s.end)
}

// nextOutcome returns a time before which nothing is reported unless packets arrive.
func (r *replication) nextOutcome() units.Time {
	if r.hosts != nil {
		return min(r.node.Next(), r.hosts.Next())
	}
	return r.node.Next()
}

// advanceInStrides takes the nodes to end. A node that pulls flows makes any number of packets from one
// arrival, so it goes a window's worth of them at a time.
func (r *replication) advanceInStrides(ctx context.Context, arrivals []wire.Packet, end units.Time) error {
	for r.stride > 0 {
		start := r.nextOutcome()
		if len(arrivals) > 0 {
			start = min(start, arrivals[0].At)
		}
		until := wire.Later(start, r.stride)
		if start > units.MaxTime || until >= end {
			break
		}
		n := sort.Search(len(arrivals), func(i int) bool { return arrivals[i].At >= until })
		if err := cmp.Or(ctx.Err(), r.advance(arrivals[:n], until)); err != nil {
			return err
		}
		arrivals = arrivals[n:]
	}
	return r.advance(arrivals, end)
}

func (r *replication) advance(arrivals []wire.Packet, end units.Time) error {
	r.tally.Enter(arrivals)
	err := r.node.Advance(arrivals, end)
	r.outbox.Flush()
	if err == nil && r.hosts != nil {
		err = r.hosts.Advance(nil, end)
	}
	r.now = end
	if err == nil && r.tally.Overran {
		return ErrTooLong
	}
	if err == nil && r.births.recorder != nil {
		return r.births.recorder.flush(end)
	}
	return err
}

// held returns how many packets wait in the nodes.
func (r *replication) held() int {
	if r.hosts != nil {
		return r.node.Held(r.now) + r.hosts.Held(r.now)
	}
	return r.node.Held(r.now)
}

// drain empties the nodes in steps, so that a long backlog can be interrupted.
func (r *replication) drain(ctx context.Context) error {
	span := r.intake.span
	for held := r.held(); held > 0; {
		if r.now > units.MaxTime {
			return ErrTooLong
		}
		if err := cmp.Or(ctx.Err(), r.advanceInStrides(ctx, nil, wire.Later(r.now, span))); err != nil {
			return err
		}
		before := held
		held = r.held()
		if before-held < 16*r.intake.target {
			span = wire.Later(span, span)
		}
	}
	return r.advance(nil, wire.Never)
}

// checkBacklog looks at every port, and so waits until there has been as much other work.
func (r *replication) checkBacklog() error {
	if r.handled-r.checked < len(r.ports) {
		return nil
	}
	r.checked = r.handled
	limit := cmp.Or(r.Backlog, BacklogLimit)
	room := limit - len(r.intake.early) - len(r.feedback.due) - r.turns.Len()
	for i := range r.states {
		room -= r.states[i].Held()
	}
	// Counting what the node holds may take long, so bound it by what has arrived since.
	if r.bound > room {
		r.bound = r.held()
	}
	if r.bound > room {
		return fmt.Errorf("%w: more than %v packets are waiting", ErrOverloaded, units.Count(limit))
	}
	return nil
}

// report tells the observer that a share of the replication is done.
func (r *replication) report(share float64) {
	if r.Progress != nil && share > r.reported {
		r.Progress(share - r.reported)
		r.reported = share
	}
}

// close returns what the replication leaves behind.
func (r *replication) close() (result Replication) {
	batches := r.tally.Close(r.seed.Stream(random.Jitter, 0))
	result.Batches, result.Emulated = tally.Together(batches), r.births.emulated
	first, last := wire.Never, units.Time(0)
	for class, collector := range r.tally.Classes {
		own := Share{Offered: r.births.offered[class], Batches: batches[class],
			Stall: r.feedback.stall(uint8(class), r.Flow)}
		if r.Classes[class].Once && own.Offered > 0 {
			begins := r.Sources[class].Begins + r.Shift(uint8(class))
			story, ends := &r.stories[class], max(collector.Finish(), r.stories[class].End)
			own.Took, own.Chart = ends-begins, story.Activity.Chart()
			own.Chain, own.Explained = story.Chain, story.End == ends
			if ends > last {
				result.Chain, result.Explained = own.Chain, own.Explained
			}
			first, last = min(first, begins), max(last, ends)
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
	result.GivenUp = r.givenUp
	result.Backlog = r.backlog()
	return result
}

// backlog returns the worst that any queue has seen, or nil if there are no queues.
func (r *replication) backlog() *wire.Backlog {
	backlog, queues := r.node.Backlog()
	if r.hosts != nil {
		atHosts, _ := r.hosts.Backlog()
		backlog, queues = backlog.Worse(atHosts), true
	}
	if !queues {
		return nil
	}
	return &backlog
}
