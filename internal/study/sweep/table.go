package sweep

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/show"
)

// What fits a screen. The files hold the rest.
const (
	maxRows     = 50
	maxRemarks  = 5
	maxResolved = 24 // letters of a value that the user did not type
)

// Table writes a summary as the terminal shows it. Of a job it writes only the command, for a
// shell to take.
func Table(w io.Writer, s *Summary) error {
	if s.Job != nil {
		_, err := fmt.Fprintln(w, s.Job.Command)
		return err
	}
	failures := s.remarks(func(o Outcome) fault.Warnings { return fault.Warnings{{Text: o.Failure}} })
	warnings := s.remarks(func(o Outcome) fault.Warnings { return o.warnings })
	breaches := s.remarks(func(o Outcome) fault.Warnings { return show.BreachesOf("it", o.FailedContracts) })
	var failed string
	for _, failure := range failures {
		failed += show.Wrap("failed: ", failure)
	}
	var findings string
	for _, finding := range s.Findings {
		findings += show.Wrap("", finding)
	}
	sections := []string{s.rows(), findings, failed, show.Warnings(slices.Concat(s.Notes, breaches, warnings)), s.ending()}
	sections = slices.DeleteFunc(sections, func(text string) bool { return text == "" })
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

func (s *Summary) rows() string {
	if len(s.Points) == 0 {
		return ""
	}
	var columns []show.Column
	head := slices.Concat([]string{"design"}, s.Keys, s.ResolvedKeys)
	for _, g := range s.gauges {
		own := g.Columns(s.ModelOnly)
		columns = append(columns, own...)
		head = append(head, headings(own)...)
	}
	rows := [][]string{append(head, s.marks.columns()...)}
	listed := s.listed()
	for i, o := range listed {
		switch hidden := len(listed) - maxRows; {
		case hidden <= 1 || i < maxRows/2 || i >= maxRows/2+hidden:
			rows = append(rows, o.row(columns))
		case i == maxRows/2:
			rows = append(rows, slices.Repeat([]string{"..."}, len(rows[0])))
		}
	}
	if s.severalDesigns() {
		return show.Grid(rows)
	}
	for i := range rows {
		rows[i] = rows[i][1:]
	}
	return show.Text(s.Points[0].Design) + "\n\n" + show.Grid(rows)
}

// listed returns the points of the table. Of too many for a screen, it has those that are marked.
func (s *Summary) listed() []Outcome {
	marked := slices.DeleteFunc(slices.Clone(s.Points), func(o Outcome) bool { return !*cmp.Or(o.Pareto, o.Meets, new(false)) })
	if len(s.Points) > maxRows && len(marked) > 0 {
		return marked
	}
	return s.Points
}

// headings names the columns of one gauge. Only the first has its name.
func headings(columns []show.Column) []string {
	first := columns[0].Gauge.String()
	if columns[0].HasInterval() {
		first += " (95%)"
	} else if columns[0].Form != show.AsMeasured {
		first += " (" + string(columns[0].Form) + ")"
	}
	names := []string{first}
	for _, c := range columns[1:] {
		names = append(names, string(c.Form))
	}
	return names
}

func (o Outcome) row(columns []show.Column) []string {
	row := []string{show.Text(o.Design)}
	for _, value := range o.Values {
		row = append(row, show.Text(cmp.Or(value, "-")))
	}
	for _, value := range o.Resolved {
		if letters := []rune(value); len(letters) > maxResolved {
			value = string(letters[:maxResolved-3]) + "..."
		}
		row = append(row, show.Text(cmp.Or(value, "-")))
	}
	for _, c := range columns {
		row = append(row, c.Cell(o.Metrics[c.Gauge.String()]))
	}
	if o.Unsettled {
		row[len(row)-1] += "   (not settled)"
	}
	if o.Failure != "" {
		row[len(row)-len(columns)] = "failed"
	}
	for _, mark := range []*bool{o.Meets, o.Pareto} {
		if mark != nil {
			row = append(row, map[bool]string{true: "yes", false: "-"}[*mark])
		}
	}
	return row
}

// remarks gives each sentence about the points once, with where it holds. Of those that differ only
// in their figures it quotes the first.
func (s *Summary) remarks(about func(Outcome) fault.Warnings) (texts []string) {
	remarks := show.Remarks(s.Points, about)
	for _, r := range remarks[:min(len(remarks), maxRemarks)] {
		text := "At " + s.label(s.Points[r.First]) + ": " + r.Text
		if r.Others > 0 {
			text = strings.TrimSuffix(text, ".") + ". Likewise at " + show.Plural(r.Others, "other point") + "."
		}
		texts = append(texts, text)
	}
	if more := len(remarks) - maxRemarks; more > 0 {
		texts = append(texts, fmt.Sprintf("And %d more, which --format json lists.", more))
	}
	return texts
}

func (s *Summary) ending() string {
	text := fmt.Sprintf("%s: %s run now, %s reused",
		show.Plural(len(s.Points), "point"), show.Count(int64(s.Ran)), show.Count(int64(len(s.Points)-s.Ran)))
	if s.Failed > 0 {
		text += fmt.Sprintf("; %s failed", show.Count(int64(s.Failed)))
	}
	if len(s.Files) == 0 {
		return text + ".\nThis is one shard. When all are done, " +
			"run the sweep without --shard or --slurm to gather them.\n"
	}
	pages := slices.DeleteFunc(slices.Clone(s.Files), func(path string) bool { return filepath.Ext(path) == ".svg" })
	return fmt.Sprintf("%s.\nWrote %s and %s.\n",
		text, show.Text(strings.Join(pages, ", ")), show.Plural(len(s.Files)-len(pages), "SVG plot"))
}

// Advice says what to do with a summary's job.
func Advice(s *Summary) string {
	return show.Warnings(s.Notes) + show.Wrap("", fmt.Sprintf(
		"%s to run, in %s. Submit them with this command, and put your cluster's options, such as --time, "+
			"after sbatch. When the job has ended, run the same sweep again: it gathers the results, "+
			"or gives a job for what is missing.",
		show.Plural(s.Job.Points, "point"), show.Plural(s.Job.Tasks, "task")))
}
