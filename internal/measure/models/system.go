package models

import (
	"cmp"
	"fmt"
	"slices"

	"opsemu.example/opsemu/fdl"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/measure/plan"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/theory"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// system describes one node as the models see it, or returns false if none of them applies.
func (p modeller) system() (theory.System, bool) {
	s, c, t := &p.Setup, &p.Switch, &p.Members[0].Section
	scale := p.Hold / p.Offer.Gap
	system := theory.System{
		Inputs: s.Inputs, Outputs: s.Outputs, Wavelengths: s.Wavelengths,
		Arrivals: p.arrivals(), Load: p.Load * scale, Slot: s.Slot, Service: p.service(&p.Stream),
		Disturbed: !granted(p.Design, exactKeys) || !p.Alike, Work: float64(p.Run.ModelWork),
	}
	if t.Model == traffic.AllReduce || p.Offer.Script != nil {
		return system, false // a job's packets follow from each other, and no queue's formula holds
	}
	system.Classes = p.classes()
	if system.Arrivals == theory.OnOff {
		system.Burst = float64(t.Burst)
	}
	if p.Node.Circuits {
		system.Rotor = &theory.Rotor{Slot: p.Framing.Slot, Guard: p.Framing.Guard}
		if k := c.Circuit; k.Routing == opswitch.Spray {
			system.Dimensions = max(int(k.Dimensions), 1)
			return system, p.Node.Rotates && (t.Destinations == traffic.Uniform || t.Destinations == traffic.Permutation)
		}
		even := t.Destinations == traffic.Uniform || t.Destinations == "" && !p.Source.Converges
		return system, c.Circuit.Schedule == opswitch.Rotor && p.Node.Rotates && p.Node.Timetabled && even
	}
	if system.Arrivals != theory.Other && (t.Destinations != traffic.Uniform || t.SkipSelf || !p.Alike || p.Node.Receivers > 1) {
		system.Groups = p.groups(scale)
	}
	system.Segments = p.Node.Segments
	system.Disturbed = system.Disturbed || system.Segments && s.Guard > 0
	system.Conversion, system.Converters = p.conversion(), p.converters()
	if lines := c.FDL; lines != nil && len(lines.Set().Delays()) > 1 {
		system.Delays, system.Loops = lines.Set().Delays(), int(lines.Loops)
		system.VoidFilling, system.Recirculating = lines.Scheduler == fdl.VoidFilling, lines.Placement == fdl.Recirculating
	}
	if c.Buffer != nil {
		p.describeBuffer(&system)
	}
	return overReceivers(system, p.Node.Receivers), true
}

// overReceivers returns a system whose outputs are an AWGR's receivers, which its Groups describe already.
// The inputs of one receiver form a switch of their own. If those are all alike and share nothing, one stands for all.
func overReceivers(system theory.System, receivers int) theory.System {
	shares := system.Recirculating || system.Buffer != nil && system.Buffer.Shared
	uneven := func(g theory.OutputGroup) bool { return g.Outputs%receivers != 0 }
	if shares || system.Inputs%receivers != 0 || slices.ContainsFunc(system.Groups, uneven) {
		system.Outputs *= receivers
		return system
	}
	system.Inputs /= receivers
	for i := range system.Groups {
		system.Groups[i].Outputs /= receivers
	}
	return system
}

func (p modeller) classes() (classes []theory.Class) {
	for i, k := range p.Traffic.Classes {
		m := p.MemberOf(i)
		if m.Shared || m.Rate == 0 {
			return nil
		}
		classes = append(classes, theory.Class{
			Share: max(m.Rate*m.Hold/(p.Rate*p.Hold), 1e-12), Service: p.service(&m.Stream),
			Priority: int(k.Priority), Reserve: int(k.Reserve), Preempt: k.Preempt, Offset: k.Offset,
		})
	}
	return classes
}

func (p modeller) converters() (k theory.Converters) {
	c := &p.Switch.Conversion
	if p.conversion() == theory.NoConversion || *c.Converters != units.Unlimited && c.SharedBy == opswitch.ByNode {
		return k
	}
	switch c.Choice {
	case opswitch.OwnIfFree, opswitch.OwnFirst:
		k.Choice = theory.OwnFirst
	case opswitch.Matching:
		k.Choice = theory.Matching
	}
	if *c.Converters != units.Unlimited {
		k.PerOutput = *c.Converters
	}
	if c.Range != nil && int(*c.Range) < p.Setup.Wavelengths-1 {
		k.Range = int(*c.Range)
	}
	return k
}

var processes = map[part.Process]theory.Arrivals{
	part.Unknown: theory.Other, part.Poisson: theory.Poisson, part.Bernoulli: theory.Bernoulli, part.OnOff: theory.OnOff,
}

func (p modeller) arrivals() theory.Arrivals {
	if p.Offer.Framed || p.Source.FillsSlots && p.Setup.Slot == 0 {
		return theory.Other
	}
	return processes[p.Source.Process]
}

func (p modeller) service(stream *plan.Stream) (service theory.Service) {
	s := &p.Setup
	for _, share := range stream.Offer.Sizes.Mix {
		service.Lengths = append(service.Lengths, theory.Length{Time: s.Hold(share.Size), Share: share.Share})
	}
	if service.Lengths == nil {
		service.Exponential = units.Seconds(stream.Offer.Sizes.Mean * s.PerByte / float64(units.Second))
		if s.Guard > 0 {
			service.Lengths = []theory.Length{{Time: s.Guard, Share: 1}}
		}
	}
	return service
}

func (p modeller) conversion() theory.Conversion {
	c, w := &p.Switch.Conversion, p.Setup.Wavelengths
	switch {
	case c.Mode == opswitch.NoConversion || w == 1 || *c.Converters == 0 || c.Range != nil && *c.Range == 0:
		return theory.NoConversion
	case *c.Converters == units.Unlimited && (c.Range == nil || int(*c.Range) >= w-1):
		return theory.FullConversion
	}
	return theory.PartialConversion
}

func (p modeller) describeBuffer(system *theory.System) {
	s, b := &p.Setup, p.Switch.Buffer
	policies := map[opswitch.Overflow]theory.Policy{opswitch.DropOldest: theory.DropOldest, opswitch.Block: theory.Block}
	system.Buffer = &theory.Buffer{
		Packets: s.Node.Limits.Packets, Policy: policies[b.Overflow],
		AtInput: b.Placement == opswitch.AtInput, Shared: b.Placement == opswitch.Shared, RetryAfter: b.RetryAfter, StopAndWait: b.StopAndWait,
	}
	if b.Bytes > 0 {
		size := p.Offer.Sizes.Mean
		if s.Slot > 0 {
			size = min(size, float64(s.Payload))
		}
		places := min(system.Buffer.Packets, units.Limit(min(float64(b.Bytes)/size, 1e15)))
		system.Buffer.Packets = max(places, units.Limit(s.Wavelengths))
		system.Disturbed = system.Disturbed || !p.Offer.Sizes.Fixed() || places < system.Buffer.Packets
	}
}

// groups gathers the outputs, or their receivers, that are fed alike, so that each kind is solved once.
func (p modeller) groups(scale float64) (groups []theory.OutputGroup) {
	feeds := make([][]theory.Feed, p.Setup.Outputs*p.Node.Receivers)
	for input := range p.Offer.Pattern {
		for output, load := range p.Offer.Pattern[input].Loads() {
			receiver := p.Node.Receiver(input, output)
			feeds[receiver] = addFeed(feeds[receiver], theory.Feed{Inputs: 1, Load: load * scale})
		}
	}
	index := map[string]int{}
	for _, unsorted := range feeds {
		slices.SortFunc(unsorted, func(a, b theory.Feed) int { return cmp.Compare(a.Load, b.Load) })
		var sorted []theory.Feed
		for _, feed := range unsorted {
			sorted = addFeed(sorted, feed)
		}
		key := fmt.Sprint(sorted)
		if _, seen := index[key]; !seen {
			index[key] = len(groups)
			groups = append(groups, theory.OutputGroup{Feeds: sorted})
		}
		groups[index[key]].Outputs++
	}
	return groups
}

func addFeed(feeds []theory.Feed, feed theory.Feed) []theory.Feed {
	if last := len(feeds) - 1; last >= 0 && feeds[last].Load == feed.Load {
		feeds[last].Inputs += feed.Inputs
		return feeds
	}
	return append(feeds, feed)
}
