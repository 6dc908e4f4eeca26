package traffic

import (
	"cmp"
	"slices"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

func init() {
	definitions[Incast] = definition{
		traits: part.Source{Scripted: true, Once: true, Flows: true, Converges: true},
		takes:  "size message period", needs: "message", offer: offerCollective,
	}
	definitions[AllToAll] = definition{
		traits: part.Source{Scripted: true, Once: true, Flows: true},
		takes:  "size message groups period", needs: "message", offer: offerCollective,
	}
}

// offerCollective is for incast and all-to-all, where every input starts its flows at once.
func offerCollective(c *Config, f wire.Fabric, o *demand.Offer) error {
	cut(o, f, c.Size, float64(c.Message), float64((c.Message-1)%c.Size+1))
	o.Burst, o.Period = float64(c.Message)/o.Sizes.Mean, c.Period
	describe := describeEveryPort
	if c.Groups != nil {
		describe = describeGroups
	}
	turns, err := describe(c, f, o)
	o.Flows = func(ch wire.Channel) wire.FlowSource {
		outputs, sent := dealt(turns(ch.Input), ch, f.Wavelengths), 0
		return func() wire.FlowStart {
			if len(outputs) == 0 || sent == len(outputs) && c.Period == 0 {
				return wire.FlowStart{At: wire.Never}
			}
			at, output := units.Time(sent/len(outputs))*c.Period, outputs[sent%len(outputs)]
			if c.Period == 0 {
				at = ch.From
			}
			sent++
			return wire.FlowStart{At: before(ch.Until, at), Size: c.Message, Output: output}
		}
	}
	return err
}

// turns returns the outputs of an input's flows in order. Like a pairwise exchange, it starts at the
// next rank up, so that the inputs do not all turn to the same output together.
type turns func(input int) []uint16

// roundOf returns the period, or else how long an input needs to send so many flows.
func (c *Config) roundOf(f wire.Fabric, flows int) units.Time {
	return cmp.Or(c.Period, wire.Picoseconds(float64(c.Message)*f.PerByte*float64((flows-1)/f.Wavelengths+1)))
}

// describeEveryPort gives the offer the pattern in which all inputs take part.
func describeEveryPort(c *Config, f wire.Fabric, o *demand.Offer) (turns, error) {
	targets := 1
	if c.Model == AllToAll {
		targets = f.Outputs
	}
	o.Memory, o.Pattern = c.roundOf(f, targets), make(demand.Pattern, f.Inputs)
	for i := range o.Pattern {
		flows := targets
		if 0 <= c.skip(i) && c.skip(i) < targets {
			flows--
		}
		sending := float64(c.Message) * f.PerByte * float64(flows)
		o.Pattern[i] = demand.Spread(sending/float64(f.Wavelengths)/float64(o.Memory), 0, targets, c.skip(i))
	}
	return func(input int) (outputs []uint16) {
		for output := range o.Pattern[input].Loads() {
			outputs = append(outputs, uint16(output))
		}
		first, _ := slices.BinarySearch(outputs, uint16(input+1))
		return slices.Concat(outputs[first:], outputs[:first])
	}, nil
}

// describeGroups gives the offer the pattern in which each group has an exchange of its own.
func describeGroups(c *Config, f wire.Fabric, o *demand.Offer) (turns, error) {
	groups, err := c.groups(f)
	outputs := make([][]uint16, f.Inputs)
	for _, ports := range groups {
		for rank, port := range ports {
			outputs[port] = slices.Concat(outputs[port], ports[rank+1:], ports[:rank])
			if c.skip(int(port)) != int(port) {
				outputs[port] = append(outputs[port], port)
			}
		}
	}
	sent, most := make([]map[uint16]float64, f.Inputs), 1
	for input := range outputs {
		sent[input], most = map[uint16]float64{}, max(most, len(outputs[input]))
		for _, output := range outputs[input] {
			sent[input][output] += float64(c.Message)
		}
	}
	o.Memory, o.Pattern = c.roundOf(f, most), patternOf(sent, f.PerByte/float64(f.Wavelengths))
	spreadOver(o.Pattern, o.Memory)
	return func(input int) []uint16 { return outputs[input] }, err
}

// dealt returns a channel's part of its input's flows, which go round the wavelengths.
func dealt(outputs []uint16, ch wire.Channel, wavelengths int) (mine []uint16) {
	for k, output := range outputs {
		if (ch.Input+k)%wavelengths == ch.Wavelength {
			mine = append(mine, output)
		}
	}
	return mine
}
