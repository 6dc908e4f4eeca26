// Package docs tests the manual: its commands run, and its links lead somewhere.
//
// Each page has an empty folder. A block opened with ```sh is run there by bash -e, and one opened
// with ```yaml title="x.yaml", in any language, is saved there under that name. A ```text block
// straight after commands is their output.
package docs

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var (
	fence    = regexp.MustCompile("^( *)```(\\w*)(?: +title=\"(.+)\")?")
	codeSpan = regexp.MustCompile("`[^`]*`")
	link     = regexp.MustCompile(`\]\(([^)\s]+)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)`)
	unspelt  = regexp.MustCompile(`[^\pL\pN _-]`)
)

// A page is a Markdown file, split into its fenced blocks and the rest.
type page struct {
	prose  string
	blocks []block
}

type block struct {
	line                  int
	language, title, text string
}

func readPage(t *testing.T, path string) (p page) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var open *block
	var indent string
	for i, line := range slices.Collect(strings.Lines(string(text))) {
		switch match := fence.FindStringSubmatch(line); {
		case open == nil && match == nil:
			p.prose += line
		case open == nil:
			open, indent = &block{line: i + 1, language: match[2], title: match[3]}, match[1]
		case match == nil:
			open.text += strings.TrimPrefix(line, indent)
		default:
			p.blocks, open = append(p.blocks, *open), nil
		}
	}
	if open != nil {
		t.Fatalf("%s:%d: the block is never closed", path, open.line)
	}
	return p
}

// anchors returns the names that GitHub gives the page's headings.
func (p page) anchors() (names []string) {
	for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(unspelt.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// build returns a folder that holds the command.
func build(t *testing.T) string {
	t.Helper()
	// Listing the sources tells the cache of go test that the result depends on them.
	filepath.WalkDir("..", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return nil
	})
	folder := t.TempDir()
	if output, err := exec.Command("go", "build", "-pgo=off", "-o", folder, "../cmd/opsemu").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return folder
}

func TestCommands(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	clone, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	environment := append(os.Environ(), "OPSEMU="+clone, "PATH="+build(t)+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, path := range glob(t, "*.md") {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			folder, blocks := t.TempDir(), readPage(t, path).blocks
			for i, b := range blocks {
				if b.title != "" {
					if err := os.WriteFile(filepath.Join(folder, b.title), []byte(b.text), 0o666); err != nil {
						t.Fatal(err)
					}
				}
				if b.language != "sh" {
					continue
				}
				if _, err := exec.LookPath("tshark"); err != nil && strings.HasPrefix(b.text, "tshark ") {
					t.Skip(err)
				}
				shell := exec.CommandContext(t.Context(), "bash", "-e", "-c", b.text)
				shell.Dir, shell.Env = folder, environment
				output, err := shell.CombinedOutput()
				if err != nil {
					t.Fatalf("%s:%d: %v\n%s\n%s", path, b.line, err, b.text, output)
				}
				if i+1 < len(blocks) && blocks[i+1].language == "text" && blocks[i+1].line == b.line+strings.Count(b.text, "\n")+3 {
					checkOutput(t, path, blocks[i+1], strings.ReplaceAll(string(output), folder, "/home/you"))
				}
			}
		})
	}
}

func checkOutput(t *testing.T, path string, shown block, output string) {
	t.Helper()
	switch {
	case shown.text == output || runtime.GOARCH != "amd64": // other processors round differently
	case *update:
		text, err := os.ReadFile(path)
		if err == nil {
			const opening = "```text\n"
			err = os.WriteFile(path, []byte(strings.Replace(string(text), opening+shown.text+"```", opening+output+"```", 1)), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("%s:%d is out of date; run: go test ./docs -run TestCommands/%[1]s -update\nThe output is now:\n%[3]s", path, shown.line, output)
	}
}

func TestLinks(t *testing.T) {
	for _, path := range append(glob(t, "*.md"), glob(t, "../*.md")...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(readPage(t, path).prose, ""), -1) {
				if strings.Contains(match[1], ":") {
					continue // a web address
				}
				name, anchor, _ := strings.Cut(match[1], "#")
				target := path
				if name != "" {
					target = filepath.Join(filepath.Dir(path), name)
				}
				if _, err := os.Stat(target); err != nil {
					t.Errorf("%s links to %s, which does not exist", path, match[1])
				} else if anchor != "" && filepath.Ext(target) == ".md" && !slices.Contains(readPage(t, target).anchors(), anchor) {
					t.Errorf("%s links to %s, but that page has no such heading", path, match[1])
				}
			}
		})
	}
}

var placeholder = regexp.MustCompile(`@@\w+|\b(TBD|FIXME|XXX|TO ?DO)\b`)

func TestNoPageHasAPlaceholder(t *testing.T) {
	for _, path := range append(glob(t, "*.md"), glob(t, "../*.md")...) {
		if found := placeholder.FindString(readPage(t, path).prose); found != "" {
			t.Errorf("%s still says %s", path, found)
		}
	}
}
