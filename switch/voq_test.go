package opswitch

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// slowISLIP returns each input's output or -1, by McKeown's three steps, and moves the pointers.
func slowISLIP(queues [][][]wire.Packet, grants, accepts []int, iterations int) []int {
	peers := slices.Repeat([]int{-1}, len(accepts))
	for round := range iterations {
		granted := slices.Repeat([]int{-1}, len(grants))
		for output := range grants {
			for k := 0; k < len(accepts) && granted[output] < 0 && !slices.Contains(peers, output); k++ {
				if input := (grants[output] + k) % len(accepts); peers[input] < 0 && len(queues[input][output]) > 0 {
					granted[output] = input
				}
			}
		}
		for input := range accepts {
			for k := 0; k < len(grants) && peers[input] < 0; k++ {
				if output := (accepts[input] + k) % len(grants); granted[output] == input {
					peers[input] = output
					if round == 0 {
						grants[output], accepts[input] = (input+1)%len(accepts), (output+1)%len(grants)
					}
				}
			}
		}
	}
	return peers
}

// heaviestMatching tries every matching of some inputs to the outputs that are not taken.
func heaviestMatching(queues [][][]wire.Packet, taken uint) (most int) {
	if len(queues) == 0 {
		return 0
	}
	most = heaviestMatching(queues[1:], taken)
	for output, queue := range queues[0] {
		if taken>>output&1 == 0 {
			most = max(most, len(queue)+heaviestMatching(queues[1:], taken|1<<output))
		}
	}
	return most
}

// iSLIP is followed step by step. The others choose freely among the heaviest or the maximal matchings.
func TestVirtualOutputQueuesAgreeWithSlowOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		s.Timing, s.Wavelengths, s.Outages = wire.Timing{Slot: 4}, 1, nil
		s.drawBuffer(t)
		s.Buffer.Placement, s.Buffer.Scheduler, s.Buffer.Iterations = VOQ, oneOf(t, ISLIP, PIM, MaxWeightQueues), 4
		if s.Buffer.Scheduler == ISLIP {
			s.Buffer.Iterations = number[units.Count](t, 1, 3)
		}
		s.drawArrivals(t, 0)
		s.drawClasses(t, false, false)
		r := s.follow(t)
		queues, grants, accepts := make([][][]wire.Packet, s.Inputs), make([]int, s.Outputs), make([]int, s.Inputs)
		for input := range queues {
			queues[input] = make([][]wire.Packet, s.Outputs)
		}
		for arrivals := range r.instants {
			for _, p := range arrivals {
				if q := &queues[p.Input][p.Output]; s.fits(p, *q) {
					*q = append(*q, p)
					slices.SortStableFunc(*q, byClass)
				} else {
					r.settle(p, wire.BufferFull)
				}
			}
			if r.now%s.Slot == 0 {
				r.checkMatching(queues, grants, accepts)
			}
			for input := range queues {
				for output, q := range queues[input] {
					r.observe([2]int{input, output}, q)
				}
			}
		}
	})
}

// checkMatching holds the packets that the node sent now to its scheduler's rule, and takes them from the queues.
func (r *slowRun) checkMatching(queues [][][]wire.Packet, grants, accepts []int) {
	peers, weight := slices.Repeat([]int{-1}, len(queues)), 0
	for _, o := range r.outcomes {
		if o.Fate == wire.Delivered && o.Start == r.now {
			if peers[o.Input] >= 0 || slices.Contains(peers, int(o.Output)) {
				r.t.Fatalf("at %d the packets that start are no matching: %v", r.now, r.report)
			}
			peers[o.Input] = int(o.Output)
			weight += len(queues[o.Input][o.Output])
		}
	}
	if want := slowISLIP(queues, grants, accepts, int(r.Buffer.Iterations)); r.Buffer.Scheduler == ISLIP && !slices.Equal(peers, want) {
		r.t.Fatalf("at %d the matching is %v, want %v", r.now, peers, want)
	}
	if want := heaviestMatching(queues, 0); r.Buffer.Scheduler == MaxWeightQueues && weight != want {
		r.t.Fatalf("at %d the matching weighs %d, want %d", r.now, weight, want)
	}
	for input, peer := range peers {
		for output, q := range queues[input] {
			if r.Buffer.Scheduler == PIM && peer < 0 && len(q) > 0 && !slices.Contains(peers, output) {
				r.t.Fatalf("at %d input %d and output %d are both idle", r.now, input, output)
			}
		}
		if peer >= 0 {
			r.settle(queues[input][peer][0], wire.Delivered)
			queues[input][peer] = queues[input][peer][1:]
		}
	}
}
