package network_test

import (
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
)

const anyShape = "link: {length: 1m}\nswitch: {buffer: {packets: unlimited}}\ntraffic: {load: 0.01}\nrun: {packets: 2k, replications: 1}\n"

// The mean hops are over all pairs. In a fat tree a host has 1 other in its rack, 2 in its pod and 12 beyond.
func TestShapesHaveTheirNodesFibresAndHops(t *testing.T) {
	for shape, want := range map[string]struct {
		nodes, endpoints, fibres int
		hops                     float64
	}{
		"topology: leaf-spine, leaves: 5, spines: 3":           {8, 5, 30, 2},
		"topology: leaf-spine, leaves: 3, spines: 2, hosts: 2": {11, 6, 24, (2 + 4*4) / 5.0},
		"topology: fat-tree, radix: 4":                         {36, 16, 96, (2 + 2*4 + 12*6) / 15.0},
		"topology: clos, leaves: 3, spines: 4, hosts: 2":       {16, 6, 36, 4},
		"topology: benes, hosts: 2":                            {3, 2, 4, 2},
		"topology: benes, hosts: 16":                           {72, 16, 128, 8},
	} {
		r := designtest.Run(t, anyShape+"network: {"+shape+"}")
		if len(r.Nodes) != want.nodes || r.Endpoints() != want.endpoints || len(r.Links) != want.fibres {
			t.Errorf("%s has %d nodes, %d endpoints and %d fibres, want %+v", shape, len(r.Nodes), r.Endpoints(), len(r.Links), want)
		}
		designtest.Near(t, shape, *r.Metrics[opsemu.HopCount].Approx, want.hops, 0)
	}
}

func TestAShapeThatCannotBeBuiltIsRefusedWithTheNearestThatCan(t *testing.T) {
	for shape, phrases := range map[string][]string{
		"topology: fat-tree, radix: 5":                            {"network.radix", "is 4"},
		"topology: fat-tree, radix: 48":                           {"network.radix", "4,096 endpoints", "is 24"},
		"topology: benes, hosts: 13":                              {"network.hosts", "is 16"},
		"topology: benes, hosts: 1024":                            {"network.hosts", "is 512"},
		"topology: torus, nodes: 24":                              {"network.nodes", "is 25"},
		"topology: ring, nodes: 5000":                             {"network.nodes", "is 4096"},
		"topology: leaf-spine, leaves: 1, spines: 2":              {"network.leaves", "is 2"},
		"topology: leaf-spine, leaves: 128, spines: 8, hosts: 40": {"network.hosts", "is 32"},
		"topology: clos, leaves: 4, spines: 4":                    {"network.hosts", "add it"},
		"topology: fat-tree, radix: 4, nodes: 16":                 {"network.nodes", "no effect"},
	} {
		designtest.Refused(t, designtest.Write(t, "design.yaml", anyShape+"network: {"+shape+"}"), nil, phrases...)
	}
}
