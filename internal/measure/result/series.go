package result

import (
	"net/netip"

	"opsemu.example/opsemu/units"
)

// Course is the first replication over time. Its times are on the file's own clock, before any
// rescaling. Under steady traffic they count from the end of the warm-up.
type Course struct {
	Series        []Interval     `json:"series,omitzero"`        // where traffic plays once or there are outages
	Outages       []Stretch      `json:"outages,omitzero"`       // of outputs and links
	WorstMoments  []Moment       `json:"worst_moments,omitzero"` // the worst first
	Conversations []Conversation `json:"conversations,omitzero"` // of a capture: those that lost most
}

// An Interval is a row of a series. Packets count in the interval of their birth.
type Interval struct {
	Time         units.Seconds  `json:"time"` // its start
	Duration     units.Seconds  `json:"duration"`
	Offered      int64          `json:"offered"`
	OfferedBytes int64          `json:"offered_bytes"`
	Load         units.Ratio    `json:"load"` // those bytes as played, over what all inputs can carry
	Dropped      int64          `json:"dropped"`
	LatQ         *units.Seconds `json:"lat_q"`        // the mean of the delivered
	Backlog      int64          `json:"backlog"`      // packets in all queues, just before it ends
	PeakBacklog  int64          `json:"peak_backlog"` // the most at any moment in it
}

// A Stretch is some of a series' time.
type Stretch struct {
	From units.Seconds `json:"from"`
	To   units.Seconds `json:"to"`
}

// A Moment is a short stretch in which packets for one output were lost.
type Moment struct {
	Stretch
	Output  int    `json:"output"`
	Inputs  int    `json:"inputs"` // that the lost packets and their rivals came from
	Dropped int64  `json:"dropped"`
	Reason  string `json:"reason"`          // the commonest
	Filter  string `json:"filter,omitzero"` // that shows their frames in Wireshark
}

// A Conversation is the packets of a capture that have one 5-tuple. Those without an IP header count
// as one, which has no addresses.
type Conversation struct {
	Source          netip.Addr `json:"source"`
	Destination     netip.Addr `json:"destination"`
	Protocol        string     `json:"protocol"`
	SourcePort      uint16     `json:"source_port"`
	DestinationPort uint16     `json:"destination_port"`
	Offered         int64      `json:"offered"`
	Dropped         int64      `json:"dropped"`
	// Approximate says that too many conversations lost packets to count each, so Dropped may be too low.
	Approximate bool `json:"approximate,omitzero"`
}
