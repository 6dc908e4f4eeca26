package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/textfile"
)

const (
	maxFile    = 256 << 20 // a design's matrix grows when it is indented
	maxMembers = 10_000    // of one object; sorting them for the canonical form takes their square in time
	maxDepth   = 100
)

// Read opens a manifest, and refuses one that was changed after it was sealed. To learn who signed
// it, call [Verify].
func Read(path string) (*Manifest, error) {
	m, _, err := open(path, nil)
	return m, err
}

// open reads a manifest and checks its seal. The report is nil only if the file is no manifest.
func open(path string, key []byte) (*Manifest, *Report, error) {
	text, err := textfile.Read(path, maxFile)
	if errors.Is(err, textfile.ErrTooLarge) {
		err = notManifest("it is past the limit of 256 MiB")
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, nil, fault.Input("%s: %w", path, failure.Err).
			Advise("name the manifest.json that opsemu run --out wrote")
	} else if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	m, report, err := parse(text, key)
	if err != nil {
		return nil, report, fmt.Errorf("%s: %w", path, err)
	}
	m.folder = filepath.Dir(unlinked(absolute(path)))
	return m, report, nil
}

func notManifest(format string, args ...any) error {
	return fault.Input("this is no manifest: %s", fmt.Sprintf(format, args...)).
		Advise("name the manifest.json that opsemu run --out wrote")
}

func parse(text, key []byte) (*Manifest, *Report, error) {
	tree, err := parseTree(text)
	if err != nil {
		return nil, nil, err
	}
	seal, body, changed, err := unseal(tree)
	if err != nil {
		return nil, nil, notManifest("%.100s", err)
	}
	report := checkSeal(&seal, body, changed, key)
	if err := report.failure(); err != nil {
		return nil, report, err
	}
	// Reading the body, and not the file, leaves nothing to be read that the seal does not cover.
	m := &Manifest{text: text}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&m.document); err != nil {
		return nil, nil, notManifest("%.200s", err)
	}
	m.Packet.Queue.Signature = &seal
	report.Digest, report.Version, report.Previous = seal.Digest, m.Version, m.Packet.Queue.Previous
	return m, report, nil
}

// parseTree reads JSON that has the outline of a manifest in a known format.
func parseTree(text []byte) (tree keys.Tree, err error) {
	if err := json.Unmarshal(text, &tree); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
			return nil, notManifest("its JSON breaks off in line %d", line)
		}
		return nil, notManifest("it is no JSON object of ordinary numbers and text")
	}
	if err := checkMembers(json.NewDecoder(bytes.NewReader(text)), "", 0); err != nil {
		return nil, err
	}
	number, _ := tree["format"].(float64)
	if number > format {
		return nil, fault.Input("its format, %v, is newer than this program's, %d", number, format).
			Advise("use a newer opsemu")
	}
	if section, _ := keys.Parent(tree, "packet.queue.signature"); section == nil {
		return nil, notManifest("it has no packet.queue")
	}
	if number != format {
		return nil, notManifest("it has no format number")
	}
	return tree, nil
}

// checkMembers reads one value of valid JSON, and refuses a key that is there twice: readers would
// differ on which of the two they show.
func checkMembers(decoder *json.Decoder, path string, depth int) error {
	opening, _ := decoder.Token()
	if _, nested := opening.(json.Delim); !nested {
		return nil
	}
	seen := map[json.Token]bool{}
	for decoder.More() {
		inner := path
		if opening == json.Delim('{') {
			name, _ := decoder.Token()
			inner = fmt.Sprintf("%s.%.60s", path, name)
			if seen[name] {
				return fault.Input("%s is a duplicate key, so the file has two readings; "+
					"get the manifest as it was written", inner[1:])
			}
			seen[name] = true
		}
		if len(seen) > maxMembers || depth > maxDepth {
			return notManifest("it has too many keys or levels")
		}
		if err := checkMembers(decoder, inner, depth+1); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}
