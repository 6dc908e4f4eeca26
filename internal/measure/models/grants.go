package models

import (
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/measure/spec"
)

// The models and splitting each account for some keys. A design that sets any other gets nothing from
// them, so a new feature is never given the answer of a system that lacks it. To grant a key, describe
// it in system.go or rare.go, and then list it here.

// basics are the keys that all of them account for, or that change no figure of theirs.
const basics = `seed run contracts
	switch.inputs switch.outputs switch.wavelengths switch.rate switch.switching_time switch.processing_time switch.awgr
	framing.slot framing.guard framing.gaps framing.symbol framing.slots_per_frame framing.frames_per_epoch framing.header
	link.length link.jitter link.cd link.pmd
	traffic.load traffic.size traffic.size_distribution traffic.burst traffic.skip_self
	switch.fdl.delays switch.fdl.lines switch.fdl.step switch.fdl.scheduler=void-filling
	switch.buffer.packets switch.buffer.bytes switch.conversion.shared_by
	traffic.classes.name traffic.classes.share traffic.classes.priority traffic.classes.reserve `

// described are the keys that a theory.System tells of. A traffic model grants itself, by its Process.
const described = basics + `
	switch.conversion.mode switch.conversion.range switch.conversion.converters switch.conversion.choice
	traffic.classes.load traffic.classes.size traffic.classes.size_distribution traffic.classes.holding
	traffic.classes.model traffic.classes.preempt traffic.classes.offset
	switch.fdl.placement=recirculating switch.fdl.loops switch.segmentation
	switch.buffer.overflow=drop-oldest,block switch.buffer.placement=input,shared switch.buffer.retry_after
	switch.buffer.stop_and_wait
	switch.circuit.schedule=demand,file,shale,opera switch.circuit.file switch.circuit.control_delay
	switch.circuit.dimensions switch.circuit.routing=two-hop,shortest,spray,earliest switch.circuit.max_hops
	framing.fill framing.timeout
	traffic.model traffic.destinations traffic.hot_share traffic.matrix traffic.matrix_file traffic.burst_shape
	traffic.holding traffic.message traffic.period traffic.shaper
	traffic.file traffic.file_unit traffic.interpolation traffic.ports_by traffic.hosts traffic.speedup traffic.max_gap
	traffic.start traffic.end traffic.mtu traffic.time_unit traffic.overhead traffic.decapsulate traffic.resident=false `

var (
	exactKeys = keys.NewGrant(described)
	// With these the approximations and the fixed delays still hold.
	approxKeys = keys.NewGrant(described + "switch.outages link.hops traffic.classes traffic.resident " +
		"traffic.hosts_per_port traffic.host_rate")
	networkKeys = keys.NewGrant(`seed run contracts framing link traffic
		switch.wavelengths switch.rate switch.switching_time switch.processing_time switch.buffer.packets
		switch.conversion.mode=full switch.conversion.choice switch.awgr
		network.topology network.nodes network.links.from network.links.to network.links.length network.file network.length_unit network.directed network.endpoints network.metric
		network.leaves network.spines network.hosts network.radix network.offset_per_hop
		network.routing=shortest,spray`)
	rareKeys = keys.NewGrant(basics + `traffic.model switch.buffer.placement=shared
		switch.conversion.mode switch.conversion.range switch.conversion.converters switch.conversion.choice`)
)

func granted(d spec.Design, grant keys.Grant) bool {
	_, withheld := keys.Withheld(d, grant)
	return !withheld
}
