package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/measure/gauge"
	"opsemu.example/opsemu/internal/study/solve"
)

func solveCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "solve DESIGN --for KEY --range LO:HI",
		Short: "Find the values of keys that meet targets, or that are best",
		Long: `Solve moves up to four keys. It searches on exact models where the design has them, and otherwise
on runs with one seed, which it lengthens until their intervals decide. It says which it did.

A figure is a metric such as loss, a quantile such as lat_q_p99, or one that the design derives.
If nothing in the ranges meets the targets, it shows the nearest miss and exits with status 3.`,
		Example: `  opsemu solve fdl.yaml --for switch.fdl.lines --range 0:128 --target 'loss<=1e-9'
  opsemu solve obs.yaml --for switch.fdl.step --range 12ns:180ns --minimize loss
  opsemu solve cheapest.yaml --for switch.conversion.converters --range 0:16 \
    --for switch.fdl.lines --range 0:16 --target 'loss<=1e-3' --minimize cost`,
		Args: exactly("design file"), ValidArgsFunction: designFiles,
	}
	changes, flags := setFlag(cmd), cmd.Flags()
	paths := flags.StringArray("for", nil, "a `KEY` to solve for: a number, a time, a size or a rate")
	texts := flags.StringArray("range", nil, "the values to search, as `LO:HI`, for each --for in turn")
	targets := flags.StringArray("target", nil, "a `LIMIT` to meet, as in 'loss<=1e-9' or 'goodput>=0.7'")
	minimize := flags.String("minimize", "", "find the design with the lowest `FIGURE`, or the lowest value of a key")
	maximize := flags.String("maximize", "", "find the design with the highest `FIGURE`, or the highest value of a key")
	cmd.MarkFlagRequired("for")
	cmd.MarkFlagRequired("range")
	cmd.MarkFlagsOneRequired("target", "minimize", "maximize")
	cmd.MarkFlagsMutuallyExclusive("minimize", "maximize")
	for flag, choices := range map[string][]string{"for": solve.Keys(), "range": nil, "target": gauge.Names(),
		"minimize": gauge.Names(), "maximize": gauge.Names()} {
		cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ranges, err := solve.ParseRanges(*paths, *texts)
		if err != nil {
			return err
		}
		design, err := opsemu.Load(args[0], *changes...)
		if err != nil { // the file may leave out the keys that are sought
			for _, r := range ranges {
				*changes = append(*changes, r.Set(r.High))
			}
			design, err = opsemu.Load(args[0], *changes...)
		}
		if err != nil {
			return err
		}
		question, err := solve.Ask(design, ranges, *targets, *minimize, *maximize)
		if err != nil {
			return err
		}
		update, wipe := c.progress("searching")
		answer, err := solve.Solve(cmd.Context(), design, question, update)
		if wipe(); answer == nil {
			return err
		}
		return cmp.Or(emit(c, answer, solve.Table), err)
	}
	return cmd
}
