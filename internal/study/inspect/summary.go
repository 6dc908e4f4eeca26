package inspect

import (
	"opsemu.example/opsemu/internal/input/workload"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A Summary is what a file holds. What does not apply to its kind is absent.
// Times are seconds, sizes bytes and rates bits per second.
type Summary struct {
	File string        `json:"file"`
	Kind workload.Kind `json:"kind"`

	Packets    *int64         `json:"packets,omitzero"`
	Flows      *int64         `json:"flows,omitzero"`
	Bytes      *int64         `json:"bytes,omitzero"`
	Duration   *units.Seconds `json:"duration,omitzero"` // latest minus earliest time
	OutOfOrder *int64         `json:"out_of_order,omitzero"`
	Inputs     int            `json:"inputs,omitzero"` // that a switch needs for the file's ports
	Outputs    int            `json:"outputs,omitzero"`
	Names      []string       `json:"names,omitzero"` // of the ports or the nodes, in order

	IPPackets *int64   `json:"ip_packets,omitzero"`
	Truncated *bool    `json:"truncated,omitzero"` // the file ends inside a record
	LinkTypes []string `json:"link_types,omitzero"`

	ReplayDuration units.Seconds `json:"replay_duration,omitzero"` // with a capture's long silences cut
	Rate           float64       `json:"rate,omitzero"`            // the mean over ReplayDuration
	Load           units.Ratio   `json:"load,omitzero"`            // Rate, as a share of one channel of referenceRate
	Tick           units.Seconds `json:"tick,omitzero"`
	Burstiness     []Peak        `json:"burstiness,omitzero"`

	MeanBytes     float64     `json:"mean_bytes,omitzero"` // flow sizes: in the file's own unit
	MeanBytesStep float64     `json:"mean_bytes_step,omitzero"`
	MaxBytes      float64     `json:"max_bytes,omitzero"`
	SizeMix       []SizeClass `json:"size_mix,omitzero"`
	SizeQuantiles []SizePoint `json:"size_quantiles,omitzero"`

	Pairs        int      `json:"pairs,omitzero"` // of a matrix, that have traffic
	TotalWeight  float64  `json:"total_weight,omitzero"`
	TopTalkers   []Talker `json:"top_talkers,omitzero"`
	TopReceivers []Talker `json:"top_receivers,omitzero"`

	Waiting int `json:"waiting,omitzero"` // flows that wait for others

	Ranks      int           `json:"ranks,omitzero"` // of a GOAL file
	Operations int           `json:"operations,omitzero"`
	Computing  units.Seconds `json:"computing,omitzero"` // the calcs of the rank that has most

	Slots       int `json:"slots,omitzero"` // of a schedule
	Wavelengths int `json:"wavelengths,omitzero"`

	Nodes        int `json:"nodes,omitzero"` // of a topology
	Links        int `json:"links,omitzero"`
	Unmeasured   int `json:"links_without_length,omitzero"`
	LongestRoute int `json:"longest_route,omitzero"` // in hops

	Delivered *int64           `json:"delivered,omitzero"`
	Dropped   *int64           `json:"dropped,omitzero"`
	Drops     map[string]int64 `json:"drops,omitzero"`
	Loss      *units.Ratio     `json:"loss,omitzero"`
	Delay     *Delay           `json:"delay,omitzero"`

	Warnings []string        `json:"warnings"`
	Traffic  *traffic.Config `json:"traffic,omitzero"` // the section of a design that replays the file

	needsUnit bool   // a run would ask for traffic.time_unit
	absolute  string // File, from the root
}

// A Peak is the busiest window of one length.
type Peak struct {
	Window     units.Seconds `json:"window"`
	Rate       float64       `json:"peak_rate"`
	PeakToMean units.Ratio   `json:"peak_to_mean"`
}

// A SizeClass is the packets or flows of a range of sizes.
type SizeClass struct {
	From      int64       `json:"from"`
	To        int64       `json:"to"`
	Share     units.Ratio `json:"share"`
	ByteShare units.Ratio `json:"byte_share"`
}

// A SizePoint is the size that a share of the flows do not exceed.
type SizePoint struct {
	Share units.Ratio `json:"share"`
	Size  float64     `json:"size"`
}

// A Talker is an address or a port, and its share of the bytes. Among very many talkers the
// share may be too low, by 0.01% of all bytes at most.
type Talker struct {
	Name  string      `json:"name"`
	Share units.Ratio `json:"share"`
}

// Delay runs from arrival to departure, over delivered packets.
type Delay struct {
	Mean units.Seconds `json:"mean"`
	workload.Quantiles
}
