// Package fdl describes fibre delay lines, and schedules packets through them.
package fdl

import (
	"cmp"
	"maps"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/sched"
	"opsemu.example/opsemu/units"
)

const maxDelays = 4096

// Config is the switch.fdl section of a design. It gives Delays, or Lines and perhaps Step.
type Config struct {
	Delays    []units.Delay `json:"delays,omitzero" max:"1h" doc:"The delays, as times or fibre lengths. 0 is always among them."`
	Lines     *units.Count  `json:"lines,omitzero" max:"4096" doc:"That many delays, in steps of step. 0 is bufferless."`
	Step      units.Delay   `json:"step,omitzero" min:"1ps" max:"1h" doc:"One slot if it is unset or, unslotted, the mean time of a packet or an assembled burst."`
	Scheduler Scheduler     `json:"scheduler,omitzero" default:"horizon" oneof:"horizon void-filling" open:"true" doc:"How a packet's delay is chosen, or the name of a program's own scheduler."`
	Placement Placement     `json:"placement,omitzero" default:"output" oneof:"output recirculating" doc:"Where the lines are."`
	Loops     units.Count   `json:"loops,omitzero" default:"1" min:"1" max:"10000" doc:"Recirculating: the most trips that a packet may make."`
}

// A Scheduler is a rule for choosing a packet's delay.
type Scheduler string

// The schedulers.
const (
	Horizon     Scheduler = "horizon"      // behind the channel's last booking
	VoidFilling Scheduler = "void-filling" // between bookings too
)

// Placement says where the lines are.
type Placement string

// The placements.
const (
	AtOutput      Placement = "output"
	Recirculating Placement = "recirculating" // shared by the node; a packet contends again after each trip
)

// Validate checks the section by itself.
func (c Config) Validate() error {
	switch {
	case c.Delays == nil && c.Lines == nil:
		return fault.Key("switch.fdl.lines", "delay lines need this key or switch.fdl.delays; add one, such as lines: 4")
	case len(c.Delays) > maxDelays+1:
		return fault.Key("switch.fdl.delays", "%d delays are past the limit; list %d or fewer", len(c.Delays), maxDelays)
	case c.Placement == Recirculating && cmp.Or(c.Scheduler, Horizon) != Horizon:
		return fault.Key("switch.fdl.scheduler",
			"%s books an output ahead, which recirculating switch.fdl.placement cannot; change one", c.Scheduler)
	}
	known := keys.CheckOpen[Config]("switch.fdl", "scheduler", string(c.Scheduler), maps.Keys(sched.Schedulers()))
	if err := cmp.Or(known, keys.Check(c, "switch.fdl")); err != nil {
		return err
	}
	if c.Lines != nil && float64(*c.Lines)*float64(c.Step) > float64(86400*units.Second) {
		return fault.Key("switch.fdl.step", "the longest delay is past the limit of a day; shorten the step")
	}
	if lines := len(c.Set().delays) - 1; lines > maxDelays {
		return fault.Key("switch.fdl.delays", "%d delays are past the limit; list %d or fewer", lines, maxDelays)
	}
	return nil
}
