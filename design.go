package opsemu

import (
	"context"
	"strings"

	"opsemu.example/opsemu/framing"
	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/replay"
	"opsemu.example/opsemu/internal/measure/experiment"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/internal/measure/sizing"
	"opsemu.example/opsemu/internal/measure/spec"
	"opsemu.example/opsemu/network"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
)

// A Design is a switch, its traffic, and how to measure them. It mirrors the design file key for
// key. A zero field is unset and means its default, except that Seed is taken as it is.
type Design struct {
	Extends    string            `json:"extends,omitzero" file:"true" doc:"A design file whose keys this one changes. null removes a key."`
	Name       string            `json:"name,omitzero" doc:"A title for tables and reports."`
	Seed       uint64            `json:"seed" doc:"Chooses the random numbers. 1 if it is unset. Above 2^53 it is text in JSON."`
	Switch     opswitch.Config   `json:"switch" doc:"The switch. With no fdl, buffer or circuit section it is bufferless."`
	Network    *network.Config   `json:"network,omitzero" doc:"Joins several such switches by fibres."`
	Framing    framing.Config    `json:"framing,omitzero" doc:"Slots and guards."`
	Link       framing.Link      `json:"link,omitzero" doc:"The fibre that leaves each node."`
	Traffic    traffic.Config    `json:"traffic" doc:"What is offered to the inputs."`
	Run        RunConfig         `json:"run,omitzero" doc:"How much to measure."`
	Contracts  *Limits           `json:"contracts,omitzero" doc:"Limits that the result is held to. With this section they set the exit status."`
	Derived    map[string]string `json:"derived,omitzero" doc:"Further figures, such as a cost: arithmetic on keys and figures."`
	Conditions string            `json:"conditions,omitzero" doc:"Free text, such as temperature and band, copied into the manifest."`
	Sweep      []Axis            `json:"sweep,omitzero" doc:"The grid that the sweep command runs."`

	file     string          // that it was loaded from, for messages
	bases    []string        // the files that it extends, the nearest first
	notes    fault.Warnings  // on keys that were dropped
	surveys  *replay.Surveys // shared by the designs of one Template; may be nil
	template *Template       // that it was made from; may be nil
	firstTry *firstTry       // may be nil
}

// An Axis is one key of a sweep, with its values or a range of them. They are text, as in a file.
type Axis struct {
	Key    string   `json:"key" required:"true" doc:"The key's full path, such as traffic.load."`
	Values []string `json:"values,omitzero" doc:"Its values."`
	From   string   `json:"from,omitzero" doc:"The first value of a range."`
	To     string   `json:"to,omitzero" doc:"The last value of a range, which is included."`
	Step   string   `json:"step,omitzero" doc:"The step of a range."`
	Tie    bool     `json:"tie,omitzero" doc:"Vary this key in step with the one before it. They need equally many values."`
}

// Resolve returns the design with every default and every choice written in, and without the keys
// that do not apply. It reads the design's files, and refuses whatever Run would refuse beforehand.
//
// Running it gives the same figures as running d. Its warm-up and length are a first try, which Run
// lengthens if the figures drift. Saved to a file they are fixed, so save a Result's Design instead.
func (d Design) Resolve(ctx context.Context) (Design, error) {
	p, err := d.prepare(ctx)
	if err != nil {
		return d, d.blame(err)
	}
	asked := d.Run
	d = d.resolvedBy(p)
	d.firstTry = &firstTry{asked, d.Run}
	return d, nil
}

// Constants returns the derived figures that rest on keys alone, and so need no run.
func (d Design) Constants(ctx context.Context) (map[string]float64, error) {
	p, err := d.prepare(ctx)
	if err != nil {
		return nil, d.blame(err)
	}
	return gauge.Constants(&p.Design)
}

// A firstTry is the run section before and after Resolve.
type firstTry struct{ asked, resolved RunConfig }

// blame names the design's file in an error.
func (d Design) blame(err error) error {
	if err == nil || d.file == "" {
		return err
	}
	return &fault.FileError{File: strings.Join(append([]string{d.file}, d.bases...), ", which extends "), Err: err}
}

func (d Design) sections() spec.Design {
	return spec.Design{
		Seed: d.Seed, Switch: d.Switch, Framing: d.Framing, Link: d.Link, Traffic: d.Traffic,
		Network: d.Network, Run: d.Run, Contracts: d.Contracts, Derived: d.Derived,
	}
}

// complete checks all that needs no file, and returns the sections with the defaults that apply.
func (d Design) complete() (spec.Design, error) {
	if d.Extends != "" {
		return spec.Design{}, fault.Key("extends", "only a design file can extend another").
			Advise("write the key in the file")
	}
	if err := keys.Check(d, ""); err != nil {
		return spec.Design{}, err
	}
	return experiment.Complete(d.sections())
}

// prepare makes every choice.
func (d Design) prepare(ctx context.Context) (*sizing.Sized, error) {
	if d.firstTry != nil && d.Run == d.firstTry.resolved {
		d.Run = d.firstTry.asked
	}
	sections, err := d.complete()
	if err != nil {
		return nil, err
	}
	return experiment.Prepare(ctx, sections, d.surveys)
}

// resolvedBy returns the design with the choices of its plan.
func (d Design) resolvedBy(p *sizing.Sized) Design {
	d.Switch = p.Switch
	d.Network = p.Network
	d.Framing = p.Framing
	d.Link = p.Link
	d.Traffic = p.Traffic
	d.Run = p.Run
	d.firstTry = nil
	d.Contracts = p.Contracts
	if d.Sweep != nil {
		d.Sweep = nil
		d.notes.Add(fault.KeyDropped, "sweep", "The sweep section is ignored here.").Advise("The sweep command runs it.")
	}
	return d
}

// Notes says which keys of the file were dropped, and why. A result's warnings begin with them.
func (d Design) Notes() []string { return d.notes.Texts() }

// Files returns the paths of the files that the design reads.
func (d Design) Files() (files []string) {
	for _, path := range keys.Files(&d) {
		files = append(files, *path)
	}
	return files
}
