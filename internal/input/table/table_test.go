package table

import (
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

var testLayout = Layout{
	Columns: []Column{
		{Names: []string{"time", "timestamp", "starttime"}, Measure: Time},
		{Names: []string{"size", "bytes"}, Measure: Size},
	},
	Orders: map[int][]int{2: {0, 1}},
	Usage:  "time size",
}

type testRow struct {
	at   Instant
	size int64
}

func save(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "rows.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readAll(path string) (rows []testRow, err error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	fields, err := r.Select(testLayout)
	for err == nil && r.Next() {
		rows = append(rows, testRow{r.Instant(fields[0]), r.Int(fields[1])})
	}
	return rows, r.Err()
}

func TestEveryWayOfSavingGivesTheSameRows(t *testing.T) {
	want := []testRow{{Instant{0, units.Second / 2}, 100}, {Instant{1, units.Second / 4}, 1500}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("time\tsize\r\n0.5\t100\r\n1.25\t1500\r\n")
	for name, text := range map[string]string{
		"spaces":                  "  0.5   100\n1.25 1500",
		"tabs and spaces":         "0.5\t\t100\n1.25 \t1500\t\n",
		"lined up under a header": "time\t\tsize\n0.5\t\t100\n1.25 1500\n",
		"commas":                  "0.5, 100,\n,,\n1.25 ,1500,\n",
		"CR":                      "0.5 100\r1.25 1500\r",
		"byte-order mark":         "\ufeff0.5,100\r\n1.25,1500\r\n",
		"UTF-16":                  utf16,
		"quotes":                  "\"time\",\"note\",\"size\"\n\"0,5\",\"a \"\"b\"\", c\",\"100\"\n\"1,25\",,\"1500\"\n",
		"decimal commas":          "0,5;100\n1,250;1.500\n",
		"decimal commas, spaces":  "0,5 100\n1,25 1500\n",
		"digit groups":            "0.5;100\n1.25;1\u00a0500\n",
		"thousands commas":        "0.5\t100\n1.25\t1,500\n",
		"exponents":               "5E-1 1e+02\n125e-2 1500.0\n",
		"title":                   "Trace of run 7\n\n0.5 100\n1.25 1500\n",
		"title with commas":       "Run 7\n0.5,100\n1.25,1500\n",
		"title above a header":    "2024 traffic report\nsep=;\nSIZE;Time\n100;0.5\n1500;1.25\n",
		"dated title":             "Exported 2024-01-01 12:00\ntime,size\n0.5,100\n1.25,1500\n",
		"comments":                "# size and time\n// x\n0.5 100 # first\n% y\n1.25 1500\n",
		"long licence":            strings.Repeat("# some terms\n", 500) + "# bytes time_ms\n100 500\n1500 1250\n",
		"header behind #":         "# columns: size, time (us)\n100 500000\n1500 1250000\n",
		"header of words":         "Size [kB]  Start time (ms)\n0.1 500\n1.5 1250\n",
		"unit without a gap":      "timeNs,sizeBits\n500000000,800\n1250000000,12000\n",
		"µ in Windows-1252":       "Time (\xb5s),size\n500000,100\n1250000,1500\n",
		"µ lost":                  "time,size\n?sec,B\n500000,100\n1250000,1500\n",
		"row of units":            "time,size\nms,B\n500,100\n1250,1500\n",
		"units in cells":          "500 ms,100B\n1.25s,1.5 kB\n",
		"unit of an unknown name": "Zeit (ms);Größe\n500;100\n1250;1500\n",
		"proper name goes first":  "timestamp,time,size\n9,0.5,100\n9,1.25,1500\n",
		"mostly text":             "a,b,c,time,size\nx,y,z,0.5,100\nx,y,z,1.25,1500\n",
		"semicolon in a remark":   "time,size,note\n0.5,100,a; b\n1.25,1500\n",
		"empty cell between tabs": "time\tnote\tsize\n0.5\t\t100\n1.25\ta b\t1500\n",
		"index without a heading": ",time,size\n0,0.5,100\n1,1.25,1500\n",
		"rounded to a picosecond": "0.49999999999999994 100\n1.2500000000000002 1500\n",
		"mark proved by a zero":   "size;time\n100;0,500\n1500;1,250\n",
	} {
		if got, err := readAll(save(t, text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestRefusalsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "no rows",
		"time,size\n":                  "no rows",
		"O.5 100\n1 100\n":             `line 1: the time "O.5" is not a number`,
		"0.5 abc\n1 100\n":             `line 1: the size "abc"`,
		"NaN n/a\n1 100\n":             `line 1: the time "NaN"`,
		"#DIV/0!,100\n1,100\n":         `line 1: the time "#DIV/0!"`,
		"time,size\nx,y\n1,100\n":      `line 2: the time "x"`,
		"1 100\r\n\r\n# c\r\n2\r\n":    "line 4: the row has 1 column,",
		"1,100\n1,5,100\n":             "line 2: the row has 3 columns, but the first row has 2; if commas",
		"1;1,500\n":                    `line 1: the size "1,500" is ambiguous`,
		"1;1.500\n":                    "write 1500 or 1.5000",
		"0.5;1\n0,75;1\n":              "line 2: the time \"0,75\" does not go with the decimal mark",
		"1 1.5\n":                      "not a whole number",
		"1 1e30\n":                     "too large",
		"1700000000000 1\n":            "time_ms",
		"time (cycles),size\n1,1\n":    `line 1: the time column is in "cycles"`,
		"time_min,size\n1,1\n":         `line 1: the time column is in "min"`,
		"time,Size (Mb)\n1,1\n":        `line 1: the size column is in "mbit"`,
		"time,ttl\n1,1\n":              "line 1: the header names no size column",
		"time,size,Size\n1,1,1\n":      "could be the size column",
		"time,size\n\"1,1\n":           "line 2: a quote is not closed",
		"time|size\nx|y\n":             `line 2: "x|y" is no row of "time size"`,
		"1 100\nTotal 100\n":           `line 2: the time "Total"`,
		"PK\x03\x04\x00":               "not plain text",
		strings.Repeat("1", 2*maxLine): "line 1: the line is longer",
	} {
		_, err := readAll(save(t, text))
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "rows.txt") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyFilesAreOpened(t *testing.T) {
	for path, want := range map[string]string{t.TempDir(): "folder", os.DevNull: "device", filepath.Join(t.TempDir(), "none"): "check the path"} {
		if _, err := Open(path); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestLinesAreCountedAcrossBuffers(t *testing.T) {
	_, err := readAll(save(t, strings.Repeat("1 1\r\n", 50_000)+"x y\r\n"))
	if err == nil || !strings.Contains(err.Error(), "line 50001:") {
		t.Error(err)
	}
}

func TestFixedPointAgreesWithExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,12}(\.[0-9]{0,16})?(e-?[0-5])?`).Draw(t, "text")
		tens := rapid.IntRange(-12, 0).Draw(t, "tens")
		exact, _ := new(big.Rat).SetString(text)
		scale, _ := new(big.Rat).SetString(fmt.Sprint("1e", tens+12))
		want, _ := new(big.Int).SetString(exact.Mul(exact, scale).FloatString(0), 10)
		whole, fraction, ok := fixedPoint([]byte(text), tens)
		got := big.NewInt(whole)
		if got.Add(got.Mul(got, big.NewInt(1e12)), big.NewInt(fraction)); !ok || got.Cmp(want) != 0 {
			t.Fatalf("got %v ps, want %v", got, want)
		}
	})
}

func TestRowsAllocateNothing(t *testing.T) {
	r, err := Open(save(t, "time;size\n"+strings.Repeat("1700000000,123456789;1,5e3\n", 2000)))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	fields, _ := r.Select(testLayout)
	allocations := testing.AllocsPerRun(1000, func() {
		if !r.Next() || r.Instant(fields[0]) != (Instant{1700000000, 123456789000}) || r.Int(fields[1]) != 1500 {
			t.Fatal("misread", r.Err())
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations a row", allocations)
	}
}

func FuzzTable(f *testing.F) {
	for _, seed := range []string{"0.5 100\n", "Title\n# size (kB);time_ns\n1.234,5;\"1e3\"\r\n", "time\tsize\nms\tB\n1 000\t2 # c\r"} {
		f.Add(seed)
	}
	path := save(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if rows, err := readAll(path); err == nil && len(rows) == 0 || err != nil && !errors.Is(err, fault.ErrInput) {
			t.Fatalf("%d rows, error %v", len(rows), err)
		}
	})
}
