package theory

import (
	"slices"

	"gonum.org/v1/gonum/mathext"

	"opsemu.example/opsemu/units"
)

// Under segmentation an output's W wavelengths always carry the W packets that end last. So with Poisson
// arrivals, if X packets would be under way on unlimited wavelengths, min(X, W) are being sent, and X is a
// Poisson count whatever the sizes.

// segmentationModel returns the exact model of a switch that segments, or nil.
func (s System) segmentationModel() *exactModel {
	differs := func(c Class) bool {
		first := s.Classes[0].Service
		alike := c.Service.Exponential == first.Exponential && slices.Equal(c.Service.Lengths, first.Lengths)
		return !alike || c.Reserve > 0 || c.Offset > 0
	}
	known := s.Service.memoryless() || s.Service.Exponential == 0
	if s.Disturbed || s.Arrivals != Poisson || s.Conversion == PartialConversion || !known || slices.ContainsFunc(s.Classes, differs) {
		return nil
	}
	return &exactModel{"Poisson overflow", func(g OutputGroup) plan {
		return formula(func() figures { return segmentedOutput(g.load(), s.servers(), s.Service) })
	}}
}

// segmentedOutput takes the load on each of its servers.
func segmentedOutput(rho float64, servers int, service Service) figures {
	erlangs := rho * float64(servers)
	byteLoss := overflow(servers, erlangs)
	// A packet is lost whole if as many as there are servers will outlast it. Over exponential sizes,
	// that chance happens to average to the loss of bytes.
	loss := byteLoss
	if !service.memoryless() {
		loss = 0
		for _, l := range service.Lengths {
			loss += l.Share * atLeast(servers, erlangs*service.excess(l.Time)/float64(service.mean()))
		}
	}
	carried := rho * (1 - byteLoss)
	return figures{
		loss: loss, contention: carried, throughput: carried,
		byteLoss: byteLoss, segmented: max(atLeast(servers, erlangs)-loss, 0),
	}
}

// overflow returns E[(X − servers)⁺]/E[X], for a Poisson count X of a given mean.
func overflow(servers int, mean float64) float64 {
	return max(atLeast(servers, mean)-ratio(float64(servers)*atLeast(servers+1, mean), mean), 0)
}

// atLeast returns the chance that a Poisson count of a given mean is n or more.
func atLeast(n int, mean float64) float64 { return mathext.GammaIncReg(float64(n), mean) }

// approximateSegmentation takes the arrivals for Poisson, and the load for even.
func (s System) approximateSegmentation() *Model {
	byteLoss := overflow(s.servers(), s.rho()*float64(s.servers()))
	return &Model{Name: "Poisson overflow", Params: s.params(), ByteLoss: &byteLoss, Wait: new(units.Seconds)}
}
