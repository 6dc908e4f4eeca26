package manifest

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gowebpki/jcs"
	"golang.org/x/text/encoding/unicode"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/design/keys"
)

var (
	private = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public  = private.Public().(ed25519.PublicKey)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func put(t testing.TB, path string, text []byte) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, text, 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

// project runs a design that reads a file, and returns what would go into out/manifest.json beside it.
func project(t testing.TB, changes ...string) Spec {
	root := filepath.Join(t.TempDir(), "project")
	put(t, filepath.Join(root, "data", "loads.txt"), []byte("0.1 0.5\n0.4 0.3\n"))
	design := put(t, filepath.Join(root, "design.yaml"), []byte(`
switch: {inputs: 2, fdl: {lines: 2}}
framing: {slot: 128ns, guard: 8ns}
traffic: {model: bernoulli, destinations: matrix, matrix_file: data/loads.txt}
run: {packets: 20k, replications: 20}
contracts: {loss_max: 1e-6}
conditions: "25 °C, <C band> \u2028"
`))
	return Spec{
		Result: must(opsemu.Run(t.Context(), must(opsemu.Load(design, changes...)))),
		Folder: filepath.Join(root, "out"), Key: private,
		Cards: []Card{{Action: ScaleOut, Reason: "loss", Set: []string{"switch.fdl.lines=9"}, Outcome: "less loss"}},
	}
}

func emit(t testing.TB, s Spec) (path string) {
	put(t, filepath.Join(s.Folder, "manifest.json"), nil)
	return put(t, filepath.Join(s.Folder, "manifest.json"), must(Emit(t.Context(), s)).Bytes())
}

func treeOf(path string) (tree keys.Tree) {
	must(0, json.Unmarshal(must(os.ReadFile(path)), &tree))
	return tree
}

// replays checks what a full verification says: all is well, or a mismatch that mentions a phrase.
func replays(t *testing.T, path string, verified bool, phrase string) {
	t.Helper()
	report, err := Verify(t.Context(), path, Options{Key: public, Replay: true})
	if report == nil || report.Verified != verified || errors.Is(err, ErrMismatch) == verified ||
		!strings.Contains(fmt.Sprint(report.Checks), phrase) {
		t.Errorf("got %+v, %v; want verified %v and %q", report, err, verified, phrase)
	}
}

func TestOtherToolsCanCheckTheSeal(t *testing.T) {
	tree := treeOf(emit(t, project(t)))
	queue, _ := keys.Parent(tree, "packet.queue.signature")
	seal := queue["signature"].(keys.Tree)
	delete(queue, "signature")
	body := must(jcs.Transform(must(json.Marshal(tree))))
	if seal["digest"] != fmt.Sprintf("%x", sha256.Sum256(body)) ||
		!ed25519.Verify(public, body, must(base64.StdEncoding.DecodeString(seal["value"].(string)))) {
		t.Errorf("the seal does not cover the rest: %v", seal)
	}
}

// spoil calls try with each value under node changed, each field removed, and a key added to each
// object, one at a time.
func spoil(node any, path string, try func(path string)) {
	other := func(value any) any {
		switch value := value.(type) {
		case float64:
			return math.Nextafter(value, math.Inf(1))
		case string:
			return value + "A"
		}
		return value != true
	}
	switch node := node.(type) {
	case keys.Tree:
		for _, name := range differing(node, nil, nil) {
			value, inner := node[name], strings.TrimPrefix(path+"."+name, ".")
			spoil(value, inner, try)
			node[name] = other(value)
			try(inner)
			delete(node, name)
			if strings.Count(inner, ".") < fieldDepth {
				try(inner)
			}
			node[name] = value
		}
		node["extra"] = nil
		try(strings.TrimPrefix(path+".extra", "."))
		delete(node, "extra")
	case []any:
		for i, value := range node {
			spoil(value, path, func(string) { try(path) })
			node[i] = other(value)
			try(path)
			node[i] = value
		}
	}
}

func TestEveryChangedFieldIsRejectedAndNamed(t *testing.T) {
	s := project(t)
	s.Amends = must(Emit(t.Context(), s))
	tree, tried := treeOf(emit(t, s)), 0
	spoil(tree, "", func(path string) {
		tried++
		_, _, err := parse(must(json.Marshal(tree)), nil)
		steps := strings.Split(path, ".")
		switch name := strings.Join(steps[:min(len(steps), fieldDepth)], "."); {
		case path == "format" || path == "packet" || path == "packet.queue":
			if !errors.Is(err, opsemu.ErrInput) {
				t.Errorf("%s: got %v; want bad input", path, err)
			}
		case !errors.Is(err, ErrMismatch) || !strings.Contains(err.Error(), strings.TrimPrefix(name, "packet.queue.")):
			t.Errorf("%s: got %v", path, err)
		}
	})
	if _, _, err := parse(must(json.Marshal(tree)), public); err != nil || tried < 500 {
		t.Errorf("after %d changes were undone: %v", tried, err)
	}
}

func TestANewSealNeedsTheKey(t *testing.T) {
	path := emit(t, project(t))
	m := must(Read(path))
	signature := *m.Packet.Queue.Signature
	*m.Packet.Queue.PCont /= 2
	reseal := func(key ed25519.PrivateKey) string { return put(t, path, must(m, m.close(key)).Bytes()) }
	replays(t, reseal(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))), false, "another key")
	replays(t, reseal(nil), false, "unsigned")
	forged := m.Packet.Queue.Signature
	forged.Algorithm, forged.PublicKey, forged.Value = signed, signature.PublicKey, signature.Value
	replays(t, put(t, path, must(json.Marshal(m.document))), false, "does not match")
	replays(t, reseal(private), false, "packet.queue.p_cont is") // even its holder cannot make a run give that
}

func TestReformattingChangesNothing(t *testing.T) {
	path := emit(t,
		project(t, "seed=18446744073709551615", "switch.fdl=null", "switch.buffer.packets=9007199254740993"))
	compact := must(json.Marshal(treeOf(path))) // sorted, escaped, and through floats
	for _, text := range [][]byte{
		compact, bytes.ReplaceAll(compact, []byte(`"format":1,`), []byte("\r\n\"\\u0066ormat\" : 1.0e0,")),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(compact)),
	} {
		replays(t, put(t, path, text), true, "the same figures")
	}
	if d := must(must(Read(path)).Design()); d.Seed != math.MaxUint64 || d.Switch.Buffer.Packets != 1<<53+1 {
		t.Errorf("the seed is %d, and the buffer holds %d", d.Seed, d.Switch.Buffer.Packets)
	}
}

func TestInputsMoveWithTheManifest(t *testing.T) {
	s := project(t)
	before := s.Result.Design
	if m := must(Read(emit(t, s))); m.Inputs[0].Path != "../data/loads.txt" ||
		!reflect.DeepEqual(s.Result.Design, before) || m.Passed() {
		t.Errorf("the inputs are %v, and the design's %v", m.Inputs, s.Result.Design.Files())
	}
	moved := filepath.Join(t.TempDir(), "moved")
	must(0, os.Rename(filepath.Dir(s.Folder), moved))
	path, input := filepath.Join(moved, "out", "manifest.json"), filepath.Join(moved, "data", "loads.txt")
	replays(t, path, true, "every file")
	put(t, input, []byte("0.1 0.5\n0.4 0.3 \n"))
	replays(t, path, false, "loads.txt has changed")
	must(0, os.Remove(input))
	replays(t, path, false, "loads.txt cannot be read")
	must(Verify(t.Context(), path, Options{}))
}

func TestAFolderMayBeALink(t *testing.T) {
	s, elsewhere := project(t), t.TempDir()
	if err := os.Symlink(elsewhere, s.Folder); err != nil {
		t.Skip(err)
	}
	replays(t, emit(t, s), true, "every file")
	replays(t, filepath.Join(elsewhere, "manifest.json"), true, "every file")
}

func TestAnotherVersionIsComparedWithinIntervals(t *testing.T) {
	s := project(t)
	s.Result.Version, s.Result.Design.Seed = "0.0.1", 2 // as if its random numbers had differed
	replays(t, emit(t, s), true, "within their intervals")
	*s.Result.Metrics[opsemu.LatQ].Measured *= 2
	s.Result.Metrics[opsemu.LatQ].CI95[0] *= 2
	replays(t, emit(t, s), false, "lat_q is")
	s.Result.Version = opsemu.Version()
	replays(t, emit(t, s), false, "figures.metrics.")
}

func TestTheSummaryQuotesTheResult(t *testing.T) {
	s := project(t)
	q, delay := must(Emit(t.Context(), s)).Packet.Queue, s.Result.Metrics[opsemu.LatTotal]
	if *q.Lat.Config != *delay.Exact || *q.Lat.Meas != *delay.Measured ||
		*q.DeltaFormQueue != math.Abs(*delay.Exact-*delay.Measured) ||
		*q.Model.Type != s.Result.Models.Exact.Name || *q.RefCond != s.Result.Design.Conditions ||
		q.TGuardBudget.Time() != 256_000 || q.Previous != nil {
		t.Errorf("got %s", must(json.Marshal(q)))
	}
	for change, same := range map[string]bool{"framing.slots_per_frame=4": false, "framing.frames_per_epoch=4": false, "name=other": true} {
		other := must(Emit(t.Context(), project(t, change))).Packet.Queue
		if (other.Frame == q.Frame) != same || *other.PCont != *q.PCont {
			t.Errorf("with %s the frame's hash is %s, and p_cont %v", change, other.Frame.Hash, *other.PCont)
		}
	}
}

func TestWhatIsNoManifestIsBadInput(t *testing.T) {
	path := emit(t, project(t))
	good := string(must(os.ReadFile(path)))
	for text, want := range map[string]string{
		"":                 "no manifest",
		"null":             "no manifest",
		"[1]":              "no manifest",
		`{"format": 1}`:    "no packet.queue",
		`{"format": 2}`:    "newer",
		good[:len(good)/2]: "breaks off in line",
		good + "{}":        "breaks off in line",
		strings.Replace(good, `"format": 1`, `"format": "1"`, 1): "no format number",
		strings.Replace(good, `"ref_cond"`, `"\u0072ho": 0.1, "ref_cond"`,
			1): "packet.queue.rho is a duplicate key",
		strings.Replace(good, `"ref_cond"`, `"far": 1e999, "ref_cond"`, 1):               "no manifest",
		`{"format": 1, "a":` + strings.Repeat("[", 500) + strings.Repeat("]", 500) + "}": "too many",
	} {
		if report, err := Verify(t.Context(), put(t, path, []byte(text)), Options{}); report != nil ||
			!errors.Is(err, opsemu.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v; want %q", text, err, want)
		}
	}
}

// FuzzParse holds the reader to this: whatever it accepts as signed has the content that was signed.
func FuzzParse(f *testing.F) {
	m := &Manifest{document: document{Format: format, Keys: keys.Tree{"seed": "1", "a": []any{0.5, nil, "é"}}}}
	f.Add(must(m, m.close(private)).Bytes())
	genuine := m.Digest()
	f.Add(must(m, m.close(nil)).Bytes())
	f.Add([]byte(`{"format":1,"packet":{"queue":{"signature":{"fields":{}}}},"":{"":[{},-0,1e21,"\ud800"]}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		switch m, _, err := parse(text, public); {
		case err == nil && m.Digest() != genuine:
			t.Errorf("accepted %s", text)
		case err != nil && errors.Is(err, ErrMismatch) == errors.Is(err, opsemu.ErrInput):
			t.Errorf("%v is neither bad input nor a mismatch", err)
		}
	})
}
