// Package report writes report.html: one file that needs no network and no script. It opens with
// the answer in words, and ends with the designs and the command that reproduce it.
package report

import (
	_ "embed"
	"html"
	"html/template"
	"regexp"
	"slices"
	"strings"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/present/figure"
	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/manifest"
	"opsemu.example/opsemu/units"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

// A page is what every report is made of.
type page struct {
	Kind, Title string
	About       []string // a line on each design
	Answer      []string // sentences, the most telling first
	Sections    []section
	Recipe      recipe
}

// A section shows its parts in this order. One that has none is left out.
type section struct {
	Heading  string
	Text     []string
	Plates   []plate
	Tables   []table
	Key      string      // to the tables
	Commands []show.Fact // to be copied as they are
	Cards    []manifest.Card
	Facts    []show.Fact
	Notes    []string
}

// A plate is a picture with its caption.
type plate struct {
	file    string // if it is saved beside the page
	picture figure.Picture
	Caption string
	Large   bool // it has a row to itself
}

// SVG is trusted because package figure escapes all text.
func (p plate) SVG() template.HTML { return template.HTML(p.picture.Inline(p.Caption)) }

func (p plate) File() string { return p.file }

// plot adds a figure, unless it has nothing to show.
func (s *section) plot(file string, f figure.Figure, caption string) {
	if picture, ok := f.Draw(); ok {
		s.Plates = append(s.Plates, plate{file: file, picture: picture, Caption: caption})
	}
}

// A table's first row is its head.
type table [][]cell

// mostAbreast figures fit side by side on a phone.
const mostAbreast = 4

// Crowded reports whether a narrow screen must wrap a row's figures. Each then bears its own heading.
func (t table) Crowded() bool {
	return len(slices.DeleteFunc(slices.Clone(t[0]), func(c cell) bool { return c.Label })) > mostAbreast
}

// Heading returns the whole heading of a column.
func (t table) Heading(column int) string {
	return strings.TrimSpace(t[0][column].Text + " " + t[0][column].Remark)
}

// A cell is a figure or a name, with a remark under it.
type cell struct {
	Text, Remark string
	Class        string // of the style sheet
	Label        bool   // it names its row, and on a narrow screen stands above the figures
}

var joints = strings.NewReplacer(" ±", "\n±", " (", "\n(", " to ", "\nto ", ", ", ",\n")

// Pieces splits a figure where a line may break: never inside a number, or before its unit.
func (c cell) Pieces() []string { return strings.Split(joints.Replace(c.Text), "\n") }

// fragile matches the numbers that a browser would break: at the sign of an exponent, or before a unit.
var fragile = regexp.MustCompile(`\b\d[\d.,]{0,15}(e-\d{1,3}| ([pnµm]?s|[kMGT]b/s|[kMGT]))\b`)

// prose escapes a text, and keeps each number in it on one line.
func prose(text string) template.HTML {
	return template.HTML(fragile.ReplaceAllString(html.EscapeString(text), `<span class="piece">$0</span>`))
}

// keyPath escapes a text, and lets it break after each dot of a key such as switch.fdl.lines.
func keyPath(text string) template.HTML {
	return template.HTML(strings.ReplaceAll(html.EscapeString(text), ".", ".<wbr>"))
}

// relative explains the intervals of package show.
const relative = "A ± with a percentage is relative: it is the reach of the 95% interval, as a share of the figure."

func cells(texts ...string) (row []cell) {
	for _, text := range texts {
		row = append(row, cell{Text: text})
	}
	return row
}

// head returns the first row of a table whose first column names its rows.
func head(label string, columns ...string) []cell {
	return append([]cell{{Text: label, Label: true}}, cells(columns...)...)
}

// absent is how package show writes a figure that does not apply.
const absent = "-"

// nothings are the cells that tell nothing by themselves.
var nothings = []string{absent, show.Ratio(0), units.Seconds(0).String()}

// tabulate adds a table without its empty columns, unless it has no rows or only zeros.
func (s *section) tabulate(t table) {
	for column := len(t[0]) - 1; column >= 0; column-- {
		if !slices.ContainsFunc(t[1:], func(row []cell) bool { return row[column].Text != absent }) {
			for i := range t {
				t[i] = slices.Delete(t[i], column, column+1)
			}
		}
	}
	tells := func(c cell) bool { return !c.Label && !slices.Contains(nothings, c.Text) || c.Class == "fail" }
	if !slices.ContainsFunc(slices.Concat(t[1:]...), tells) {
		return
	}
	s.Tables = append(s.Tables, t)
	if slices.ContainsFunc(slices.Concat(t...), func(c cell) bool { return strings.Contains(c.Text, " ± ") }) {
		s.Key = relative
	}
}

func (s section) empty() bool {
	return len(s.Text)+len(s.Plates)+len(s.Tables)+len(s.Cards)+len(s.Facts)+len(s.Notes) == 0
}

func (p page) html() ([]byte, error) {
	layout, err := template.New("").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(pageCSS) },
		"prose":   func(text string) template.HTML { return prose(p.Recipe.pathsToNames.Replace(text)) },
		"keyPath": keyPath,
		"flags":   show.Flags,
		"list":    show.List,
		"shell":   show.CommandLine,
		"version": opsemu.Version,
	}).Parse(pageHTML)
	if err != nil {
		return nil, err
	}
	p.Sections = slices.DeleteFunc(slices.Clone(p.Sections), section.empty)
	var text strings.Builder
	if err := layout.Execute(&text, p); err != nil {
		return nil, err
	}
	lines := strings.Split(text.String(), "\n")
	for i, line := range lines {
		lines[i] = show.Text(line)
	}
	return []byte(strings.Join(lines, "\n")), nil
}

// files returns the page, and then each picture as a file of its own.
func (p page) files() ([]save.File, error) {
	text, err := p.html()
	if err != nil {
		return nil, err
	}
	files := []save.File{{Path: "report.html", Content: text}}
	for _, s := range p.Sections {
		for _, plate := range s.Plates {
			files = append(files, save.File{Path: plate.file, Content: plate.picture.File(plate.Caption)})
		}
	}
	return files, nil
}
