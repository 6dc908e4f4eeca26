package opswitch

import (
	"math"
	"slices"

	"opsemu.example/opsemu/internal/emulate/random"
)

// dark is the peer of a transmitter that has no circuit.
const dark = -1

// shaleBase returns n, if there are n^dimensions ports. Otherwise it returns the nearest n of 2 or more, and false.
func shaleBase(ports, dimensions int) (n int, ok bool) {
	n = max(int(math.Round(math.Pow(float64(ports), 1/float64(dimensions)))), 2)
	return n, math.Pow(float64(n), float64(dimensions)) == float64(ports)
}

// shaleRows reads each port as digits, and for each digit in turn adds 1, 2, ..., n − 1 to it, mod n
// (Amir et al., STOC 2022).
func shaleRows(ports, dimensions int) (rows [][]int) {
	n, _ := shaleBase(ports, dimensions)
	for weight := 1; weight < ports; weight *= n {
		for step := 1; step < n; step++ {
			row := make([]int, ports)
			for port := range row {
				digit := port / weight % n
				row[port] = port + ((digit+step)%n-digit)*weight
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// leastUplinks is the fewest with which Opera stays connected: two matchings can form a path, and one cannot.
const leastUplinks = 3

// operaSlots returns the slots in a cycle of Opera: the least number that both ports and uplinks divide.
func operaSlots(ports, uplinks int) int {
	slots := ports
	for slots%uplinks != 0 {
		slots += ports
	}
	return slots
}

// operaRows gives uplink k mod W the next of N matchings in slot k, which it keeps for W slots
// (Mellette et al., NSDI 2020).
func operaRows(ports, uplinks int, stream random.Stream) (rows [][]int) {
	matchings := operaMatchings(ports, uplinks, &stream)
	slots := operaSlots(ports, uplinks)
	for slot := range slots {
		row := make([]int, ports*uplinks)
		for age := range uplinks {
			installed := (slot - age + slots) % slots
			for port, peer := range matchings[installed%ports] {
				if peer == port {
					peer = dark
				}
				row[port*uplinks+installed%uplinks] = peer
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// operaMatchings draws symmetric matchings that hold each pair once. Any uplinks − 1 of them in a row
// join all the ports.
func operaMatchings(ports, uplinks int, stream *random.Stream) [][]int {
	// Matching k pairs the ports whose places add up to k. Two such in a row form one path through all ports.
	order := make([]int, ports)
	for i := range order {
		order[i] = i
	}
	random.Shuffle(stream, order)
	regular, mixed := make([][]int, ports), make([][]int, ports)
	for k := range regular {
		regular[k] = make([]int, ports)
		for place, port := range order {
			regular[k][port] = order[(k-place+ports)%ports]
		}
		mixed[k] = slices.Clone(regular[k])
	}
	// Mixed matchings give shorter paths, and with enough uplinks some order of them nearly always will do.
	const exchangesPerPort, orders = 16, 100
	for range exchangesPerPort * ports {
		exchange(mixed[stream.IntN(ports)], mixed[stream.IntN(ports)], stream.IntN(ports))
	}
	for range orders {
		random.Shuffle(stream, mixed)
		if alwaysJoin(mixed, uplinks-1) {
			return mixed
		}
	}
	return regular
}

// exchange swaps two matchings on the ports that they join to a given one. Both stay matchings, of the same pairs.
func exchange(a, b []int, port int) {
	for _, joined := range joinedTo(port, a, b) {
		a[joined], b[joined] = b[joined], a[joined]
	}
}

// alwaysJoin reports whether any so many matchings in a row, going round, join all the ports.
func alwaysJoin(matchings [][]int, inARow int) bool {
	round := slices.Concat(matchings, matchings)
	for first := range matchings {
		if len(joinedTo(0, round[first:first+min(inARow, len(matchings))]...)) < len(matchings[0]) {
			return false
		}
	}
	return true
}

// joinedTo returns the ports that some matchings lead to from a given one, itself included.
func joinedTo(port int, matchings ...[]int) []int {
	joined, seen := []int{port}, make([]bool, len(matchings[0]))
	seen[port] = true
	for i := 0; i < len(joined); i++ {
		for _, matching := range matchings {
			if peer := matching[joined[i]]; !seen[peer] {
				seen[peer] = true
				joined = append(joined, peer)
			}
		}
	}
	return joined
}
