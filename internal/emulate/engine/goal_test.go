package engine_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/emulate/wire"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A slowOp is one operation of a GOAL job. Its times are wire.Never until they are known.
type slowOp struct {
	kind                string
	rank, peer, tag     int // a calc's tag is its cpu
	amount              int64
	requires, irequires []*slowOp

	ready, start, end units.Time

	// Of a send:
	unsent, held, unacknowledged int64 // bytes
	hasTurn                      bool
}

type slowAck struct {
	at    units.Time
	send  *slowOp
	bytes int64
}

// A slowJob plays operations on an output-buffered switch. At each moment it looks at everything.
type slowJob struct {
	ops             []*slowOp // in order of line
	window          int64
	fixed, now      units.Time
	acks            []slowAck
	inputs, outputs []units.Time // when each is free
	turns           [][]*slowOp
	last            []*slowOp
	arrivals        map[[2]int64]bool
	tied            bool // two packets reached an output at once, in an order that it cannot know
}

func (j *slowJob) isReady(o *slowOp) bool {
	return !slices.ContainsFunc(o.requires, func(r *slowOp) bool { return r.end > j.now }) &&
		!slices.ContainsFunc(o.irequires, func(r *slowOp) bool { return r.start > j.now })
}

// channel returns the operations of a kind that share a recv's source, destination and tag, and have
// started, in that order.
func (j *slowJob) channel(recv *slowOp, kind string) (ops []*slowOp) {
	ends := map[string][2]int{"send": {recv.peer, recv.rank}, "recv": {recv.rank, recv.peer}}[kind]
	for _, o := range j.ops {
		if o.kind == kind && o.tag == recv.tag && [2]int{o.rank, o.peer} == ends && o.start <= j.now {
			ops = append(ops, o)
		}
	}
	slices.SortStableFunc(ops, func(a, b *slowOp) int { return cmp.Compare(a.start, b.start) })
	return ops
}

// hasMessage reports whether the send that pairs with a recv has completed.
func (j *slowJob) hasMessage(recv *slowOp) bool {
	recvs, sends := j.channel(recv, "recv"), j.channel(recv, "send")
	place := slices.Index(recvs, recv)
	if slices.ContainsFunc(recvs[place+1:], func(o *slowOp) bool { return o.start == recv.start && o.end == o.start }) {
		j.tied = true // A later line took a message, and only then was this one ready.
	}
	return place < len(sends) && sends[place].end <= j.now
}

// hasCPU reports whether a calc's cpu is free, and no other calc has waited longer for it.
func (j *slowJob) hasCPU(calc *slowOp) bool {
	for i, o := range j.ops {
		earlier := o.ready < calc.ready || o.ready == calc.ready && i < slices.Index(j.ops, calc)
		if o.kind == "calc" && o.rank == calc.rank && o.tag == calc.tag && o.end > j.now && (o.start <= j.now || earlier) {
			return false
		}
	}
	return true
}

// step makes one change, the first of the first rule that has one, and reports whether there was any.
func (j *slowJob) step() bool {
	waits := func(o *slowOp) bool { return o.ready <= j.now && o.start == wire.Never }
	for rule := range 5 {
		for _, o := range j.ops {
			switch {
			case rule == 0 && o.ready == wire.Never && j.isReady(o):
				o.ready = j.now
			case rule == 1 && waits(o) && o.kind != "calc":
				o.start = j.now
			case rule == 2 && o.kind == "recv" && o.start <= j.now && o.end == wire.Never && j.hasMessage(o):
				o.end = j.now
			case waits(o) && (rule == 3 && o.amount == 0 || rule == 4) && j.hasCPU(o):
				o.start, o.end = j.now, j.now+units.Time(o.amount)
			default:
				continue
			}
			return true
		}
	}
	return false
}

// open lets go what fits a send's window.
func (j *slowJob) open(o *slowOp) {
	for size := min(o.held, 1500); size > 0 && (o.unacknowledged == 0 || o.unacknowledged+size <= j.window); size = min(o.held, 1500) {
		o.held, o.unacknowledged = o.held-size, o.unacknowledged+size
	}
	if o.unsent > o.held && !o.hasTurn {
		o.hasTurn, j.turns[o.rank] = true, append(j.turns[o.rank], o)
	}
}

func (j *slowJob) transmit(input int) {
	if j.last[input] != nil {
		j.turns[input], j.last[input] = append(j.turns[input], j.last[input]), nil
	}
	if len(j.turns[input]) == 0 {
		return
	}
	o := j.turns[input][0]
	size, arrival := min(o.unsent, 1500), [2]int64{int64(j.now), int64(o.peer)}
	j.turns[input], j.tied, j.arrivals[arrival] = j.turns[input][1:], j.tied || j.arrivals[arrival], true
	j.inputs[input], j.outputs[o.peer] = j.now+80*units.Time(size), max(j.outputs[o.peer], j.now)+80*units.Time(size)
	j.acks = append(j.acks, slowAck{j.outputs[o.peer] + 2*j.fixed, o, size})
	if o.unsent -= size; o.unsent == 0 {
		o.end = j.outputs[o.peer] + j.fixed
	}
	if o.hasTurn = o.unsent > o.held; o.hasTurn {
		j.last[input] = o
	}
}

func (j *slowJob) play() {
	for j.now != wire.Never {
		for j.step() {
		}
		slices.SortStableFunc(j.acks, func(a, b slowAck) int { return slices.Index(j.ops, a.send) - slices.Index(j.ops, b.send) })
		for _, ack := range j.acks {
			if ack.at == j.now {
				ack.send.unacknowledged -= ack.bytes
				j.open(ack.send)
			}
		}
		for _, o := range j.ops {
			if o.kind == "send" && o.start == j.now {
				o.unsent, o.held = max(o.amount, 1), max(o.amount, 1)
				j.open(o)
			}
		}
		for input, free := range j.inputs {
			if free <= j.now {
				j.transmit(input)
			}
		}
		times := append(slices.Clone(j.inputs), wire.Never)
		for _, o := range j.ops {
			times = append(times, o.end)
		}
		for _, ack := range j.acks {
			times = append(times, ack.at)
		}
		j.acks = slices.DeleteFunc(j.acks, func(ack slowAck) bool { return ack.at <= j.now })
		j.now = slices.Min(slices.DeleteFunc(times, func(t units.Time) bool { return t <= j.now }))
	}
}

// leadsToEnd reports whether some chain of operations that end with o, each begun by the last, computes for so long.
func (j *slowJob) leadsToEnd(o *slowOp, computing units.Time) bool {
	switch {
	case o.kind == "calc":
		computing -= units.Time(o.amount)
	case o.kind == "recv":
		send := j.channel(o, "send")[slices.Index(j.channel(o, "recv"), o)]
		return send.end == o.end && j.leadsToEnd(send, computing) || o.start == o.end && j.leadsToStart(o, computing)
	}
	return j.leadsToStart(o, computing)
}

func (j *slowJob) leadsToStart(o *slowOp, computing units.Time) bool {
	return o.start == 0 && computing == 0 || slices.ContainsFunc(j.ops, func(r *slowOp) bool {
		feeds := r.rank == o.rank && r.kind == "calc" && o.kind == "calc" && r.tag == o.tag && r.amount > 0
		return r.end == o.start && (feeds || slices.Contains(o.requires, r)) && j.leadsToEnd(r, computing) ||
			r.start == o.start && slices.Contains(o.irequires, r) && j.leadsToStart(r, computing)
	})
}

// drawGoal returns operations in order of line, and their file. They may deadlock.
func drawGoal(random *rand.Rand, ranks int) ([]*slowOp, string) {
	byRank := make([][]*slowOp, ranks)
	add := func(o slowOp) {
		o.ready, o.start, o.end = wire.Never, wire.Never, wire.Never
		own := byRank[o.rank]
		for _, i := range random.Perm(len(own))[:min(len(own), random.IntN(3))] {
			if random.IntN(4) == 0 {
				o.irequires = append(o.irequires, own[i])
			} else {
				o.requires = append(o.requires, own[i])
			}
		}
		if len(own) > 0 { // Ranks that begin apart meet in few ties.
			o.requires = append(o.requires, own[0])
		}
		byRank[o.rank] = append(own, &o)
	}
	for rank := range ranks {
		add(slowOp{kind: "calc", rank: rank, amount: random.Int64N(100_000)})
	}
	for range 1 + random.IntN(12) {
		from, to, tag := random.IntN(ranks), random.IntN(ranks), random.IntN(2)
		add(slowOp{kind: "send", rank: from, peer: to, tag: tag, amount: random.Int64N(12_000) * min(random.Int64N(9), 1)})
		add(slowOp{kind: "recv", rank: to, peer: from, tag: tag})
		for range random.IntN(3) {
			add(slowOp{kind: "calc", rank: to, tag: random.IntN(2), amount: random.Int64N(3) * (200_001 + int64(to))})
		}
	}
	var text strings.Builder
	fmt.Fprintln(&text, "num_ranks", ranks)
	for rank, own := range byRank {
		random.Shuffle(len(own), func(a, b int) { own[a], own[b] = own[b], own[a] })
		fmt.Fprintf(&text, "rank %d {\n", rank)
		for i, o := range own {
			form := map[string]string{"calc": "%d cpu %[3]d", "send": "%db to %d tag %d", "recv": "%db from %d tag %d"}[o.kind]
			fmt.Fprintf(&text, "l%d: %s %s\n", i, o.kind, fmt.Sprintf(form, o.amount, o.peer, o.tag))
			for _, r := range o.requires {
				fmt.Fprintf(&text, "l%d requires l%d\n", i, slices.Index(own, r))
			}
			for _, r := range o.irequires {
				fmt.Fprintf(&text, "l%d irequires l%d\n", i, slices.Index(own, r))
			}
		}
		fmt.Fprintln(&text, "}")
	}
	return slices.Concat(byRank...), text.String()
}

func TestRandomGoalJobsAndWindowsAgreeWithASlowSimulator(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.goal")
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		ranks, window := 2+random.IntN(3), units.Size(random.IntN(3)*random.IntN(4000))
		ops, text := drawGoal(random, ranks)
		slow := slowJob{
			ops: ops, window: cmp.Or(int64(window), 1e9), fixed: units.Time(random.IntN(2)*random.IntN(900)) * ns,
			inputs: make([]units.Time, ranks), outputs: make([]units.Time, ranks),
			turns: make([][]*slowOp, ranks), last: make([]*slowOp, ranks), arrivals: map[[2]int64]bool{},
		}
		if slow.play(); slow.tied {
			t.Skip("a tie")
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := planOf(t.Context(), opsemu.Design{
			Switch:  opswitch.Config{Inputs: units.Count(ranks), ProcessingTime: slow.fixed, Buffer: &opswitch.Buffer{Packets: units.Unlimited}},
			Traffic: traffic.Config{Model: traffic.FlowList, File: path, TimeUnit: "ps", Window: window},
		})
		if err != nil {
			t.Fatal(err)
		}
		p.Setup.Window, p.Setup.Workers = rapid.IntRange(0, 20).Draw(t, "window"), 1+random.IntN(2)
		got, want, last := map[int][2]units.Time{}, map[int][2]units.Time{}, units.Time(0)
		run := engine.New(&p.Setup, engine.Observer{Flow: func(f tally.FlowEnd) { got[int(f.ID)] = [2]units.Time{f.At, f.Finish} }})
		err = run.Add(t.Context(), 1)
		for id, o := range ops {
			if last = max(last, o.end); o.kind == "send" && o.start != wire.Never {
				want[id] = [2]units.Time{o.start, o.end}
			}
		}
		if (err != nil) != (last == wire.Never) || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%v\ngot  %v\nwant %v\nwith a window of %v for\n%s", err, got, want, window, text)
		}
		share := run.Replications[0]
		explains := func(o *slowOp) bool { return o.end == last && slow.leadsToEnd(o, last-share.Chain.Total()) }
		if err == nil && (share.Took != last || !slices.ContainsFunc(ops, explains)) {
			t.Fatalf("it took %v, of which %+v, want %v for\n%s", share.Took, share.Chain, last, text)
		}
	})
}

func TestAnticipatedJobsDoNotDependOnTheEnginesWindows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 24 {
		_, job := drawGoal(random, 4)
		design := fmt.Sprintf("switch: {inputs: 4, wavelengths: %d, circuit: {schedule: %s, anticipate: true}}\n"+
			"framing: {slot: 500ns, guard: 100ns}\nlink: {length: %dns}\n"+
			"traffic: {model: flow-list, time_unit: ps, resident: %v, window: %s, hosts_per_port: %s, file: %s}",
			1+random.IntN(2), []string{"demand, control_delay: 300ns", "max-weight", "eclipse"}[i%3], 50*random.IntN(2),
			random.IntN(2) == 0, []string{"null", "3kB"}[random.IntN(2)], []string{"null", "2"}[random.IntN(2)],
			designtest.Write(t, "job.goal", job))
		p, err := planOf(t.Context(), designtest.Load(t, design))
		if err != nil {
			t.Fatal(err)
		}
		var plays [2]string
		for window := range plays {
			p.Setup.Window, p.Setup.PacketByPacket = window, window == 1
			run := engine.New(&p.Setup, engine.Observer{})
			if err := run.Add(t.Context(), 1); err != nil {
				plays[window] = err.Error() // The job may deadlock.
			} else {
				plays[window] = figures(run)
			}
		}
		if plays[0] != plays[1] {
			t.Fatalf("the figures differ for\n%s\n%s", design, job)
		}
	}
}
