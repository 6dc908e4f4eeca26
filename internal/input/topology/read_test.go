package topology

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/network"
)

// build returns a file's fibres, as "a>b:100" in kilometres, and then its warnings.
func build(path, text string, unit network.LengthUnit) (string, error) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return "", err
	}
	d, err := Read(path, unit)
	if err != nil {
		return "", err
	}
	fibres, err := d.fibres(false, 0)
	var words []string
	for _, f := range fibres {
		words = append(words, fmt.Sprintf("%s>%s:%g", d.Nodes[f.From].Name, d.Nodes[f.To].Name, float64(f.Delay)/perMetre/1000))
	}
	return strings.Join(words, " ") + " | " + strings.Join(d.Warnings.Texts(), " "), err
}

func graphMLOf(keys, graph, edges string) string {
	return `<graphml>` + keys + `<graph ` + graph + `<node id="a"/><node id="b"/><node id="c"/>` + "\n" + edges + `</graph></graphml>`
}

const (
	chain     = "a>b:100 b>a:100 b>c:300 c>b:300 |"
	numbered  = "0>1:100 1>0:100 1>2:300 2>1:300 |"
	lengthKey = `<key id="d" for="edge" attr.name="length"><default>100</default></key>`
	twoEdges  = `<edge source="a" target="b"/><edge source="b" target="c"><data key="d">300</data></edge>`
)

var layouts = func() []struct{ text, fibres, warning string } {
	accented := `<?xml version="1.0" encoding="%s"?>` + strings.ReplaceAll(graphMLOf(lengthKey, ">", twoEdges), `"a"`, `"%[2]s"`)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(fmt.Sprintf(accented, "utf-16", "é"))
	return []struct{ text, fibres, warning string }{
		{"a b 100\nb c 300\n", chain, "read as kilometres"},
		{"Node A;Node Z;Distance (m);Fiber type\r\na;b;100000;SSMF\r\nb;c;3e5;SSMF\r\nTotal;;400000\r\n", chain, "line 4 holds totals"},
		{"u,v,length\na,b,100\nb,c,300\n", chain, ""},
		{"a b 100\nb a 100\nb b 5\nb c 300\n", chain, "line 3: a link from a node to itself"},
		{"a b 100\na b 300\n", "a>b:100 b>a:100 a>b:300 b>a:300 |", ""},
		{"3\n2\n0 1 100\n1 2 300\n", numbered, ""},
		{"3 2\n0 1 100\n1 2 300\n", numbered, ""},
		{"|V|=3\n|E| = 4\nToRs=incl_range(0, 2)\n\n0 1 100\n1 2 300\n", numbered, `"ToRs" are not used`},
		{"a b {'length': 100.0, 'tags': ['x', 'y']}\nb c {'capacity': 40, 'length': np.float64(300)}\n", chain, `not used: "capacity"`},
		{"a,b,\"{'length': 100, 'x': None}\"\r\nb,c,{'length': '300km'}\r\n", chain, ""},
		{`{"nodes": [{"id": 0}, {"id": 1}, {"id": 2}], "links": [{"source": 0, "target": 1, "dist": 100}, {"source": 1, "target": 2, "dist": 300}]}`, numbered, ""},
		{`{"directed": true, "graph": {"crs": "epsg:4326"}, "nodes": [{"id": "a"}, {"id": "b"}], "edges": [{"source": "b", "target": "a", "length": 715}]}`, "b>a:0.715 |", ""},
		{graphMLOf(lengthKey, ">", twoEdges), chain, ""},
		{graphMLOf(strings.Replace(lengthKey, "length", "length_m", 1), ">", twoEdges), "a>b:0.1 b>a:0.1 b>c:0.3 c>b:0.3 |", ""},
		{graphMLOf(lengthKey+`<key id="c" for="graph" attr.name="crs"/>`, `><data key="c">epsg:4326</data>`, twoEdges), "a>b:0.1 b>a:0.1 b>c:0.3 c>b:0.3 |", ""},
		{graphMLOf(lengthKey, `edgedefault="directed">`, strings.Replace(twoEdges, "/>", ` directed="false"/>`, 1)), "a>b:100 b>a:100 b>c:300 |", ""},
		{graphMLOf(`<key id="lat" for="node"><default>5</default></key><key id="lon" for="all"><default>7</default></key>`, ">", `<edge source="a" target="b"/>`), "a>b:1 b>a:1 |", "at one place"},
		{fmt.Sprintf(accented, "iso-8859-1", "\xe9"), strings.ReplaceAll(chain, "a", "é"), ""},
		{wide, strings.ReplaceAll(chain, "a", "é"), ""},
	}
}()

func TestLayoutsOfATopology(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.txt")
	for _, c := range layouts {
		if got, err := build(path, c.text, ""); err != nil || !strings.HasPrefix(got, c.fibres) || !strings.Contains(got, c.warning) {
			t.Errorf("%q: got %q, %v", c.text, got, err)
		}
	}
	if got, err := build(path, "a b 100000\nb c 300km\n", network.Metres); got != chain+" " {
		t.Errorf("in metres: got %q, %v", got, err)
	}
}

func TestAHeaderOrACountIsNoLink(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.txt")
	for text, nodes := range map[string]int{
		"u,v\n0,1\n1,2\n": 3, "u v\na b\n": 2, "3 2\n0 1\n1 2\n": 3, "u v\nv w\n": 3, "3 0\n0 1\n1 2\n": 4, "a b\nc d\n": 4,
	} {
		build(path, text, "")
		if d, err := Read(path, ""); err != nil || len(d.Nodes) != nodes {
			t.Errorf("%q: got %+v, %v", text, d, err)
		}
	}
}

func TestBadTopologiesNameTheLineAndTheCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.txt")
	for text, want := range map[string]string{
		"Bonn Kiel 1\nKIEL Ulm 1\n":             `line 2: "KIEL" and "Kiel" differ only in case`,
		"Bonn Köln 1\nKoln Ulm 1\n":             "line 2: ",
		"4 3\n1 2\n2 3\n3 4\n":                  "line 1: 4 and 3 could be a link",
		"Ort Ziel\nBonn Kiel\nKiel Ulm\n":       "line 1: ",
		"3 7\n0 1 100\n1 2 300\n":               "line 1: the file begins with [3 7]",
		"a b\nb c 300\nc d 5\n":                 "line 1: the line names a node",
		"a b c d\n":                             "line 1: the row has 4 columns",
		"a b {}\nNew York b {}\n":               "line 2: ",
		"{\"nodes\": [],\n\"edges\": [}":        "line 2: the JSON cannot be read",
		`{"elements": []}`:                      "no node-link data",
		"<graphml>\n<graph></graphml>":          "line 2: the XML cannot be read",
		`<?xml version="1.0" encoding="x-no"?>`: "x-no",
		"{\"nodes\": [{\"id\": 1}],\n\"edges\": [{\"source\": 1, \"target\": 7}]}": `line 2: the edge names node "7"`,
	} {
		_, err := build(path, text, "")
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "net.txt") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range layouts {
		f.Add(c.text)
	}
	path := filepath.Join(f.TempDir(), "net.txt")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := build(path, text, "")
		if fibres, _, _ := strings.Cut(got, " | "); err == nil && fibres == "" || err != nil && !errors.Is(err, fault.ErrInput) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
