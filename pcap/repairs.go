package pcap

import (
	"errors"

	"opsemu.example/opsemu/internal/input/reorder"
	"opsemu.example/opsemu/units"
)

const (
	ethernetFrame = 1514
	largestJumbo  = 9300 // the longest frame that real links carry, with room for its link header
)

// Repairs are the changes to a capture that only a whole pass over it can choose. The zero value
// changes nothing.
type Repairs struct {
	segment units.Size // at which offloaded frames are split
	strays  []gap      // the silences around stray timestamps, as they are to play
	sorted  bool       // its records are in order of time, and need not be held back
}

// ErrUnsorted ends a pass that took the records to be in order of time, at the first that is not.
var ErrUnsorted = errors.New("a record is out of order")

// AssumeSorted returns the repairs of a quick first pass, which may end in [ErrUnsorted].
func AssumeSorted() Repairs { return Repairs{sorted: true} }

// Needed reports whether they change anything.
func (r Repairs) Needed() bool { return r.segment > 0 || len(r.strays) > 0 }

// Repairs gives, after io.EOF, those for the [Options] of another pass. They split the frames that
// no link carries, unless an MTU is set. For a replay that is to be rescaled to a load, they also cut
// the silences around stray timestamps, which would otherwise set its pace.
func (r *Reader) Repairs(rescaled bool) (repairs Repairs) {
	t := r.timeline
	if r.mtu == 0 && t.offloaded > 0 {
		repairs.segment = t.segment()
	}
	repairs.sorted = t.sorter.OutOfOrder()+t.farOut+t.untimed == 0
	if rescaled {
		repairs.strays = t.longest.strays(t.packets, t.now)
	}
	return repairs
}

// sortingWindow returns how many records to hold back.
func (r Repairs) sortingWindow() int {
	if r.sorted {
		return 0
	}
	return reorder.Window
}

// segment returns the size of the capture's full frames: the commonest from Ethernet's upwards,
// if 1% of the frames have it.
func (t *timeline) segment() units.Size {
	commonest := 0
	for i, count := range t.fullSizes {
		if count >= t.fullSizes[commonest] {
			commonest = i
		}
	}
	if 100*t.fullSizes[commonest] < t.packets {
		return ethernetFrame
	}
	return ethernetFrame + units.Size(commonest)
}
