package opsemu_test

import (
	"cmp"
	"compress/gzip"
	"errors"
	"math"
	"strings"
	"testing"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

const playedInto = "switch: {inputs: 4, wavelengths: 2}\n"

func TestTextFilesAreReadRightlyOrWithAWarning(t *testing.T) {
	const flows = "src,dst,size,start_time\n1,0,150000,0\n2,1,150000,1\n3,2,150000,2\n"
	for name, c := range map[string]struct {
		traffic, text, warning string
		last                   units.Time // when the last packet is sent
	}{
		"with their unit":  {"model: flow-list, time_unit: s", flows, "", 2*units.Second + 99*120*units.Nanosecond},
		"HPCC":             {"model: flow-list", "2\n1 0 3 100 500 2.0\n2 0 3 100 800 2.0001\n1 2 3 100 9 3\n\nA note.\n", "HPCC", 2000100 * units.Microsecond},
		"flows as a trace": {"model: trace", "time_ns,size\n0,5000000\n900000,2000000\n", "flow-list", 900 * units.Microsecond},
		"an unused column": {"model: trace", "time_ns,size,input,output,deadline\n7,1500,0,2,9\n", "deadline", 7 * units.Nanosecond},
		"wavelengths":      {"model: trace", "time_ns,size,input,output,wavelength\n0,1500,0,2,0\n10,1500,1,2,1\n", "", 10 * units.Nanosecond},
		"gaps":             {"model: trace", "interarrival,size,src,dst\n0.001,1500,0,1\n0.003,64,0,1\n0.002,576,0,1\n", "", 6 * units.Millisecond},
		"Wireshark's dates": {
			"model: trace", `"Time","src","dst","Length"` + "\n" + `"2024-03-01 10:00:00.000100",0,1,66` + "\n" + `"2024-03-01 10:00:00.000250",1,0,1514`,
			"", 150 * units.Microsecond,
		},
		"slashes":        {"model: trace", "time,size,src,dst\n2024/03/01 10:00:00,66,0,1\n2024/03/01 10:00:00.5,66,0,1\n", "", 500 * units.Millisecond},
		"RFC 3339":       {"model: trace", "time,size,src,dst\n2024-03-01T10:00:00Z,66,0,1\n2024-03-01T11:00:01+01:00,66,0,1\n", "", units.Second},
		"a row of units": {"model: trace", "time,size,input,output\nus,B,-,-\n5,1500,0,1\n", "", 5 * units.Microsecond},
		"named nodes":    {"model: flow-list", "source,target,bytes,start_us\nOslo,Rome,100,1\nRome,Bern,100,2\n", "Oslo", 2 * units.Microsecond},
	} {
		t.Run(name, func(t *testing.T) {
			r, packets := designtest.Record(t, playedInto+"traffic: {"+c.traffic+"}", "traffic.file="+designtest.Write(t, "load.csv", c.text))
			if last := packets[len(packets)-1].Time; last != c.last || r.Packets.Dropped > 0 {
				t.Errorf("the last packet is sent at %v, want %v, and %d are lost", last, c.last, r.Packets.Dropped)
			}
			if c.warning != "" && !designtest.Warns(r, c.warning) || c.warning == "" && designtest.Warns(r, "load.csv:") {
				t.Errorf("the warnings are %q, want %q", r.Warnings, c.warning)
			}
		})
	}
}

func TestGzippedTextIsUnpacked(t *testing.T) {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte("time_ns,size,input,output\n8,1500,0,2\n"))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	r := runWithFiles(t, playedInto+"traffic: {model: trace, file: t.csv.gz}", map[string]string{"t.csv.gz": packed.String()})
	if r.Bytes.Delivered != 1500 {
		t.Errorf("%v bytes were delivered", r.Bytes.Delivered)
	}
}

func TestAStatedMeanChoosesTheInterpolation(t *testing.T) {
	for mean, want := range map[string]traffic.Interpolation{"10090": traffic.Step, "5095": traffic.Linear, "7777": ""} {
		sizes := designtest.Write(t, "cdf.txt", mean+"\n100 0.9\n100000 1\n")
		r, err := opsemu.Predict(t.Context(), designtest.Load(t, playedInto+"traffic: {model: flows, load: 0.5}", "traffic.file="+sizes))
		if err != nil || r.Design.Traffic.Interpolation != cmp.Or(want, traffic.Linear) || designtest.Warns(r, "7777") != (want == "") {
			t.Errorf("a mean of %s gives %+v, %v", mean, r, err)
		}
	}
}

func TestOverheadIsAddedToEachPacket(t *testing.T) {
	r := runWithFiles(t, playedInto+"traffic: {model: trace, file: t.txt, overhead: 24B}", map[string]string{"t.txt": "0.1 60 0 1\n0.2 60 0 1\n"})
	if r.Bytes.Offered != 2*84 {
		t.Errorf("%v bytes were offered", r.Bytes.Offered)
	}
}

const graphML = `<graphml><key id="n" for="node" attr.name="label"/><key id="y" for="node" attr.name="Latitude"/>
<key id="x" for="node" attr.name="Longitude"/><graph edgedefault="undirected">
<node id="0"><data key="n">=Equator</data><data key="y">0</data><data key="x">0</data></node>
<node id="1"><data key="n">Pole</data><data key="y">90</data><data key="x">0</data></node>
<edge source="0" target="1"/><edge source="1" target="0"/></graph></graphml>`

const overTopology = "network: {file: net.txt}\ntraffic: {load: 0.0001}\nrun: {packets: 100, warmup: 0}"

func TestTopologyFiles(t *testing.T) {
	r := runWithFiles(t, overTopology, map[string]string{"net.txt": graphML})
	if len(r.Links) != 2 || r.Links[0].From != "=Equator" {
		t.Fatalf("the fibres are %+v, and the warnings %q", r.Links, r.Warnings)
	}
	const quarter = 6371e3 * math.Pi / 2 * 4.897e-9
	designtest.Near(t, "a quarter of the globe", float64(r.Links[0].Length), quarter, 2e-5*quarter)
	for _, table := range []string{"from to length\na b 2km\nb c 1km\n", "Links\r\nFrom;To;Length (km)\r\n\r\na;b;2,0\r\nb;c;1,0\r\n"} {
		r = runWithFiles(t, overTopology, map[string]string{"net.txt": table})
		if len(r.Links) != 4 || math.Abs(float64(r.Links[0].Length/r.Links[3].Length)-2) > 1e-6 {
			t.Errorf("%q gives %+v", table, r.Links)
		}
	}
}

func TestBadTopologiesAreRefused(t *testing.T) {
	for text, phrase := range map[string]string{
		"a b 1km\nb c -1km\n": "line 2", "a b\n": "no length", "graph [\n node [ id 0 ]\n]\n": "GraphML",
		strings.Replace(graphML, `target="1"`, `target="7"`, 1): `"7"`,
	} {
		designtest.Refused(t, designtest.Write(t, "design.yaml", overTopology), []string{"network.file=" + designtest.Write(t, "net.txt", text)}, phrase)
	}
}

// FuzzNamedFiles gives one text to the readers of topologies, jobs and schedules.
func FuzzNamedFiles(f *testing.F) {
	f.Add(graphML)
	f.Add("from to length\na b 2km\n")
	f.Add("id,src,dst,bytes,start_ns,after\n1,0,1,1500,0,\n2,2,3,1500,0,1\n")
	f.Add("Nodes 4\nConnections 2\n0->1 id 1 start 0 size 9 send_done_trigger 1\n1->2 id 2 trigger 1 size 9\ntrigger id 1 oneshot\n")
	f.Add("2\n1 0 3 100 500 2.0\n2 0 3 100 800 2.0001\n")
	f.Add("3us 1 2 3 0\n2us 2 3 0 1\n2us 3 0 1 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		path := designtest.Write(t, "file.txt", text)
		for key, design := range map[string]string{
			"network.file":        overTopology,
			"traffic.file":        playedInto + "traffic: {model: flow-list}",
			"switch.circuit.file": "switch: {inputs: 4, circuit: {schedule: file}}\nframing: {slot: 1us}\ntraffic: {load: 0.1}",
		} {
			if _, err := designtest.Load(t, design, key+"="+path).Resolve(t.Context()); err != nil && !errors.Is(err, opsemu.ErrInput) {
				t.Errorf("%s: %v", key, err)
			}
		}
	})
}

// Half of the matrix is its diagonal. Spreading that would double the load.
func TestADiagonalStaysAtHome(t *testing.T) {
	const design = "network: {topology: line, nodes: 2}\nlink: {length: 1m}\nrun: {packets: 20k}\n"
	r := designtest.Run(t, design+"traffic: {destinations: matrix, matrix: [[0.2, 0.1], [0.2, 0.1]]}")
	designtest.Measured(t, r, opsemu.Rho, 0.15)
	if !designtest.Warns(r, "diagonal, 50%") {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}
