// Package framing describes how packets are put on a fibre: slots, guards, segmentation and
// packing, and the link whose timing errors use up the guard.
package framing

import (
	"cmp"
	"math"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// Config is the framing section of a design. A zero field is unset, and means its default.
type Config struct {
	Slot           units.Time  `json:"slot,omitzero" min:"1ps" max:"1h" doc:"Length of a slot, guards included. The switch is unslotted if it is unset."`
	Guard          units.Time  `json:"guard,omitzero" max:"1h" doc:"Dead time in each slot or, unslotted, after each packet."`
	Gaps           units.Count `json:"gaps,omitzero" default:"1" min:"1" max:"1000" doc:"Guards per slot."`
	Symbol         units.Time  `json:"symbol,omitzero" min:"1ps" doc:"If set, the slot must be whole symbols plus its guards."`
	SlotsPerFrame  units.Count `json:"slots_per_frame,omitzero" default:"1" min:"1" max:"1T" doc:"Changes no result: it enters the manifest's frame hash."`
	FramesPerEpoch units.Count `json:"frames_per_epoch,omitzero" default:"1" min:"1" max:"1T" doc:"Changes no result: it enters the manifest's frame hash."`
	Header         units.Size  `json:"header,omitzero" doc:"Bytes of each slot or burst that carry no packet."`
	Fill           Fill        `json:"fill,omitzero" default:"one" oneof:"one pack" doc:"Whether packets for one output share slots or, without slots, are assembled into bursts."`
	Timeout        *units.Time `json:"timeout,omitzero" max:"1d" doc:"Pack: the longest wait for a slot or a burst to fill. 8 slots if it is unset."`
	BurstSize      units.Size  `json:"burst_size,omitzero" min:"1B" max:"1GiB" doc:"Pack without slots: the most bytes in a burst. 1 GiB if it is unset."`
}

// Fill says whether packets share slots.
type Fill string

// The ways to fill slots.
const (
	One  Fill = "one"  // a packet takes whole slots of its own
	Pack Fill = "pack" // packets for one output share slots, or bursts
)

// Validate checks the section by itself.
func (c Config) Validate() error {
	if err := keys.Check(c, "framing"); err != nil {
		return err
	}
	if c.Slot == 0 {
		return c.validateBursts()
	}
	open := c.open()
	if open <= 0 {
		return fault.Key("framing.guard", "%v of guard leave nothing of the %v framing.slot", c.Slot-open, c.Slot).
			Advise("shorten the guard or lengthen the slot")
	}
	if c.Symbol > 0 && open%c.Symbol != 0 {
		return fault.Key("framing.symbol", "the %v between the guards are no whole number of %v symbols; "+
			"the next framing.slot that fits is %v",
			open, c.Symbol, c.Slot-open+wire.RoundUp(open, c.Symbol))
	}
	return nil
}

// largestBurst keeps a burst, with its header, within the 32 bits of a size.
const largestBurst = 1 << 30

func (c Config) validateBursts() error {
	switch {
	case c.Fill != Pack:
	case c.Timeout == nil:
		return fault.Key("framing.timeout",
			"without framing.slot, framing.fill pack assembles bursts, which needs this key").
			Advise("add it, such as timeout: 10us, or set framing.slot")
	case c.Header > largestBurst:
		return fault.Key("framing.header", "%v is past the limit for a burst", c.Header).Advise("write 1GiB or less")
	}
	return nil
}

// open returns the time in a slot that is not guard.
func (c Config) open() units.Time { return c.Slot - units.Time(max(c.Gaps, 1))*c.Guard }

// timing returns how long packets take on a channel of a given rate.
func (c Config) timing(rate units.Rate) (wire.Timing, error) {
	t := wire.Timing{PerByte: wire.PerByte(rate)}
	if c.Slot == 0 {
		t.Guard = c.Guard
		if c.Fill == Pack {
			t.Packed, t.Payload, t.Header = true, uint32(cmp.Or(c.BurstSize, largestBurst)), uint32(c.Header)
		}
		return t, nil
	}
	// The nudge keeps a slot of exactly 1500 B from rounding down to 1499.
	bytes := math.Floor(float64(c.open()) / t.PerByte * (1 + 1e-14))
	if bytes < 1 {
		return t, fault.Key("framing.slot", "between its guards it carries less than a byte at switch.rate").Advise("lengthen it")
	}
	if bytes <= float64(c.Header) {
		return t, fault.Key("framing.header", "%v fill the %.0f B that framing.slot carries; "+
			"shrink the header or lengthen the slot", c.Header, bytes)
	}
	t.Slot, t.Payload, t.Packed = c.Slot, uint32(min(bytes-float64(c.Header), math.MaxUint32)), c.Fill == Pack
	return t, nil
}

// framer returns the framer of one input channel.
func (c Config) framer(timing wire.Timing, state *wire.InputState) wire.Framer {
	l := line{timing: timing, state: state}
	if timing.Packed {
		return &packer{line: l, timeout: c.timeout(), open: map[uint16]*openSlot{}}
	}
	return &l
}

// timeout returns the longest that a packet waits for others to share its slot.
func (c Config) timeout() units.Time {
	if c.Timeout == nil {
		return 8 * c.Slot
	}
	return *c.Timeout
}

// Traits describes a valid section. It is for opsemu's own packages.
func (c Config) Traits() part.Framing {
	return part.Framing{Timing: c.timing, NewFramer: c.framer, Timeout: c.timeout()}
}

// Prune unsets the keys that have no effect under the section's others, and returns them. It is for opsemu's own packages.
func (c *Config) Prune() []keys.Idle { return keys.Prune(c, "framing", scopes) }

var scopes = []keys.Scope[Config]{
	{Keys: "gaps symbol slots_per_frame frames_per_epoch", Needs: "when framing.slot is set",
		Applies: func(c *Config) bool { return c.Slot > 0 }},
	{Keys: "header fill", Needs: "when framing.slot is set, or framing.fill is pack",
		Applies: func(c *Config) bool { return c.Slot > 0 || c.Fill == Pack }},
	{Keys: "burst_size", Needs: "when framing.fill is pack, without framing.slot",
		Applies: func(c *Config) bool { return c.Slot == 0 && c.Fill == Pack }},
	{Keys: "timeout", Needs: "when framing.fill is pack",
		Applies: func(c *Config) bool { return c.Fill == Pack }},
}
