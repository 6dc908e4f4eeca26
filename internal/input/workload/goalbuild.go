package workload

import (
	"cmp"
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/goal"
	"opsemu.example/opsemu/units"
)

// The limits of a GOAL file.
const (
	maxOperations   = 10_000_000
	maxDependencies = 10 * maxOperations
	maxRanks        = 1 << 16
	maxLabel        = 200 // bytes
)

// A goalBuilder makes a program of a GOAL file's statements, and checks it.
type goalBuilder struct {
	goal.Program
	ports    portReader
	opened   []int // for each rank, the line of its block, or 0
	channels map[channelKey]int32
	sends    []int32 // by channel

	// Of the open block:
	rank         int // -1 outside any
	first        int32
	cpus         map[int64]int32
	labels       map[string]int32 // their places in labelled
	labelled     []int32          // operations, or undefined
	dependencies []dependency
}

type channelKey struct {
	tag      int64
	from, to int32
}

// A dependency joins two labels, and once its block is closed two operations.
type dependency struct {
	follower, leader int32
	line             int32
	ofStart          bool
}

// undefined stands for the operation of a label that only dependencies have named so far.
const undefined = -1

func newGoalBuilder(ports portReader) goalBuilder {
	return goalBuilder{
		Program: goal.Program{Path: ports.Path(), Class: ports.Lead, Ends: make([]goal.Offsets, 1)}, ports: ports, rank: -1,
		channels: map[channelKey]int32{}, cpus: map[int64]int32{}, labels: map[string]int32{},
	}
}

// setRanks places the ranks. They are a network's nodes of their numbers if it has all those, and
// otherwise count the ports or their hosts.
func (b *goalBuilder) setRanks(ranks int64) {
	p := &b.ports
	room := cmp.Or(min(p.Inputs, p.Outputs)*p.HostsPerPort, maxRanks)
	switch {
	case b.Places != nil:
		p.Fail("num_ranks stands twice; keep one")
	case ranks < 1 || ranks > maxRanks:
		p.Fail("num_ranks is %d; write 1 to %d", ranks, maxRanks)
	case ranks > int64(room):
		p.Fail("the job has %d ranks, and the design has room for %d; give it more ports, or see traffic.hosts_per_port",
			ranks, room)
	}
	if p.Err() != nil {
		return
	}
	b.Places, b.opened = make([]goal.Place, ranks), make([]int, ranks)
	named := p.HostsPerPort == 1
	for rank := range ranks {
		_, found := p.nodes.byNumber[rank]
		named = named && found
	}
	for rank := range b.Places {
		b.Places[rank] = goal.Place{Port: uint16(rank / p.HostsPerPort), Host: uint16(rank % p.HostsPerPort)}
		if named {
			b.Places[rank].Port = uint16(p.nodes.byNumber[int64(rank)])
		}
	}
}

// exists reports whether a rank does, and no error has come.
func (b *goalBuilder) exists(rank int64) bool {
	if b.Places == nil {
		b.ports.Fail("num_ranks is missing; begin the file with it, as in: num_ranks 4")
	} else if rank >= int64(len(b.Places)) {
		b.ports.Fail("rank %d is out of range, since num_ranks is %d; count ranks from 0, or raise num_ranks", rank, len(b.Places))
	}
	return b.ports.Err() == nil
}

func (b *goalBuilder) open(rank int64) {
	switch {
	case !b.exists(rank):
	case b.rank >= 0:
		b.ports.Fail("the block of rank %d is still open; put } before this line", b.rank)
	case b.opened[rank] > 0:
		b.ports.Fail("rank %d has a block on line %d already; join the two", rank, b.opened[rank])
	default:
		b.rank, b.first, b.opened[rank] = int(rank), int32(len(b.Operations)), b.ports.Line()
	}
}

// inBlock reports whether a block is open, and no error has come.
func (b *goalBuilder) inBlock() bool {
	if b.rank < 0 {
		b.ports.Fail("this belongs in the block of a rank; open one, as in: rank 0 {")
	}
	return b.ports.Err() == nil
}

// placeOf returns the place of a label in labelled.
func (b *goalBuilder) placeOf(label []byte) int32 {
	place, known := b.labels[string(label)]
	if known {
		return place
	}
	if len(label) > maxLabel || len(b.labelled) > maxOperations {
		b.ports.Fail("a rank's labels are past the limit of 10 million, of %d bytes each; shorten them", maxLabel)
	}
	place = int32(len(b.labelled))
	b.labels[string(label)], b.labelled = place, append(b.labelled, undefined)
	return place
}

func (b *goalBuilder) add(label []byte, o goal.Operation) {
	if len(b.Operations) == maxOperations || b.ports.Line() > math.MaxInt32 {
		b.ports.Fail("the job is past the limit of 10 million operations; shorten it")
	}
	if label != nil {
		place := b.placeOf(label)
		if earlier := b.labelled[place]; earlier != undefined {
			b.ports.Fail("the label %.40q is on line %d already; give each operation of a rank its own", label, b.Operations[earlier].Line)
		}
		b.labelled[place] = int32(len(b.Operations))
	}
	o.Rank, o.Line = uint16(b.rank), int32(b.ports.Line())
	b.Operations, b.Labels = append(b.Operations, o), append(b.Labels, label...)
	b.Ends = append(b.Ends, goal.Offsets{Label: uint32(len(b.Labels))})
}

func (b *goalBuilder) addCalc(label []byte, time units.Time, cpu int64) {
	if !b.inBlock() {
		return
	}
	if _, known := b.cpus[cpu]; !known {
		b.cpus[cpu] = int32(b.CPUs)
		b.CPUs++
	}
	b.add(label, goal.Operation{Kind: goal.Calc, Amount: int64(time), Uses: b.cpus[cpu]})
}

func (b *goalBuilder) addMessage(label []byte, kind goal.Kind, size units.Size, peer, tag int64) {
	if !b.inBlock() || !b.exists(peer) {
		return
	}
	key := channelKey{tag, int32(b.rank), int32(peer)}
	if kind == goal.Recv {
		key.from, key.to = key.to, key.from
	}
	channel, known := b.channels[key]
	if !known {
		b.ports.checkRoute(int(b.Places[key.from].Port), int(b.Places[key.to].Port))
		channel = int32(len(b.Channels))
		b.channels[key] = channel
		b.Channels, b.sends = append(b.Channels, goal.Channel{To: uint16(key.to)}), append(b.sends, 0)
	}
	if kind == goal.Send {
		b.sends[channel]++
	}
	b.add(label, goal.Operation{Kind: kind, Amount: int64(size), Uses: channel})
}

func (b *goalBuilder) depend(follower, leader []byte, ofStart bool) {
	if len(b.Followers)+len(b.dependencies) == maxDependencies {
		b.ports.Fail("the job is past the limit of 100 million dependencies; shorten it")
	}
	if b.inBlock() {
		b.dependencies = append(b.dependencies, dependency{b.placeOf(follower), b.placeOf(leader), int32(b.ports.Line()), ofStart})
	}
}

// close ends a rank's block, in which every label is now known.
func (b *goalBuilder) close() {
	if !b.inBlock() {
		return
	}
	for i := range b.dependencies {
		d := &b.dependencies[i]
		d.follower, d.leader = b.resolve(d.follower, d.line), b.resolve(d.leader, d.line)
		if b.ports.Err() != nil {
			return
		}
		b.Operations[d.follower].Needs++
	}
	slices.SortFunc(b.dependencies, func(x, y dependency) int { return cmp.Or(int(x.leader-y.leader), int(x.line-y.line)) })
	rest := b.dependencies
	for op := b.first; int(op) < len(b.Operations); op++ {
		for ; len(rest) > 0 && rest[0].leader == op; rest = rest[1:] {
			b.Followers = append(b.Followers, goal.NewFollower(rest[0].follower, rest[0].ofStart))
		}
		b.Ends[op+1].Follower = uint32(len(b.Followers))
	}
	b.checkCycles()
	b.rank, b.labelled, b.dependencies = -1, b.labelled[:0], b.dependencies[:0]
	b.cpus, b.labels = map[int64]int32{}, map[string]int32{}
}

// resolve returns the operation of a label that a line names.
func (b *goalBuilder) resolve(place, line int32) int32 {
	if b.labelled[place] != undefined || b.ports.Err() != nil {
		return b.labelled[place]
	}
	for label := range b.labels {
		if b.labels[label] == place {
			b.ports.FailAt(int(line), "rank %d has no operation with the label %.40q; mend it, and mind that labels "+
				"belong to their rank", b.rank, label)
		}
	}
	return undefined
}

// checkCycles takes away the block's operations that wait for none, until none is left or all wait.
func (b *goalBuilder) checkCycles() {
	needs, free := make([]int32, len(b.Operations)-int(b.first)), []int32{}
	for i := range needs {
		if needs[i] = b.Operations[int(b.first)+i].Needs; needs[i] == 0 {
			free = append(free, b.first+int32(i))
		}
	}
	for i := 0; i < len(free); i++ {
		for _, f := range b.FollowersOf(free[i]) {
			if needs[f.Operation()-b.first]--; needs[f.Operation()-b.first] == 0 {
				free = append(free, f.Operation())
			}
		}
	}
	if len(free) == len(needs) {
		return
	}
	blocking := make([]dependency, len(needs))
	var d dependency
	for _, each := range b.dependencies {
		if needs[each.leader-b.first] > 0 {
			d, blocking[each.follower-b.first] = each, each
		}
	}
	for range needs { // So many steps back must end within a cycle.
		d = blocking[d.leader-b.first]
	}
	b.ports.FailAt(int(d.line), "%s waits for %s, in a cycle of dependencies that leads back to it; remove one of them",
		b.Describe(d.follower), b.Describe(d.leader))
}

// finish lays out the channels' messages, and refuses a recv for which there is none.
func (b *goalBuilder) finish() (*goal.Program, error) {
	if b.rank >= 0 {
		b.ports.FailAt(b.opened[b.rank], "the block of rank %d is not closed; add }, or check that the file is whole", b.rank)
	}
	for channel, sends := range b.sends {
		b.Channels[channel].First = int32(b.Sends)
		b.Sends += int(sends)
	}
	for op := 0; op < len(b.Operations) && b.ports.Err() == nil; op++ {
		if o := &b.Operations[op]; o.Kind == goal.Recv {
			if b.sends[o.Uses]--; b.sends[o.Uses] < 0 {
				b.refuseRecv(o)
			}
		}
	}
	if b.Sends == 0 {
		b.ports.FailAt(1, "the file has no send, so the switch has nothing to carry; add one, as in: send 8b to 1")
	}
	return new(b.Program), b.ports.Err()
}

func (b *goalBuilder) refuseRecv(recv *goal.Operation) {
	for key, channel := range b.channels {
		if channel == recv.Uses {
			b.ports.FailAt(int(recv.Line), "nothing is sent for this recv: rank %d has too few sends to rank %d with tag %d; "+
				"add one, or mend the source or the tag", key.from, key.to, key.tag)
		}
	}
}
