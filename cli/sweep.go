package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/internal/study/slurm"
	"opsemu.example/opsemu/internal/study/sweep"
)

func sweepCommand(c *console) *cobra.Command {
	s := sweep.Sweep{Progress: c.progress}
	cmd := &cobra.Command{
		Use:   "sweep DESIGN... --out DIR",
		Short: "Run a grid of designs, and plot it",
		Long: `Sweep runs each design at every combination of the varied keys, on all cores. The keys come from
--vary and from the design's sweep section. It writes results.csv, report.html and SVG plots.

Each point is kept as it ends, so the same command after an interruption runs only what is missing.`,
		Example: `  opsemu sweep fdl.yaml --vary switch.fdl.lines=0,2,8 --vary traffic.load=0.1:0.9:0.1 --out loss
  opsemu sweep fdl.yaml --vary 'switch.fdl.delays=[128ns,256ns],[128ns,512ns]' --out sets
  opsemu sweep fdl.yaml --vary switch.inputs=4,8 --tie switch.fdl.lines=2,4 --metric goodput --out pairs
  opsemu sweep fdl.yaml --vary seed=1:500:1 --out seeds --slurm`,
		ValidArgsFunction: designFiles,
	}
	changes, flags := setFlag(cmd), cmd.Flags()
	for _, v := range []struct {
		name, usage string
		tied        bool
	}{
		{"vary", "vary a key, as in `KEY=A,B,C` or KEY=FROM:TO:STEP; the last key varies fastest", false},
		{"tie", "vary a key in step with the --vary before it, as in `KEY=A,B,C`", true},
	} {
		flags.Func(v.name, v.usage, func(text string) error {
			s.Vary = append(s.Vary, sweep.Variation{Text: text, Tied: v.tied})
			return nil
		})
	}
	flags.StringSliceVar(&s.Metrics, "metric", nil,
		"show `NAME` in the table and the plots, such as throughput or lat_q_p99")
	flags.StringArrayVar(&s.Targets, "target", nil, "mark the points that meet a `LIMIT`, as in 'loss<=1e-6'")
	flags.StringSliceVar(&s.Pareto, "pareto", nil, "mark and plot the points that no other beats in both figures `X,Y`")
	flags.BoolVar(&s.ModelOnly, "model-only", false, "give the models' figures, with no emulation")
	metrics := cobra.FixedCompletions(gauge.Names(), cobra.ShellCompDirectiveNoFileComp)
	for _, flag := range []string{"metric", "target", "pareto"} {
		cmd.RegisterFlagCompletionFunc(flag, metrics)
	}
	flags.StringVar(&s.Out, "out", "", "keep the results in the folder `DIR`")
	flags.Var(&s.Shard, "shard", "run only share I of N, counted from 0")
	onSlurm := flags.Bool("slurm", false,
		"write a Slurm job array for the missing points, and print its sbatch command")
	tasks := flags.Int("tasks", slurm.MaxTasks, "with --slurm, share the points among at most `N` tasks")
	flags.StringVar(&s.Plan, "plan", "", "run the points in a `FILE` that --slurm wrote, as its tasks do")
	cmd.MarkFlagRequired("out")
	cmd.MarkFlagDirname("out")
	cmd.MarkFlagFilename("plan", "jsonl")
	cmd.MarkFlagsMutuallyExclusive("slurm", "shard")
	for _, other := range []string{"slurm", "vary", "tie", "set"} {
		cmd.MarkFlagsMutuallyExclusive("plan", other)
	}
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if (len(args) == 0) == (s.Plan == "") {
			return errors.New("sweep takes one or more design files, or else --plan")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case s.Out == "":
			return fault.Input("--out is empty").Advise("name a folder")
		case *tasks < 1 || flags.Changed("tasks") && !*onSlurm:
			return fault.Input("--tasks is the size of a job array").Advise("give it 1 or more, and add --slurm")
		case *onSlurm:
			s.Tasks = *tasks
		}
		s.Designs, s.Set = args, *changes
		summary, err := s.Run(cmd.Context())
		if err != nil {
			return err
		}
		if summary.Job != nil {
			fmt.Fprint(c.stderr, sweep.Advice(summary))
		}
		return cmp.Or(emit(c, summary, sweep.Table), summary.Err())
	}
	return cmd
}
