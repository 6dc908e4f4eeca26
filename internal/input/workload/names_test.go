package workload

import (
	"slices"
	"strings"
	"testing"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/topo"
	"opsemu.example/opsemu/units"
)

// onChain returns the options for a network of three nodes in a line.
func onChain(names string) Options {
	var nodes []topo.Node
	for name := range strings.FieldsSeq(names) {
		nodes = append(nodes, topo.Node{Name: name})
	}
	fibres := []topo.Fibre{{From: 0, To: 1, Delay: 1}, {From: 1, To: 0, Delay: 1}, {From: 1, To: 2, Delay: 1}, {From: 2, To: 1, Delay: 1}}
	return Options{Inputs: 3, Outputs: 3, Graph: topo.New(nodes, fibres, []int{0, 1, 2}, topo.Rule{})}
}

func TestAMatrixOnANetworkGoesByNames(t *testing.T) {
	want := []demand.Entry{{Input: 2, Output: 1, Weight: 0.5}}
	for _, c := range []struct{ nodes, text string }{
		{"a b c", ",c,b,a\nc,0,0.5,0\nb,0,0,0\na,0,0,0\n"},
		{"a b c", "from/to,b,a,c\nc,0.5,0,0\nb,0,0,0\na,0,0,0\n"},
		{"a b c", "c,b,a\n0,0.5,0\n0,0,0\n0,0,0\n"},
		{"a b c", "# c b a\n0 0.5 0\n0 0 0\n0 0 0\n"},
		{"a b c", "c 0 0.5 0\nb 0 0 0\na 0 0 0\n"},
		{"a b c", ",b,c\nc,0.5,0\nb,0,0\n"},
		{"a b c", "0 0 0\n0 0 0\n0 0.5 0\n"},
		{"a b c", "c b 0.5\n"},
		{"a b c", "2 1 0.5\n"},
		{"1 2 3", "3 2 0.5\n"},
		{"1 2 3", "src;dst;weight\n3,0;2,0;0,5\n"},
		{"1 2 3", ",3,2,1\n3,0,0.5,0\n2,0,0,0\n1,0,0,0\n"},
		{"10 20 30", ",20,30\n30,0.5,0\n10,0,0\n"},
		{"10 20 30", "30 20 10\n0 0.5 0\n0 0 0\n0 0 0\n"},
		{"1 2 core", "core 2 0.5\n1 2 0\n"},
	} {
		if got, err := ReadMatrix(save(t, c.text), onChain(c.nodes)); err != nil || !slices.Equal(got.Entries, want) {
			t.Errorf("%q on %s: got %v, %v", c.text, c.nodes, got.Entries, err)
		}
	}
	for text, want := range map[string]string{
		",x,y,z\nx,0,0.1,0\ny,0,0,0\nz,0,0,0\n": `line 2: the row "x" is no endpoint`,
		",a,a,c\na,0,0.1,0\nb,0,0,0\nc,0,0,0\n": `line 1: the column "a" is given twice`,
		"a b 1\nb d 1\n":                        `line 2: the output "d" is no endpoint`,
	} {
		_, err := ReadMatrix(save(t, text), onChain("a b c"))
		wantRefusal(t, err, want)
	}
}

func TestFlowsOnANetworkGoByNames(t *testing.T) {
	for _, c := range []struct{ nodes, text, refusal string }{
		{"1 2 3", "1 2 1500 0\n", ""},
		{"a b c", "a b 1500 0\n", ""},
		{"a b c", "0 1 1500 0\n", ""},
		{"10.0.0.1 10.0.0.2 c", "src,dst,bytes,start\n10.0.0.1,10.0.0.2,1500,0\n", ""},
		{"1 2 3", "id,input,output,bytes,start,finish,class,slowdown\n0,0,1,1500,0,1,,1\n", ""}, // a run writes ports
		{"1 2 3", "0 2 1500 0\n", `line 1: the input "0" is no endpoint`},
		{"1 2 core", "1 0 1500 0\n", "write names throughout"},
	} {
		flows, _, err := play(save(t, c.text), onChain(c.nodes), flowList)
		if c.refusal != "" {
			wantRefusal(t, err, c.refusal)
		} else if err != nil || flows[0].Input != 0 || flows[0].Output != 1 {
			t.Errorf("%q on %s: got %v, %v", c.text, c.nodes, flows, err)
		}
	}
}

func TestADoubtfulUnitIsAskedFor(t *testing.T) {
	for text, want := range map[string]string{
		"1 0 150000 0\n2 0 150000 0.002\n":                      "line 2: the start has decimals",
		"src,dst,size,start_time\n1,0,150000,0\n2,0,150000,2\n": "line 2: the starts have no unit",
		"src,dst,packets,bytes,ts\n1,0,1,60,1\n2,0,1,60,300\n":  "the times are whole numbers",
		"1\n0 1 3 1000 2 10\n":                                  "line 2: the row reads both as HPCC's",
	} {
		_, _, err := play(save(t, text), fourPorts, flowList)
		wantRefusal(t, err, want)
	}
}

func TestFlowRecordsGoByTheirAddresses(t *testing.T) {
	const header, row = "ts,te,sa,da,sp,dp,ipkt,ibyt,in,out\n", "2025-01-01 10:00:00,2025-01-01 10:00:01,10.0.0.1,10.0.0.2,4000,443,100,150000,7,9\n"
	for _, header := range []string{header, "firstSeen,lastSeen,srcAddr,dstAddr,srcPort,dstPort,packets,bytes,input,output\n"} {
		if flows, s, err := play(save(t, header+row), fourPorts, flowList); err != nil || flows[0].Size != 150000 || !s.Hashed() {
			t.Errorf("%q: got %v, %v", header, flows, err)
		}
	}
}

func TestConnectionMatrices(t *testing.T) {
	read := func(flow, unit string) (*demand.Graph, error) {
		o := fourPorts
		o.TimeUnit = unit
		g, _, err := ReadJob(t.Context(), save(t, "Nodes 3\nConnections 1\n1->0 id 1 "+flow), o)
		graph, _ := g.(*demand.Graph)
		return graph, err
	}
	for _, c := range []struct {
		start, unit string
		want        units.Time
	}{{"40.5", "us", 40500 * units.Nanosecond}, {"40", "ps", 40}, {"120000", "", 120 * units.Nanosecond}, {"0", "", 0}} {
		if g, err := read("size 9 start "+c.start, c.unit); err != nil || g.Flows[0].At != c.want {
			t.Errorf("%+v: got %v, %v", c, g, err)
		}
	}
	for flow, want := range map[string]string{
		"start 40 size 9": "traffic.time_unit", "start 0 size 0": "endless", "start 0 size 9 msg 1": "marks a message",
	} {
		_, err := read(flow, "")
		wantRefusal(t, err, want)
	}
}

func TestTwoQuotesInACellAreOne(t *testing.T) {
	ids, err := FlowIDs(save(t, "id,src,dst,bytes,start_ns\n\"a\"\"b\",0,1,1500,0\n"), fourPorts)
	if err != nil || ids[0] != `a"b` {
		t.Errorf("got %q, %v", ids, err)
	}
}
