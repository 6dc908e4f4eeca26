package inspect

import (
	"context"
	"math"
	"strconv"

	"opsemu.example/opsemu/internal/input/workload"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// suggestedLoad goes into a traffic section that needs a load.
const suggestedLoad = 0.5

func (s *Summary) readFlowSizes(context.Context) error {
	sizes, err := workload.ReadFlowSizes(s.File)
	if err != nil {
		return err
	}
	s.MeanBytes, s.MeanBytesStep, s.MaxBytes = sizes.Mean(false), sizes.Mean(true), sizes.Max()
	for _, share := range []float64{0.1, 0.5, 0.9, 0.99} {
		s.SizeQuantiles = append(s.SizeQuantiles, SizePoint{units.Ratio(share), sizes.Quantile(share, false)})
	}
	s.Traffic = &traffic.Config{Model: traffic.Flows, File: s.absolute, Load: suggestedLoad}
	if sizes.InPackets() {
		s.Traffic.FileUnit = traffic.InPackets
	}
	if sizes.Steps() {
		s.Traffic.Interpolation = traffic.Step
	}
	s.Warnings = append(s.Warnings, sizes.Warnings(sizes.Steps(), sizes.InPackets()).Texts()...)
	return nil
}

func (s *Summary) readMatrix(context.Context) error {
	matrix, err := workload.ReadMatrix(s.File, workload.Options{})
	s.Warnings = append(s.Warnings, matrix.Warnings.Texts()...)
	if err != nil {
		return err
	}
	var used ports
	for _, e := range matrix.Entries {
		used.add(e.Input, e.Output, e.Weight)
	}
	s.setPorts(used, matrix.Names)
	s.Pairs, s.TotalWeight = len(matrix.Entries), used.senders.total
	// The suggested load is the busiest port's, since the mean could overload that port.
	busiest := max(s.TopTalkers[0].Share, s.TopReceivers[0].Share)
	load := suggestedLoad / (float64(busiest) * float64(max(s.Inputs, s.Outputs)))
	step := math.Pow10(1 - int(math.Floor(math.Log10(load))))
	s.Traffic = &traffic.Config{Destinations: traffic.Matrix, MatrixFile: s.absolute,
		Load: units.Ratio(math.Round(load*step) / step)}
	return nil
}

func (s *Summary) readDepartures(ctx context.Context) error {
	var tally workload.Tally
	var bytes int64
	drops := reasons{}
	err := workload.ReadDepartures(s.File, func(d workload.Departure) bool {
		tally.Add(d)
		if bytes += int64(d.Size); d.Lost {
			drops.add(d.Fate)
		}
		return interrupted(ctx, tally.Delivered+tally.Lost) == nil
	})
	if err != nil {
		return err
	}
	s.Packets, s.Delivered, s.Dropped, s.Loss = new(tally.Delivered+tally.Lost), new(tally.Delivered), new(tally.Lost), new(tally.Loss())
	s.Drops = map[string]int64{}
	for reason, count := range drops {
		s.Drops[reason] = *count
	}
	if tally.Delivered > 0 {
		s.Delay = new(Delay)
		s.Delay.Mean, s.Delay.Quantiles = tally.Delay()
	}
	if bytes > 0 {
		s.Bytes, s.Traffic = &bytes, &traffic.Config{Model: traffic.Trace, File: s.absolute}
	}
	return ctx.Err()
}

// reasons counts drops by their fate. Its counts are pointers so that counting allocates no key.
type reasons map[string]*int64

func (r reasons) add(fate []byte) {
	const most, longest = 16, 40
	count := r[string(fate)]
	if count == nil {
		name := string(fate)
		if name == "" || len(name) > longest || len(r) >= most || strconv.Quote(name) != `"`+name+`"` {
			name = "unspecified"
		}
		if count = r[name]; count == nil {
			count = new(int64)
			r[name] = count
		}
	}
	*count++
}
