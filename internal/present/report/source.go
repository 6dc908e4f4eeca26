package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"opsemu.example/opsemu"
)

// A Source says where a report's figures came from, and where they are kept.
type Source struct {
	Command []string // the program's name first
	Files   []string // the path of each design, as Command has it
	Others  []string // the paths of the other files that Command names, to be read or written
	Data    []string // the names of the files beside the report that hold its figures
}

// A recipe is a Source as a reader can follow it on another machine. Every file is in one folder,
// so none of the author's folders shows.
type recipe struct {
	Designs []printedDesign
	Inputs  []string // the files that the designs read
	Command []string
	Data    []string
	Seed    *uint64 // of a single run

	inputNames   map[string]string // by absolute path
	pathsToNames *strings.Replacer
}

type printedDesign struct{ File, Text string }

// newRecipe takes a design for each of the source's files, and the paths of any further inputs.
// It prints each design as it was given, so that the command makes every choice again.
func newRecipe(s Source, designs []opsemu.Design, inputs ...string) (recipe, error) {
	designs = slices.Clone(designs)
	var named []string // by a file, though a change may have put another in its place
	for i, d := range designs {
		designs[i] = d.Given()
		inputs = append(inputs, d.Files()...)
		named = append(named, designs[i].Files()...)
	}
	r := recipe{Data: s.Data, inputNames: shortNames(append(named, inputs...))}
	for _, path := range inputs {
		r.Inputs = append(r.Inputs, r.inputNames[path])
	}
	slices.Sort(r.Inputs)
	r.Inputs = slices.Compact(r.Inputs)
	var pairs []string
	for _, path := range s.Others {
		pairs = append(pairs, path, filepath.Base(path))
	}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(r.inputNames))) { // a.csv.gz before a.csv
		pairs = append(pairs, path, r.inputNames[path])
	}
	r.pathsToNames = strings.NewReplacer(pairs...)
	saveAs := map[string]string{}
	for i, path := range s.Files {
		if saveAs[path] != "" { // a design may be compared with itself
			continue
		}
		text, err := designText(designs[i], r.inputNames)
		if err != nil {
			return r, err
		}
		saveAs[path] = r.freeName(path)
		r.Designs = append(r.Designs, printedDesign{saveAs[path], text})
	}
	for i, word := range s.Command {
		switch before := s.Command[max(i-1, 0)]; {
		case before == "--out" || slices.Contains(s.Others, word):
			word = filepath.Base(word)
		case strings.HasPrefix(before, "--") && strings.Contains(word, "="):
			word = r.renameInputs(word)
		case saveAs[word] != "":
			word = saveAs[word]
		}
		r.Command = append(r.Command, word)
	}
	return r, nil
}

// shortNames names each file by as little of the end of its path as tells it from the others.
func shortNames(paths []string) map[string]string {
	const separator = string(filepath.Separator)
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	endings := func(path string) (all []string) {
		parts := strings.Split(path, separator)
		for i := range slices.Backward(parts) {
			all = append(all, strings.Join(parts[i:], "/"))
		}
		return all
	}
	uses := map[string]int{}
	for _, path := range paths {
		for _, ending := range endings(path) {
			uses[ending]++
		}
	}
	names := map[string]string{}
	for _, path := range paths {
		for _, ending := range endings(path) {
			names[path] = ending
			if uses[ending] == 1 {
				break
			}
		}
	}
	return names
}

// freeName returns a name for a design's YAML that no other design has.
func (r recipe) freeName(path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	name := stem + ".yaml"
	taken := func(d printedDesign) bool { return d.File == name }
	for n := 2; slices.ContainsFunc(r.Designs, taken); n++ {
		name = fmt.Sprintf("%s-%d.yaml", stem, n)
	}
	return name
}

// renameInputs gives the files in KEY=A,B,C their short names.
func (r recipe) renameInputs(change string) string {
	key, list, _ := strings.Cut(change, "=")
	values := strings.Split(list, ",")
	for i, value := range values {
		path, _ := filepath.Abs(strings.TrimSpace(value))
		if name, isInput := r.inputNames[path]; isInput {
			values[i] = name
		}
	}
	return key + "=" + strings.Join(values, ",")
}

// designText writes a design as a YAML file that loads to the same design, with other names for its files.
func designText(d opsemu.Design, fileNames map[string]string) (string, error) {
	data, err := json.Marshal(d)
	if err != nil {
		return "", err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	root, err := readNode(decoder, fileNames)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = encoder.Encode(root)
	return text.String(), err
}

// readNode turns the next JSON value into YAML, with its keys in their order and its lists of
// plain values on one line.
func readNode(decoder *json.Decoder, fileNames map[string]string) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{}
	switch token := token.(type) {
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}, nil
	case string:
		return node, node.Encode(cmp.Or(fileNames[token], token))
	case json.Delim:
		for decoder.More() {
			item, err := readNode(decoder, fileNames)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, item)
		}
		node.Kind = yaml.MappingNode
		if token == '[' {
			node.Kind = yaml.SequenceNode
		}
		nested := slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return n.Kind != yaml.ScalarNode })
		if node.Kind == yaml.SequenceNode && !nested {
			node.Style = yaml.FlowStyle
		}
		_, err = decoder.Token()
		return node, err
	}
	return node, node.Encode(token)
}
