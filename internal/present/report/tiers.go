package report

import (
	"slices"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/show"
)

// So many nodes have room for their names. Of more, only the first and the last of a tier are named.
const (
	mostNamedInTier = 8
	mostNamedInAll  = 48
)

// tiersOf returns the places of a fabric's nodes, tier by tier from the endpoints on.
func tiersOf(nodes []opsemu.Node) (tiers [][]int) {
	for i, node := range nodes {
		if i == 0 || node.Tier != nodes[i-1].Tier {
			tiers = append(tiers, nil)
		}
		tiers[len(tiers)-1] = append(tiers[len(tiers)-1], i)
	}
	return tiers
}

// placeInTiers draws a fabric in rows, with its endpoints at the bottom. One that goes one way runs from
// left to right instead, and so shows each host at both ends.
func placeInTiers(m *figure.Map, nodes []opsemu.Node, oneWay bool) {
	tiers := tiersOf(nodes)
	if oneWay {
		var receivers []int
		for _, host := range tiers[0] {
			receivers = append(receivers, len(m.Names))
			m.Names = append(m.Names, m.Names[host])
		}
		for i, f := range m.Fibres {
			if f.To < len(receivers) {
				m.Fibres[i].To = receivers[f.To]
			}
		}
		tiers = append(tiers, receivers)
	}
	const aspect = 1.25 // of the map
	m.Places = make([][2]float64, len(m.Names))
	for level, tier := range tiers {
		for i, node := range tier {
			along := (float64(i) + 0.5) / float64(len(tier))
			across := float64(level) / float64(len(tiers)-1)
			m.Places[node] = [2]float64{aspect * along, across}
			if oneWay {
				m.Places[node] = [2]float64{aspect * across, -along}
			}
			if (len(tier) > mostNamedInTier || len(nodes) > mostNamedInAll) && i > 0 && i < len(tier)-1 {
				m.Names[node] = ""
			}
		}
	}
}

// tierTable adds up the fibres from each tier to each other.
func tierTable(r *opsemu.Result) table {
	type stage struct {
		name         string
		fibres       int64
		opsemu.Fibre // their sums
		busiest      float64
	}
	tierOf := map[string]string{}
	for _, node := range r.Nodes {
		tierOf[node.Name] = node.Tier
	}
	var stages []stage
	for _, f := range r.Links {
		name := tierOf[f.From] + " to " + tierOf[f.To]
		i := slices.IndexFunc(stages, func(s stage) bool { return s.name == name })
		if i < 0 {
			i, stages = len(stages), append(stages, stage{name: name})
		}
		s := &stages[i]
		s.fibres++
		s.Offered += f.Offered
		s.Dropped += f.Dropped
		s.Utilization += f.Utilization
		s.busiest = max(s.busiest, float64(f.Utilization))
	}
	t := table{head("Tiers", "Fibres", "Offered", "Loss", "Mean use", "Most use")}
	for _, s := range stages {
		figures := cells(show.Count(s.fibres), show.Count(s.Offered), show.Ratio(fibreLoss(s.Fibre)),
			show.Ratio(float64(s.Utilization)/float64(s.fibres)), show.Ratio(s.busiest))
		t = append(t, append([]cell{{Text: s.name, Class: "name", Label: true}}, figures...))
	}
	return t
}
