package workload

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/goal"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

const twoRanks = `num_ranks 2
rank 0 {
a: calc 1000
b: calc 2000 cpu 1
c: send 1500b to 1 tag 7 cpu 0 nic 0
c requires a
c irequires b
}
rank 1 {
b requires a
a: recv 8b from 0 tag 7
b: calc 7000
}
`

func readProgram(t *testing.T, text string) (*goal.Program, error) {
	job, _, err := ReadJob(t.Context(), save(t, text), Options{Inputs: 4, Outputs: 4})
	program, _ := job.(*goal.Program)
	return program, err
}

// outline is all that a program says, apart from its lines.
func outline(p *goal.Program) (text []string) {
	for i, o := range p.Operations {
		o.Line = 0
		text = append(text, fmt.Sprint(p.Name(uint32(i)), o, p.FollowersOf(int32(i))))
	}
	return text
}

func TestGoalAsPeopleWriteIt(t *testing.T) {
	want := []string{
		"0:a{1000000 0 0 0 0 calc} [4]", "0:b{2000000 1 0 0 0 calc} [5]", "0:c{1500 0 2 0 0 send} []",
		"1:a{8 0 0 0 1 recv} [8]", "1:b{7000000 2 1 0 1 calc} []",
	}
	for name, text := range map[string]string{
		"clean":         twoRanks,
		"Windows":       "\ufeff" + strings.ReplaceAll(twoRanks, "\n", "\r\n"),
		"a web page":    strings.ReplaceAll(twoRanks, " ", "\u00a0"),
		"one line":      strings.ReplaceAll(twoRanks, "\n", " "),
		"a spreadsheet": strings.NewReplacer(" ", ",", "\n", ",,\n").Replace(twoRanks),
		"capitals":      strings.NewReplacer("calc", "CALC", "0b", "0 B", "requires", "Requires", " {", "\n{", ": ", " :\t").Replace(twoRanks),
		"comments":      "/* a job\n// of two */ # ranks\n" + strings.NewReplacer("\n", "// send\n", " to", "/**/to").Replace(twoRanks),
	} {
		if p, err := readProgram(t, text); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := outline(p); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestGoalRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"from 0 tag 7", "from 0 tag 8", "line 11: nothing is sent"},
		{"b: calc 7000", "b: recv 8b from 0 tag 7", "line 12: nothing is sent"},
		{"from 0", "from -1", "line 11: a source of -1"},
		{"from 0 tag 7", "from 0 tag -1", "line 11: a tag of -1"},
		{"to 1", "to 2", "line 5: rank 2 is out of range"},
		{"rank 1", "rank 5", "line 9: rank 5 is out of range"},
		{"rank 1", "rank 0", "line 9: rank 0 has a block on line 2"},
		{"b requires a", "b requires c", `line 10: rank 1 has no operation with the label "c"`},
		{"c irequires b", "c irequires c", `line 7: send "c" (rank 0, line 5) waits for send "c" (rank 0, line 5), in a cycle`},
		{"c irequires b", "a irequires c", "cycle"},
		{"c requires a", "c requires a, b", "line 6: requires takes one label"},
		{"b: calc 2000", "a: calc 2000", `line 4: the label "a" is on line 3`},
		{"calc 1000", "calc 1.5", `line 3: the time "1.5"`},
		{"calc 1000", "calc 9000000000000000", "line 3: the calc is past the limit"},
		{"calc 1000", "wait 1000", `line 3: "wait" begins no statement`},
		{"1500b to", "1500b", "line 5: the send lacks its destination"},
		{"num_ranks 2", "num_ranks 5", "line 1: the job has 5 ranks"},
		{"7000\n}", "7000", "line 9: the block of rank 1 is not closed"},
		{"rank 1 {", "", "line 10: this belongs in the block"},
		{"rank 1", "/* rank 1", "line 9: the comment is not closed"},
	} {
		_, err := readProgram(t, strings.Replace(twoRanks, c[0], c[1], 1))
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %s", c[1], err, c[2])
		}
	}
}

// atOnce is an agenda on which everything ends in the next instant.
type atOnce struct{ ids []uint32 }

func (a *atOnce) Start(flow wire.FlowStart, _ uint32) { a.ids = append(a.ids, flow.ID) }
func (a *atOnce) Compute(calc demand.Calc, _ uint32)  { a.ids = append(a.ids, calc.ID) }
func (a *atOnce) Anticipates() bool                   { return true }
func (a *atOnce) Foresee(wire.FlowStart)              {}

// A file that is read must play to its end, or to a deadlock that it explains.
func FuzzGoal(f *testing.F) {
	f.Add(twoRanks)
	f.Add("num_ranks 1 rank 0 { a: recv 0 from 0 b: send 0 to 0 b requires a calc 0 /* x */ }")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := readProgram(t, text)
		if err != nil && !errors.Is(err, fault.ErrInput) {
			t.Fatal(err)
		}
		if err != nil || p == nil {
			return
		}
		job, agenda := p.Play(1), &atOnce{}
		job.Begin(agenda)
		for i := 0; i < len(agenda.ids); i++ {
			job.Complete(agenda.ids[i:i+1], units.Time(i))
		}
		for flow := range job.Waiting() {
			if job.Deadlock() == nil {
				t.Fatalf("%s never starts, and there is no deadlock", p.Name(flow.ID))
			}
		}
	})
}
