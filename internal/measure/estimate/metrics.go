package estimate

import (
	"opsemu.example/opsemu/internal/emulate/stats"
	"opsemu.example/opsemu/internal/emulate/tally"
	"opsemu.example/opsemu/internal/measure/result"
	"opsemu.example/opsemu/units"
)

func (s *series) update() {
	s.batches = s.shares[0].Batches
	if len(s.shares) > 1 {
		s.batches = make([]tally.Batch, len(s.shares))
		for i, share := range s.shares {
			s.batches[i] = tally.Sum(share.Batches)
		}
	}
	s.sum = tally.Sum(s.batches)
	for q, metric := range s.Metrics {
		samples := s.samples(q)
		metric.Measured, metric.CI95, metric.Samples = nil, nil, nil
		for _, sample := range samples {
			metric.Samples = append(metric.Samples, result.Sample(sample))
		}
		if e := s.estimate(samples); e.Samples > 0 {
			if whole := s.sample(q, &s.sum); s.certain(q) && !isJobTime(q) {
				e.Value = whole.Sum / whole.Weight // without the rounding of its equal parts
			}
			e.Error = max(e.Error, s.leastError(q))
			metric.Measured = &e.Value
			if e.Samples > 1 && (e.Error == 0 && q != result.Loss && q != result.ByteLoss || !s.tailsForbid(q)) {
				metric.CI95 = s.interval(q, e)
			}
		}
		s.Metrics[q] = metric
	}
}

// leastError returns the error that the batches of time within a few replications show, or 0 if there are
// many. A few can agree by chance, and the true error is at least that of independent batches.
func (s *series) leastError(q result.Quantity) float64 {
	const few = 5
	// An outage, a job or a cycle makes the batches differ with no error.
	steady := !s.plan.HasEvents() && !s.plan.Setup.Once && s.plan.Setup.Cycle <= s.plan.Setup.Slot
	if len(s.shares) == 1 || len(s.shares) > few || !steady || s.certain(q) {
		return 0
	}
	var samples []stats.Sample
	for _, share := range s.shares {
		for i := range share.Batches {
			samples = append(samples, s.sample(q, &share.Batches[i]))
		}
	}
	return stats.Ratio(samples).Error
}

// estimate allows for the memory that steady traffic keeps from one batch of time to the next.
func (s *series) estimate(samples []stats.Sample) stats.Estimate {
	if len(s.shares) == 1 && !s.plan.Setup.Once {
		return stats.SerialRatio(samples)
	}
	return stats.Ratio(samples)
}

// samples returns a term for each batch.
func (s *series) samples(q result.Quantity) []stats.Sample {
	samples := make([]stats.Sample, len(s.batches))
	for i := range samples {
		switch {
		case isJobTime(q) && (!s.completed() || s.plan.Mixed() && i >= len(s.shares)): // One job is one sample.
		case isJobTime(q):
			if time, known := jobTime(q, &s.shares[i%len(s.shares)]); known {
				samples[i] = stats.Sample{Sum: float64(time.Seconds()), Weight: 1}
			}
		case s.certain(q):
			whole, n := s.sample(q, &s.sum), float64(len(samples))
			samples[i] = stats.Sample{Sum: whole.Sum / n, Weight: whole.Weight / n}
		default:
			samples[i] = s.sample(q, &s.batches[i])
		}
	}
	return samples
}

// certain reports whether a quantity has no sampling error, so that its batches give no interval. That
// holds for all of a fixed job, and for the load of a file that was rescaled to it.
func (s *series) certain(q result.Quantity) bool {
	p := s.plan
	return p.Setup.Once && (p.Scripted() || q == result.Rho && p.Traffic.Load > 0 && !p.Source.Flows && len(s.shares) == 1)
}

// completed reports whether the traffic was played to its end, and every flow arrived whole.
func (s *series) completed() bool {
	for _, share := range s.shares {
		if share.Took == 0 || share.Stall.Flows > 0 || share.Incomplete > 0 {
			return false
		}
	}
	return s.plan.Run.Duration == 0
}

// sample returns what one batch adds to a quantity.
func (s *series) sample(q result.Quantity, b *tally.Batch) stats.Sample {
	p, setup := s.plan, &s.plan.Setup
	share := func(part, whole int64) stats.Sample { return stats.Sample{Sum: float64(part), Weight: float64(whole)} }
	delay := func(sum units.Seconds) stats.Sample {
		return stats.Sample{Sum: float64(sum), Weight: float64(b.Delivered())}
	}
	use := func(time, span units.Seconds) stats.Sample {
		return stats.Sample{Sum: float64(time), Weight: float64(span) * float64(p.Receivers*setup.Wavelengths) * p.Capacity()}
	}
	fixed := func(each units.Time, sum stats.Sum) units.Seconds {
		sum.AddTimes(each, b.Direct)
		return sum.Seconds()
	}
	fibre, switching := fixed(setup.Direct.Fibre, b.Fibre), fixed(setup.Direct.Switching, b.Switching)
	processing := fixed(setup.Direct.Processing, b.Processing)
	total := b.Wait.Seconds() + b.Sending.Seconds() + fibre + switching + processing
	switch q {
	case result.Loss:
		return share(b.Dropped(), b.Ended())
	case result.ByteLoss:
		return share(b.DroppedBytes, b.DroppedBytes+b.Bytes)
	case result.PBlock:
		return share(b.Blocked(), b.Ended())
	case result.PCont:
		return share(b.Contended, b.Ended())
	case result.SlotLoss:
		return share(b.MovedLost, b.Moved)
	case result.GuardViolation:
		return share(b.Violations, b.Moved-b.MovedLost)
	case result.Converted:
		return share(b.Converted, b.Ended())
	case result.Electronic:
		return share(b.Electronic, b.Ended())
	case result.Segmented:
		return share(b.Segmented, b.Moved)
	case result.Sendings:
		return share(b.Ended(), b.Delivered())
	case result.Deflected:
		return share(b.Deflected, b.Ended())
	case result.Reordered:
		return share(b.Reordered, b.Delivered())
	case result.HopCount:
		return share(b.Nodes, b.Delivered())
	case result.FCT:
		return stats.Sample{Sum: float64(b.Flows.Time.Seconds()), Weight: float64(b.Flows.Completed)}
	case result.Slowdown:
		return stats.Sample{Sum: slowdown(b.Flows.Slowdown.Seconds()), Weight: float64(b.Flows.Completed)}
	case result.Rho:
		asked, span := b.Asked.Seconds(), b.Span.Seconds()
		if setup.Slot > 0 {
			asked = setup.Slot.Seconds() * units.Seconds(b.Moved)
		}
		if setup.Once && !p.Source.Flows { // its batches run on to the last departure, but nothing is offered in the drain
			span = setup.Span.Seconds() * units.Seconds(len(s.shares))
			if b != &s.sum {
				span /= units.Seconds(len(s.batches))
			}
		}
		return use(asked, span)
	case result.Throughput:
		return use(b.Busy.Seconds(), b.Span.Seconds())
	case result.Goodput:
		return use(b.Good.Seconds(), b.Span.Seconds())
	case result.LatProp:
		return delay(fibre)
	case result.LatSer:
		return delay(b.Sending.Seconds())
	case result.LatSw:
		return delay(switching)
	case result.LatQ:
		return delay(b.Wait.Seconds())
	case result.LatProc:
		return delay(processing)
	case result.LatAccess:
		return delay(b.Access.Seconds())
	case result.LatEndToEnd:
		return delay(b.Access.Seconds() + total)
	}
	return delay(total)
}

// slowdown reads one that the tally has counted as if it were a time.
func slowdown(counted units.Seconds) float64 {
	return float64(counted) * float64(units.Second) / tally.Unslowed
}

// interval returns Student's interval, widened where it rests on few events.
func (s *series) interval(q result.Quantity, e stats.Estimate) *[2]float64 {
	half := e.HalfWidth() * s.tailFactor()
	low, high := max(e.Value-half, 0), e.Value+half
	if events, clump, ok := s.events(q); ok && events < EnoughEpisodes && !s.plan.Scripted() {
		few, many := stats.PoissonBounds(events)
		all := s.sample(q, &s.sum)
		seen := all.Sum / float64(max(events, 1))
		// The first few episodes say little of how large one can be, so the guess counts as one more.
		size := max(seen, (all.Sum+clump)/float64(events+1))
		low, high = min(low, few*seen/all.Weight), max(high, many*size/all.Weight)
	}
	if result.IsShare(q) {
		high = max(min(high, 1), e.Value)
	} else if s.plan.Network == nil && (q == result.Throughput || q == result.Goodput) {
		high = max(min(high, float64(s.plan.Node.Receivers)), e.Value)
	}
	return &[2]float64{low, high}
}

// events returns how many independent events a share rests on, and a generous guess at the packets
// in one. It returns false if q counts no events, or if none can happen.
func (s *series) events(q result.Quantity) (events int64, clump float64, ok bool) {
	counted, clump := int64(s.sample(q, &s.sum).Sum), s.plan.Clump()
	switch q {
	case result.SlotLoss:
		return min(s.sum.Episodes, counted), clump / s.plan.Queues.Carrier.Packets, !s.plan.Lossless()
	case result.ByteLoss:
		meanSize := float64(s.sum.Bytes+s.sum.DroppedBytes) / float64(max(s.sum.Ended(), 1))
		cuts := int64(float64(s.sum.Segmented) / clump) // A packet that loses only its head begins no episode.
		return min(s.sum.Episodes+cuts, counted), clump * meanSize, !s.plan.Lossless()
	case result.Loss, result.PBlock:
		return min(s.sum.Episodes, counted), clump, !s.plan.Lossless()
	case result.PCont, result.Converted, result.Electronic, result.Deflected, result.Reordered, result.Segmented:
		// The clump is a guess. Batches that each saw some are as many independent events at the least.
		var seen int64
		for i := range s.batches {
			seen += min(int64(s.sample(q, &s.batches[i]).Sum), 1)
		}
		common := 4*seen > 3*int64(len(s.batches)) && counted >= 3*EnoughEpisodes
		return max(seen, min(counted, int64(float64(counted)/clump)+1)), clump, !common
	case result.GuardViolation:
		return counted, 1, s.plan.Setup.Jitter > 0
	}
	return 0, 0, false
}
